"""Scoring an agent on a fixed list of episodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.errors import whole_number
from ..envs.core.game import POINT, Result
from ..envs.core.seeds import expand_seed
from ..envs.core.solo import PLAYER, SoloBatch
from ..envs.registry import find
from .agent import Agent
from .intervals import Interval, mean_interval, rate_interval
from .loading import load_agent, name_of, with_opponent

_OUTCOMES = {Result.WON: "win", Result.LOST: "loss", Result.DRAWN: "draw"}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each array has one entry for each episode. An outcome is `win`, `loss`, `draw` or `truncated`."""

    agent: str
    seeds: NDArray[np.int64]
    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]
    outcomes: NDArray[np.str_]
    illegal_actions: int

    @property
    def episodes(self) -> int:
        return len(self.seeds)

    @property
    def win_rate(self) -> float:
        return float(np.mean(self.outcomes == "win"))

    @property
    def win_rate_ci(self) -> Interval:
        return rate_interval(int(np.sum(self.outcomes == "win")), self.episodes)

    @property
    def draw_rate(self) -> float:
        """The share of episodes that nobody won, those that ran out of time included."""
        return float(np.mean(np.isin(self.outcomes, ("draw", "truncated"))))

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def mean_return_ci(self) -> Interval:
        return mean_interval(self.returns)

    @property
    def mean_length(self) -> float:
        return float(self.lengths.mean())

    def __repr__(self) -> str:
        wins, returns = "{:.1%} to {:.1%}".format(*self.win_rate_ci), "{:.3f} to {:.3f}".format(*self.mean_return_ci)
        return (
            f"<{self.agent} over {self.episodes} episodes: wins {self.win_rate:.1%} ({wins}),"
            f" mean return {self.mean_return:.3f} ({returns})>"
        )


def evaluate(
    agent: Any,
    env_id: str,
    episodes: int = 1000,
    seed: int = 0,
    *,
    batch_size: int = 1024,
    progress: Callable[[int], object] | None = None,
    **env_kwargs: Any,
) -> Evaluation:
    """Play `episodes` to their ends, from seeds that follow from `seed`. The figures do not depend on `batch_size`.

    `agent`, and `opponent=` among the environment's keywords, are anything that `load_agent` takes. `progress` is told
    how many episodes have ended. Returns never include shaping.
    """
    seeds = expand_seed(seed, whole_number("episodes", episodes, 1))
    size = whole_number("batch_size", batch_size, 1)
    player = load_agent(agent, env_id)
    env_kwargs = with_opponent(env_id, env_kwargs)
    batch = None
    parts = []
    for first in range(0, episodes, size):
        chunk = seeds[first : first + size]
        if batch is None or batch.size != len(chunk):
            batch = open_batch(env_id, len(chunk), **env_kwargs)
        parts.append(_play_out(batch, player, chunk, first, progress))
        batch.close()
    scores, lengths, results, illegal = (np.concatenate(column) for column in zip(*parts, strict=True))
    outcomes = np.array([_OUTCOMES.get(result, "truncated") for result in Result])[results]
    return Evaluation(name_of(agent), np.array(seeds), scores / POINT, lengths, outcomes, int(illegal.sum()))


def open_batch(env_id: str, size: int, *, scenario: object = None, **options: Any) -> SoloBatch:
    entry = find(env_id)
    return SoloBatch(entry.source, entry.scenario if scenario is None else scenario, size, **options)


def _play_out(
    batch: SoloBatch, agent: Agent, seeds: Sequence[int], earlier: int, progress: Callable[[int], object] | None
) -> tuple[NDArray[np.int64], ...]:
    agent.reset(seeds)
    observations = batch.begin(seeds)
    reports, live = batch.reports[PLAYER], np.ones(batch.size, bool)
    illegal = np.zeros(batch.size, np.int64)
    while live.any():
        # An agent may keep the observations that it was handed, so the next ones go into a copy.
        commands = batch.ask(agent, PLAYER, observations, live)
        observations = batch.play(commands, observations if hasattr(agent, "_act_where") else observations.copy())
        illegal += live & reports["illegal"]
        live = ~batch.ended
        if progress:
            progress(earlier + batch.size - int(live.sum()))
    return reports["score"].copy(), reports["steps"].copy(), reports["result"].copy(), illegal
