"""Fit a value network for the planner, as the shipped ones are made: TD(lambda) on the play of the game's best policy.

Each game plays up to a fifth of its moves at random, so that the network also knows where poor moves lead.
A `WIN_WEIGHT` of 0 expects the return, and 1 only the win.

Usage: python benchmarks/fit_value.py ID STEPS WIN_WEIGHT FILE.safetensors
"""

import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from questgym.agents import load_agent
from questgym.agents.network import FloatArray, Network, dense
from questgym.agents.value_networks import FORMAT
from questgym.agents.weights import write_tensors
from questgym.envs.core.batch.columns import Flags
from questgym.envs.core.batch.playouts import pay
from questgym.envs.core.batch.seeds import expand_seed
from questgym.envs.core.task import Task
from questgym.train.games import Games, random_actions
from questgym.train.learners.optimisers import Adam, Parameters
from questgym.train.network.actor_critic import SUMMARY, ActorCritic, dense_inputs, dense_layers
from questgym.train.network.backprop import FUSED, Standardiser, dense_backward
from questgym.train.spec import RunSpec

GAMES, HORIZON, RATE, SEED = 2048, 16, 2e-3, 1
LAYERS, LAMBDA, MOST_STRAYING = (96, 32), 0.8, 0.2


@threadpool_limits.wrap(1, "blas")
def fit_value_network(env_id: str, steps: int, win_weight: float, guide: object = None) -> Network:
    """A `guide` takes the place of the game's best policy."""
    games = Games(RunSpec.new(task := Task.of(env_id), {"games": GAMES}))
    [batch], player = games.open(), load_agent(guide or task.game.guiding_policy, env_id, seed=SEED)
    scalings, columns = dense_inputs(games.sample(SEED, guided=True), "varying")
    layers = dense_layers([len(scalings[SUMMARY].mean), *LAYERS, 1], np.random.default_rng(SEED), 0.1)
    weights, gradient = (Parameters(ActorCritic(Network(layers), (), scalings, columns)) for _ in range(2))
    standardise, optimiser = Standardiser(task.game, weights.model), Adam(weights.flat)
    layers = weights.model.policy.layers
    seen, (shuffler, rng) = batch.begin(expand_seed(SEED, GAMES)), np.random.default_rng(SEED).spawn(2)
    inputs = np.empty((HORIZON + 1, GAMES, standardise.width), np.float32)
    rewards, (ended, strayed) = np.empty((HORIZON, GAMES), np.float32), np.empty((2, HORIZON, GAMES), bool)

    for done in range(0, steps, GAMES * HORIZON):
        for t in range(HORIZON):
            standardise(seen, inputs[t])
            actions = player.act(seen, batch.mask, episode_start=batch.report["steps"] == 0)
            strays = rng.random(GAMES) < np.linspace(0, MOST_STRAYING, GAMES)
            played = np.where(strays, random_actions(batch.mask, rng), actions)
            step, results = batch.step_and_reset(played, seen), np.zeros(GAMES, np.int64)
            results[step.ended] = step.final_reports["result"]
            rewards[t], ended[t], strayed[t] = (
                pay(step.columns.rewards, results, win_weight),
                step.ended,
                played != actions,
            )
        standardise(seen, inputs[-1])
        wanted = targets(np.array([dense(layers, each, FUSED)[-1][:, 0] for each in inputs]), rewards, ended, strayed)
        for rows in np.split(shuffler.permutation(wanted.size), HORIZON):
            values = dense(layers, inputs.reshape(-1, standardise.width)[rows], FUSED)
            errors = values[-1] - wanted.reshape(-1, 1)[rows]
            dense_backward(layers, gradient.model.policy.layers, values, errors * np.float32(2 / len(rows)))
            optimiser.step(gradient.flat, RATE * (1 - done / steps))
    return weights.model.network(task.game)


def targets(values: FloatArray, rewards: FloatArray, ended: Flags, strayed: Flags) -> FloatArray:
    returns = values.copy()
    for t in reversed(range(len(rewards))):
        later = np.where(ended[t], 0, LAMBDA * returns[t + 1] + (1 - LAMBDA) * values[t + 1])
        returns[t] = np.where(strayed[t], values[t], rewards[t] + later)
    return returns[:-1]


if __name__ == "__main__":
    env_id, steps, win_weight, out = sys.argv[1:]
    network = fit_value_network(env_id, int(float(steps)), float(win_weight))
    write_tensors(Path(out), network.tensors, {"format": FORMAT, "win_weight": float(win_weight)})
