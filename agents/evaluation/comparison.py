"""Several agents on the same episodes, and how each differs from the first."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...envs.core.errors import QuestGymError, brief, warn
from ...envs.core.game import Game
from ...envs.core.scenario.loading import load_scenario
from ...envs.registry import find
from ..loading.runs import differing_runs
from ..loading.specs import Weights, locate, name_of
from ..parallel.cluster import open_workers
from ..parallel.progress import ProgressOption, progress_bar
from .episodes import EPISODES, episode_seeds
from .jobs import EvaluationJob, evaluate_all
from .results import Difference, Evaluation, warnings_of
from .tables import Table, difference_table, score_table


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """It prints as a table, and shows as one in a notebook."""

    title: str
    results: dict[str, Evaluation]
    """By name, in the order given."""

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """Of each later agent from the first, on the same seeds."""
        first, *others = self.results.values()
        return {each.agent: Difference.between(first, each) for each in others}

    def _tables(self) -> list[Table]:
        paired = difference_table(f"The difference from {next(iter(self.results))}", self.differences)
        return [score_table(self.title, list(self.results.values()))] + [paired] * bool(self.differences)

    def __repr__(self) -> str:
        return "\n\n".join(table.as_text() for table in self._tables())

    def _repr_html_(self) -> str:
        return "".join(table.as_html() for table in self._tables())


def compare(
    agents: Iterable[Any] | Mapping[str, Any],
    env_id: str,
    episodes: int = EPISODES,
    seed: int = 0,
    *,
    seeds: Sequence[int] | None = None,
    deterministic: bool | None = None,
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
    **env_kwargs: Any,
) -> Comparison:
    """Play each agent on the episodes that `evaluate` would, over `jobs` processes or the `ray` cluster.

    `agents` is a list of anything that `load_agent` takes, or a dict of such by name. A folder of runs that differ in
    more than their seeds stands for each of them. `progress` is whether to show a bar, or a function to tell the share.
    """
    entry, played = find(env_id), episode_seeds(episodes, seed, seeds)
    specs = by_name(agents, entry.game)
    scenario = load_scenario(entry.game, entry.scenario_or(env_kwargs.pop("scenario", None)))
    job = EvaluationJob(
        entry, scenario, None, env_kwargs.pop("opponent", None), played, env_kwargs, (deterministic, None)
    )
    with closing(open_workers(jobs, ray)) as workers, progress_bar("Evaluating", progress) as advance:
        results = evaluate_all([replace(job, agent=spec) for spec in specs.values()], workers, advance)
    for warning in warnings_of(results):
        warn(warning)
    named = {name: replace(result, agent=name) for name, result in zip(specs, results, strict=True)}
    return Comparison(f"{entry.id}: {len(played):,} episodes each" + f", seed {seed}" * (seeds is None), named)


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
