"""QuestGym: games as reinforcement-learning environments. Importing it registers every id."""

from .envs import QuestGymError, register_game
from .envs.core.errors import QuestGymWarning
from .envs.core.opponents import load_opponents_with

__version__ = "0.1.0"
__all__ = ["QuestGymError", "QuestGymWarning", "__version__", "register_game"]

load_opponents_with(f"{__name__}.agents.loading.load:make_opponent")
