"""RecurrentPPO on the expedition that needs memory. It knows nothing of masks, so it must also learn what is legal.

Usage: python examples/sb3_recurrent_ppo.py [STEPS]
"""

import sys

from sb3_contrib import RecurrentPPO

from questgym.agents import evaluate
from questgym.train import make_sb3_env

ENV_ID = "questgym/DarkestExpeditionForgetful-v0"
TRAIN, TEST = ({"extends": "forgetful", "split": split} for split in ("train", "test"))

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000
env = make_sb3_env(ENV_ID, 64, seed=0, scenario=TRAIN, shaping=1.0, shaping_discount=0.999)
settings = {"n_steps": 64, "batch_size": 1024, "n_epochs": 2, "learning_rate": 1e-3, "gamma": 0.999, "gae_lambda": 0.8}
network = {"lstm_hidden_size": 64, "net_arch": [64]}
model = RecurrentPPO("MlpLstmPolicy", env, **settings, policy_kwargs=network, seed=0, device="cpu")
print(f"Before: mean return {evaluate(model, ENV_ID, 200, scenario=TEST).mean_return:.3f}")
model.learn(steps).save("recurrent_ppo.zip")
print(f"After: mean return {evaluate(model, ENV_ID, 200, scenario=TEST).mean_return:.3f}")
