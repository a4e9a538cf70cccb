"""What a resumed run goes on with."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.loading import runs
from ...envs.core.errors import QuestGymError
from ...envs.core.registry import find
from ...envs.core.task import Task
from ..spec import RunSpec, digest_of_opponent, training_task
from .folder import specs_in

Given = dict[str, Any]


def specs_to_resume(
    folder: Path, env_id: str, keywords: Given, changes: Given, given: Given, count: int | None
) -> dict[Path, RunSpec]:
    """The runs in the folder. What is given may be a new budget or device, and must agree on the rest."""
    if not (specs := specs_in(folder)) or ((folder / runs.SETTINGS).exists() and folder not in specs):
        raise QuestGymError(f"there is no run to resume in {folder}; start one in a new folder, without --resume")
    first = next(iter(specs.values()))
    if str(first.task.opponent).startswith("<") and "opponent" not in keywords:
        raise QuestGymError(f"{folder} was trained against {first.task.opponent}, so give that again as opponent=")
    if differing := other_task(first.task, env_id, keywords):
        raise _conflict(folder, first, f"another {differing[0]}")
    task = replace(first.task, opponent=training_task(env_id, first.task.overridden(keywords)).opponent)
    asked = RunSpec.new(task, {}, **{"learner": first.learner, **given})
    parts = {
        "another learner": asked.learner == first.learner,
        "another start": asked.start in (None, first.start),
        "another seed": "seed" not in given or runs.seeds_of_runs(asked.seed, len(specs))[0] == first.seed,
        "other settings": first.settings.changed(changes, asked.settings_label) == first.settings,
        "another number of runs": count in (None, len(specs)),
        "an opponent that played otherwise": first.opponent_digest in (None, digest_of_opponent(asked)),
    }
    for part in (part for part, is_same in parts.items() if not is_same):
        raise _conflict(folder, first, part)
    has_budget = not given.keys().isdisjoint({"steps", "seconds"})
    return {path: _going_on(path, spec, asked, has_budget) for path, spec in specs.items()}


def other_task(begun: Task, env_id: str, keywords: Given) -> list[str]:
    """How the task that is named differs from a run's. What is not named is taken from the run."""
    entry = find(env_id)
    if entry.source != begun.entry.source:
        return ["game"]
    if "scenario" not in keywords and entry.id != begun.env_id and not _is_a_games_name(env_id):
        return ["scenario"]
    asked = training_task(env_id, begun.overridden(keywords))
    if (
        "split" not in keywords
        and asked.has_splits
        and Task.of(env_id, scenario=keywords.get("scenario")).split == "all"
    ):
        asked = asked.with_split(begun.split)
    return asked.differences(begun)


def _is_a_games_name(text: str) -> bool:
    entry = find(text)
    return text.strip().rpartition(":")[2].casefold() in (entry.name, f"{entry.name}-{entry.version}")


def _going_on(path: Path, spec: RunSpec, asked: RunSpec, has_budget: bool) -> RunSpec:
    if not (path / runs.CHECKPOINT).exists() and (path / runs.BEST).exists():
        raise QuestGymError(f"{path} has no checkpoint, so it cannot go on; begin from it with --start")
    spec = replace(spec, task=asked.task, device=asked.device)
    if not has_budget or (asked.steps, asked.seconds) == (spec.steps, spec.seconds):
        return spec
    steps, seconds = runs.last_point(runs.read_curve(path) if (path / runs.CURVE).exists() else [])[:2]
    if asked.spent(steps, seconds) >= 1:
        raise QuestGymError(f"{path} has trained for {steps:,.0f} steps and {seconds:.0f} s; a new budget is the total")
    command = f"{spec.command} && {asked.command}" if spec.command and asked.command else ""
    return replace(spec, steps=asked.steps, seconds=asked.seconds, command=command)


def _conflict(folder: Path, spec: RunSpec, what: str) -> QuestGymError:
    return QuestGymError(f"{folder} was begun with {what}: {spec.command or spec.task.title}")
