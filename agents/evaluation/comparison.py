"""`evaluate` and `compare`: one or several agents on the same episodes, and how each differs from the first."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.game import Game
from ...envs.core.limits import MAX_EPISODES, MAX_GAMES
from ...envs.core.task import Task, name_of
from ..loading.runs import differing_runs
from ..loading.specs import alike_on, path_of
from ..parallel.cluster import open_workers
from ..parallel.progress import ProgressOption, progress_bar
from ..parallel.workers import Workers
from .episodes import BATCH_SIZE
from .jobs import Job, score
from .ranks import Ranks, numbered
from .results import Difference, Evaluation, distinct
from .tables import Answered, Table, difference_table, score_table, with_reach

EPISODES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Answered):
    results: dict[str, Evaluation]
    """By name, in the order given."""
    seed: int | None

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """Of each later agent from the first, on the same seeds."""
        return self._from_the_first(lambda result: result.task.named, same_runs=False)

    @cached_property
    def changes(self) -> dict[str, Difference]:
        """With several scenarios, what each later one changes for an agent."""
        return self._from_the_first(lambda result: result.agent, same_runs=True)

    def _from_the_first(self, group_of: Callable[[Evaluation], object], same_runs: bool) -> dict[str, Difference]:
        firsts: dict[object, Evaluation] = {}
        pairs = {name: (firsts.setdefault(group_of(each), each), each) for name, each in self.results.items()}
        return {name: Difference.between(*pair, same_runs) for name, pair in pairs.items() if pair[0] is not pair[1]}

    @property
    def tasks(self) -> list[Task]:
        return list({result.task.named: result.task for result in self.results.values()}.values())

    @property
    def title(self) -> str:
        first = self.tasks[0]
        return f"{first.game_title} ({' and '.join(task.label for task in self.tasks)}){first.against}"

    @cached_property
    def ranks(self) -> list[Ranks]:
        """For each scenario."""
        by_task = (
            {name: it for name, it in self.results.items() if it.task.named == task.named} for task in self.tasks
        )
        return list(map(Ranks.by_return, by_task))

    @property
    def ranked(self) -> dict[str, Evaluation]:
        return {name: self.results[name] for ranks in self.ranks for name in ranks.names}

    @property
    def answer(self) -> str:
        """With several scenarios, the greatest change."""
        if not self.changes:
            return self.ranks[0].answer
        name, change = max(self.changes.items(), key=lambda each: abs(each[1].mean_return))
        result, (low, high) = self.results[name], change.mean_return_ci
        moved = f"{with_reach(change.mean_return, (low, high), '+')} in mean return, for {result.agent}"
        verdict = "which the episodes cannot tell from noise" if low <= 0 <= high else "which is more than noise"
        return f"The greatest change from {self.tasks[0].named[0]} is on {result.task.named[0]}: {moved}, {verdict}."

    def tables(self) -> list[Table]:
        first, seed = next(iter(self.results.values())), "" if self.seed is None else f", seed {self.seed}"
        scores = score_table(f"{self.title}: {first.episodes_begun:,} episodes each{seed}", self.ranked)
        tables = [numbered(scores, [label for ranks in self.ranks for label in ranks.labels])]
        if self.differences:
            tables.append(difference_table(f"The difference from {first.agent}", self.differences))
        if self.changes:
            tables.append(difference_table(f"The change from {first.task.named[0]}", self.changes))
        for name, result in self.results.items():
            if result.runs:
                title = f"The runs of {name}, whose interquartile mean (IQM) is above"
                tables.append(score_table(title, {run.agent: run for run in result.runs}, "Run"))
        return tables


def evaluate(
    agent: Any,
    env_id: str,
    episodes: int = EPISODES,
    seed: int = 0,
    *,
    seeds: Sequence[int] | None = None,
    deterministic: bool | None = None,
    batch_size: int = BATCH_SIZE,
    progress: ProgressOption = False,
    **env_kwargs: Any,
) -> Evaluation:
    """Play `episodes` to their ends, from seeds that follow from `seed`; or play one from each of `seeds`.

    `agent`, and `opponent=` among the environment's keywords, are anything that `load_agent` takes, and `deterministic`
    is as there, for the agent alone. A list or a folder of agents is the runs of one algorithm, which each play all
    the episodes. `progress` is whether to show a bar, or a function to tell the share that is done. Returns
    never include shaping.
    """
    size, threads = whole_number("batch_size", batch_size, 1, MAX_GAMES), env_kwargs.pop("threads", 1)
    job = Job(Task.of(env_id, **env_kwargs), agent, _episode_seeds(episodes, seed, seeds), deterministic, size, threads)
    with progress_bar("Evaluating", progress) as advance:
        return score([job], Workers(), advance)[0]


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

    `agents` is a list of anything that `evaluate` takes, or a dict of such by name. A folder of runs that differ in
    more than their seeds stands for each of them. `progress` is whether to show a bar, or a function to tell the share.
    """
    threads, played = env_kwargs.pop("threads", 1), _episode_seeds(episodes, seed, seeds)
    job = Job(Task.of(env_id, **env_kwargs), None, played, deterministic, threads=threads)
    return Comparison(compare_on([job], agents, jobs, ray, progress), seed if seeds is None else None)


