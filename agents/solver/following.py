"""An agent's exact mean return. Its probability is followed forwards through the positions, with the clock running."""

import itertools
import math

import numpy as np

from ...envs.core.batch.actions import checked_actions
from ...envs.core.batch.actor import Actions, Actor, Turn
from ...envs.core.batch.columns import Flags
from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, WASTED
from ...envs.exact.model import Model, Places, Progress, Sight
from ...envs.exact.outcomes import Float64Array, Graph
from ...envs.exact.positions import FIRST, START, spans
from ..builtin import BuiltinActor
from ..models import ModelActor
from ..network import FloatArray
from ..neural import NetworkActor
from .optimal import OptimalActor
from .values import MAX_SWEEPS

LEFT = 1e-9
"""The probability of a game that is still going, below which it is followed no further."""
_ASKED_AGAIN = 32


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
    is_timeless = isinstance(actor, OptimalActor) or (isinstance(actor, BuiltinActor) and not actor.reads_observation)
    for time in itertools.count():
        graph, is_ready = model.graph_at(time), is_ready if is_timeless else ~model.is_decision
        for sweeps in itertools.count():
            _ask(model, actor, name, np.flatnonzero((masses[0] > 0) & ~is_ready), time, shares)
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


def _ask(model: Model, actor: Actor, name: str, decisions: Places, time: int, shares: Float64Array) -> None:
    """Write how the agent shares itself among the choices of those positions."""
    for sight in model.look(decisions, time):
        if (probs := _probabilities(model, actor, sight)) is None:
            raise QuestGymError(f"{name} has a memory, or chance whose odds are unknown, so only evaluate can score it")
        rows, choices = spans(model.graph.first_choice, sight.positions)
        actions, illegal = model.graph.actions[choices], (probs * (sight.masks == 0)).sum(axis=1)
        shares[choices] = np.where(actions == WASTED, illegal[rows], probs[rows, actions])


def _probabilities(model: Model, actor: Actor, sight: Sight) -> FloatArray | None:
    """As it plays. Other people's code is taken to have no chance or memory, unless it shows some."""

    def seated(rows: Actions, states: object = None) -> tuple[Actor, Turn]:
        everywhere = np.ones(len(rows), bool)
        turn = Turn(sight.observations[rows], sight.masks[rows], everywhere, everywhere, rows, 0 * rows, states)
        return actor.for_games(len(rows), True), turn

    every = np.arange(len(sight.masks))
    player, turn = seated(every, sight.games() if isinstance(actor, OptimalActor) else None)
    if isinstance(actor, BuiltinActor) or (isinstance(actor, NetworkActor) and not actor.deterministic):
        return player.policy(turn)
    if actor.needs_state and turn.states is None:
        return None
    actions = checked_actions(model.game, player.act(turn), len(every))
    if not isinstance(actor, OptimalActor | NetworkActor):
        again = np.linspace(0, len(every) - 1, _ASKED_AGAIN).astype(np.int64)
        player, turn = seated(again)
        is_steady = np.array_equal(player.act(turn._replace(seeds=again + len(every))), actions[again])
        later = seated(again[::-1])[1]._replace(episode_start=~turn.episode_start, steps=turn.steps + 1)
        if not (is_steady and np.array_equal(player.act(later), actions[again[::-1]])):
            return None
    return None if isinstance(player, ModelActor) and player.has_memory else np.eye(sight.masks.shape[1])[actions]
