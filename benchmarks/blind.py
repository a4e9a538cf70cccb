"""How well the gauntlet can be played without looking: PPO on a policy that is shown nothing.

One such policy can only prefer some actions to others. The second is shown the mask, which hints at who is acting.

Usage: python benchmarks/blind.py
"""

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from questgym.agents import Agent, evaluate
from questgym.train import make_sb3_env

ENV_ID, STEPS, EPISODES = "questgym/DarkestCombatGauntlet-v0", 1_500_000, 3000
TRAIN, TEST = ({"extends": "gauntlet", "split": split} for split in ("train", "test"))


class Blindfold(VecEnvWrapper):
    def __init__(self, env: VecEnv, shows_mask: bool) -> None:
        super().__init__(env, spaces.Box(0, 1, (env.action_space.n,)))
        self.shows_mask = shows_mask

    def sight(self, masks: np.ndarray) -> np.ndarray:
        return masks.astype(np.float32) * self.shows_mask

    def reset(self) -> np.ndarray:
        self.venv.reset()
        return self.sight(self.venv.action_masks())

    def step_wait(self) -> VecEnvStepReturn:
        _, rewards, dones, _ = self.venv.step_wait()
        return self.sight(self.venv.action_masks()), rewards, dones, [{}] * self.num_envs


class Blind(Agent):
    def __init__(self, model: MaskablePPO, env: Blindfold, deterministic: bool) -> None:
        self.model, self.env, self.deterministic = model, env, deterministic

    def act(self, obs: np.ndarray, mask: np.ndarray, state: object = None) -> np.ndarray:
        return self.model.predict(self.env.sight(mask), action_masks=mask, deterministic=self.deterministic)[0]


if __name__ == "__main__":
    torch.distributions.Distribution.set_default_validate_args(False)
    for shows_mask in (False, True):
        env = Blindfold(make_sb3_env(ENV_ID, 512, seed=0, scenario=TRAIN, shaping=1, shaping_discount=0.99), shows_mask)
        settings = {"n_steps": 32, "batch_size": 2048, "n_epochs": 2, "gae_lambda": 0.9, "ent_coef": 0.003}
        model = MaskablePPO("MlpPolicy", env, lambda left: 0.01 * left, **settings, seed=0, device="cpu").learn(STEPS)
        results = [evaluate(Blind(model, env, each), ENV_ID, EPISODES, scenario=TEST) for each in (True, False)]
        print("Shown the mask:" if shows_mask else "Shown nothing:", max(results, key=lambda result: result.win_rate))