def compare_on(
    variants: Sequence[Job], agents: Any, jobs: int = 1, ray: str | None = None, progress: ProgressOption = True
) -> dict[str, Evaluation]:
    """Each agent takes its place in each of the `variants`, which differ in their scenarios."""
    tasks = [job.task for job in variants]
    specs = {name: alike_on(tasks, spec, 0) for name, spec in _by_name(agents, tasks[0].game).items()}
    opponent = alike_on(tasks, tasks[0].opponent, 1)
    entries = list(
        product(specs.items(), (replace(job, task=replace(job.task, opponent=opponent)) for job in variants))
    )
    with closing(open_workers(jobs, ray)) as workers, progress_bar("Evaluating", progress) as advance:
        results = score([replace(job, agent=spec) for (_, spec), job in entries], workers, advance)
    return {
        f"{name} on {job.task.named[0]}" if len(variants) > 1 else name: replace(result, agent=name)
        for ((name, _), job), result in zip(entries, results, strict=True)
    }


def _episode_seeds(episodes: int, seed: int, seeds: Any) -> list[int]:
    if seeds is None:
        return expand_seed(seed, whole_number("episodes", episodes, 1, MAX_EPISODES))
    try:
        count = whole_number("the length of seeds", len(seeds), 1, MAX_EPISODES)
    except (TypeError, OverflowError):
        raise QuestGymError(f"seeds is a list of up to {MAX_EPISODES:,} whole numbers, not {brief(seeds)}") from None
    if seed != 0 or episodes not in (EPISODES, count):
        raise QuestGymError("seeds= names the episodes, so it goes without episodes= and seed=")
    return [whole_number("each of seeds", each, 0, 2**63 - 1) for each in seeds]


def _by_name(agents: Any, game: Game) -> dict[str, Any]:
    """Each spec under a name of its own. It refuses one that names nothing, before any is played."""
    if isinstance(agents, str) or not isinstance(agents, Iterable) or not (listed := list(agents)):
        raise QuestGymError(f"compare takes a list of agents, or a dict of them by name, not {brief(agents)}")
    specs: list[tuple[str, Any]] = []
    for given, spec in agents.items() if isinstance(agents, Mapping) else [(name_of(each), each) for each in listed]:
        parts = differing_runs(path) if (path := path_of(spec, game)) else []
        specs += [(os.path.join(given, part.name), str(part)) for part in parts] or [(str(given), spec)]  # noqa: PTH118
    return dict(zip(distinct(name for name, _ in specs), (spec for _, spec in specs), strict=True))
