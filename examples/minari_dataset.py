"""Record an agent's episodes as a Minari dataset, for offline RL: `python examples/minari_dataset.py [EPISODES]`."""

import sys

import gymnasium as gym
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

from questgym.agents import load_agent

episodes = int(sys.argv[1]) if len(sys.argv) > 1 else 100
env = gym.make("questgym/DarkestCombatChampion-v0")
agent, buffers = load_agent("scripted", env), []
for seed in range(episodes):
    agent.reset([seed])
    obs, info = env.reset(seed=seed)
    observations, masks, steps = [obs], [info["action_mask"]], []
    while not (steps and any(steps[-1][2:])):
        action = agent.act(obs, info["action_mask"])
        obs, reward, terminated, truncated, info = env.step(action)
        observations.append(obs)
        masks.append(info["action_mask"])
        steps.append((action, reward, terminated, truncated))
    columns = dict(
        zip(("actions", "rewards", "terminations", "truncations"), np.array(steps, object).T.tolist(), strict=True)
    )
    buffers.append(
        EpisodeBuffer(seed=seed, observations=np.array(observations), infos={"action_mask": np.array(masks)}, **columns)
    )

dataset = minari.create_dataset_from_buffers("questgym/champion/scripted-v0", buffers, env, algorithm_name="scripted")
print(f"{dataset.total_episodes} episodes and {dataset.total_steps} steps of {dataset.recover_environment().spec.id}")
