"""What happens to one game in one step. The batches and the simulator call `step`; search calls `advance`.

They are closed over a game's rules, since compiled code can close over a function but not over an object.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ..compile.decorators import index, inlined_rule, large_rule, named_for, rule
from ..compile.intrinsics import copy_record, rarely, require
from ..dice import Stream, draw_seed, is_scripted, seed_dice, swap_dice
from ..events import ACTED, STARTED, STEPPED, Log, note
from ..game import POINT, WASTED, Game, Mask, Mind, Policy, Result
from ..levels import draw_level
from ..records import Records
from .dtypes import NOBODY, OUTSIDE, UNDECIDED, Command, Seat

_MOST_MOVES = 1_000_000
Choose = Callable[[int, Any, Mask, Mind], int]


@cache
def step_rule(game: Game, width: int) -> Callable[..., None]:
    """`step` takes a game and a command for each of `width` seats: one, or all. It writes what they then see."""
    rules, seats, own = game.rules, len(game.seats), named_for(f"{game.name} {width}")
    start, awaits, result, observe = rules.start, rules.awaits, rules.result, rules.observe
    advance, is_to_move, redraw = advance_rule(game), _to_move_rule(game), redraw_rule(game)
    is_deciding, write_mask = mask_rules(game)
    shaped_score, report = _scoring(game, width)

    @inlined_rule
    @own
    def step(
        slot: Any, setup: Any, levels: Records, seat: int, row: int,
        commands: Any, seen: Records, masks: Mask, reports: Records, log: Log, has_masks: bool,
    ) -> None:  # fmt: skip
        """The seats' rows begin at `row`. Until they are written, `seen` and `masks` serve as scratch space.

        It needs nothing but the slot. If it `has_masks`, they are as it last wrote them, which saves it some time.
        """
        first, command = min(max(seat, 0), seats - width), commands[row]
        for i in range(1, width):
            command = max(command, commands[row + i])
        stays_put = command >= 0 and seat == setup.player and slot.has_ended
        if stays_put and setup.autoresets:
            command, stays_put = Command.BEGIN_NEXT.value, False
        if command == Command.BEGIN or command == Command.BEGIN_NEXT:
            begin(slot, setup, levels, command == Command.BEGIN_NEXT, log)
        tables = levels[index(slot.level)].tables
        if command == Command.REDRAW:
            reseed(slot)
            redraw(slot.state, tables, first if width == 1 else min(max(slot.turn, 0), seats - 1))
        elif command >= 0 and not stays_put:
            submit(slot, setup, tables, first, row, commands, masks, has_masks)
        slot.turn = play_on(slot, setup, levels, seen[row, 0], masks[row], log)
        has_ended = report(slot, setup, tables, first, row, reports)
        slot.has_ended = has_ended if seat == setup.player else slot.has_ended
        for i in range(width):
            if rarely(stays_put):
                reports[row + i].reward = 0.0
            write_mask(slot, tables, first + i, masks[row + i])
            observe(slot.state, tables, first + i, seen[row + i, 0])

    @inlined_rule
    @own
    def begin(slot: Any, setup: Any, levels: Records, follows_last: bool, log: Log) -> None:
        seed, level = slot.seed, slot.level if slot.keeps_level else 0
        if follows_last:
            seed_dice(slot.state.dice, seed, Stream.NEXT_EPISODE.value)
            seed = draw_seed(slot.state.dice)
        if len(levels) > 1 and not slot.keeps_level:
            level = draw_level(slot.state.dice, seed, len(levels))
        copy_record(slot, setup.blank)
        slot.seed, slot.level, slot.scenario = seed, level, levels[level].fingerprint
        reseed(slot)
        start(slot.state, levels[level].tables, log)
        note(log, slot.state, STARTED, 0, 0, 0)

    @large_rule
    @own
    def reseed(slot: Any) -> None:
        seed_dice(slot.state.dice, slot.seed, Stream.GAME.value)
        for seat in range(seats):
            clear_mind(slot.seats[seat].mind, slot.seed, Stream.SEAT.value + seat)

    @inlined_rule
    @own
    def submit(
        slot: Any, setup: Any, tables: Any, first: int, row: int, commands: Any, masks: Mask, has_masks: bool
    ) -> None:
        """Of several seats, only those that are to move act, but all are paid."""
        has_stepped = False
        for i in range(width):
            has_stepped |= slot.seats[first + i].steps > 0
        for i in range(width):
            seat, action = first + i, commands[row + i]
            player: Seat = slot.seats[seat]
            # What was scored before the first decision is paid with it.
            player.paid = shaped_score(slot, setup, tables, seat) if has_stepped else 0
            if width == 1 or (action >= 0 and is_to_move(slot, tables, seat)):
                if not has_masks:
                    write_mask(slot, tables, seat, masks[row + i])
                player.illegal, player.steps = masks[row + i, action] == 0, player.steps + 1
                if is_deciding(slot, tables, seat):
                    slot.actions[seat] = WASTED if player.illegal else action

    @inlined_rule
    @own
    def play_on(slot: Any, setup: Any, levels: Records, seen: Any, mask: Mask, log: Log) -> int:
        """Until the game is over or needs an action from outside. Returns whose."""
        moves = 0
        while True:
            tables = levels[index(slot.level)].tables  # Before the loop, LLVM would store the address of every table.
            if result(slot.state, tables, 0) != Result.PLAYING:
                return NOBODY
            moves += 1
            require(
                moves < _MOST_MOVES,
                "a million moves have passed, and the game has neither ended nor awaited its player",
            )
            for seat in range(seats):
                undecided = setup.policies[seat] == OUTSIDE and slot.actions[seat] == UNDECIDED
                if undecided and awaits(slot.state, tables, seat):
                    return seat
            advance(slot, setup, tables, seen, mask, log)

    return step


@cache
def advance_rule(game: Game) -> Callable[[Any, Any, Any, Any, Mask, Log], None]:
    rules, seats, actions = game.rules, len(game.seats), len(game.action_names)
    step, awaits, observe, legal = rules.step, rules.awaits, rules.observe, rules.mask
    choose = chooser(game.name, list(game.policies.values()))

    @inlined_rule
    @named_for(game.name)
    def advance(slot: Any, setup: Any, tables: Any, seen: Any, mask: Mask, log: Log) -> None:
        """One move of the rules. An awaited seat that has no action gets one from its built-in policy."""
        for seat in range(seats):
            if slot.actions[seat] == UNDECIDED and setup.policies[seat] != OUTSIDE and awaits(slot.state, tables, seat):
                for action in range(actions):
                    mask[action] = 0
                legal(slot.state, tables, seat, mask)
                if setup.looks[seat]:
                    observe(slot.state, tables, seat, seen)
                mind, is_solving = slot.seats[seat].mind, rarely(is_scripted(slot.state.dice))
                if is_solving:  # One script runs through all the dice.
                    swap_dice(mind.dice, slot.state.dice)
                action = choose(setup.policies[seat], seen, mask, mind)
                if is_solving:
                    swap_dice(mind.dice, slot.state.dice)
                slot.actions[seat] = action if 0 <= action < actions and mask[action] else WASTED
        for seat in range(seats if len(log) else 0):
            if slot.actions[seat] != UNDECIDED:
                note(log, slot.state, ACTED, seat, 0, slot.actions[seat])
        step(slot.state, tables, slot.actions, log)
        note(log, slot.state, STEPPED, 0, 0, 0)
        for seat in range(seats):
            slot.actions[seat] = UNDECIDED

    return advance


@cache
def redraw_rule(game: Game) -> Callable[[Any, Any, int], None]:
    """The game's, which is told who is looking only where there are two."""
    redraw = game.rules.redraw

    @inlined_rule
    @named_for(game.name)
    def redraw_for_anyone(state: Any, tables: Any, seat: int) -> None:
        redraw(state, tables)

    return redraw if len(game.seats) > 1 and game.rules.redraws else redraw_for_anyone


