"""Random play on every seat, one decision at a time."""

import pickle
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from ..batch.batch import Batch
from ..batch.dtypes import NOBODY, Command
from ..batch.seeds import scramble
from ..game import Game
from ..registry import Registration
from ..task import Task

_GAMES, _STEPS = 512, 20


class Walk:
    """A game's actions follow from its seed. Or it plays a `script` and stops, taking the first legal action for an
    illegal one. At each stop, `views` and the batch's `masks` hold what each seat sees.
    """

    def __init__(self, task: Task, seeds: Sequence[int], script: Sequence[int] | None = None) -> None:
        self.batch, self.seeds, self._script = Batch(task, len(seeds)), np.array(seeds, np.int64), script
        self.actions: list[list[int]] = []
        """By step and game. A game that is over has `LEAVE`."""

    def __iter__(self) -> Iterator["Walk"]:
        batch, seats, rows = self.batch, range(len(self.batch.game.seats)), np.arange(self.batch.size)
        batch.begin(self.seeds.tolist())
        while True:
            self.views = [batch.run(seat, batch.commands(Command.LOOK)) for seat in seats]
            yield self
            turns, step = batch.turns.copy(), len(self.actions)
            if (turns == NOBODY).all() or (self._script is not None and step == len(self._script)):
                return
            masks = np.array(batch.masks)[turns, rows]
            place = scramble(self.seeds, step) % masks.sum(axis=1)
            actions = (masks.cumsum(axis=1) > place[:, None]).argmax(axis=1)
            if self._script is not None:
                actions = np.where(masks[:, self._script[step]], self._script[step], masks.argmax(axis=1))
            self.actions.append(np.where(turns == NOBODY, Command.LEAVE.value, actions).tolist())
            for seat in seats:
                batch.run(seat, np.where(turns == seat, actions, Command.LEAVE.value))


def may_hide_facts(game: Game) -> bool:
    """From a seat, which the other may know."""
    return len(game.seats) > 1 and not game.perfect_information


def has_private_facts(task: Task) -> bool:
    """Whether random play finds two games that look alike to the seat that is to move, and not to the other."""
    return may_hide_facts(task.game) and _finds_private_facts(task.entry, pickle.dumps(task.scenario))


@lru_cache(16)
def _finds_private_facts(entry: Registration, pickled_scenario: bytes) -> bool:
    others: dict[tuple[int, bytes], bytes] = {}
    for walk in islice(Walk(Task(entry, pickle.loads(pickled_scenario)), range(_GAMES)), _STEPS):
        for row, seat in enumerate(walk.batch.turns.tolist()):
            own, other = walk.views[seat][row].tobytes(), walk.views[seat - 1][row].tobytes()
            if seat != NOBODY and others.setdefault((seat, own), other) != other:
                return True
    return False
