"""The numbers that a course gives a model's states."""

from functools import cached_property

import numpy as np

from ..core.records import Records
from .model import Model
from .positions import FIRST, Places
from .transitions import openings_of


class Numbering:
    """First the opening decisions that pay for what came before them, then all decisions, then the endings."""

    def __init__(self, model: Model) -> None:
        self._rules, graph, openings = model, model.explored().graph, openings_of(model.explored())
        pays = (openings.rewards != 0) | (openings.targets < FIRST)
        endings, count = np.unique(graph.targets[graph.targets < FIRST]), pays.sum()
        self.positions: Places = np.concatenate([openings.targets[pays], model.decisions, endings])
        """By state."""
        self.owed = np.zeros(len(self.positions), np.int64)
        self.owed[:count] = openings.rewards[pays]
        self.states = np.zeros(model.size, np.intp)
        """By position."""
        self.states[self.positions[count:]] = np.arange(count, len(self.positions))
        self.first_states = np.where(pays, np.cumsum(pays) - 1, self.states[openings.targets])
        self.first_odds = openings.odds
        self._openings = {(int(self.positions[state]), int(self.owed[state])): state for state in range(count)}

    @property
    def model(self) -> Model:
        return self._rules.explored()

    @cached_property
    def _positions(self) -> dict[int, int]:
        return dict(
            zip(self.model.fingerprints[self.model.decisions].tolist(), self.model.decisions.tolist(), strict=True)
        )

    def states_of(self, states: Records) -> Places:
        """Of the game's own records; -1 where there is no decision of this scenario."""
        model, opening = self.model, {position for position, _ in self._openings}
        positions = np.array([self._positions.get(each, -1) for each in model.fingerprints_of(states).tolist()])
        numbers = np.where(positions < 0, -1, self.states[positions])
        for row in (row for row, position in enumerate(positions.tolist()) if position in opening):
            score = model.game.rules.score(states[row], model.tables, 0)
            numbers[row] = self._openings.get((positions[row], int(score)), numbers[row])
        return numbers