def _scoring(game: Game, width: int) -> tuple[Callable[[Any, Any, Any, int], int], Callable[..., bool]]:
    score, result, potential = game.rules.score, game.rules.result, game.rules.potential
    own, is_to_move = named_for(f"{game.name} {width}"), _to_move_rule(game)

    @inlined_rule
    @own
    def shaped_score(slot: Any, setup: Any, tables: Any, seat: int) -> int:
        """The potential counts for nothing at the start and the end, so shaping sums to 0."""
        total: int = score(slot.state, tables, seat)
        if setup.shaping != 0 and result(slot.state, tables, seat) == Result.PLAYING:
            total += setup.shaping * potential(slot.state, tables, seat) // POINT
        return total

    @inlined_rule
    @own
    def report(slot: Any, setup: Any, tables: Any, first: int, row: int, reports: Records) -> bool:
        """Returns whether the episode has ended, which it does for these seats at once.

        A game that is over before the first decision is reported by the first step.
        """
        most_steps, is_waiting = 0, False  # For another of these seats, before an action is played.
        for i in range(width):
            most_steps = max(most_steps, slot.seats[first + i].steps)
            is_waiting |= width > 1 and slot.actions[first + i] != UNDECIDED
        for i in range(width):
            seat, report = first + i, reports[row + i]
            player: Seat = slot.seats[seat]
            outcome, earned = result(slot.state, tables, seat), score(slot.state, tables, seat)
            due = shaped_score(slot, setup, tables, seat)
            report.to_move = width == 1 or is_to_move(slot, tables, seat)
            if setup.shaping != 0 and player.steps > 0 and report.to_move and not is_waiting:  # Its own step ends.
                due -= (due - earned) * setup.shaping_decay // POINT
            report.reward = (due - player.paid) / POINT if most_steps else 0.0
            report.result, report.steps, report.score = outcome.value, player.steps, earned
            is_out_of_time = outcome == Result.TIMED_OUT or (most_steps >= setup.max_steps and not is_waiting)
            report.terminated = most_steps > 0 and outcome != Result.PLAYING and outcome != Result.TIMED_OUT
            report.truncated = most_steps > 0 and is_out_of_time
            report.success, report.illegal = most_steps > 0 and outcome == Result.WON, player.illegal
        return bool(reports[row].terminated | reports[row].truncated)

    return shaped_score, report


