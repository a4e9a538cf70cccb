"""`train`: from a few arguments to a finished run."""

import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents.loading import runs as run_folders
from ..agents.parallel.cluster import open_workers
from ..agents.parallel.progress import ProgressOption, progress_bar
from ..envs.core.errors import QuestGymError, brief, unknown, whole_number
from ..envs.core.files import user_path
from ..envs.core.limits import MAX_RUNS
from ..envs.core.registry import find
from ..envs.core.task import KEYWORDS, name_of
from .loop import RunLoop
from .multi_seed import starting_network, train_runs
from .run import Run, read_run
from .spec import RunSpec, training_task
from .storage.folder import claim, is_unbegun, lay_out, specs_in

_ALSO_SETTINGS = ("shaping", "shaping_discount", "threads")


def train(
    env_id: str,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    learner: str | None = None,
    settings: Mapping[str, Any] | None = None,
    start: Any = None,
    runs: int | None = None,
    device: str = "auto",
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
    on_start: Callable[[Path], object] = lambda folder: None,
    command: str = "",
    **env_kwargs: Any,
) -> Run:
    """Train for `seconds` (60) or `steps`, from `seed` (0), with the `learner` `native`, `sb3` or `lookahead`.

    The run is kept in the new or empty folder `out`, or with none, only in memory. `resume` goes on with the one there.
    `settings` changes the learner's, and `start` is a network to begin from. `runs` trains that many seeds, over `jobs`
    processes or the `ray` cluster. `progress` is whether to show a bar, or a function to tell the share that is done.
    `on_start` is told the folder once all is checked, and `command` is recorded there as the way to make the run again.
    Other keywords, such as `scenario` and `opponent`, are the environment's.
    """
    if not isinstance(settings, Mapping | None):
        raise QuestGymError(f"settings is a dict, such as {{'learning_rate': 1e-3}}, not {brief(settings)}")
    if not isinstance(out, str | os.PathLike) and (resume or out is not None):
        raise QuestGymError(f"out must be the path of the run's folder, not {brief(out)}")
    changes = {key: env_kwargs.pop(key) for key in _ALSO_SETTINGS if key in env_kwargs} | dict(settings or {})
    for key in env_kwargs.keys() - KEYWORDS:
        raise QuestGymError(f"{unknown('keyword', key, KEYWORDS)} (a learner's settings go in settings={{...}})")
    keywords = {key: value for key, value in env_kwargs.items() if value is not None}
    fields = {"learner": learner, "seed": seed, "seconds": seconds, "steps": steps, "start": start and name_of(start)}
    given = {key: value for key, value in fields.items() if value is not None} | {"device": device, "command": command}
    count = None if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
    with ExitStack() as stack:
        folder = user_path(stack.enter_context(tempfile.TemporaryDirectory(prefix="questgym-")) if out is None else out)
        advance = stack.enter_context(progress_bar("Training", progress))
        workers = stack.enter_context(closing(open_workers(jobs, ray)))
        if resume and not is_unbegun(folder):
            specs = _to_resume(folder, env_id, keywords, changes, given, count)
        else:
            task = training_task(env_id, keywords)
            weights = None if start is None else starting_network(start, task)
            spec = RunSpec.new(task, changes, weights, **given)
            RunLoop(spec, weights)
            if not resume:
                claim(folder)
            specs = lay_out(folder, spec, count or 1)
        on_start(folder)
        train_runs(specs, workers, advance, start)
        return read_run(folder, is_kept=out is not None)


def _to_resume(
    folder: Path,
    env_id: str,
    keywords: dict[str, Any],
    changes: dict[str, Any],
    given: dict[str, Any],
    count: int | None,
) -> dict[Path, RunSpec]:
    """The runs in the folder. What is given may be a new budget or device, and must agree on the rest."""
    if not (specs := specs_in(folder)):
        raise QuestGymError(f"there is no run to resume in {folder}; leave out --resume to start one")
    first, differing = next(iter(specs.values())), ["game"]
    if find(env_id).source == first.task.entry.source:
        given = {"learner": first.learner} | given
        asked = RunSpec.new(training_task(env_id, first.task.keywords | keywords), {}, **given)
        parts = {
            "learner": asked.learner == first.learner,
            "start": asked.start in (None, first.start),
            "seed": "seed" not in given or run_folders.seeds_of_runs(asked.seed, len(specs))[0] == first.seed,
            "settings": first.settings.changed(changes, asked.settings_label) == first.settings,
            "number of runs": count in (None, len(specs)),
        }
        differing = asked.task.differences(first.task) + [name for name, is_same in parts.items() if not is_same]
    if differing:
        other = "other" if differing[0] == "settings" else "another"
        raise QuestGymError(f"{folder} was begun with {other} {differing[0]}: {first.command or first.task.title}")
    for path in specs:
        if not (path / run_folders.CHECKPOINT).exists() and (path / run_folders.BEST).exists():
            raise QuestGymError(f"{path} has no checkpoint, so it cannot go on; begin from it with --start")
    task = replace(first.task, opponent=asked.task.opponent)  # One in Python is recorded only by its name.
    specs = {path: replace(spec, task=task, device=asked.device) for path, spec in specs.items()}
    if given.keys().isdisjoint({"steps", "seconds"}) or (asked.steps, asked.seconds) == (first.steps, first.seconds):
        return specs
    return {
        path: replace(spec, steps=asked.steps, seconds=asked.seconds, command=_then(spec.command, asked.command))
        for path, spec in specs.items()
    }


def _then(first: str, second: str) -> str:
    return f"{first} && {second}" if first and second else ""
