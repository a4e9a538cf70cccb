"""Actions and levels from outside. Compiled code has no bounds checks, so every one passes a check here."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..errors import QuestGymError, brief, whole_number
from ..game import Game, Mask
from ..task import Task
from .kernels import Commands

_SIGNED, _UNSIGNED, _INTEGERS = np.dtype(np.int64), np.dtype(np.uint64), (int, np.integer)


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
    if array.dtype.kind not in "iu" and array.size:
        raise _outside_the_space(game, actions)
    array = array.ravel()
    commands = array.astype(_SIGNED)
    unsigned = commands.view(_UNSIGNED)
    if len(unsigned) and unsigned.item(unsigned.argmax()) >= len(game.action_names):
        raise _outside_the_space(game, array[unsigned >= len(game.action_names)][0].item())
    return commands


def is_integer(action: Any) -> bool:
    """Whether it is a Python or NumPy integer, or an array or tensor of one with no axes. A bool is not."""
    if isinstance(action, _INTEGERS):
        return not isinstance(action, bool)
    return getattr(action, "ndim", None) == 0 and "int" in str(getattr(action, "dtype", ""))


def checked_levels(task: Task, level: Any, games: int) -> Commands:
    """From one for all games, or one for each."""
    if not task.has_levels:
        raise QuestGymError("the option level needs an environment that was made with levels=")
    listed = list(level) if isinstance(level, Iterable) and not is_integer(level) else [level] * games
    if len(listed) != games:
        raise QuestGymError(f"expected one level for each of {games} games, not {len(listed)}")
    whole = (int(each) if is_integer(each) else each for each in listed)
    return np.array([whole_number("level", each, 0, len(task.levels) - 1) for each in whole])


def refuse_masked(game: Game, commands: Commands, masks: Mask, where: Any, width: int) -> None:
    for row in np.flatnonzero(where & (masks[np.arange(len(commands)), commands] == 0)):
        whose = f" for {game.seats[row % width]}" if width > 1 else ""
        raise masked(game, commands[row], f"{whose} in game {row // width}")


def masked(game: Game, action: int, place: str = "") -> QuestGymError:
    return QuestGymError(f"action {action} ({game.action_names[action]}) is masked{place}, and strict=True")


def _outside_the_space(game: Game, action: object) -> QuestGymError:
    return QuestGymError(f"an action is a whole number from 0 to {len(game.action_names) - 1}, not {brief(action)}")
