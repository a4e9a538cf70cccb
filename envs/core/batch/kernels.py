"""The compiled kernels that loop over a batch of games, written once and closed over each game's rules."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compile.cache import compile_kernel
from ..compile.decorators import inlined_rule, large_rule, named_for, rule
from ..compile.intrinsics import copy_record, prefetch
from ..dice import Stream, are_sound, draw_seed, seed_dice
from ..events import ACTED, STARTED, STEPPED, Log, new_log, note
from ..game import POINT, WASTED, Game, Mask, Mind, Policy, Result
from ..records import Records, dtype_of
from .columns import Arrays, Columns, filler
from .dtypes import NOBODY, OUTSIDE, REPORT, UNDECIDED, Seat, busy_bytes, setup_dtype, slot_dtype
from .threads import ALONE, Tally, leave, next_rows

Observations = NDArray[np.float32]
Commands = NDArray[np.int64]
_AHEAD = 4
Choose = Callable[[int, Any, Mask, Mind], int]


class Command(IntEnum):
    """What to do with one game of a batch. A number from 0 up is an action to play."""

    LEAVE = -1  # Touch nothing, not even the outputs.
    LOOK = -2
    BEGIN = -3  # A new episode from the slot's seed.
    BEGIN_NEXT = -4  # A new episode from a seed that follows from the last.
    REDRAW = -5  # New dice and hidden facts from the slot's seed.


@rule
def clear_mind(mind: Mind, seed: int, stream: int) -> None:
    seed_dice(mind.dice, seed, stream)
    for i in range(len(mind.memory)):
        mind.memory[i] = 0


@cache
def step_kernel(game: Game) -> Callable[..., None]:
    """The kernel that carries out one command for each game, and writes what one seat then sees."""
    rules = game.rules  # Compiled code can close over a function, but not over an object that holds one.
    start, step, awaits, result, score = rules.start, rules.step, rules.awaits, rules.result, rules.score
    potential, redraw, observe, fetch = rules.potential, rules.redraw, rules.observe, rules.fetch
    own, fill, decide = named_for(game.name), filler(game), decider(game)
    is_deciding, write_mask = masker(game)
    seats, observation_dtype = len(game.seats), dtype_of(game.observation)
    busy, seen_bytes = busy_bytes(game), observation_dtype.itemsize

    @large_rule
    @own
    def reseed(slot: Any) -> None:
        seed_dice(slot.state.dice, slot.seed, Stream.GAME.value)
        for seat in range(seats):
            clear_mind(slot.seats[seat].mind, slot.seed, Stream.SEAT.value + seat)

    @inlined_rule
    @own
    def shaped_score(slot: Any, setup: Any, seat: int) -> int:
        """The score with shaping. The potential counts for nothing at the start and the end, so shaping sums to 0."""
        total: int = score(slot.state, setup.tables, seat)
        if setup.shaping != 0 and result(slot.state, setup.tables, seat) == Result.PLAYING:
            total += setup.shaping * potential(slot.state, setup.tables, seat) // POINT
        return total

    @inlined_rule
    @own
    def submit(slot: Any, setup: Any, seat: int, action: int, mask: Mask) -> None:
        """`mask` is still the one that the seat was shown."""
        player: Seat = slot.seats[seat]
        player.illegal = mask[action] == 0
        # What was scored before a seat's first decision is paid with it.
        player.paid = shaped_score(slot, setup, seat) if player.steps > 0 else 0
        player.steps += 1
        if is_deciding(slot, setup, seat):
            slot.actions[seat] = WASTED if player.illegal else action

    @inlined_rule
    @own
    def play_on(slot: Any, setup: Any, seen: Any, mask: Mask, log: Log) -> int:
        """Step until the game is over or needs an action from outside. Returns whose."""
        while result(slot.state, setup.tables, 0) == Result.PLAYING:
            for seat in range(seats):
                undecided = setup.policies[seat] == OUTSIDE and slot.actions[seat] == UNDECIDED
                if undecided and awaits(slot.state, setup.tables, seat):
                    return seat
            for seat in range(seats):
                if setup.policies[seat] != OUTSIDE and awaits(slot.state, setup.tables, seat):
                    decide(slot, setup.tables, seat, setup.policies[seat], setup.policy_reads_observation, seen, mask)
            for seat in range(seats if len(log) else 0):
                if slot.actions[seat] != UNDECIDED:
                    note(log, slot.state, ACTED, seat, 0, slot.actions[seat])
            step(slot.state, setup.tables, slot.actions, log)
            note(log, slot.state, STEPPED, 0, 0, 0)
            for seat in range(seats):
                slot.actions[seat] = UNDECIDED
        return NOBODY

    @inlined_rule
    @own
    def write_report(slot: Any, setup: Any, seat: int, report: Any) -> None:
        player: Seat = slot.seats[seat]
        outcome, steps = result(slot.state, setup.tables, seat), player.steps
        earned, shaped = score(slot.state, setup.tables, seat), shaped_score(slot, setup, seat)
        decay = (shaped - earned) * setup.shaping_decay // POINT if setup.shaping != 0 else 0
        stepped = steps > 0  # A game that is over before the seat's first decision is reported by its first step.
        report.reward = (shaped - decay - player.paid) / POINT if stepped else 0.0
        report.result, report.steps, report.score, report.shaped_score = outcome.value, steps, earned, shaped
        report.terminated = stepped and outcome != Result.PLAYING and outcome != Result.TIMED_OUT
        report.truncated = stepped and (outcome == Result.TIMED_OUT or steps >= setup.max_steps)
        report.success = stepped and outcome == Result.WON
        report.illegal = player.illegal

    @inlined_rule
    @own
    def begin(slot: Any, setup: Any, follows_last: bool, log: Log) -> None:
        seed = slot.seed
        if follows_last:
            seed_dice(slot.state.dice, seed, Stream.NEXT_EPISODE.value)
            seed = draw_seed(slot.state.dice)
        copy_record(slot, setup.blank)
        slot.seed = seed
        reseed(slot)
        start(slot.state, setup.tables, log)
        note(log, slot.state, STARTED, 0, 0, 0)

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
                    ahead = min(i + _AHEAD, len(slots) - 1)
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


@cache
def masker(game: Game) -> tuple[Callable[[Any, Any, int], bool], Callable[[Any, Any, int, Mask], None]]:
    """The rules that say whether a seat has a decision to make, and write its mask in either case."""
    result, awaits, legal = game.rules.result, game.rules.awaits, game.rules.mask
    own, actions, idle_action = named_for(game.name), len(game.action_names), game.idle_action

    @inlined_rule
    @own
    def is_deciding(slot: Any, setup: Any, seat: int) -> bool:
        return bool(result(slot.state, setup.tables, seat) == Result.PLAYING and awaits(slot.state, setup.tables, seat))

    @inlined_rule
    @own
    def write_mask(slot: Any, setup: Any, seat: int, mask: Mask) -> None:
        for action in range(actions):
            mask[action] = 0
        if is_deciding(slot, setup, seat):
            legal(slot.state, setup.tables, seat, mask)
        else:
            mask[idle_action] = 1

    return is_deciding, write_mask


@cache
def decider(game: Game) -> Callable[[Any, Any, int, int, int, Any, Mask], None]:
    """The rule by which the built-in policy of a given index picks an awaited seat's action."""
    observe, legal, actions = game.rules.observe, game.rules.mask, len(game.action_names)
    choose = chooser(game.name, list(game.policies.values()))

    @inlined_rule
    @named_for(game.name)
    def decide(slot: Any, tables: Any, seat: int, policy: int, looks: int, seen: Any, mask: Mask) -> None:
        for action in range(actions):
            mask[action] = 0
        legal(slot.state, tables, seat, mask)
        if looks:
            observe(slot.state, tables, seat, seen)
        action = choose(policy, seen, mask, slot.seats[seat].mind)
        slot.actions[seat] = action if 0 <= action < actions and mask[action] else WASTED

    return decide


def chooser(owner: str, policies: Sequence[Policy]) -> Choose:
    """One function that plays the policy of a given index, so that one kernel serves every opponent."""
    own = named_for(f"{owner} {len(policies)}")
    if not policies:

        @rule
        @own
        def choose_nothing(index: int, seen: Any, mask: Mask, mind: Mind) -> int:
            return WASTED

        return choose_nothing
    first, others = policies[0].choose, chooser(owner, policies[1:])

    @inlined_rule
    @own
    def choose(index: int, seen: Any, mask: Mask, mind: Mind) -> int:
        return first(seen, mask, mind) if index == 0 else others(index - 1, seen, mask, mind)

    return choose


def outputs_of(game: Game) -> tuple[Observations, Mask]:
    return np.zeros((1, len(game.features)), np.float32), np.zeros((1, len(game.action_names)), np.int8)
