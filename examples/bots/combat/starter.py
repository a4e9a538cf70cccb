"""A bot for combat: attack the enemy who has the least HP."""

import gymnasium as gym

import questgym  # noqa: F401 (registers the ids)

game = gym.make("questgym/DarkestCombat-v0").unwrapped


def act(obs, mask):
    seen, legal = game.features(obs), [action for action, allowed in enumerate(mask) if allowed]
    attacks = [a for a in legal if a < 16 and seen[f"skill_{a // 4 + 1}_strikes_{a % 4 + 1}"]]
    return min(attacks, key=lambda a: seen[f"enemy_{a % 4 + 1}_hp"], default=legal[0])
