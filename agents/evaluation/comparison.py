"""Several agents on the same episodes, and how each differs from the first."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.game import Game
from ...envs.core.scenario.loading import load_scenario
from ...envs.registry import find
from ..loading.runs import differing_runs
from ..loading.specs import Weights, locate, name_of
from ..parallel.cluster import open_workers
from ..parallel.progress import ProgressOption, progress_bar
from .intervals import Interval, mean_interval
from .jobs import EvaluationJob, evaluate_all
from .results import Evaluation
from .tables import Table, row_name, score_columns, with_reach


@dataclass(frozen=True, eq=False)
class Difference:
    """One result less another, seed by seed. For a folder of runs it is the mean over them."""

    wins: NDArray[np.float64]
    returns: NDArray[np.float64]

    @classmethod
    def between(cls, first: Evaluation, other: Evaluation) -> "Difference":
        def by_seed(result: Evaluation) -> Any:
            return np.reshape([result.outcomes == "win", result.returns], (2, -1, result.episodes)).mean(axis=1)

        return cls(*(by_seed(other) - by_seed(first)))

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())

    @property
    def win_rate_ci(self) -> Interval:
        return mean_interval(self.wins)

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def mean_return_ci(self) -> Interval:
        return mean_interval(self.returns)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """It prints as a table, and shows as one in a notebook."""

    title: str
    results: dict[str, Evaluation]
    """By name, in the order given."""

    @property
    def differences(self) -> dict[str, Difference]:
        """Of each later agent from the first, on the same seeds."""
        first, *others = self.results.values()
        return {each.agent: Difference.between(first, each) for each in others}

    def _table(self) -> Table:
        first, *_ = results = list(self.results.values())
        columns = {"Agent": list(map(row_name, results)), **score_columns(results)}
        if differences := self.differences.values():
            columns[f"Return less {first.agent}'s"] = ["", *(with_reach(each.returns, "+") for each in differences)]
        return Table(self.title, columns)

    def __repr__(self) -> str:
        return self._table().as_text()

    def _repr_html_(self) -> str:
        return self._table().as_html()


def compare(
    agents: Iterable[Any] | Mapping[str, Any],
    env_id: str,
    episodes: int = 1000,
    seed: int = 0,
    *,
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
    **env_kwargs: Any,
) -> Comparison:
    """Play each agent on the episodes that `evaluate` would, over `jobs` processes or the `ray` cluster.

    `agents` is a list of anything that `load_agent` takes, or a dict of such by name. A folder of runs that differ in
    more than their seeds stands for each of them. `progress` is whether to show a bar, or a function to tell the share.
    """
    entry, seeds = find(env_id), expand_seed(seed, whole_number("episodes", episodes, 1))
    specs, scenario = (
        by_name(agents, entry.game),
        load_scenario(entry.game, entry.scenario_or(env_kwargs.pop("scenario", None))),
    )
    job = EvaluationJob(entry, scenario, None, env_kwargs.pop("opponent", None), seeds, env_kwargs)
    with closing(open_workers(jobs, ray)) as workers, progress_bar("Evaluating", progress) as advance:
        results = evaluate_all([replace(job, agent=spec) for spec in specs.values()], workers, advance)
    named = {name: replace(result, agent=name) for name, result in zip(specs, results, strict=True)}
    return Comparison(f"{entry.id}: {episodes:,} episodes each, seed {seed}", named)


def by_name(agents: Any, game: Game) -> dict[str, Any]:
    """Each spec under a name of its own. It refuses one that names nothing, before any is played."""
    if isinstance(agents, str) or not isinstance(agents, Iterable) or not (listed := list(agents)):
        raise QuestGymError(f"compare takes a list of agents, or a dict of them by name, not {brief(agents)}")
    specs: dict[str, Any] = {}
    for given, spec in (
        agents.items() if isinstance(agents, Mapping) else zip(map(name_of, listed), listed, strict=True)
    ):
        place = locate(spec, game) if isinstance(spec, str | os.PathLike) else None
        parts = differing_runs(place.path) if isinstance(place, Weights) else []
        for name, each in [(os.path.join(given, part.name), str(part)) for part in parts] or [(str(given), spec)]:  # noqa: PTH118
            specs[f"{name} #{len(specs) + 1}" if name in specs else name] = each
    return specs
