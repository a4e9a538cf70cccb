"""Hidden information in a game for two. Positions that look alike to the player are one information set.

If every way into a set gives its positions the same odds, the observation tells all that the player could know, the
opponent's moves included. Each position then gets the mean of its set's outcomes, and the rest of the solver is exact.
"""

import numpy as np

from ..core.errors import QuestGymError
from .outcomes import MAX_OUTCOMES, Float64Array, Graph
from .positions import Places, spans
from .transitions import Listed, openings_of, transitions_of


class Beliefs:
    def __init__(self, model: Listed, information_sets: list[list[int]]) -> None:
        self._title, self._sets = model.game.title, [np.array(each) for each in information_sets]
        self._set_of, self._odds = np.full(len(model.is_decision), -1), np.ones(len(model.is_decision))
        for i, positions in enumerate(self._sets):
            self._set_of[positions] = i
        self._reached = set[int]()
        if len(self._sets) < len(model.decisions):
            self._follow(model)

    def _follow(self, model: Listed) -> None:
        first, every = (
            model.graph.first_choice,
            transitions_of(model, spans(model.graph.first_choice, model.decisions)[1]),
        )
        starts, openings = np.searchsorted(every.choices, np.arange(len(model.graph.actions) + 1)), openings_of(model)
        waiting = self._arrive(openings.targets, openings.odds)
        for positions in (self._sets[each] for each in waiting):
            for choice in range(first[positions[0] + 1] - first[positions[0]]):
                rows, taken = spans(starts, first[positions] + choice)
                waiting += self._arrive(every.targets[taken], self._odds[positions[rows]] * every.odds[taken])

    def _arrive(self, targets: Places, odds: Float64Array) -> list[int]:
        """Returns the sets that are new."""
        sets, new = self._set_of[targets], []
        for each in np.unique(sets[(sets >= 0) & (odds > 0)]).tolist():
            positions, there = self._sets[each], sets == each
            shares = np.bincount(np.searchsorted(positions, targets[there]), odds[there], len(positions))
            if each not in self._reached:
                self._odds[positions] = shares / shares.sum()
                self._reached.add(each)
                new.append(each)
            elif not np.allclose(self._odds[positions], shares / shares.sum(), rtol=0, atol=1e-9):
                raise QuestGymError(
                    f"{self._title} cannot be solved: earlier moves tell the player more of what is hidden than its"
                    " observation does. Add them to that, or set perfect_information if nothing is hidden"
                )
        return new

    def mixed(self, graph: Graph) -> Graph:
        owners = np.repeat(np.arange(len(self._odds)), np.diff(graph.first_choice))
        firsts = np.cumsum([0, *map(len, self._sets), *[1] * len(self._odds)])
        members = np.concatenate([*self._sets, np.arange(len(self._odds))])
        sets = np.where(self._set_of < 0, len(self._sets) + np.arange(len(self._odds)), self._set_of)
        most = np.diff(firsts)[sets[owners]] @ np.diff(graph.first_outcome)
        if most > MAX_OUTCOMES:
            raise QuestGymError(f"{self._title} is too large to solve: it has too many positions that look alike")
        choices, places = spans(firsts, sets[owners])
        sources = graph.first_choice[members[places]] + choices - graph.first_choice[owners[choices]]
        rows, outcomes = spans(graph.first_outcome, sources)
        first_outcome = np.searchsorted(choices[rows], np.arange(len(owners) + 1)).astype(np.int32)
        odds = graph.odds[outcomes] * self._odds[members[places[rows]]]
        taken = {name: getattr(graph, name)[outcomes] for name in ("targets", "rewards", "ticks")}
        return graph._replace(first_outcome=first_outcome, odds=odds, **taken)
