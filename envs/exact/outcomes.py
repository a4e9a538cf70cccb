"""The kernel that lists what can follow each position, by running the rules once for each script of the dice."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.batch.dtypes import UNDECIDED, slot_dtype
from ..core.batch.kernels import Observations, outputs_of
from ..core.batch.step import advance_rule, redraw_rule
from ..core.checks.walks import may_hide_facts
from ..core.compile.cache import lazy_kernel
from ..core.compile.decorators import inlined_rule, named_for, rule
from ..core.compile.intrinsics import copy_record
from ..core.dice import follow_script, is_scripted, odds_of_script, to_next_script
from ..core.events import Log, new_log
from ..core.game import WASTED, Game, Mask, Result, Solving
from ..core.records import Record, Records, dtype_of
from .positions import FIRST, FULL, MAX_POSITIONS, START, Indices, Positions, Words, find_or_add, load

Float64Array = NDArray[np.float64]
Numbers = NDArray[np.int64]

MAX_OUTCOMES = 48_000_000
MAX_SCRIPTS = 2_000_000
"""For one choice."""
MAX_CHOICES = 16_000_000
_KINDS_OF_PAUSE = 1024


class Graph(NamedTuple):
    """Positions have choices, and choices have outcomes, each in a run that ends where the next one's begins."""

    first_choice: Indices
    actions: Indices
    """The legal ones, then `WASTED` for any others. Where the player does not decide, one choice is `UNDECIDED`."""
    first_outcome: Indices
    targets: Indices
    odds: Float64Array
    rewards: Numbers
    """In `POINT`s."""
    ticks: NDArray[np.uint8]
    """Of the game's clock."""


class Fault(IntEnum):
    NONE = 0
    TOO_MANY_POSITIONS = 1
    TOO_MANY_OUTCOMES = 2
    TOO_MANY_SCRIPTS = 3
    OPPONENT_REMEMBERS = 4


class Tally(Record):
    position: int  # The next to be listed.
    choices: int
    outcomes: int
    scripts: int
    fault: int
    pauses: int


class Pauses(NamedTuple):
    """For each kind of pause met so far, one script for each of its outcomes, and the choice that has their odds."""

    numbers: Numbers
    choices: Numbers
    first_script: Numbers
    scripts: Numbers


class Bench(NamedTuple):
    """Where the rules run: on slot 0, which is copied from slot 1 for each script. Slot 2 stays blank."""

    slots: Records
    words: Words
    """Of the first slot's state."""
    words_before: Words
    clocks: NDArray[Any]
    last_outcome: Indices
    """By position, the latest outcome that leads there."""
    pauses: Pauses
    observations: Observations
    masks: Mask
    """The player's, and the opponent's."""
    log: Log


def empty_graph() -> Graph:
    counts = FIRST + MAX_POSITIONS + 1, MAX_CHOICES, MAX_CHOICES + 1, *[MAX_OUTCOMES] * 4
    kinds = (*[np.int32] * 4, np.float64, np.int64, np.uint8)
    return Graph(*(np.zeros(count, kind) for count, kind in zip(counts, kinds, strict=True)))


