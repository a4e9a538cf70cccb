"""What the kernels do to one game of a batch. Compiled code can close over a function, but not over an object."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from ..compile.decorators import inlined_rule, large_rule, named_for, rule
from ..compile.intrinsics import copy_record
from ..dice import Stream, draw_seed, seed_dice
from ..events import ACTED, STARTED, STEPPED, Log, note
from ..game import POINT, WASTED, Game, Mask, Mind, Policy, Result
from .dtypes import NOBODY, OUTSIDE, UNDECIDED, Seat

Choose = Callable[[int, Any, Mask, Mind], int]


class SlotRules(NamedTuple):
    reseed: Callable[[Any], None]
    shaped_score: Callable[[Any, Any, int], int]
    submit: Callable[[Any, Any, int, int, Mask], None]
    play_on: Callable[[Any, Any, Any, Mask, Log], int]
    write_report: Callable[[Any, Any, int, Any], None]
    begin: Callable[[Any, Any, bool, Log], None]


@rule
def clear_mind(mind: Mind, seed: int, stream: int) -> None:
    seed_dice(mind.dice, seed, stream)
    for i in range(len(mind.memory)):
        mind.memory[i] = 0


@cache
def slot_rules(game: Game) -> SlotRules:
    rules, seats, own = game.rules, len(game.seats), named_for(game.name)
    start, step, awaits, result, score = rules.start, rules.step, rules.awaits, rules.result, rules.score
    potential, decide, (is_deciding, _) = rules.potential, decider(game), masker(game)

    @large_rule
    @own
    def reseed(slot: Any) -> None:
        seed_dice(slot.state.dice, slot.seed, Stream.GAME.value)
        for seat in range(seats):
            clear_mind(slot.seats[seat].mind, slot.seed, Stream.SEAT.value + seat)

    @inlined_rule
    @own
    def weighted_potential(slot: Any, setup: Any, seat: int) -> int:
        return int(setup.shaping * potential(slot.state, setup.tables, seat) // POINT)

    @inlined_rule
    @own
    def shaped_score(slot: Any, setup: Any, seat: int) -> int:
        """The score with shaping. The potential counts for nothing at the start and the end, so shaping sums to 0."""
        total: int = score(slot.state, setup.tables, seat)
        if setup.shaping != 0 and result(slot.state, setup.tables, seat) == Result.PLAYING:
            total += weighted_potential(slot, setup, seat)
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
        is_taken_back = setup.shaping != 0 and outcome != Result.PLAYING
        report.margin = weighted_potential(slot, setup, seat) if is_taken_back else 0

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

    return SlotRules(reseed, shaped_score, submit, play_on, write_report, begin)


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
