"""How likely an agent is to take each action, for one that goes by nothing but what it sees now."""

import numpy as np

from ..envs.core.batch.actions import checked_actions
from ..envs.core.batch.kernels import Observations
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Game, Mask
from .agent import Actions, Agent
from .builtin import BuiltinAgent
from .models import ModelAgent
from .network import Floats
from .neural import NeuralAgent

_ASKED_AGAIN = 32


def probabilities_of(agent: Agent, name: str, game: Game, observations: Observations, masks: Mask) -> Floats:
    """A row for each observation. Other people's code is taken to have no chance or memory, unless it shows some."""

    def ask(rows: slice | Actions) -> Actions:
        return checked_actions(game, agent.act(observations[rows].copy(), masks[rows].copy()), len(masks[rows]))

    chances = agent.probabilities(observations, masks) if isinstance(agent, BuiltinAgent | NeuralAgent) else None
    if chances is None and not (agent.needs_state or isinstance(agent, BuiltinAgent)):
        agent.reset(list(range(len(masks))))
        actions, again = ask(slice(None)), np.linspace(0, len(masks) - 1, _ASKED_AGAIN).astype(np.int64)
        agent.reset(list(range(len(masks), len(masks) + _ASKED_AGAIN)))
        is_steady = all((ask(rows) == actions[rows]).all() for rows in (again, again[::-1]))
        if is_steady and not (isinstance(agent, ModelAgent) and agent.has_memory):
            chances = np.eye(masks.shape[1])[actions]
    if chances is None:
        raise QuestGymError(f"{name} has a memory, or chance whose odds are unknown, so only evaluate can score it")
    return chances
