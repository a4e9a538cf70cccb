"""The compiled kernels that loop over a batch of games, written once and closed over each game's rules."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compile.cache import compile_kernel
from ..compile.decorators import inlined_rule, named_for
from ..compile.intrinsics import prefetch
from ..dice import Stream, are_sound
from ..events import Log, new_log
from ..game import Game, Mask, Mind
from ..records import Records, dtype_of
from .columns import Arrays, Columns, filler
from .dtypes import REPORT, UNDECIDED, busy_bytes, setup_dtype, slot_dtype
from .slots import chooser, clear_mind, masker, slot_rules
from .threads import ALONE, Tally, leave, next_rows

Observations = NDArray[np.float32]
Commands = NDArray[np.int64]
AHEAD = 4


class Command(IntEnum):
    """What to do with one game of a batch. A number from 0 up is an action to play."""

    LEAVE = -1  # Touch nothing, not even the outputs.
    LOOK = -2
    BEGIN = -3  # A new episode from the slot's seed.
    BEGIN_NEXT = -4  # A new episode from a seed that follows from the last.
    REDRAW = -5  # New dice and hidden facts from the slot's seed.


@cache
def step_kernel(game: Game) -> Callable[..., None]:
    """The kernel that carries out one command for each game, and writes what one seat then sees."""
    reseed, _, submit, play_on, write_report, begin = slot_rules(game)
    redraw, observe, fetch = game.rules.redraw, game.rules.observe, game.rules.fetch
    own, fill, (_, write_mask) = named_for(game.name), filler(game), masker(game)
    seats, observation_dtype = len(game.seats), dtype_of(game.observation)
    busy, seen_bytes = busy_bytes(game), observation_dtype.itemsize

    @inlined_rule
    @own
    def obey(command: int, slot: Any, setup: Any, seat: int, seen: Any, mask: Mask, report: Any, log: Log) -> None:
        """Until they are written at the end, `seen` and `mask` serve as scratch space."""
        if command >= 0 and seat == setup.autoreset_seat and (report.terminated or report.truncated):
            command = Command.BEGIN_NEXT.value
        if command >= 0:
            submit(slot, setup, seat, command, mask)
        elif command == Command.REDRAW:
            reseed(slot)
            redraw(slot.state, setup.tables)
        elif command != Command.LOOK:
            begin(slot, setup, command == Command.BEGIN_NEXT, log)
        slot.turn = play_on(slot, setup, seen, mask, log)
        write_report(slot, setup, seat, report)
        write_mask(slot, setup, seat, mask)
        observe(slot.state, setup.tables, seat, seen)

    @own
    def run(
        slots: Records,
        setups: Records,
        seat: int,
        commands: Commands,
        observations: Observations,
        masks: Mask,
        reports: Records,
        log: Log,
        columns: Arrays,
        tally: Tally,
        leads: bool,
    ) -> None:
        setup, seens, seat = setups[0], observations.view(observation_dtype), min(max(seat, 0), seats - 1)
        low, high = next_rows(tally, 0, 0, len(slots))
        while low < high:
            for i in range(max(low, 0), high):
                if commands[i] != Command.LEAVE:
                    ahead = min(i + AHEAD, len(slots) - 1)
                    prefetch(slots[ahead], busy)
                    fetch(slots[ahead].state)
                    prefetch(seens[ahead, 0], seen_bytes)
                    obey(commands[i], slots[i], setup, seat, seens[i, 0], masks[i], reports[i], log)
            fill(columns, low, high, slots, masks, reports)
            low, high = next_rows(tally, low, high, len(slots))
        leave(tally, len(slots), leads)

    inputs = np.zeros(1, slot_dtype(game)), np.zeros(1, setup_dtype(game)), 0, np.zeros(1, np.int64)
    outputs = *outputs_of(game), np.zeros(1, REPORT), new_log(game.state, 0), Columns(game, 0).arrays
    return compile_kernel(run, (*inputs, *outputs, ALONE, True), game.title)


@cache
def check_kernel(game: Game) -> Callable[[Records, Records, Mask], bool]:
    """The kernel that says whether slots from outside are all safe to play. Its mask is scratch space."""
    is_sound, seats, (_, write_mask) = game.rules.is_sound, len(game.seats), masker(game)

    @named_for(game.name)
    def are_safe(slots: Records, setups: Records, mask: Mask) -> bool:
        for slot in slots:
            if not (slot.seed >= 0 and are_sound(slot.state.dice) and is_sound(slot.state, setups[0].tables)):
                return False
            for seat in range(seats):
                mind, action = slot.seats[seat].mind, slot.actions[seat]
                write_mask(slot, setups[0], seat, mask)
                if not (are_sound(mind.dice) and UNDECIDED <= action < len(mask) and (action < 0 or mask[action])):
                    return False
                for remembered in mind.memory:
                    if not 0 <= remembered < len(mask):
                        return False
        return True

    example = np.zeros(1, slot_dtype(game)), np.zeros(1, setup_dtype(game)), np.zeros(1, np.int8)
    return compile_kernel(are_safe, example, f"the state checks of {game.title}")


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
    return compile_kernel(act, example, f"the agents of {game.title}")


def outputs_of(game: Game) -> tuple[Observations, Mask]:
    return np.zeros((1, len(game.features)), np.float32), np.zeros((1, len(game.action_names)), np.int8)
