"""`train`: from a few arguments to a finished run."""

import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ..agents.parallel.cluster import open_workers
from ..agents.parallel.progress import ProgressOption, progress_bar
from ..envs.core.errors import QuestGymError, brief
from ..envs.core.files import user_path
from .loop import RunLoop
from .multi_seed import train_runs
from .request import Request
from .run import Run, read_run
from .storage.folder import claim, is_unbegun, lay_out
from .storage.resuming import specs_to_resume
from .warm_start import starting_network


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
    given = {"seconds": seconds, "steps": steps, "seed": seed, "learner": learner, "settings": settings, "start": start}
    asked = Request(env_id, **given, runs=runs, device=device, command=command, **env_kwargs)
    if not isinstance(out, str | os.PathLike) and (resume or out is not None):
        raise QuestGymError(f"out must be the path of the run's folder, not {brief(out)}")
    with ExitStack() as stack:
        folder = user_path(stack.enter_context(tempfile.TemporaryDirectory(prefix="questgym-")) if out is None else out)
        bar = progress_bar("Training", progress)
        if resume and not is_unbegun(folder):
            specs = specs_to_resume(folder, asked)
            workers = stack.enter_context(closing(open_workers(jobs, ray)))
        else:
            spec = asked.new_spec()
            RunLoop(spec, asked.opponent, start and starting_network(start, asked.entry.game, spec.scenario))
            workers = stack.enter_context(closing(open_workers(jobs, ray)))
            if not resume:
                claim(folder)
            specs = lay_out(folder, spec, asked.runs or 1)
        on_start(folder)
        with bar as advance:
            train_runs(specs, workers, advance, asked.opponent, start)
        return read_run(folder, is_kept=out is not None)
