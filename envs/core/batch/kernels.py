"""The compiled kernels that loop over a batch of games, written once and closed over each game's rules."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks.steps import checking
from ..compile.cache import compile_kernel
from ..compile.decorators import index, inlined_rule, named_for
from ..compile.intrinsics import copy_rows, prefetch, rarely
from ..dice import Stream, are_sound
from ..events import Log, new_log
from ..game import Game, Mask, Mind
from ..levels import level_dtype
from ..records import Records, dtype_of
from .columns import Arrays, Columns, filler
from .dtypes import REPORT, UNDECIDED, Command, busy_bytes, new_setup, slot_dtype
from .step import chooser, clear_mind, mask_rules, step_rule
from .threads import ALONE, Tally, leave, next_rows

Observations = NDArray[np.float32]
Commands = NDArray[np.int64]
AHEAD = 4
_COPIED_AT_ONCE = 16


class Verdict(IntEnum):
    SOUND = 0
    UNSOUND = 1
    OTHER_LEVEL = 2


@cache
def step_kernel(game: Game, width: int = 1) -> Callable[..., None]:
    """The kernel that steps each game in place; or, if it is given `sources`, a copy of each.

    It is compiled apart for a `width` of one seat and of all, since a constant makes the loops over seats free.
    """
    step, fill = step_rule(game, width), filler(game, width)
    fetch, fetch_tables = game.rules.fetch, game.rules.fetch_tables
    observation_dtype, busy = dtype_of(game.observation), busy_bytes(game)
    seen_bytes = width * observation_dtype.itemsize

    @named_for(f"{game.name} {width}")
    def run(
        sources: Records, slots: Records, setups: Records, levels: Records, seat: int, commands: Commands,
        observations: Observations, masks: Mask, reports: Records, log: Log, columns: Arrays, tally: Tally, leads: bool,
    ) -> None:  # fmt: skip
        setup, seen, last = setups[0], observations.view(observation_dtype), len(slots) - 1
        low, high = next_rows(tally, 0, 0, len(slots))
        while low < high:
            for place in range(low, high):
                i = index(place)
                if len(sources) and i % _COPIED_AT_ONCE == 0:
                    copy_rows(slots, sources, i, min(i + _COPIED_AT_ONCE, len(slots)))
                if commands[i * width] != Command.LEAVE:
                    ahead = index(min(i + AHEAD, last))
                    if not len(sources):
                        prefetch(slots[ahead], busy)
                        fetch(slots[ahead].state)
                    prefetch(seen[ahead * width, 0], seen_bytes)
                    if rarely(len(levels) > 1):
                        following = sources[min(i + 1, last)] if len(sources) else slots[min(i + 1, high - 1)]
                        fetch_tables(following.state, levels[following.level].tables)
                    step(
                        slots[i], setup, levels, seat, i * width, commands, seen, masks, reports, log, not len(sources)
                    )
            fill(columns, low, high, slots, masks, reports)
            low, high = next_rows(tally, low, high, len(slots))
        leave(tally, len(slots), leads)

    inputs = (
        no_sources(game),
        np.zeros(1, slot_dtype(game)),
        new_setup(game),
        _no_levels(game),
        0,
        np.zeros(1, np.int64),
    )
    outputs = *outputs_of(game), np.zeros(1, REPORT), new_log(game.state, 0), Columns(game, 0).arrays
    title = game.title if width == 1 else f"all seats of {game.title}"
    kernel = compile_kernel(run, (*inputs, *outputs, ALONE, True), title, game.checked)
    return checking(game, width, kernel) if game.checked else kernel


@cache
def verdict_rule(game: Game) -> Callable[[Any, Records, Mask], int]:
    """The rule that judges a slot from outside. Its mask is scratch space."""
    is_sound, seats, (_, write_mask) = game.rules.is_sound, len(game.seats), mask_rules(game)

    @inlined_rule
    @named_for(game.name)
    def judge(slot: Any, levels: Records, mask: Mask) -> int:
        if not (0 <= slot.level < len(levels) and slot.scenario == levels[slot.level].fingerprint):
            return Verdict.OTHER_LEVEL.value
        tables = levels[slot.level].tables
        if slot.seed < 0 or slot.keeps_level or not (are_sound(slot.state.dice) and is_sound(slot.state, tables)):
            return Verdict.UNSOUND.value
        for seat in range(seats):
            player, action = slot.seats[seat], slot.actions[seat]
            if not (are_sound(player.mind.dice) and player.steps >= 0 and UNDECIDED <= action < len(mask)):
                return Verdict.UNSOUND.value
            if action >= 0:
                write_mask(slot, tables, seat, mask)
                if not mask[action]:
                    return Verdict.UNSOUND.value
            for remembered in player.mind.memory:
                if not 0 <= remembered < len(mask):
                    return Verdict.UNSOUND.value
        return Verdict.SOUND.value

    return judge


@cache
def check_kernel(game: Game) -> Callable[[Records, Records, Mask], int]:
    """The kernel that gives the verdict on the first slot that is not sound."""
    judge, busy = verdict_rule(game), busy_bytes(game)

    @named_for(game.name)
    def check(slots: Records, levels: Records, mask: Mask) -> int:
        for i in range(len(slots)):
            prefetch(slots[min(i + AHEAD, len(slots) - 1)], busy)
            verdict = judge(slots[i], levels, mask)
            if verdict != Verdict.SOUND:
                return verdict
        return Verdict.SOUND.value

    example = no_sources(game), _no_levels(game), np.zeros(1, np.int8)
    return compile_kernel(check, example, f"the state checks of {game.title}", game.checked)


@cache
def policy_kernel(game: Game) -> Callable[..., None]:
    """The kernel in which a built-in policy chooses an action for each row `where` it is asked.

    A row with a seed of 0 or more has its mind started from it first, and the seed struck out.
    """
    choose, observation_dtype = chooser(game.name, list(game.policies.values())), dtype_of(game.observation)

    @named_for(game.name)
    def act(
        policy: int,
        where: NDArray[np.bool_],
        observations: Observations,
        masks: Mask,
        minds: Records,
        seeds: Commands,
        actions: Commands,
    ) -> None:
        seens = observations.view(observation_dtype)
        for i in range(len(actions)):
            if not where[i]:
                continue
            if seeds[i] >= 0:
                clear_mind(minds[i], seeds[i], Stream.AGENT.value)
                seeds[i] = -1
            actions[i] = choose(policy, seens[i, 0], masks[i], minds[i])

    row = np.zeros(1, np.int64)
    example = (0, np.zeros(1, bool), *outputs_of(game), np.zeros(1, dtype_of(Mind)), row, row)
    return compile_kernel(act, example, f"the agents of {game.title}", game.checked)


def outputs_of(game: Game) -> tuple[Observations, Mask]:
    return np.zeros((1, len(game.features)), np.float32), np.zeros((1, len(game.action_names)), np.int8)


def no_sources(game: Game) -> Records:
    return np.frombuffer(b"", slot_dtype(game))


def _no_levels(game: Game) -> Records:
    return np.zeros(0, level_dtype(game))
