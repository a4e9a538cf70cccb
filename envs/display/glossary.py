"""A game's own words for its return, its moves and its defeats, which reviews and reports use."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.game import Game
from ..core.records import Records


class Glossary:
    """These defaults go by the actions' names. Subclass it to say more."""

    def __init__(self, game: Game, scenario: Any) -> None:
        self.game, self.scenario = game, scenario

    def reward(self) -> str:
        """A sentence that says what the return is."""
        return "The return is the sum of an episode's rewards."

    def move(self, state: Any, action: int) -> str:
        """A legal action of the first seat, in that state."""
        return self.game.action_names[action].replace("_", " ")

    def prospect(self, state: Any, action: int) -> str:
        """What that action would do, if its name does not say."""
        return ""

    def heading(self, action: int) -> str:
        """For a language model, moves in a row that have the same heading are listed as one line."""
        return ""

    def watched(self, state: Any) -> Hashable:
        """Unless this is `None`, a language model has one more move: to idle until this changes."""
        return None

    def actors(self, states: Records) -> NDArray[np.integer] | None:
        """Where an action's meaning depends on who takes it: a small number for whoever is to act in each state."""
        return None

    def habit(self, actor: int, action: int) -> str | None:
        """The heading under which a report counts that action, or `None` if that actor has no such action."""
        return self.game.action_names[action].replace("_", " ")

    def defeats(self, states: Records, seat: int) -> Mapping[str, NDArray[np.bool_]]:
        """Given the last states of episodes: for each way to lose, where it was that, if that seat lost."""
        return {}
