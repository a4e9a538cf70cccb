"""Playing copies of a game ahead, for search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import metering
from ..checks.walks import has_private_facts
from ..compile.cache import compile_kernel
from ..compile.decorators import inlined_rule, named_for
from ..compile.intrinsics import copy_record
from ..dice import Stream, seed_dice
from ..errors import QuestGymError
from ..events import Log, new_log
from ..game import POINT, Game, Mask, Result
from ..records import Records, blank, dtype_of
from ..task import Task
from .batch import Batch
from .dtypes import UNDECIDED, new_setup, slot_dtype
from .kernels import Observations, outputs_of
from .step import advance_rule, clear_mind, redraw_rule

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class ValueNetwork:
    """Expects, from what a seat sees, the `pay` that it has yet to earn, as a column."""

    expect: Callable[[Observations], NDArray[np.floating]]
    win_weight: float


def pay(earned: NDArray[np.floating], results: Numbers, win_weight: float) -> NDArray[np.float64]:
    """A blend of the return with 1 for a win and -1 for any other end."""
    ends = np.where(results == Result.WON.value, 1.0, -1.0) * (results != Result.PLAYING.value)
    return np.asarray((1 - win_weight) * earned + win_weight * ends, np.float64)


class Playouts:
    """Of the games of a batch, for one seat. A value network replaces the game's outlook where a playout stops.

    The guiding policy plays on for the searching seat and the first, and the task's opponent for any other. It also
    stands in for an opponent that is not compiled.
    """

    def __init__(self, batch: Batch, seat: int, value_network: ValueNetwork | None = None) -> None:
        game = batch.game
        other = batch.task.compiled_opponent or game.guiding_policy
        self.models = [game.guiding_policy if each in (0, seat) else other for each in range(len(game.seats))]
        self._refusal = _refusal(batch.task, self.models[seat - 1])
        self._setup = new_setup(game, self.models)[0]
        self._batch, self.seat, self._value_network = batch, seat, value_network
        self._outputs = *outputs_of(game), new_log(game.state, 0)
        self.steps = 0
        """Of the rules, in all its playouts so far."""

    def returns(self, row: int, actions: Numbers, seeds: Numbers, depth: int) -> NDArray[np.float64]:
        """What each of the `actions`, which are legal or `WASTED`, leads to in one game, from each seed.

        The seed alone gives the dice, the hidden facts and the other seats' minds.
        """
        if self._refusal:
            raise QuestGymError(self._refusal)
        batch, shape = self._batch, (len(actions), len(seeds))
        scores, results = np.empty((2, *shape), np.int64)
        ends = np.empty((scores.size if self._value_network else 0, len(batch.game.features)), np.float32)
        inputs = batch.copy_slots([row, row]), self._setup, batch.tables_of(row), self.seat, actions, seeds, depth
        self.steps += (steps := _playout_kernel(batch.game)(*inputs, scores, results, ends, *self._outputs))
        if meter := metering.meter:
            meter.count(batch.task, steps, 1)
        if self._value_network is None:
            return scores / POINT
        paid, stopped = pay(scores / POINT, results, self._value_network.win_weight), results == Result.PLAYING.value
        paid.T[stopped.T] += self._value_network.expect(ends[: np.count_nonzero(stopped)])[:, 0]
        return paid


def _refusal(task: Task, opponent: str) -> str:
    """Why its values would be wrong, if they would."""
    game = task.game
    if not has_private_facts(task) or (game.rules.redraws and not game.policies[opponent].reads_observation):
        return ""
    why = f"cannot tell what the moves of {opponent} reveal of what it knows; use optimal, or an exact review"
    return f"search in {game.title} {why if game.rules.redraws else 'needs the rule redraw'}"


@cache
def _playout_kernel(game: Game) -> Callable[..., int]:
    rules, advance = game.rules, advance_rule(game)
    awaits, result, score = rules.awaits, rules.result, rules.score
    outlook, redraw, observe = rules.outlook or rules.potential, redraw_rule(game), rules.observe
    own, seats, observation_dtype = named_for(game.name), len(game.seats), dtype_of(game.observation)

    @inlined_rule
    @own
    def reseed(slot: Any, seed: int, seat: int) -> None:
        """Before each move, so that playouts which have used their dice differently meet the same luck again."""
        seed_dice(slot.state.dice, seed, Stream.GAME.value)
        for each in range(seats):
            if each != seat:
                seed_dice(slot.seats[each].mind.dice, seed, Stream.SEAT.value + each)

    @own
    def playouts(
        slots: Records,
        setup: Any,
        tables: Any,
        seat: int,
        actions: Numbers,
        seeds: Numbers,
        depth: int,
        scores: Numbers,
        results: Numbers,
        ends: Observations,
        observations: Observations,
        masks: Mask,
        log: Log,
    ) -> int:
        """Returns the steps taken. If `ends` has room, it gets what the seat sees where each has stopped, by seed."""
        origin, slot, steps = slots[0], slots[1], 0
        seen, mask, ends_seen = observations.view(observation_dtype)[0, 0], masks[0], 0
        for j in range(len(seeds)):
            seed_dice(origin.state.dice, seeds[j], Stream.NEXT_EPISODE.value)
            for each in range(seats):
                clear_mind(origin.seats[each].mind, seeds[j], Stream.SEAT.value + each)
                origin.actions[each] = UNDECIDED
            redraw(origin.state, tables, seat)
            for i in range(len(actions)):
                copy_record(slot, origin)
                moves = 0
                while result(slot.state, tables, seat) == Result.PLAYING:
                    if awaits(slot.state, tables, seat):
                        if moves == depth:
                            break
                        reseed(slot, seeds[j] ^ moves, seat)
                        slot.actions[seat], moves = UNDECIDED if moves else actions[i], moves + 1
                    advance(slot, setup, tables, seen, mask, log)
                    steps += 1
                outcome = result(slot.state, tables, seat)
                scores[i, j], results[i, j] = score(slot.state, tables, seat), outcome.value
                if outcome == Result.PLAYING and len(ends):
                    observe(slot.state, tables, seat, ends.view(observation_dtype)[ends_seen, 0])
                    ends_seen += 1
                elif outcome == Result.PLAYING:
                    scores[i, j] += outlook(slot.state, tables, seat)
        return steps

    records = np.zeros(2, slot_dtype(game)), new_setup(game)[0], blank(game.tables)
    row, table, (observations, masks) = np.zeros(1, np.int64), np.zeros((1, 1), np.int64), outputs_of(game)
    outputs = table, table, observations, observations, masks, new_log(game.state, 0)
    example = (*records, 0, row, row, 0, *outputs)
    return compile_kernel(playouts, example, f"the planner of {game.title}", game.checked)
