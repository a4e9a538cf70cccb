"""The games that a run learns from."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..agents.builtin import BuiltinAgent
from ..agents.evaluation.episodes import open_batch
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import expand_seed
from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Mask
from ..envs.registry import find
from .self_play import Pool
from .settings import SELF, RunSpec

_SAMPLE_GAMES = _SAMPLE_STEPS = 128
_VIEW_EVERY = 8


class Games:
    def __init__(self, spec: RunSpec, opponent: object, seed: int) -> None:
        self.entry, self._size = find(spec.env_id), spec.settings.games
        self.game = self.entry.game
        self.pool = Pool(self.game, spec.settings.pool_size, seed) if spec.opponent == SELF else None
        if self.pool and len(self.game.seats) == 1:
            raise QuestGymError(f"{self.game.title} is played alone, so it has no self-play")
        self._seats = range(len(self.game.seats) if self.pool else 1)
        chosen = {"scenario": spec.scenario, "opponent": None if self.pool else opponent}
        self.env_kwargs = spec.env_kwargs | chosen
        """As validation plays."""
        trial = self._open(1, 0)  # Any keyword that is wrong is refused now, and an opponent is loaded just once.
        self.env_kwargs["opponent"] = trial.opposing_agent or chosen["opponent"]

    @property
    def are_compiled(self) -> bool:
        """Whether no Python agent plays in them. One keeps a memory by row, so it can serve only one thread."""
        return self.pool is None and isinstance(self.env_kwargs["opponent"], str | None)

    def open(self, threads: int = 1, **options: Any) -> list[SingleAgentBatch]:
        """A batch for each thread; or in self-play, for each seat."""
        if self.pool:
            return [
                self._open(self._size // len(self._seats), seat, opponent=self.pool, **options) for seat in self._seats
            ]
        parts = np.array_split(range(self._size), min(threads, self._size) if self.are_compiled else 1)
        return [self._open(len(part), 0, **options) for part in parts]

    def sample(
        self, seed: int, guided: bool = False, view: Callable[[SingleAgentBatch], Observations] | None = None
    ) -> Observations:
        """What random play sees. If `guided`, the game's best policy plays half the games, and so gets further.

        Now and then, `view` adds what else a learner would be shown.
        """
        dice, seen, views = np.random.default_rng(seed), [], []
        for seat in self._seats:
            batch = self._open(_SAMPLE_GAMES, seat, opponent=self.game.training_opponent)
            guide = BuiltinAgent(batch.source, list(self.game.policies)[-1], seed)
            seen.append(batch.begin(expand_seed(seed, batch.size)))
            led = np.arange(batch.size) < guided * batch.size / 2
            for step in range(_SAMPLE_STEPS):
                if view and step % _VIEW_EVERY == 0:
                    views.append(view(batch))
                actions = random_actions(batch.mask, dice)
                if guided:
                    actions[led] = guide.act_where(led, seen[-1], batch.mask)[led]
                seen.append(batch.step(actions).observations)
        return np.concatenate(seen + views)

    def _open(self, size: int, seat: int, **options: Any) -> SingleAgentBatch:
        return open_batch(self.entry.id, size, seat=seat, **self.env_kwargs | options)


def rows_of(batches: Sequence[SingleAgentBatch]) -> list[slice]:
    """Where each one's games stand among them all."""
    return [slice(*ends) for ends in pairwise(accumulate((batch.size for batch in batches), initial=0))]


def random_actions(masks: Mask, dice: np.random.Generator) -> Any:
    return (dice.random(masks.shape, np.float32) * masks + masks).argmax(axis=1)
