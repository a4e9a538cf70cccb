"""What a resumed run goes on with."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...agents.loading import runs
from ...envs.core.errors import QuestGymError
from ...envs.registry import find
from ..request import Request
from ..settings import RunSpec, changed
from .folder import read_spec


def specs_to_resume(folder: Path, asked: Request) -> dict[Path, RunSpec]:
    """The runs in the folder. What is asked may give them a new budget or device, and must agree on the rest."""
    paths = runs.runs_in(folder) or ([folder] if runs.is_run(folder) else [])
    if not paths:
        raise QuestGymError(f"there is no run to resume in {folder}; leave out --resume to start one")
    specs = {path: read_spec(path) for path in paths}
    first = specs[paths[0]]
    conflicts: dict[str, Callable[[], bool]] = {
        "game": lambda: find(first.env_id).source != asked.entry.source,
        "--learner": lambda: asked.learner not in (None, first.learner),
        "--scenario": lambda: asked.scenario not in (None, first.scenario),
        "--opponent": lambda: asked.opponent_name not in (None, first.opponent),
        "--start": lambda: asked.start_name not in (None, first.start),
        "--seed": lambda: asked.seed is not None and first.seed != runs.seeds_of_runs(asked.seed, len(specs))[0],
        "--ppo": lambda: changed(first.settings, asked.settings, asked.label) != first.settings,
        "--runs": lambda: asked.runs not in (None, len(specs)),
        "environment keyword": lambda: first.env_kwargs | asked.env_kwargs != first.env_kwargs,
    }
    for name in (name for name, differs in conflicts.items() if differs()):
        raise QuestGymError(f"{folder} was begun with another {name}: {first.command or first.env_id}")
    for path in paths:
        if not (path / runs.CHECKPOINT).exists() and (path / runs.BEST).exists():
            raise QuestGymError(f"{path} has no {runs.CHECKPOINT}, so it cannot go on; begin from it with --start")
    return {path: replace(_with_budget(spec, asked), device=asked.device) for path, spec in specs.items()}


def _with_budget(spec: RunSpec, asked: Request) -> RunSpec:
    if (asked.steps, asked.seconds) in ((None, None), (spec.steps, spec.seconds)):
        return spec
    command = spec.command and asked.command and f"{spec.command} && {asked.command}"
    return replace(spec, steps=asked.steps, seconds=asked.seconds, command=command)
