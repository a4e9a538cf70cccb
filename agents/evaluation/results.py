"""An agent's episodes, and the statistics that follow from them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.core.errors import printable
from ...envs.core.task import Task
from .intervals import Interval, interquartile_mean, mean_interval, rate_interval, reach_over_runs, widened

_ARRAYS = ("seeds", "returns", "lengths", "outcomes", "levels", "regrets", "fingerprints")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each array has one entry for each episode. An outcome is `win`, `loss`, `draw` or `truncated`.

    For several runs, `runs` holds each one's own result, and the arrays hold them all in turn. The intervals then
    allow for how both the runs and the episodes vary.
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
    borrows: tuple[str, ...] = ()
    """What of ours a bot called as it was graded, as `metering` names it."""
    notes: tuple[str, ...] = ()
    """What else to know of it, such as that the agent was trained on another task."""
    replies: int = field(default=0, kw_only=True)
    """Of a language model, as are the `invalid_replies` among them."""
    invalid_replies: int = field(default=0, kw_only=True)
    left_out: dict[str, int] = field(default_factory=dict, kw_only=True)
    """The episodes that are in no figure, since a model's server gave no whole reply, by cause."""
    has_model: bool = field(default=False, kw_only=True)
    """Whether a language model played, on either seat."""
    model_settings: dict[str, Any] = field(default_factory=dict, kw_only=True)
    """Of the agent, if it is one."""
    regrets: NDArray[np.float64] = field(kw_only=True)
    """For a language model on a solved task, the sum of its moves' exact regrets. Otherwise NaN."""
    levels: NDArray[np.int64] = field(kw_only=True)
    """Each episode's place in the task's levels, or 0 if it has none."""
    fingerprints: NDArray[np.int64] = field(kw_only=True)
    """Of each episode's last state, without its dice."""
    parts: tuple[int, ...] = field(default=(), kw_only=True)
    """If it pools several pairings, the episodes of each."""
    task: Task = field(kw_only=True)
    """What was played."""
    spec: str = field(default="", kw_only=True)
    """What `load_agent` takes for it, if it was named by text."""

    @property
    def episodes(self) -> int:
        """For each run."""
        return len(self.seeds) // max(len(self.runs), 1)

    @property
    def episodes_begun(self) -> int:
        return self.episodes + sum(self.left_out.values())

    def only(self, episodes: NDArray[np.intp]) -> "Evaluation":
        """With the arrays cut to the episodes at those indices, in each run."""
        if len(episodes) == self.episodes:
            return self
        arrays = {name: self._by_run(getattr(self, name))[:, episodes].ravel() for name in _ARRAYS}
        return replace(self, **arrays, runs=tuple(run.only(episodes) for run in self.runs))  # type: ignore[arg-type]

    @cached_property
    def independent_episodes(self) -> float:
        """Where neither the game nor a player has any chance, every seed gives the same episode, which counts once."""
        parts = np.split(self._by_run(self.fingerprints), np.cumsum(self.parts[:-1], dtype=int), axis=1)
        weight = sum(part.shape[1] ** (2 if (part == part[:, :1]).all() else 1) for part in parts)
        return float(self.episodes**2 / weight)

    @property
    def win_rate(self) -> float:
        return float(self._wins.mean())

    @property
    def win_rate_ci(self) -> Interval:
        return self._win_interval(self.win_rate, trimmed=False)

    @property
    def draw_rate(self) -> float:
        """The share of episodes that nobody won, those that ran out of time included."""
        return float(np.mean(np.isin(self.outcomes, ("draw", "truncated"))))

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def mean_return_ci(self) -> Interval:
        return self._return_interval(self.mean_return, trimmed=False)

    @property
    def is_graded(self) -> bool:
        return not np.isnan(self.regrets).any()

    @property
    def mean_regret(self) -> float:
        """It estimates the optimum less the mean return, and far more tightly than the returns do."""
        return float(self.regrets.mean())

    @property
    def mean_regret_ci(self) -> Interval:
        """Regrets are taken to lie from 0 to 1, or as far as any does."""
        low, high = mean_interval(self._by_run(self.regrets).mean(axis=0) - 0.5, self.independent_episodes, 0.5, 1)
        low, high = widened((low + 0.5, high + 0.5), self.mean_regret, self.mean_regret, self._runs_reach(self.regrets))
        return max(low, 0.0), high

    @property
    def mean_length(self) -> float:
        return float(self.lengths.mean())

    @property
    def illegal_rate(self) -> float:
        """The share of its actions that were illegal."""
        return self.illegal_actions / max(sum(self.action_counts.values()), 1)

    @property
    def invalid_reply_rate(self) -> float:
        """The share of a language model's replies that named no one legal move."""
        return self.invalid_replies / max(self.replies, 1)

    @property
    def iqm_return(self) -> float:
        """The interquartile mean of the runs' mean returns."""
        return float(interquartile_mean(self._by_run(self.returns).mean(axis=1)))

    @property
    def iqm_return_ci(self) -> Interval:
        return self._return_interval(self.iqm_return, trimmed=True)

    @property
    def iqm_win_rate(self) -> float:
        return float(interquartile_mean(self._by_run(self._wins).mean(axis=1)))

    @property
    def iqm_win_rate_ci(self) -> Interval:
        return self._win_interval(self.iqm_win_rate, trimmed=True)

    @property
    def _wins(self) -> NDArray[np.float64]:
        wins: NDArray[np.float64] = (self.outcomes == "win").astype(np.float64)
        return wins

    def _by_run(self, scores: NDArray[Any]) -> NDArray[Any]:
        return scores.reshape(-1, self.episodes)

    def _runs_reach(self, scores: NDArray[np.float64], trimmed: bool = False) -> float:
        return reach_over_runs(self._by_run(scores).mean(axis=1), trimmed)

    def _win_interval(self, centre: float, trimmed: bool) -> Interval:
        interval = rate_interval(self.win_rate, self.independent_episodes)
        low, high = widened(interval, self.win_rate, centre, self._runs_reach(self._wins, trimmed))
        return max(low, 0.0), min(high, 1.0)

    def _return_interval(self, centre: float, trimmed: bool) -> Interval:
        interval = mean_interval(self._by_run(self.returns).mean(axis=0), self.independent_episodes)
        return widened(interval, self.mean_return, centre, self._runs_reach(self.returns, trimmed))

    @property
    def all_notes(self) -> tuple[str, ...]:
        notes = list(self.notes)
        if self.left_out:
            causes = ", ".join(f"{count:,} {cause}" for cause, count in self.left_out.items())
            notes.append(f"Episodes of {self.agent} are left out where a model's reply failed twice: {causes}")
        if (count := self.independent_episodes) != self.episodes:
            repeats = f"the {self.episodes:,} episodes of {self.agent} repeat, and count as {count:.0f}"
            notes.append(f"With no chance in play, {repeats}")
        return tuple(notes)

    def __repr__(self) -> str:
        wins, returns = "{:.1%} to {:.1%}".format(*self.win_rate_ci), "{:.3f} to {:.3f}".format(*self.mean_return_ci)
        doubts = "".join(f". {each}" for each in (*(f"Warning: {it}" for it in self.warnings), *self.all_notes))
        doubts = f", invalid replies {self.invalid_reply_rate:.1%}{doubts}" if self.replies else doubts
        if self.is_graded:
            doubts = ", regret {:.3f} ({:.3f} to {:.3f})".format(self.mean_regret, *self.mean_regret_ci) + doubts
        return printable(
            f"<{self.agent} on {self.task.title}, over {self.episodes} episodes: wins {self.win_rate:.1%} ({wins}),"
            f" mean return {self.mean_return:.3f} ({returns}){doubts}>"
        )