@cache
def mask_rules(game: Game) -> tuple[Callable[[Any, Any, int], bool], Callable[[Any, Any, int, Mask], None]]:
    """The rules that say whether a seat has a decision to make, and write its mask in either case."""
    result, awaits, legal = game.rules.result, game.rules.awaits, game.rules.mask
    own, actions, idle_action = named_for(game.name), len(game.action_names), game.idle_action

    @inlined_rule
    @own
    def is_deciding(slot: Any, tables: Any, seat: int) -> bool:
        return bool(result(slot.state, tables, seat) == Result.PLAYING and awaits(slot.state, tables, seat))

    @inlined_rule
    @own
    def write_mask(slot: Any, tables: Any, seat: int, mask: Mask) -> None:
        for action in range(actions):
            mask[action] = 0
        if is_deciding(slot, tables, seat):
            legal(slot.state, tables, seat, mask)
        else:
            mask[idle_action] = 1

    return is_deciding, write_mask


@cache
def _to_move_rule(game: Game) -> Callable[[Any, Any, int], bool]:
    result, awaits, is_simultaneous = game.rules.result, game.rules.awaits, game.is_simultaneous

    @inlined_rule
    @named_for(game.name)
    def is_to_move(slot: Any, tables: Any, seat: int) -> bool:
        """In a game that was over before any decision, one step is still needed to report that."""
        if result(slot.state, tables, seat) == Result.PLAYING:
            return bool(slot.actions[seat] == UNDECIDED and awaits(slot.state, tables, seat))
        return is_simultaneous or seat == 0

    return is_to_move


@rule
def clear_mind(mind: Mind, seed: int, stream: int) -> None:
    seed_dice(mind.dice, seed, stream)
    for i in range(len(mind.memory)):
        mind.memory[i] = 0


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
