"""The model of a small task: every position, with the odds of all that can follow it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.batch.batch import Batch
from ..core.batch.dtypes import UNDECIDED, Command, new_setup
from ..core.batch.kernels import Observations
from ..core.checks.walks import may_hide_facts
from ..core.errors import QuestGymError, brief
from ..core.game import Mask
from ..core.records import Records, as_bytes, blank, dtype_of
from ..core.task import Task
from . import outcomes, positions
from .beliefs import Beliefs
from .outcomes import Fault, Graph, Tally
from .positions import FIRST, Fingerprints, Places, fingerprints_of

Progress = Callable[[float, str], object]
MAX_RUNS = 300_000_000
"""Of the rules, in all."""
_RUNS_AT_ONCE = 500_000
_NO_LIMIT = 2**31 - 1
_ROWS = 2048


def quietly(share: float, note: str) -> None:
    pass


def clock_limit(task: Task) -> int | None:
    """The scenario's limit on rounds or steps."""
    clock = task.game.solving.clock
    return int(task.prepared().levels[0].tables[clock[1]]) if clock else None


class Sight(NamedTuple):
    """Some positions as the player meets them."""

    positions: Places
    states: Records
    observations: Observations
    masks: Mask
    games: Callable[[], Records]
    """Gives them as `get_state` would, until the next look."""


