"""The games that a run learns from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..agents.agent import LoadedAgent
from ..agents.builtin import BuiltinActor
from ..agents.ladder import LADDER
from ..agents.loading.load import make_opponent
from ..envs.core.batch.batch import Batch
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import expand_seed
from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Mask
from .league.lineup import LeagueOpponent
from .league.members import League
from .self_play import SelfPlayBatch
from .settings import NativeSettings
from .spec import LEAGUE, RunSpec

SAMPLE_STEPS = 128


class Games:
    def __init__(self, spec: RunSpec) -> None:
        task, self.game, self._size, self.league = spec.task, spec.task.game, spec.settings.games, None
        self._sample_games, self._league_opponents = spec.settings.sample_games, list[Any]()
        if getattr(spec.settings, "self_play", 0) and not (spec.has_league and self.game.is_simultaneous):
            raise QuestGymError("self_play needs the opponent self or league, in a game whose seats move at once")
        if spec.has_league:
            self.league = League(self.game, spec.settings.pool_size, task.opponent == LEAGUE, spec.settings.styles)
            task = replace(task, opponent=None)
        elif task.opponent is not None and not task.compiled_opponent:
            task = replace(task, opponent=make_opponent(task))
        self.task, self._seats = task, range(2 if self.league else 1)
        """As validation plays it."""

    def open(self, threads: int = 1, less: int = 0, **shaping: Any) -> list[SingleAgentBatch]:
        """A batch for each thread, and in a league at least one for each seat. A user's opponent gets one thread.

        It opens so many games `less` than the settings give.
        """
        task, league = replace(self.task, **shaping), self.league
        is_ours = isinstance(task.opponent, str | None) or task.opponent.network or task.opponent_name == LADDER
        count, batches = max(threads, len(self._seats)) if is_ours else 1, []
        for i, size in enumerate(_shares(self._size - less, count)):
            seat = i % len(self._seats)
            own = replace(task, opponent=LeagueOpponent(task.entry, league, seat)) if league else task
            batches.append(SingleAgentBatch(own, size, seat=seat))
        self._league_opponents = [it for batch in batches for it in batch.opponents.values() if league]
        return batches

    def open_with_self_play(self, settings: NativeSettings) -> list[Batch]:
        shaping: Any = {"shaping": settings.shaping, "shaping_discount": settings.gamma}
        games, task = round(settings.self_play * self._size) // 2, replace(self.task, **shaping)
        both_seats = (SelfPlayBatch(task, size, settings.opening_steps) for size in _shares(games, settings.threads))
        return [*self.open(settings.threads, 2 * games, **shaping), *both_seats]

    def tell_league(self) -> None:
        """Of the matches that have ended. This is between updates, so that the order of threads cannot matter."""
        for opponent in self._league_opponents:
            opponent.hand_in()

    def sample(self, seed: int, guided: bool = False) -> Observations:
        """What random play sees. If `guided`, the game's best policy plays half the games, and so gets further.

        It meets the game's default opponent, which costs nothing; or the ladder, since the benchmark allows no other.
        """
        rng, seen, led = np.random.default_rng(seed), [], slice(self._sample_games // 2)
        task = self.task if self.task.opponent_name == LADDER else replace(self.task, opponent=None)
        for seat in self._seats:
            batch = SingleAgentBatch(task, self._sample_games, seat=seat)
            guide = LoadedAgent(BuiltinActor(self.task.entry, self.game.guiding_policy), self.game, "guide", seed)
            seen.append(batch.begin(expand_seed(seed, batch.size)))
            for _ in range(SAMPLE_STEPS):
                actions = random_actions(batch.mask, rng)
                if guided:
                    actions[led] = guide.act(seen[-1][led], batch.mask[led])
                seen.append(batch.step_and_reset(actions).observations)
        return np.concatenate(seen)


def _shares(games: int, batches: int) -> list[int]:
    return [len(rows) for rows in np.array_split(range(games), batches) if len(rows)]


def rows_of(batches: Sequence[Batch]) -> list[slice]:
    """Where each one's games stand among them all."""
    return [slice(*ends) for ends in pairwise(accumulate((batch.rows for batch in batches), initial=0))]


def random_actions(masks: Mask, rng: np.random.Generator) -> Any:
    return (rng.random(masks.shape, np.float32) * masks + masks).argmax(axis=1)
