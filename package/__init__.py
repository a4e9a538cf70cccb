"""QuestGym: games as reinforcement-learning environments. Importing it registers every id."""

from .envs import QuestGymError, register_game

__version__ = "0.1.0"
__all__ = ["QuestGymError", "__version__", "register_game"]
