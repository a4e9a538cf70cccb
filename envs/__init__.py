"""The games, and their Gymnasium and PettingZoo interfaces. A game's code is imported when it is first made."""

from .adapters.rllib import MaskInObservation
from .core.errors import QuestGymError
from .registration import make_jax, make_multi_vec, make_simulator, make_tabular, register_game

__all__ = [
    "MaskInObservation",
    "QuestGymError",
    "make_jax",
    "make_multi_vec",
    "make_simulator",
    "make_tabular",
    "register_game",
]

register_game(
    "combat",
    f"{__name__}.darkest_combat.game:GAME",
    ids={
        "questgym/DarkestCombat-v0": "classic",
        "questgym/DarkestCombatChampion-v0": "champion",
        "questgym/DarkestCombatGauntlet-v0": "gauntlet",
        "questgym/DarkestCombatDuel-v0": "duel",
        "questgym/DarkestCombatPuzzles-v0": "puzzles",
    },
    pettingzoo_apis=["aec"],
)
register_game(
    "escape",
    f"{__name__}.dungeon_escape.game:GAME",
    ids={
        "questgym/DungeonEscape-v0": "classic",
        "questgym/DungeonEscapeDeadly-v0": "deadly",
        "questgym/DungeonEscapeSmall-v0": "small",
    },
)
register_game(
    "arena",
    f"{__name__}.crash_loyal.game:GAME_V1",
    ids={"questgym/CrashLoyal-v1": "classic"},
    pettingzoo_apis=["parallel", "aec"],
)
register_game(
    "arena-v0",
    f"{__name__}.crash_loyal.game:GAME",
    ids={"questgym/CrashLoyal-v0": "classic"},
    pettingzoo_apis=["parallel", "aec"],
)
register_game(
    "expedition",
    f"{__name__}.darkest_expedition.game:GAME",
    ids={
        "questgym/DarkestExpedition-v0": "classic",
        "questgym/DarkestExpeditionForgetful-v0": "forgetful",
        "questgym/DarkestExpeditionRecall-v0": "recall",
    },
)
