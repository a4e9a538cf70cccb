"""For a game that is `checked`, a batch names the seed of any mistake, and looks over each step's outputs."""

from collections.abc import Callable
from functools import cache, wraps
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from ..batch.dtypes import EVERY_SEAT, REPORT, Command, new_setup, slot_dtype
from ..batch.step import step_rule
from ..compile.decorators import is_rule
from ..compile.mistakes import run_uncompiled
from ..errors import MistakeError, brief, place_of, summary
from ..events import new_log
from ..game import Game, Mask, Result
from ..limits import MAX_EPISODE_STEPS
from ..records import Records, as_bytes, dtype_of

MOST_STEPS = 100_000
_EPISODES, _STEPS = 3, 200
_SLACK = 1e-6


@cache
def bounds_of(game: Game) -> tuple[Any, Any]:
    low, high = np.array([(each.low / each.scale, each.high / each.scale) for each in game.features.values()]).T
    return low - _SLACK * abs(low), high + _SLACK * abs(high)


def check_outputs(game: Game, seen: Any, masks: Mask, seeds: Any) -> None:
    """Given each row's observation, mask and seed."""
    low, high = bounds_of(game)
    if not (is_inside := (low <= seen) & (seen <= high)).all():
        row, column = np.argwhere(~is_inside)[0]
        name, feature = list(game.features.items())[column]
        shown = f"{name} is {seen[row, column] * feature.scale:g}, outside its {feature.low:g} to {feature.high:g}"
        raise MistakeError(f"{place_of(game.rules.observe)}: the feature {shown}", seeds[row])
    if not (has_one := masks.any(axis=1)).all():
        raise MistakeError(f"{place_of(game.rules.mask)}: the mask has no legal action", seeds[has_one.argmin()])


class Uncompiled:
    """One game, stepped by Python. It plays `width` seats: the `seat`, or all."""

    def __init__(self, game: Game, setups: Records, levels: Records, seat: int = 0, width: int = 1) -> None:
        self._step, self._setups, self._levels, self._seat = step_rule(game, width), setups, levels.view(), seat
        self._levels.flags.writeable = False
        self.slots, self.seen = np.zeros(1, slot_dtype(game)), np.zeros((width, len(game.features)), np.float32)
        self.masks, self.reports = np.zeros((width, len(game.action_names)), np.int8), np.zeros(width, REPORT)
        self._game = game

    def run(self, commands: Any, met: Exception | None = None) -> bool:
        """Returns whether it got through the step, in which compiled code may have `met` an error."""
        inputs = self.slots[0], self._setups[0], self._levels, self._seat, 0, np.array(commands, np.int64, ndmin=1)
        outputs = self.seen.view(dtype_of(self._game.observation)), self.masks, self.reports
        try:
            return run_uncompiled(self._step, *inputs, *outputs, new_log(self._game.state, 0), False, met=met)
        except MistakeError as error:
            raise MistakeError(error.cause, self.slots["seed"][0]) from None
        except (TypeError, AttributeError):
            self.check_answers()
            raise

    def check_answers(self) -> None:
        rules, (slot,) = self._game.rules, self.slots
        for rule, kind, wanted in (rules.result, Result, "a Result"), (rules.score, Integral, "an integer, in POINTs"):
            if not isinstance(answer := rule(slot.state, self._levels[slot.level].tables, 0), kind):
                raise MistakeError(f"{place_of(rule)}: it must return {wanted}, not {brief(answer)}", slot.seed)


_tried: set[Game] = set()


def try_uncompiled(game: Game, levels: Records) -> None:
    """Once in a process, before anything is compiled: a few episodes of random play on every seat."""
    if game in _tried:
        return
    rules = [*vars(game.rules).values(), *(each.choose for each in game.policies.values())]
    for each in (each for each in rules if each and not is_rule(each)):
        raise MistakeError(f"{place_of(each)}: {each.__name__} is one of the game's rules, so it needs @rule")
    setups, rng, seats = new_setup(game), np.random.default_rng(0), len(game.seats)
    setups["max_steps"], setups["player"] = _STEPS, EVERY_SEAT
    played = Uncompiled(game, setups, levels, EVERY_SEAT, seats)
    for seed in range(_EPISODES):
        played.slots["seed"], commands = seed, np.full(seats, Command.BEGIN)
        while played.run(commands):
            played.check_answers()
            if played.slots["has_ended"][0]:
                break
            check_outputs(game, played.seen, played.masks, [seed] * seats)
            commands = (rng.random(played.masks.shape) + played.masks).argmax(axis=1)
    _tried.add(game)


def checking(game: Game, width: int, kernel: Any) -> Callable[..., None]:
    """The step kernel, for one thread."""
    unexplained = getattr(kernel, "__wrapped__", kernel)

    @wraps(unexplained, updated=())
    def run(
        sources: Records, slots: Records, setups: Records, levels: Records, seat: int, commands: Any,
        seen: Any, masks: Mask, reports: Records, *rest: Any,
    ) -> None:  # fmt: skip
        before = sources if len(sources) else as_bytes(slots).copy().view(slots.dtype)
        try:
            unexplained(sources, slots, setups, levels, seat, commands, seen, masks, reports, *rest)
        except Exception as error:
            blame(error, before, setups, levels, seat, commands.reshape(-1, width), rest)
        if len(rows := np.flatnonzero(commands != Command.LEAVE.value)):
            seeds, steps = slots["seed"][rows // width], reports["steps"][rows]
            check_outputs(game, seen[rows], masks[rows], seeds)
            if steps.max() >= MOST_STEPS and setups["max_steps"][0] == MAX_EPISODE_STEPS:
                cause = f"an episode has not ended in {MOST_STEPS:,} steps; end it, or give max_episode_steps"
                raise MistakeError(f"{place_of(game.rules.result)}: {cause}", seeds[steps.argmax()])

    def blame(
        first: Exception, before: Records, setups: Records, levels: Records, seat: int, commands: Any, rest: Any
    ) -> NoReturn:
        """It finds the game by stepping each alone."""
        alone, (log, columns) = Uncompiled(game, setups, levels, seat, width), rest[:2]
        quiet = log[:0], (columns[0][:0], *columns[1:]), np.zeros(0, np.int64), True
        for i in np.flatnonzero(commands[:, 0] != Command.LEAVE.value).tolist():
            source = np.frombuffer(before[i : i + 1].tobytes(), before.dtype)
            try:
                outputs = alone.seen, alone.masks, alone.reports
                unexplained(source, alone.slots, setups, levels, seat, commands[i], *outputs, *quiet)
            except Exception as error:
                seed = alone.slots["seed"][0]
                as_bytes(alone.slots)[:] = as_bytes(source)
                alone.run(commands[i], error)
                cause = summary(error).removeprefix("ValueError: ")
                raise MistakeError(f"{place_of(game.rules.step)}: {cause}", seed) from None
        raise first

    return run
