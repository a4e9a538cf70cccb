"""Return against seconds of training on `champion`: our learners, and SBX's PPO on JAX. Compiling is not timed.

Usage: python benchmarks/race.py [FILE.png], or make race. Each point is a whole run, as the median of three seeds.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import flax.linen as nn
import gymnasium as gym
import jax.numpy as jnp
import numpy as np
import sbx
from sbx.ppo.policies import Actor, tfd
from stable_baselines3.common.vec_env import VecEnvWrapper

from questgym.agents import Agent, evaluate
from questgym.agents.evaluation import plots
from questgym.envs.core.task import Task
from questgym.train import train
from questgym.train.games import Games
from questgym.train.learners.sb3.training_env import TrainingEnv
from questgym.train.network.actor_critic import SUMMARY, dense_inputs
from questgym.train.spec import RunSpec

CHAMPION, SEEDS, EPISODES, BUDGETS = "questgym/DarkestCombatChampion-v0", range(3), 4000, (0.5, 1, 2, 5, 10, 20)
SBX = {
    "games": 512,
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 2,
    "rate": 4e-3,
    "gae_lambda": 0.5,
    "ent_coef": 0.02,
}


class MaskedActor(Actor):
    """SBX has no masks, so here they end the observation."""

    @nn.compact
    def __call__(self, x: Any) -> Any:
        return tfd.Categorical(logits=jnp.where(x[:, -self.action_dim :] > 0, super().__call__(x).logits, -1e8))


class Sbx(VecEnvWrapper, Agent):
    """It gets what `native` does: shaping, the standardised independent inputs, and a rate that falls to 0."""

    def __init__(self, seconds: float, seed: int, games: int, rate: float, **settings: Any) -> None:
        source = Games(RunSpec.new(Task.of(CHAMPION), {"games": games}))
        scalings, columns = dense_inputs(source.sample(seed, guided=True), "independent")
        self.scaling, self.columns = scalings[SUMMARY], columns.astype(int)
        env = TrainingEnv(source.open(shaping=1.0, shaping_discount=0.995), 0)
        super().__init__(env, gym.spaces.Box(-9, 9, (len(columns) + env.action_space.n,)))
        left, design = 0.0, {"actor_class": MaskedActor, "activation_fn": nn.relu, "ortho_init": True}
        settings |= {"gamma": 0.995, "seed": seed, "policy_kwargs": design}
        self.model = sbx.PPO("MlpPolicy", self, lambda _: rate * left, **settings)
        self.model.learn(1, log_interval=None)
        end = time.perf_counter() + seconds
        while (left := (end - time.perf_counter()) / seconds) > 0:
            self.model.learn(1, log_interval=None, reset_num_timesteps=False)

    def inputs(self, obs: Any, masks: Any) -> Any:
        return np.concatenate([(obs[:, self.columns] - self.scaling.mean) * self.scaling.gain, masks], 1, dtype="f")

    def reset(self, seeds: Any = None) -> Any:
        return self.inputs(self.venv.reset(), self.venv.action_masks())

    def step_wait(self) -> Any:
        obs, rewards, dones, infos = self.venv.step_wait()
        return self.inputs(obs, self.venv.action_masks()), rewards, dones, [{}] * len(infos)

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        return self.model.predict(self.inputs(obs, mask), deterministic=True)[0]


def ours(learner: str, seconds: float, seed: int) -> Any:
    return train(CHAMPION, seconds=seconds, seed=seed, learner=learner, progress=False).agent


RACERS: dict[str, tuple[Callable[[float, int], Any], tuple[float, ...]]] = {
    "native": (partial(ours, "native"), BUDGETS),
    "SBX's PPO, with masks added": (partial(Sbx, **SBX), BUDGETS[2:]),
    "MaskablePPO (sb3)": (partial(ours, "sb3"), BUDGETS[3:]),
}


def race() -> dict[str, dict[float, list[float]]]:
    returns = {name: {budget: list[float]() for budget in budgets} for name, (_, budgets) in RACERS.items()}
    for seed in SEEDS:
        for name, (learn, budgets) in RACERS.items():
            for budget in budgets:
                returns[name][budget].append(evaluate(learn(budget, seed), CHAMPION, EPISODES).mean_return)
    for name, each in returns.items():
        for budget, runs in each.items():
            print(f"{name}, {budget} s: {np.median(runs):.3f}, of {np.sort(runs).round(3)}")
    return returns


def draw(path: Path, returns: dict[str, dict[float, list[float]]]) -> None:
    with path.open("wb") as file, plots.figure(file, 3.9, "png") as axes:
        for i, (name, each) in enumerate(returns.items()):
            colour, runs = plots.series_colour((1, 0, 2)[i]), np.array(list(each.values()))
            axes.semilogx(list(each), np.median(runs, axis=1), "o-", color=colour, label=name)
            axes.fill_between(list(each), runs.min(axis=1), runs.max(axis=1), color=colour, alpha=0.2, lw=0)
        axes.axhline(evaluate("scripted", CHAMPION, 3000).mean_return, color="grey", ls="--", label="scripted")
        axes.set_xticks(BUDGETS, map(str, BUDGETS))
        axes.minorticks_off()
        axes.set_xlabel("seconds of training on two cores")
        axes.set_title("Mean return on champion: the median and range of three seeds", loc="left")
        axes.figure.legend(loc="outside lower center", ncols=5)
        axes.grid()


if __name__ == "__main__":
    found = race()
    for name in sys.argv[1:]:
        draw(Path(name), found)
