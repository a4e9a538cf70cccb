"""A policy or a Q-table over the states of `make_tabular`, as an actor."""

from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.batch.actor import Actions, Actor, Turn
from ...envs.core.batch.states import as_slots, origin_of
from ...envs.core.checks.walks import has_private_facts
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task
from ...envs.exact.model import Model
from ...envs.exact.numbering import Numbering


class TableActor(Actor):
    """A row of a Q-table gives its best legal action."""

    needs_state = has_known_odds = True

    def __init__(self, table: Any, task: Task, name: str) -> None:
        if has_private_facts(task):
            raise QuestGymError(f"{name} cannot play {task.game.title}, whose numbered states show what is hidden")
        self._name, self._numbering = name, Numbering(Model(Task(task.entry, task.scenario, task.opponent)))
        states, actions = len(self._numbering.positions), len(task.game.action_names)
        if table.dtype.kind not in "biuf":
            raise QuestGymError(f"{name} must hold real numbers, not {table.dtype}")
        if table.shape not in ((states,), (states, actions)):
            wanted = f"an action for each of its {states:,} states, or {actions} values for each"
            raise QuestGymError(f"{name} has the shape {table.shape}, but {task.title} needs {wanted}")
        self._table = np.array(table, float)
        if np.isnan(self._table).any() or not (table.ndim == 2 or np.isin(self._table, range(actions)).all()):
            what = "a value that is NaN" if table.ndim == 2 else f"an action that is not one of 0 to {actions - 1}"
            raise QuestGymError(f"{name} has {what}")

    def choose(self, turn: Turn) -> Actions:
        if turn.states is None:
            raise QuestGymError("a table needs the state: call act(obs, mask, env.unwrapped.get_state())")
        games = as_slots(game := self._numbering.model.game, turn.states, "a table")
        if origin_of(game, games[0]).seat:
            raise QuestGymError(f"a table plays only the first seat, {game.seats[0]}, so it is no opponent")
        states, actions = self._numbering.states_of(games["state"]), turn.masks.argmax(axis=1)
        if (turn.active & (states < 0) & (turn.masks.sum(axis=1) > 1)).any():
            raise QuestGymError(f"{self._name} met a state that its own scenario and opponent never lead to")
        rows = self._table[states]
        if rows.ndim == 2:
            rows = np.where(turn.masks, rows.clip(min=np.finfo(float).min), -np.inf).argmax(axis=1)
        return np.where(states < 0, actions, rows.astype(np.int64))


def read_table(path: Path) -> Any:
    try:
        return np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError) as error:
        raise QuestGymError(f"{path.name} is not an array of numbers that numpy.save wrote") from error
