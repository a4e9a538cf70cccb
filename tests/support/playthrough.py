"""An episode written out for a person to read, and for a test to compare."""

import zlib

import gymnasium as gym

from questgym.agents import load_agent


def playthrough(env_id, agent_name, seed, most_lines=10**9):
    env = gym.make(env_id, render_mode="ansi")
    agent = load_agent(agent_name, env)
    agent.reset([seed])
    observation, info = env.reset(seed=seed)
    lines, over = [f"{env_id}, {agent_name}, seed {seed}", env.render().rstrip()], False
    while not over and len(lines) < most_lines:
        action = agent.act(observation, info["action_mask"])
        seen = f"observation {zlib.crc32(observation.astype('<f4').tobytes()):08x}"
        legal = f"{int(''.join(map(str, info['action_mask'])), 2):x}"
        observation, reward, terminated, truncated, info = env.step(action)
        over = terminated or truncated
        lines.append(f"> {env.unwrapped.action_names[action]}: reward {reward:g} ({seen}, mask {legal})")
        lines.append(env.render().rstrip() if over else f"\n{env.render()}".partition("\n\n")[0].strip())
    return "\n".join(filter(None, lines)) + "\n"
