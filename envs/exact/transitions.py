"""A model as a course has it: states in which the player decides, and the odds of going from each to the next."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core.errors import QuestGymError
from ..core.game import Game
from .outcomes import Float64Array, Graph, Numbers
from .positions import FIRST, START, Places, spans

MAX_TRANSITIONS = 10_000_000
_NEGLIGIBLE = 1e-18  # A player can lose turn after turn, with no bound but that the odds fall.
_CHOICES_AT_ONCE = 256
_MIXER = np.int64(0x2545F4914F6CDD1D)


class Listed(Protocol):
    """A model that has been explored."""

    game: Game
    graph: Graph
    is_decision: Any
    decisions: Places


class Transitions(NamedTuple):
    """In the order of their choices."""

    choices: Places
    targets: Places
    odds: Float64Array
    rewards: Numbers

    def take(self, rows: Any) -> "Transitions":
        return Transitions._make(column[rows] for column in self)


def transitions_of(model: Listed, choices: Places) -> Transitions:
    """Where each choice leads by the time that the player next decides, or the game ends."""
    parts, room = [], MAX_TRANSITIONS
    for first in range(0, len(choices), _CHOICES_AT_ONCE):
        parts.append(_play_on(model, choices[first : first + _CHOICES_AT_ONCE], room))
        room -= len(parts[-1].choices)
    return _joined(parts)


def openings_of(model: Listed) -> Transitions:
    """The first decisions, with what has been scored before each."""
    return transitions_of(model, model.graph.first_choice[[START]].astype(np.intp))


def _play_on(model: Listed, choices: Places, room: int) -> Transitions:
    graph, arrived, count = model.graph, [], len(choices)
    going, onward = Transitions(choices, choices, np.ones(count), np.zeros(count, np.int64)), choices
    while len(onward):
        if (graph.first_outcome[onward + 1] - graph.first_outcome[onward]).sum() > room:
            raise QuestGymError(
                f"this scenario of {model.game.title} is too large for a table: its {len(model.decisions):,} states"
                f" have over {MAX_TRANSITIONS:,} transitions; {model.game.solving.advice}"
            )
        rows, outcomes = spans(graph.first_outcome, onward)
        odds, rewards = going.odds[rows] * graph.odds[outcomes], going.rewards[rows] + graph.rewards[outcomes]
        going = _merged(Transitions(going.choices[rows], graph.targets[outcomes].astype(np.intp), odds, rewards))
        stops = model.is_decision[going.targets] | (going.targets < FIRST)
        arrived.append(going.take(stops))
        going = going.take(~stops & (going.odds > _NEGLIGIBLE))
        onward, room = graph.first_choice[going.targets].astype(np.intp), room - len(arrived[-1].choices) - 1
    whole = _merged(_joined(arrived))
    return whole.take(np.lexsort((whole.targets, whole.choices)))


def _joined(parts: list[Transitions]) -> Transitions:
    return Transitions(*map(np.concatenate, zip(*parts, strict=True)))


def _merged(each: Transitions) -> Transitions:
    """Those that differ only in their odds become one. One mixed key sorts far faster than three."""
    keys = (each.choices << 32 | each.targets) + each.rewards * _MIXER
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return each.take(firsts)._replace(odds=np.bincount(groups, each.odds).astype(np.float64))
