"""What `train --resume` goes on with."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from ..agents.loading import runs
from ..envs.core.errors import QuestGymError
from ..envs.registry import find
from ..train.run_folder import is_unbegun, lay_out, read_job
from ..train.settings import RunSpec
from .game_options import command_line


def jobs_to_resume(folder: Path, asked: RunSpec, count: int, given: Set[str]) -> dict[Path, RunSpec]:
    """The jobs in the folder. The options `given` may change the budget or device, and must agree on the rest."""
    if is_unbegun(folder):
        return lay_out(folder, asked, count)
    paths = runs.runs_in(folder) or ([folder] if runs.is_run(folder) else [])
    if not paths:
        raise QuestGymError(f"there is no run to resume in {folder}; leave out --resume to start one")
    jobs = {path: read_job(path) for path in paths}
    first = jobs[paths[0]]
    conflicts = {
        "game": find(first.env_id).source != find(asked.env_id).source,
        "--scenario": given & {"scenario", "set"} and first.scenario != asked.scenario,
        "--opponent": "opponent" in given and first.opponent != asked.opponent,
        "--start": "start" in given and first.start != asked.start,
        "--seed": "seed" in given and first.seed != runs.seeds_of_runs(asked.seed, len(jobs))[0],
        "--ppo": "ppo" in given and first.settings != asked.settings,
        "--runs": "runs" in given and count != len(jobs),
    }
    for name in filter(conflicts.get, conflicts):
        raise QuestGymError(f"{folder} was begun with another {name}: {first.command or first.env_id}")
    for path in paths:
        if not (path / runs.CHECKPOINT).exists() and (path / runs.BEST).exists():
            raise QuestGymError(f"{path} has no {runs.CHECKPOINT}, so it cannot go on; start a new run")
    if given & {"steps", "seconds"}:
        jobs = {path: _with_budget(job, asked) for path, job in jobs.items()}
    return {path: replace(job, device=asked.device) for path, job in jobs.items()}


def _with_budget(job: RunSpec, asked: RunSpec) -> RunSpec:
    if (job.steps, job.seconds) == (asked.steps, asked.seconds):
        return job
    again = command_line("train", find(job.env_id).name, "--resume", *asked.budget_options)
    return replace(job, steps=asked.steps, seconds=asked.seconds, command=f"{job.command} && {again}")
