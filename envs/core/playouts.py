"""Playing copies of a game ahead, for search."""

from collections.abc import Callable
from dataclasses import astuple
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .batch import Batch
from .dice import Stream, seed_dice
from .events import Log, new_log
from .game import POINT, WASTED, Game, Mask, Result
from .jit import compile_kernel, inlined_rule, named_for
from .layout import UNDECIDED, setup_dtype, slot_dtype
from .loops import Observations, chooser, clear_mind, functions_of, outputs_of
from .records import Records, copy_record, dtype_of

Numbers = NDArray[np.int64]


def play_out(batch: Batch, row: int, seat: int, actions: Numbers, seeds: Numbers, depth: int) -> NDArray[np.float64]:
    """What each of a seat's legal `actions` leads to in one game of a batch, from each seed.

    The seed alone gives the dice, the hidden facts and the other seats' minds. The game's last policy plays on for the
    searching seat and the first, and the default opponent for any other.
    """
    game, names = batch.game, list(batch.game.policies)
    models = [names[-1] if each in (0, seat) else game.default_opponent or names[-1] for each in range(len(game.seats))]
    policies = np.array([(names.index(name), game.policies[name].reads_observation) for name in models], np.int64)
    values = np.empty((len(actions), len(seeds)), np.int64)
    slots = np.empty(2, batch.slots.dtype)
    slots.view(np.uint8).reshape(2, -1)[0] = batch.slots[row : row + 1].view(np.uint8)
    scratch = *outputs_of(game), batch.no_log
    _playout_loop(game)(slots, batch.setups, seat, policies, actions, seeds, depth, values, *scratch)
    return values / POINT


@cache
def _playout_loop(game: Game) -> Callable[..., None]:
    _, step, awaits, result, score, potential, outlook, redraw, observe, legal, _ = astuple(game.rules)
    outlook = outlook or potential
    own, seats, observation_dtype = named_for(game.name), len(game.seats), dtype_of(game.observation)
    choose = chooser(game.name, list(game.policies.values()))

    @inlined_rule
    @own
    def decide(slot: Any, tables: Any, seat: int, policies: Numbers, seen: Any, mask: Mask) -> int:
        for action in range(len(mask)):
            mask[action] = 0
        legal(slot.state, tables, seat, mask)
        if policies[seat, 1]:
            observe(slot.state, tables, seat, seen)
        action = choose(policies[seat, 0], seen, mask, slot.seats[seat].mind)
        return action if 0 <= action < len(mask) and mask[action] else WASTED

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
        setups: Records,
        seat: int,
        policies: Numbers,
        actions: Numbers,
        seeds: Numbers,
        depth: int,
        values: Numbers,
        observations: Observations,
        masks: Mask,
        log: Log,
    ) -> None:
        origin, slot, tables = slots[0], slots[1], setups[0].tables
        seen, mask = observations[0].view(observation_dtype)[0], masks[0]
        for j in range(len(seeds)):
            seed_dice(origin.state.dice, seeds[j], Stream.NEXT_EPISODE.value)
            for each in range(seats):
                clear_mind(origin.seats[each].mind, seeds[j], Stream.SEAT.value + each)
            redraw(origin.state, tables)
            for i in range(len(actions)):
                copy_record(slot, origin)
                moves = 0
                while result(slot.state, tables, seat) == Result.PLAYING:
                    if awaits(slot.state, tables, seat):
                        if moves == depth:
                            break
                        reseed(slot, seeds[j] ^ moves, seat)
                    for each in range(seats):
                        if not awaits(slot.state, tables, each):
                            slot.actions[each] = UNDECIDED
                        elif each == seat and moves == 0:
                            slot.actions[each] = actions[i]
                        else:
                            slot.actions[each] = decide(slot, tables, each, policies, seen, mask)
                    moves += 1 if slot.actions[seat] != UNDECIDED else 0
                    step(slot.state, tables, slot.actions, log)
                values[i, j] = score(slot.state, tables, seat)
                if result(slot.state, tables, seat) == Result.PLAYING:
                    values[i, j] += outlook(slot.state, tables, seat)

    records = np.zeros(2, slot_dtype(game)), np.zeros(1, setup_dtype(game))
    row, table = np.zeros(1, np.int64), np.zeros((1, 1), np.int64)
    example = (*records, 0, table, row, row, 0, table, *outputs_of(game), new_log(game.state, 0))
    return compile_kernel(playouts, example, functions_of(game), f"the planner of {game.title}")