class Model:
    """Of the first seat's game. Once it is `explored`, it has a `graph`, which leaves out the clock and its limit."""

    graph: Graph

    def __init__(self, task: Task) -> None:
        self.task, self.game, self.limit = task, task.game, clock_limit(task)
        task.refuse_options("an exact model")
        if task.has_levels:
            raise QuestGymError("states are numbered within one scenario, so give a scenario in place of levels")
        if len(self.game.seats) > 1 and not task.compiled_opponent:
            names = " or ".join(self.game.policies)
            raise QuestGymError(f"{self.game.title} can be solved only against {names}, not {brief(task.opponent)}")
        self.tables, self._near_the_limit = self._tables(self.limit), dict[int, Graph]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.task,)

    def _tables(self, limit: int | None) -> Any:
        """A copy, made so that its padding is zeros and not whatever the memory held."""
        tables = np.zeros(1, dtype_of(self.game.tables))
        tables[0] = self.task.prepared().levels[0].tables
        if clock := self.game.solving.clock:
            tables[clock[1]] = limit
        return tables[0]

    def explored(self, progress: Progress = quietly) -> "Model":
        if not hasattr(self, "graph"):
            self._positions = positions.no_positions(dtype_of(self.game.state))
            graph = self._list(self._tables(_NO_LIMIT), 0, progress)
            self.graph, self._positions = graph, positions.shrunk(self._positions)
            self.size, self.most_ticks = len(self.graph.first_choice) - 1, int(self.graph.ticks.max())
            self.is_decision = np.zeros(self.size, bool)
            self.is_decision[FIRST:] = self.graph.actions[self.graph.first_choice[FIRST:-1]] != UNDECIDED
            self.decisions: Places = np.flatnonzero(self.is_decision)
            self.fingerprints: Fingerprints = self._positions.fingerprints[: self.size]
            if may_hide_facts(self.game):
                self._believe()
        return self

    def information_sets(self) -> list[list[int]]:
        """The decisions, grouped by their observation and mask."""
        sets = defaultdict[bytes, list[int]](list)
        for sight in self.look(self.decisions):
            for position, seen, mask in zip(sight.positions.tolist(), sight.observations, sight.masks, strict=True):
                sets[seen.tobytes() + mask.tobytes()].append(position)
        return list(sets.values())

    def _believe(self) -> None:
        sets = self.information_sets()
        try:
            self._beliefs = Beliefs(self, sets)
            self.graph = self._beliefs.mixed(self.graph)
        except QuestGymError:
            del self.graph  # So that it is refused again.
            raise

    def fingerprints_of(self, states: Records) -> Fingerprints:
        """Of the positions that these states of the game are in."""
        states = as_bytes(states).copy().view(dtype_of(self.game.state))
        states["dice"] = 0
        if clock := self.game.solving.clock:
            states[clock[0]] = 0
        outcomes.forgetting_kernel(self.game)(states, self.tables)
        return fingerprints_of(states)

    def times_of(self, states: Records) -> NDArray[np.integer]:
        clock = self.game.solving.clock
        return states[clock[0]] if clock else np.zeros(len(states), int)

    def graph_at(self, time: int) -> Graph:
        """With the limit in place. Where that can be felt, the rules are run again; the choices stay the same."""
        if self.limit is None or time + self.most_ticks < self.limit:
            return self.graph
        if time in self._near_the_limit:
            return self._near_the_limit[time]
        graph = self._list(self.tables, time, quietly)
        if not np.array_equal(graph.first_choice, self.graph.first_choice):
            raise QuestGymError(f"the clock of {self.game.title} decides more than when its limit is reached")
        self._near_the_limit[time] = self._beliefs.mixed(graph) if may_hide_facts(self.game) else graph
        return self._near_the_limit[time]

    def states(self, wanted: Places, time: int = 0) -> Records:
        states = positions.states_of(self._positions, wanted, dtype_of(self.game.state))
        if self.game.solving.clock:
            states[self.game.solving.clock[0]] = time
        return states

    def look(self, decisions: Places, time: int = 0) -> Iterator[Sight]:
        """A part at a time."""
        batch = self.batch
        for part in (decisions[i : i + _ROWS] for i in range(0, len(decisions), _ROWS)):
            states = self.states(part, time)
            as_bytes(batch.states)[: len(part)] = as_bytes(states)
            seen = batch.run(0, batch.commands(Command.LOOK, np.arange(_ROWS) < len(part)))
            yield Sight(
                part, states, seen[: len(part)], batch.masks[0][: len(part)].copy(), partial(self._games, len(part))
            )

    def _games(self, count: int) -> Records:
        return self.batch.get_state(slice(count))

    @cached_property
    def batch(self) -> Batch:
        batch = Batch(self.task, _ROWS)
        batch.run(0, batch.commands(Command.BEGIN))
        return batch

    def _list(self, tables: Any, time: int, progress: Progress) -> Graph:
        game, name, found = self.game, self.task.opponent, self._positions
        [setup] = new_setup(game, [None, *[name] * (len(game.seats) - 1)])
        kernel, bench, graph = outcomes.listing_kernel(game), outcomes.new_bench(game), outcomes.empty_graph()
        tally = blank(Tally)
        while tally.position < found.size[0]:
            with np.errstate(over="ignore"):  # Uncompiled, fingerprints would warn as they wrap round.
                kernel(bench, tables, setup, time, found, graph, tally, int(tally.scripts) + _RUNS_AT_ONCE)
            if tally.fault or tally.scripts > MAX_RUNS:
                raise self._refusal(tally)
            progress(tally.position / found.size[0], f"{found.size[0] - FIRST:,} positions")
        ends = tally.position + 1, tally.choices, tally.choices + 1, *[tally.outcomes] * 4
        for column, end in zip(graph, ends, strict=True):
            np.asarray(column).resize(end, refcheck=False)  # In place, which gives back the room that was reserved.
        return graph

    def _refusal(self, tally: Tally) -> QuestGymError:
        title, found = self.game.title, int(self._positions.size[0]) - FIRST
        if tally.fault == Fault.OPPONENT_REMEMBERS:
            return QuestGymError(f"{title} cannot be solved against {self.task.opponent}, which has a hidden memory")
        is_many = found == positions.MAX_POSITIONS
        reason = {
            Fault.NONE: f"listing it runs the rules over {MAX_RUNS:,} times",
            Fault.TOO_MANY_POSITIONS: f"it has over {found:,} positions" if is_many else "its positions fill 256 MB",
            Fault.TOO_MANY_OUTCOMES: f"it has over {outcomes.MAX_OUTCOMES:,} outcomes",
            Fault.TOO_MANY_SCRIPTS: f"the dice of one step can fall in over {outcomes.MAX_SCRIPTS:,} ways",
        }[Fault(tally.fault)]
        return QuestGymError(
            f"this scenario of {title} is too large to solve: {reason} (positions found: {found:,}; listed in full:"
            f" {max(tally.position - FIRST - 1, 0):,}); {self.game.solving.advice}"
        )
