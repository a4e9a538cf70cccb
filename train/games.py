"""The games that a run learns from."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..agents.builtin import BuiltinAgent
from ..agents.evaluation.episodes import open_as, open_batch
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import expand_seed
from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Mask
from ..envs.registry import find
from .league.lineup import LeagueBatch
from .league.members import League
from .settings import LEAGUE, SELF, RunSpec

_SAMPLE_GAMES = _SAMPLE_STEPS = 128
_VIEW_EVERY = 8


class Games:
    def __init__(self, spec: RunSpec, opponent: object) -> None:
        self.entry, self._size = find(spec.env_id), spec.settings.games
        self.game, self.league = self.entry.game, None
        if spec.opponent in (SELF, LEAGUE):
            if len(self.game.seats) != 2:
                raise QuestGymError(f"{self.game.title} is not for two players, so it has no self-play or league")
            self.league, opponent = League(self.game, spec.settings.pool_size, spec.opponent == LEAGUE), None
        self._seats, self._league_batches = range(2 if self.league else 1), list[LeagueBatch]()
        self.env_kwargs: dict[str, Any] = spec.env_kwargs | {"scenario": spec.scenario, "opponent": opponent}
        """As validation plays."""
        trial = self._open(1, 0)  # Any keyword that is wrong is refused now, and an opponent is loaded just once.
        self.env_kwargs["opponent"] = trial.opposing_agent or opponent

    def open(self, threads: int = 1, **options: Any) -> list[SingleAgentBatch]:
        """A batch for each thread, and in a league at least one for each seat.

        Any other opponent in Python keeps a memory by row, so it can serve only one.
        """
        count = max(threads, len(self._seats)) if isinstance(self.env_kwargs["opponent"], str | None) else 1
        sizes = [len(part) for part in np.array_split(range(self._size), min(count, self._size))]
        if self.league is None:
            return [self._open(size, 0, **options) for size in sizes]
        keywords = self.env_kwargs | options
        self._league_batches = [
            open_as(LeagueBatch, self.entry.id, size, keywords | {"seat": i % 2}) for i, size in enumerate(sizes)
        ]
        for batch in self._league_batches:
            batch.join(self.league)
        return list(self._league_batches)

    def tell_league(self) -> None:
        """Of the matches that have ended. This is between updates, so that the order of threads cannot matter."""
        for batch in self._league_batches:
            batch.hand_in()

    def sample(
        self, seed: int, guided: bool = False, view: Callable[[SingleAgentBatch], Observations] | None = None
    ) -> Observations:
        """What random play sees. If `guided`, the game's best policy plays half the games, and so gets further.

        Now and then, `view` adds what else a learner would be shown.
        """
        dice, seen, views = np.random.default_rng(seed), [], []
        usual = self.game.training_opponent
        for seat in self._seats:
            batch = self._open(_SAMPLE_GAMES, seat, opponent=usual if usual in self.game.policies else None)
            guide = BuiltinAgent(batch.source, self.game.guiding_policy, seed)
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
