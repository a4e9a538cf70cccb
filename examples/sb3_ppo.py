"""Plain Stable-Baselines3 PPO, which knows nothing of masks: an illegal action just wastes the turn.

Usage: python examples/sb3_ppo.py [STEPS]
"""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import questgym  # noqa: F401 (registers the ids)

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 150_000
options = {"render_mode": None, "shaping": 1.0, "shaping_discount": 0.99}  # The discount is PPO's gamma.
env = make_vec_env("questgym/DarkestCombat-v0", 16, seed=0, env_kwargs=options)
model = PPO("MlpPolicy", env, n_steps=128, batch_size=256, n_epochs=4, learning_rate=1e-3, seed=0, device="cpu")
print(f"Before: mean return {evaluate_policy(model, env, 64, deterministic=False)[0]:.3f}")
model.learn(steps)
print(f"After: mean return {evaluate_policy(model, env, 64, deterministic=False)[0]:.3f}")
