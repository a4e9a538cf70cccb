"""An agent's exact mean return. Its probability is followed forwards through the positions, with the clock running."""

import itertools
import math
from typing import Any

import numpy as np

from ...envs.core.batch.actions import checked_actions
from ...envs.core.batch.actor import Actor, Turn
from ...envs.core.batch.columns import Flags
from ...envs.core.batch.dtypes import UNDECIDED
from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, WASTED
from ...envs.exact.model import Model, Progress, Sight
from ...envs.exact.outcomes import Float64Array, Graph
from ...envs.exact.positions import FIRST, START, Indices, Places, spans
from ..network import FloatArray
from .optimal import digest
from .values import MAX_SWEEPS

LEFT = 1e-9
"""The probability of a game that is still going, below which it is followed no further."""


@lazy_kernel("the solver")
def _advance(graph: Graph, shares: Float64Array, is_ready: Flags, masses: Float64Array) -> float:
    """Move on what lies at each ready position, and return the reward. `masses` has rows for now and later ticks."""
    earned = 0.0
    for position in range(len(is_ready)):
        if is_ready[position] and masses[0, position] > 0:
            mass, masses[0, position] = masses[0, position], 0.0
            for choice in range(graph.first_choice[position], graph.first_choice[position + 1]):
                if shares[choice] > 0:
                    for outcome in range(graph.first_outcome[choice], graph.first_outcome[choice + 1]):
                        part = mass * shares[choice] * graph.odds[outcome]
                        earned += part * graph.rewards[outcome]
                        masses[graph.ticks[outcome], graph.targets[outcome]] += part
    return earned / POINT


def mean_return(model: Model, actor: Actor, name: str, progress: Progress) -> float:
    masses, shares, earned = np.zeros((model.most_ticks + 2, model.size)), np.ones(len(model.graph.actions)), 0.0
    masses[0, START], is_ready = 1, ~model.is_decision
    for time in itertools.count():
        graph, is_ready = model.graph_at(time), ~model.is_decision if actor.reads_the_clock else is_ready
        for sweeps in itertools.count():
            _ask(model, actor, np.flatnonzero((masses[0] > 0) & ~is_ready), time, shares)
            is_ready |= masses[0] > 0
            earned += _advance(graph, shares, is_ready, masses)
            masses[:, :FIRST] = 0
            if masses[0].sum() < LEFT / 1000:
                break
            if sweeps == MAX_SWEEPS:
                raise QuestGymError(f"{name} may never finish this game, which has no limit, so it has no mean return")
        if (left := masses.sum()) < LEFT:
            break
        masses[1] += masses[0]
        masses[:-1], masses[-1] = masses[1:], 0
        progress(max(math.log(left) / math.log(LEFT), time / (model.limit or math.inf)), name)
    return earned


def play_by_table(model: Model, graph: Graph, actions: Indices | int) -> tuple[float, Float64Array]:
    """The mean return of an action for each position, and the odds of each `Result`, with no limit on the clock."""
    graph, masses, earned = graph._replace(ticks=np.zeros_like(graph.ticks)), np.zeros((1, model.size)), 0.0
    wanted = np.repeat(np.where(model.is_decision, actions, UNDECIDED), np.diff(graph.first_choice))
    masses[0, START], shares, is_ready = 1, (graph.actions == wanted).astype(float), np.ones(model.size, bool)
    is_ready[START + 1 : FIRST] = False
    while masses[0, is_ready].sum() > LEFT:
        earned += _advance(graph, shares, is_ready, masses)
    return earned, masses[0, :FIRST]


def _ask(model: Model, actor: Actor, decisions: Places, time: int, shares: Float64Array) -> None:
    """Write how the agent shares itself among the choices of those positions."""
    for sight in model.look(decisions, time):
        probs = _probabilities(model, actor, sight)
        rows, choices = spans(model.graph.first_choice, sight.positions)
        actions, illegal = model.graph.actions[choices], (probs * (sight.masks == 0)).sum(axis=1)
        shares[choices] = np.where(actions == WASTED, illegal[rows], probs[rows, actions])


def _probabilities(model: Model, actor: Actor, sight: Sight) -> FloatArray:
    """As it plays."""
    rows, everywhere = np.arange(len(sight.masks)), np.ones(len(sight.masks), bool)
    states = sight.games() if actor.needs_state else None
    turn = Turn(sight.observations, sight.masks, everywhere, everywhere, rows, np.zeros_like(rows), states)
    player = actor.for_games(len(rows), True)
    if not actor.deterministic:
        if (probs := player.policy(turn)) is None:
            raise UnsteadyError
        return probs
    return np.eye(sight.masks.shape[1])[checked_actions(model.game, player.act(turn), len(rows))]


class UnsteadyError(Exception):
    """An agent goes by more than what it sees now: by a memory, or by chance whose odds are unknown."""


class Witness(Actor):
    """Notes what another actor does at each sight, as it plays. Once `recalled`, it holds that actor to the same."""

    def __init__(self, actor: Actor) -> None:
        self._actor, self._is_recalled = actor, False
        self.needs_state, self.batching, self.warnings = actor.needs_state, actor.batching, actor.warnings
        self._seen: dict[bytes, set[int]] = {}

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._actor.notes

    def allocate(self, count: int) -> None:
        self._playing = self._actor.for_games(count, True)

    def recalled(self) -> "Witness":
        if self.needs_state or any(len(actions) > 1 for actions in self._seen.values()):
            raise UnsteadyError
        self._is_recalled = True
        return self

    def choose(self, turn: Turn) -> Any:
        actions = self._playing.act(turn)
        for row in turn.active.nonzero()[0].tolist() if np.shape(actions) == turn.active.shape else ():
            sight, action = digest(turn.observations[row]) + turn.masks[row].tobytes(), int(actions[row])
            if not self._is_recalled:
                self._seen.setdefault(sight, set()).add(action)
            elif action not in self._seen.get(sight, [action]):
                raise UnsteadyError
        return actions
