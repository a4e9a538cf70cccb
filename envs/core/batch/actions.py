"""Actions from outside. Compiled code has no bounds checks, so every one passes a check here."""

from typing import Any

import numpy as np

from ..errors import QuestGymError, brief
from ..game import Game
from .kernels import Commands


def checked_action(game: Game, action: Any) -> int:
    if type(action) is not int and is_integer(action):
        action = int(action)
    if type(action) is not int or not 0 <= action < len(game.action_names):
        raise _outside_the_space(game, action)
    return action


def checked_actions(game: Game, actions: Any, *shape: int) -> Commands:
    """A flat copy of them."""
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):  # Ragged, or a tensor that NumPy cannot hold.
        raise _outside_the_space(game, actions) from None
    if array.shape != shape:
        rows = f"{shape[0]} games" + "".join(f" and {seats} seats" for seats in shape[1:])
        raise QuestGymError(f"expected one action for each of {rows}, not the shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise _outside_the_space(game, actions)
    array = array.ravel()
    commands = array.astype(np.int64)
    unsigned = commands.view(np.uint64)
    if unsigned[unsigned.argmax()] >= len(game.action_names):
        raise _outside_the_space(game, array[unsigned >= len(game.action_names)][0].item())
    return commands


def is_integer(action: Any) -> bool:
    """Whether it is a Python or NumPy integer, or an array or tensor of one with no axes. A bool is not."""
    if isinstance(action, int | np.integer):
        return not isinstance(action, bool)
    return getattr(action, "ndim", None) == 0 and "int" in str(getattr(action, "dtype", ""))


def masked(game: Game, action: int, place: str = "") -> QuestGymError:
    return QuestGymError(f"action {action} ({game.action_names[action]}) is masked{place}, and strict=True")


def _outside_the_space(game: Game, action: object) -> QuestGymError:
    return QuestGymError(f"an action is a whole number from 0 to {len(game.action_names) - 1}, not {brief(action)}")
