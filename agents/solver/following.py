"""An agent's exact mean return. Its probability is followed forwards through the positions, with the clock running."""

import itertools
import math

import numpy as np

from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, WASTED
from ...envs.exact.model import Model, Places, Progress
from ...envs.exact.outcomes import Floats, Graph
from ...envs.exact.positions import FIRST, START, spans
from ..agent import Agent, Flags
from ..builtin import BuiltinAgent
from ..probabilities import probabilities_of
from .optimal import OptimalAgent
from .values import MAX_SWEEPS

LEFT = 1e-9
"""The probability of a game that is still going, below which it is followed no further."""


@lazy_kernel("the solver")
def _advance(graph: Graph, shares: Floats, is_ready: Flags, masses: Floats) -> float:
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


def mean_return(model: Model, agent: Agent, name: str, progress: Progress) -> float:
    masses, shares, earned = np.zeros((model.most_ticks + 2, model.size)), np.ones(len(model.graph.actions)), 0.0
    masses[0, START], is_ready = 1, ~model.is_decision
    is_timeless = isinstance(agent, OptimalAgent) or (isinstance(agent, BuiltinAgent) and not agent.reads_observation)
    for time in itertools.count():
        graph, is_ready = model.graph_at(time), is_ready if is_timeless else ~model.is_decision
        for sweeps in itertools.count():
            _ask(model, agent, name, np.flatnonzero((masses[0] > 0) & ~is_ready), time, shares)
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


def _ask(model: Model, agent: Agent, name: str, decisions: Places, time: int, shares: Floats) -> None:
    """Write how the agent shares itself among the choices of those positions."""
    for sight in model.look(decisions, time):
        if isinstance(agent, OptimalAgent):
            chances = np.eye(sight.masks.shape[1])[agent.act(sight.observations, sight.masks, sight.games())]
        else:
            chances = probabilities_of(agent, name, model.game, sight.observations, sight.masks)
        rows, choices = spans(model.graph.first_choice, sight.positions)
        actions, illegal = model.graph.actions[choices], (chances * (sight.masks == 0)).sum(axis=1)
        shares[choices] = np.where(actions == WASTED, illegal[rows], chances[rows, actions])
