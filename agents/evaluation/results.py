"""An agent's episodes, and the statistics that follow from them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.core.errors import printable
from ...envs.core.task import Task
from .intervals import Interval, bootstrap_interval, interquartile_mean, mean_interval, rate_interval


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each array has one entry for each episode. An outcome is `win`, `loss`, `draw` or `truncated`.

    For a folder of runs, `runs` holds each one's own result, and the arrays hold them all in turn. The intervals then
    come from a bootstrap over runs and episodes.
    """

    agent: str
    seeds: NDArray[np.int64]
    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]
    outcomes: NDArray[np.str_]
    illegal_actions: int
    action_counts: dict[str, int]
    runs: tuple["Evaluation", ...] = ()
    warnings: tuple[str, ...] = ()
    """Reasons to doubt the score."""
    habits: dict[str, int] = field(default_factory=dict)
    """Its actions again, counted in the game's own words, such as by skill."""
    defeats: dict[str, int] = field(default_factory=dict)
    """The episodes that it did not win, by how they ended."""
    task: Task = field(kw_only=True)
    """What was played."""
    spec: str = field(default="", kw_only=True)
    """What `load_agent` takes for it, if it was named by text."""

    @property
    def episodes(self) -> int:
        """For each run."""
        return len(self.seeds) // max(len(self.runs), 1)

    @property
    def win_rate(self) -> float:
        return float(self._wins.mean())

    @property
    def win_rate_ci(self) -> Interval:
        return self._of_the_mean(self._wins) if self.runs else rate_interval(int(self._wins.sum()), self.episodes)

    @property
    def draw_rate(self) -> float:
        """The share of episodes that nobody won, those that ran out of time included."""
        return float(np.mean(np.isin(self.outcomes, ("draw", "truncated"))))

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def mean_return_ci(self) -> Interval:
        return self._of_the_mean(self.returns) if self.runs else mean_interval(self.returns)

    @property
    def mean_length(self) -> float:
        return float(self.lengths.mean())

    @property
    def illegal_rate(self) -> float:
        """The share of its actions that were illegal."""
        return self.illegal_actions / max(sum(self.action_counts.values()), 1)

    @property
    def iqm_return(self) -> float:
        """The interquartile mean of the runs' mean returns."""
        return float(interquartile_mean(self._by_run(self.returns).mean(axis=1)))

    @property
    def iqm_return_ci(self) -> Interval:
        return bootstrap_interval(self._by_run(self.returns), interquartile_mean)

    @property
    def iqm_win_rate(self) -> float:
        return float(interquartile_mean(self._by_run(self._wins).mean(axis=1)))

    @property
    def iqm_win_rate_ci(self) -> Interval:
        return bootstrap_interval(self._by_run(self._wins), interquartile_mean)

    @property
    def _wins(self) -> NDArray[np.float64]:
        wins: NDArray[np.float64] = (self.outcomes == "win").astype(np.float64)
        return wins

    def _by_run(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        return scores.reshape(-1, self.episodes)

    def _of_the_mean(self, scores: NDArray[np.float64]) -> Interval:
        return bootstrap_interval(self._by_run(scores), lambda means: means.mean(axis=-1))

    def __repr__(self) -> str:
        wins, returns = "{:.1%} to {:.1%}".format(*self.win_rate_ci), "{:.3f} to {:.3f}".format(*self.mean_return_ci)
        doubts = "".join(f". Warning: {each}" for each in self.warnings)
        return printable(
            f"<{self.agent} on {self.task.title}, over {self.episodes} episodes: wins {self.win_rate:.1%} ({wins}),"
            f" mean return {self.mean_return:.3f} ({returns}){doubts}>"
        )


def joined(parts: Sequence[Evaluation]) -> Evaluation:
    """The episodes of all the parts, in turn, under the first one's name."""
    whole: dict[str, Any] = {"illegal_actions": sum(part.illegal_actions for part in parts)}
    for name in ("seeds", "returns", "lengths", "outcomes"):
        whole[name] = np.concatenate([getattr(part, name) for part in parts])
    for name in ("action_counts", "habits", "defeats"):
        counts = Counter[str]()
        for part in parts:
            counts.update(getattr(part, name))
        whole[name] = dict(counts)
    return replace(parts[0], warnings=warnings_of(parts), **whole)


def warnings_of(results: Iterable[Evaluation]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(warning for result in results for warning in result.warnings))


def over_runs(agent: str, runs: Sequence[Evaluation]) -> Evaluation:
    return replace(joined(runs), agent=agent, spec=agent, runs=tuple(runs))


@dataclass(frozen=True, eq=False)
class Difference:
    """One result less another, seed by seed. For a folder of runs it is the mean over them."""

    wins: NDArray[np.float64]
    returns: NDArray[np.float64]
    win_rate_ci: Interval
    mean_return_ci: Interval

    @classmethod
    def between(cls, first: Evaluation, other: Evaluation, same_runs: bool = False) -> "Difference":
        """Runs vary too, so the intervals allow for that, unless both results are of the `same_runs`."""

        def less(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> tuple[NDArray[np.float64], Interval]:
            ours, theirs = other._by_run(ours), first._by_run(theirs)
            by_seed = ours.mean(axis=0) - theirs.mean(axis=0)
            if same_runs or not (first.runs or other.runs):
                return by_seed, mean_interval(by_seed)
            return by_seed, bootstrap_interval(ours, lambda means: means.mean(axis=-1), less=theirs)

        (wins, wins_ci), (returns, returns_ci) = less(other._wins, first._wins), less(other.returns, first.returns)
        return cls(wins, returns, wins_ci, returns_ci)

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())
