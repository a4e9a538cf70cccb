"""RLlib's PPO with action masks. RLlib pins an older Gymnasium, so `make rllib` runs this in an environment of its own.

Usage: python examples/rllib_ppo.py [STEPS]
"""

import sys

import gymnasium as gym
import ray
from ray._private.node import Node
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from questgym.envs import MaskInObservation

STEPS_PER_UPDATE = 2048


class Champion(MaskInObservation):
    def __init__(self, config: object = None) -> None:
        super().__init__(gym.make("questgym/DarkestCombatChampion-v0", shaping=1.0, shaping_discount=0.99, strict=True))


# RLlib wants a Ray of its own even in one process. Its API server would probe the network, dashboard or not.
Node.start_api_server = lambda *arguments, **options: None
ray.init(num_cpus=1, include_dashboard=False)

config = (
    PPOConfig()
    .environment(Champion)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)  # All in this process.
    .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]}))
    .training(train_batch_size_per_learner=STEPS_PER_UPDATE, minibatch_size=256, num_epochs=4, lr=1e-3, lambda_=0.7)
    .debugging(seed=0)
)
algorithm = config.build_algo()
updates = range(0, int(sys.argv[1]) if len(sys.argv) > 1 else 80_000, STEPS_PER_UPDATE)
returns = [algorithm.train()["env_runners"].get("episode_return_mean", float("nan")) for _ in updates]
print(f"Before: mean return {returns[0]:.3f}\nAfter: mean return {returns[-1]:.3f}")
algorithm.stop()
