"""Fit a value network for the planner: from an observation to the pay that the game's best policy goes on to earn.

With a `win_weight` of 0 that is the return, and with 1 it is only whether the game is won. The planner asks about
positions that the policy would never make, so some moves are random. The targets are TD(lambda) returns that stop short
of each such move.
"""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from ...agents.agent import LoadedAgent
from ...agents.loading.load import make_actor
from ...agents.loading.runs import CurvePoint
from ...agents.network import FloatArray, Network, dense
from ...envs.core.batch.columns import Flags
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.playouts import pay
from ...envs.core.records import Records
from ...envs.core.task import Task
from ..games import Games, random_actions
from ..settings import Settings
from ..spec import RunSpec
from .base import Update, learn
from .design import SUMMARY, ActorCritic, dense_inputs, dense_layers
from .numerics.backprop import FUSED, dense_backward
from .numerics.kernels import Indices
from .numerics.learner import NumpyLearner
from .numerics.optimisers import Adam
from .table import default_learner

SETTINGS = Settings(games=2048, steps_per_update=16, batch_size=2048, learning_rate=2e-3)
LAYERS, LAMBDA, MOST_STRAYING = (96, 32), 0.8, 0.2


def fit_value_network(
    task: Task, steps: int, win_weight: float, seed: int, progress: Callable[[float], object], guide: object = None
) -> Network:
    """A `guide` takes the place of the game's best policy."""
    spec, curve = RunSpec(task=task, learner=default_learner(), settings=SETTINGS, steps=steps), list[CurvePoint]()
    guide = LoadedAgent(make_actor(guide or task.game.guiding_policy, task), task.game, "guide", seed)
    with closing(_ValueLearner(Games(spec), seed, win_weight, guide)) as learner:
        learner.begin(seed)
        for _ in learn(learner, spec, curve):
            progress(spec.spent(*curve[-1][:2]))
        return learner.network()


class _ValueLearner(NumpyLearner):
    batches: list[SingleAgentBatch]

    def __init__(self, games: Games, seed: int, win_weight: float, guide: LoadedAgent) -> None:
        self.settings, self._win_weight, self._guide, self.batches = SETTINGS, win_weight, guide, games.open()
        scalings, columns = dense_inputs(games.sample(seed, guided=True), "varying")
        layers = dense_layers([len(scalings[SUMMARY].mean), *LAYERS, 1], np.random.default_rng(seed), 0.1)
        self.set_up(games, ActorCritic(Network(layers), (), scalings, columns))
        self.optimiser = Adam(self.parameters.flat)
        self._inputs = np.empty((SETTINGS.steps_per_update + 1, SETTINGS.games, self.standardise.width), np.float32)

    def update(self, learning_rate: float, critic_only: bool) -> Update:
        finished, rows = self.collect(), np.arange(self._targets.size)
        return Update(len(rows), finished, {"loss": self.descend(rows, 1, learning_rate).item()})

    def play(self, part: int) -> list[Records]:
        [batch], [seen], [rng], shape = self.batches, self.observations, self.batch_rngs, self._inputs[1:].shape[:2]
        rewards, (ended, strayed), finished = np.empty(shape, np.float32), np.empty((2, *shape), bool), []
        for t in range(len(rewards)):
            self.standardise(seen, self._inputs[t])
            actions = self._guide.act(seen, batch.mask, episode_start=batch.report["steps"] == 0)
            strays = rng.random(batch.size) < np.linspace(0, MOST_STRAYING, batch.size)
            played = np.where(strays, random_actions(batch.mask, rng), actions)
            step, results = batch.step_and_reset(played, seen), np.zeros(batch.size, np.int64)
            results[step.ended] = step.final_reports["result"]
            rewards[t] = pay(step.columns.rewards, results, self._win_weight)
            ended[t], strayed[t] = step.ended, played != actions
            finished.append(step.final_reports)
        self.standardise(seen, self._inputs[-1])
        values = np.array([dense(self.model.policy.layers, each, FUSED)[-1][:, 0] for each in self._inputs])
        self._targets = targets(values, rewards, ended, strayed).reshape(-1, 1)
        return finished

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        layers = self.model.policy.layers
        values = dense(layers, self._inputs.reshape(-1, self.standardise.width)[rows], FUSED)
        errors = values[-1] - self._targets[rows]
        dense_backward(layers, self.gradients[thread].model.policy.layers, values, errors * np.float32(2 / count))
        loss: FloatArray = (errors**2).sum(axis=0) / count
        return loss


def targets(values: FloatArray, rewards: FloatArray, ended: Flags, strayed: Flags) -> FloatArray:
    returns = values.copy()
    for t in reversed(range(len(rewards))):
        later = np.where(ended[t], 0, LAMBDA * returns[t + 1] + (1 - LAMBDA) * values[t + 1])
        returns[t] = np.where(strayed[t], values[t], rewards[t] + later)
    return returns[:-1]
