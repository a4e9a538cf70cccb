"""`train`: from a few arguments to a finished run."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents.loading.runs import CHECKPOINT
from ..agents.parallel.cluster import open_workers
from ..agents.parallel.progress import ProgressOption, progress_bar
from ..envs.core.errors import QuestGymError, brief, unknown, whole_number
from ..envs.core.files import scratch_folder, user_path
from ..envs.core.limits import MAX_RUNS
from ..envs.core.scenario.content import key_of
from ..envs.core.task import KEYWORDS, name_of
from .loop import RunLoop
from .multi_seed import starting_network, train_runs
from .run import Run, read_run
from .spec import RunSpec, digest_of_opponent, learner_in, training_task
from .storage.folder import lay_out
from .storage.resuming import specs_to_resume

_ALSO_SETTINGS = ("shaping", "shaping_discount", "threads")
_KEPT = "Give that to load_run, or as out= with resume=True."


def train(
    env_id: Any,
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
    """Train for `seconds` (60) or `steps`, from `seed` (0), with the `learner` `native`, `torch` or `sb3`.

    The run is kept in the new or empty folder `out`. With none it is only in memory, unless it is interrupted.
    `resume` goes on with the one there.
    `settings` changes the learner's, and `start` is a network to begin from. `runs` trains that many seeds, over `jobs`
    processes or the `ray` cluster. `progress` is whether to show a bar, or a function to tell the share that is done.
    `on_start` is told the folder once all is checked, and `command` is recorded there as the way to make the run again.
    Other keywords, such as `scenario` and `opponent`, are the environment's. In a benchmark, `envs` is the `env_id`.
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
        folder = stack.enter_context(scratch_folder(CHECKPOINT, _KEPT)) if out is None else user_path(out)
        advance = stack.enter_context(progress_bar("Training", progress))
        workers = stack.enter_context(closing(open_workers(jobs, ray)))
        if resume:
            specs = specs_to_resume(folder, env_id, keywords, changes, given, count)
        else:
            task = training_task(env_id, keywords, key_of(str(learner_in(given))))
            weights = None if start is None else starting_network(start, task)
            spec = RunSpec.new(task, changes, weights, **given)
            RunLoop(spec, weights)
            specs = lay_out(folder, replace(spec, opponent_digest=digest_of_opponent(spec)), count or 1)
        on_start(folder)
        train_runs(specs, workers, advance, start)
        return read_run(folder, is_kept=out is not None)
