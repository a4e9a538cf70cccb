"""The tokens of an episode's whole requests, with `scripted` playing, by SmolLM2's tokenizer.

Usage: .venv-llm/bin/python benchmarks/tokens.py. It uses public names alone, so that an earlier commit can run it.
"""

import gymnasium as gym
import numpy as np
from transformers import AutoTokenizer

from questgym.agents import load_agent, make_text

IDS, EPISODES = ("DarkestCombatChampion-v0", "DarkestExpedition-v0", "CrashLoyal-v1"), 30
tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def episode(env_id: str, seed: int) -> tuple[int, int, float]:
    """Its turns, tokens and return. Whenever `scripted` would wait, it takes the long wait if there is one."""
    env, twin, agent = make_text(env_id), gym.make(env_id).unwrapped, load_agent("scripted", env_id, seed=seed)
    (text, info), counts, total = env.reset(seed=seed), [], 0.0
    while moves := info["moves"]:
        chat = [{"role": "system", "content": env.instructions}, {"role": "user", "content": text}]
        counts.append(
            len(tokenizer(tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)).input_ids)
        )
        obs, seen = twin.set_state(env.get_state())
        move = moves[seen["action_mask"][: agent.act(obs, seen["action_mask"])].sum()]
        text, reward, _, _, info = env.step(moves[-1] if move == "Wait" and moves[-1].startswith(move) else move)
        total += reward
    return len(counts), sum(counts), total


for name in IDS:
    turns, tokens, score = np.mean([episode(f"questgym/{name}", seed) for seed in range(EPISODES)], axis=0)
    print(f"{name}: {tokens:,.0f} tokens in {turns:.0f} requests, for a return of {score:.2f}", flush=True)
