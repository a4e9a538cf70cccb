"""An episode written out for a person to read, and for a test to compare."""

import zlib

import gymnasium as gym
import numpy as np

from questgym.agents import load_agent


def playthrough(env_id, agent_name, seed):
    env = gym.make(env_id, render_mode="ansi")
    agent = load_agent(agent_name, env)
    agent.reset([seed])
    observation, info = env.reset(seed=seed)
    lines, over = [f"{env_id}, {agent_name}, seed {seed}", env.render().rstrip()], False
    while not over:
        action = agent.act(observation, info["action_mask"])
        seen = f"observation {zlib.crc32(observation.astype('<f4').tobytes()):08x}"
        legal = ",".join(map(str, np.flatnonzero(info["action_mask"])))
        observation, reward, terminated, truncated, info = env.step(action)
        over = terminated or truncated
        lines.append(f"> {env.unwrapped.action_names[action]}: reward {reward:g} ({seen}, legal {legal})")
        lines.append(env.render().rstrip() if over else env.render().partition("\n\n")[0])
    return "\n".join(lines) + "\n"
