"""MaskablePPO on the native VecEnv, which steps all its games in one compiled call.

Usage: python examples/sb3_maskable_ppo.py [STEPS]
"""

import sys

from sb3_contrib import MaskablePPO

from questgym.agents import evaluate
from questgym.train import make_sb3_env

ENV_ID = "questgym/DarkestCombatChampion-v0"

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
env = make_sb3_env(ENV_ID, 256, seed=0, shaping=1.0, shaping_discount=0.99)
settings = {"n_steps": 32, "batch_size": 1024, "n_epochs": 2, "learning_rate": 2e-3, "gae_lambda": 0.7}
MaskablePPO("MlpPolicy", env, **settings, seed=0, device="cpu").learn(steps).save("maskable_ppo.zip")
print(f"Before: mean return {evaluate('random', ENV_ID, 500).mean_return:.3f}")
print(f"After: mean return {evaluate('maskable_ppo.zip', ENV_ID, 500).mean_return:.3f}")
