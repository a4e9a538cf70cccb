"""A bot for escape: fight with the strongest weapon, and explore while there is no relic."""

import gymnasium as gym

import questgym  # noqa: F401 (registers the ids)

game = gym.make("questgym/DungeonEscape-v0").unwrapped
TRAVEL, EXPLORE, KNIFE = 0, 1, 5


def act(obs, mask):
    seen = game.features(obs)
    if seen["in_battle"]:
        return KNIFE + max(range(7), key=lambda weapon: seen[f"weapon_{weapon + 1}_strongest"])
    return EXPLORE if mask[EXPLORE] and not seen["has_relic"] else TRAVEL