def new_bench(game: Game) -> Bench:
    slots, clock = np.zeros(3, slot_dtype(game)), game.solving.clock
    slots["actions"] = UNDECIDED
    words = slots.view(np.uint32).reshape(3, -1)[:, -slots["state"].itemsize // 4 :]  # A slot ends with its state.
    return Bench(
        slots,
        words[0],
        words[1],
        slots["state"][clock[0]] if clock else np.zeros(3, np.int64),
        np.zeros(FIRST + MAX_POSITIONS, np.int32),
        Pauses(*(np.zeros(count, np.int64) for count in (*[_KINDS_OF_PAUSE + 1] * 3, 2 * MAX_SCRIPTS))),
        outputs_of(game)[0],
        np.zeros((2, len(game.action_names)), np.int8),
        new_log(game.state, 0),
    )


@rule
def _add_outcome(graph: Graph, tally: Tally, last: Indices, target: int, odds: float, reward: int, ticks: int) -> None:
    """To the choice in hand, or to the odds of its like there."""
    outcome = last[target]
    is_recent = graph.first_outcome[tally.choices] <= outcome < tally.outcomes and graph.targets[outcome] == target
    if is_recent and graph.rewards[outcome] == reward and graph.ticks[outcome] == ticks:
        graph.odds[outcome] += odds
    elif tally.outcomes == len(graph.targets):
        tally.fault = Fault.TOO_MANY_OUTCOMES.value
    else:
        outcome = last[target] = tally.outcomes
        graph.targets[outcome], graph.odds[outcome] = target, odds
        graph.rewards[outcome], graph.ticks[outcome] = reward, ticks
        tally.outcomes += 1


@rule
def _kind_of(pauses: Pauses, tally: Tally, number: int) -> int:
    """Its place among the known kinds, or the place after them."""
    place = 0
    while place < tally.pauses and pauses.numbers[place] != number:
        place += 1
    return place


@rule
def _learn(pauses: Pauses, graph: Graph, tally: Tally, number: int) -> None:
    """Keep the scripts of the choice in hand, if there is room for another's after them."""
    end = pauses.first_script[tally.pauses] + tally.outcomes - graph.first_outcome[tally.choices]
    if tally.pauses < _KINDS_OF_PAUSE and end + MAX_SCRIPTS <= len(pauses.scripts):
        pauses.numbers[tally.pauses], pauses.choices[tally.pauses] = number, tally.choices
        tally.pauses += 1
        pauses.first_script[tally.pauses] = end


def forget_rule(game: Game) -> Callable[[Any, Any], None]:
    return (Solving() if may_hide_facts(game) else game.solving).forget


@cache
def listing_kernel(game: Game) -> Callable[..., None]:
    """It lists positions in the order found, with the clock at a given time, until the tally has so many scripts."""
    rules, solving, advance, own = game.rules, game.solving, advance_rule(game), named_for(game.name)
    start, awaits, result, score = rules.start, rules.awaits, rules.result, rules.score
    legal, forget, pause, resume = rules.mask, forget_rule(game), solving.pause, solving.resume
    redraw, keeps_hidden_facts = redraw_rule(game), may_hide_facts(game)
    seats, actions, observation_dtype = len(game.seats), len(game.action_names), dtype_of(game.observation)

    @inlined_rule
    @own
    def take_turn(bench: Bench, tables: Any, setup: Any, action: int, tally: Tally) -> None:
        """Alone, hidden facts are drawn afresh, so knowing the old ones is no help. For two, see `beliefs.py`."""
        slot, seen = bench.slots[0], bench.observations[0].view(observation_dtype)[0]
        if not keeps_hidden_facts:
            redraw(slot.state, tables, 0)
        slot.actions[0] = action
        advance(slot, setup, tables, seen, bench.masks[1], bench.log)
        for seat in range(1, seats):
            for remembered in slot.seats[seat].mind.memory:
                tally.fault = Fault.OPPONENT_REMEMBERS.value if remembered else tally.fault

    @inlined_rule
    @own
    def arrive(bench: Bench, tables: Any, positions: Positions, graph: Graph, tally: Tally, odds: float) -> None:
        """Add the outcome that the rules have just led to."""
        state, before = bench.slots[0].state, bench.slots[1].state
        reward = score(state, tables, 0) - (0 if tally.position == START else score(before, tables, 0))
        target, ticks = result(state, tables, 0).value, bench.clocks[0] - bench.clocks[1]
        if target == Result.PLAYING.value:
            copy_record(state.dice, bench.slots[2].state.dice)
            bench.clocks[0] = 0
            forget(state, tables)
            target = find_or_add(positions, bench.words)
        tally.scripts += 1
        if target == FULL:
            tally.fault = Fault.TOO_MANY_POSITIONS.value
        else:
            _add_outcome(graph, tally, bench.last_outcome, target, odds, reward, ticks)

    @inlined_rule
    @own
    def try_every_script(
        bench: Bench, tables: Any, setup: Any, positions: Positions, graph: Graph, tally: Tally
    ) -> None:
        state, before, pauses, script = bench.slots[0].state, bench.slots[1].state, bench.pauses, 0
        offset = pauses.first_script[tally.pauses] - tally.outcomes
        for _ in range(MAX_SCRIPTS):
            copy_record(state, before)
            follow_script(state.dice, script)
            if tally.position == START:
                start(state, tables, bench.log)
            elif pause(before, tables) != 0:
                resume(state, tables, bench.log)
            else:
                take_turn(bench, tables, setup, graph.actions[tally.choices], tally)
            if tally.fault or not is_scripted(state.dice):
                break
            pauses.scripts[offset + tally.outcomes], onward = script, to_next_script(state.dice)
            arrive(bench, tables, positions, graph, tally, odds_of_script(state.dice))
            if onward == 0:
                return
            script += onward
        tally.fault = tally.fault or Fault.TOO_MANY_SCRIPTS.value

    @inlined_rule
    @own
    def list_choice(bench: Bench, tables: Any, setup: Any, positions: Positions, graph: Graph, tally: Tally) -> None:
        state, before, pauses = bench.slots[0].state, bench.slots[1].state, bench.pauses
        number = 0 if tally.position == START else pause(before, tables)
        kind = _kind_of(pauses, tally, number) if number > 0 else tally.pauses
        if kind == tally.pauses:
            try_every_script(bench, tables, setup, positions, graph, tally)
            if number > 0:
                _learn(pauses, graph, tally, number)
            return
        first, known_odds = pauses.first_script[kind], graph.odds[graph.first_outcome[pauses.choices[kind]] :]
        for i in range(pauses.first_script[kind + 1] - first):
            copy_record(state, before)
            follow_script(state.dice, pauses.scripts[first + i])
            resume(state, tables, bench.log)
            arrive(bench, tables, positions, graph, tally, known_odds[i])

    @inlined_rule
    @own
    def add_choices(bench: Bench, tables: Any, graph: Graph, tally: Tally) -> int:
        """Returns where they end."""
        state, mask, end = bench.slots[1].state, bench.masks[0], tally.choices
        if tally.position == START or pause(state, tables) != 0 or not awaits(state, tables, 0):
            graph.actions[end] = UNDECIDED
            return end + 1
        for action in range(actions):
            mask[action] = 0
        legal(state, tables, 0, mask)
        for action in range(actions):
            graph.actions[end] = action
            end += mask[action] != 0
        graph.actions[end] = WASTED
        return min(end + 1, tally.choices + actions)

    @lazy_kernel(f"the solver of {game.title}", game.checked)
    @own
    def list_positions(
        bench: Bench,
        tables: Any,
        setup: Any,
        time: int,
        positions: Positions,
        graph: Graph,
        tally: Tally,
        scripts: int,
    ) -> None:
        while tally.position < positions.size[0] and tally.scripts < scripts and not tally.fault:
            if tally.choices + actions >= len(graph.actions):
                tally.fault = Fault.TOO_MANY_OUTCOMES.value
                return
            if tally.position >= FIRST:
                load(positions, tally.position, bench.words_before)
                bench.clocks[1] = time
            has_ended = START < tally.position < FIRST
            for _ in range(tally.choices, tally.choices if has_ended else add_choices(bench, tables, graph, tally)):
                if not tally.fault:
                    list_choice(bench, tables, setup, positions, graph, tally)
                tally.choices += 1
                graph.first_outcome[tally.choices] = tally.outcomes
            tally.position += 1
            graph.first_choice[tally.position] = tally.choices

    return list_positions


@cache
def forgetting_kernel(game: Game) -> Callable[[Records, Any], None]:
    forget = forget_rule(game)

    @lazy_kernel(f"the solver of {game.title}", game.checked)
    @named_for(game.name)
    def forget_all(states: Records, tables: Any) -> None:
        for state in states:
            forget(state, tables)

    return forget_all
