"""A bot for the arena: drop swordsmen in the lane where the enemy is strongest."""

import gymnasium as gym

import questgym  # noqa: F401 (registers the ids)

game = gym.make("questgym/CrashLoyal-v1").unwrapped
WAIT, LEFT, RIGHT = (
    game.action_names.index(name) for name in ("wait", "swordsman_row_2_column_2", "swordsman_row_2_column_5")
)


def act(obs, mask):
    enemies = {name: hp for name, hp in game.features(obs).items() if name.startswith("enemy_row")}
    on_the_left = sum(hp for name, hp in enemies.items() if name[-1] in "123")
    action = LEFT if 2 * on_the_left >= sum(enemies.values()) else RIGHT
    return action if mask[action] else WAIT
