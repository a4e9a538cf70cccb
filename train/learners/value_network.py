"""Fit a value network for the planner: from an observation to the pay that the game's best policy goes on to earn.

With a `win_weight` of 0 that is the return, and with 1 it is only whether the game is won. The planner asks about
positions that the policy would never make, so some moves are random. The targets are TD(lambda) returns that stop short
of each such move.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ...agents.agent import RowAgent
from ...agents.builtin import BuiltinAgent
from ...agents.network import Tensors
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.playouts import pay
from ..games import Games, random_actions
from ..settings import NATIVE, RunSpec, Settings
from .design import as_network, dense_inputs, dense_layers
from .numerics.kernels import Floats
from .numerics.layers import Dense, Standardiser
from .numerics.weights import Adam, Weights

Flags = NDArray[np.bool_]
GAMES, MOVES, MINIBATCH = 2048, 16, 2048
LAYERS, LEARNING_RATE, LAMBDA = (96, 32), 2e-3, 0.8
MOST_STRAYING = 0.2


def fit_value_network(
    env_id: str,
    scenario: object,
    steps: int,
    win_weight: float,
    seed: int,
    progress: Callable[[float], object],
    guide: RowAgent | None = None,
) -> Tensors:
    """A `guide` takes the place of the game's best policy."""
    games, dice = (
        Games(RunSpec(env_id, scenario, NATIVE, Settings(games=GAMES)), None),
        np.random.default_rng(seed),
    )
    tensors = dense_inputs(games.sample(seed, guided=True), "varying")
    tensors |= dense_layers("layers", [len(tensors["summary.mean"]), *LAYERS, 1], dice, 0.1)
    weights, gradient, standardise = Weights(tensors), Weights(tensors), Standardiser(games.game, tensors)
    network, adam = Dense("layers", weights.tensors, gradient.tensors), Adam(weights, epsilon=1e-8)

    [batch] = games.open()
    guide = guide or BuiltinAgent(batch.source, games.game.guiding_policy, seed)
    seen = batch.begin(expand_seed(seed, GAMES))
    inputs, rewards = np.empty((MOVES + 1, GAMES, standardise.width), np.float32), np.empty((MOVES, GAMES), np.float32)
    ended, strayed = np.empty((2, MOVES, GAMES), bool)
    rates, updates = np.linspace(0, MOST_STRAYING, GAMES), max(steps // (GAMES * MOVES), 1)
    with threadpool_limits(1, "blas"):  # More gain little, and spin for long when a core is busy.
        for update in range(updates):
            for move in range(MOVES):
                standardise(seen, inputs[move])
                actions = guide.act_where(np.ones(GAMES, bool), seen, batch.mask)
                played = np.where(dice.random(GAMES) < rates, random_actions(batch.mask, dice), actions)
                step, results = batch.step(played, seen), np.zeros(GAMES, np.int64)
                results[step.ended] = step.final_reports["result"]
                rewards[move], ended[move], strayed[move] = (
                    pay(step.columns.rewards, results, win_weight),
                    step.ended,
                    played != actions,
                )
            standardise(seen, inputs[MOVES])
            wanted = targets(
                np.array([network.forward(each)[:, 0] for each in inputs]), rewards, ended, strayed
            ).ravel()
            for rows in dice.permutation(len(wanted)).reshape(-1, MINIBATCH):
                errors = network.forward(inputs.reshape(-1, standardise.width)[rows]) - wanted[rows, None]
                network.backward(errors * np.float32(2 / MINIBATCH))
                adam.step(gradient.flat, LEARNING_RATE * (1 - update / updates))
            progress((update + 1) / updates)
    return as_network(weights.tensors, games.game).tensors


def targets(values: Floats, rewards: Floats, ended: Flags, strayed: Flags) -> Floats:
    returns = values.copy()
    for move in reversed(range(len(rewards))):
        later = np.where(ended[move], 0, LAMBDA * returns[move + 1] + (1 - LAMBDA) * values[move + 1])
        returns[move] = np.where(strayed[move], values[move], rewards[move] + later)
    return returns[:-1]