def joined(parts: Sequence[Evaluation]) -> Evaluation:
    """The episodes of all the parts, in turn, under the first one's name."""
    whole: dict[str, Any] = {}
    for name in ("illegal_actions", "replies", "invalid_replies"):
        whole[name] = sum(getattr(part, name) for part in parts)
    for name in _ARRAYS:
        whole[name] = np.concatenate([getattr(part, name) for part in parts])
    for name in ("action_counts", "habits", "defeats", "left_out"):
        counts = Counter[str]()
        for part in parts:
            counts.update(getattr(part, name))
        whole[name] = dict(counts)
    return replace(parts[0], **whole, **remarks_of(parts))


def pooled(pairings: Sequence[Evaluation]) -> Evaluation:
    """As `joined`, for episodes from other seats or against other opponents."""
    return replace(joined(pairings), parts=tuple(size for each in pairings for size in each.parts or [each.episodes]))


def remarks_of(results: Sequence[Evaluation]) -> dict[str, Any]:
    """Their `warnings`, `notes` and `borrows`, each said once."""
    return {
        kind: tuple(dict.fromkeys(remark for result in results for remark in getattr(result, kind)))
        for kind in ("warnings", "notes", "borrows")
    }


def distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets its place in the list after it."""
    taken: dict[str, None] = {}
    for i, name in enumerate(names, 1):
        taken[f"{name} #{i}" if name in taken else name] = None
    return list(taken)


def on_shared_seeds(results: Sequence[Evaluation]) -> list[Evaluation]:
    """Without the episodes that any of them has left out."""
    if not any(each.left_out for each in results):
        return list(results)
    seeds = [each.seeds[: each.episodes] for each in results]
    shared = reduce(np.intersect1d, seeds)
    places = (np.sort(np.intersect1d(own, shared, return_indices=True)[1]) for own in seeds)
    return [each.only(kept) for each, kept in zip(results, places, strict=True)]


def over_runs(agent: str, runs: Sequence[Evaluation]) -> Evaluation:
    runs = on_shared_seeds(runs)
    return replace(joined(runs), agent=agent, spec=agent, runs=tuple(runs))


@dataclass(frozen=True, eq=False)
class Difference:
    """One result less another, seed by seed. For a folder of runs it is the mean over them."""

    wins: NDArray[np.float64]
    returns: NDArray[np.float64]
    win_rate_ci: Interval
    mean_return_ci: Interval

    @classmethod
    def between(
        cls, first: Evaluation, other: Evaluation, same_runs: bool = False, trimmed: bool = False
    ) -> "Difference":
        """Runs vary too, and the intervals allow for that. The `same_runs` are paired, as the seeds are.

        If `trimmed`, the runs stand at their interquartile means.
        """
        first, other = on_shared_seeds([first, other])

        def less(scores: str, span: float) -> tuple[NDArray[np.float64], Interval]:
            ours, theirs = getattr(other, scores), getattr(first, scores)
            by_seed = other._by_run(ours).mean(axis=0) - first._by_run(theirs).mean(axis=0)
            if trimmed:
                iqms = [interquartile_mean(it._by_run(getattr(it, scores)).mean(axis=1)) for it in (other, first)]
                by_seed += iqms[0] - iqms[1] - by_seed.mean()
            count = max(first.independent_episodes, other.independent_episodes)
            reaches = (
                [other._runs_reach(ours - theirs)]
                if same_runs
                else [other._runs_reach(ours, trimmed), first._runs_reach(theirs, trimmed)]
            )
            mean = float(by_seed.mean())
            return by_seed, widened(mean_interval(by_seed, count, span, added=1), mean, mean, *reaches)

        (wins, wins_ci), (returns, returns_ci) = less("_wins", 1), less("returns", 2)
        return cls(wins, returns, wins_ci, returns_ci)

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())
