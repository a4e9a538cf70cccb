"""Training as `train` and `demo` tell of it."""

from pathlib import Path
from typing import Any

from ..agents.loading import runs
from ..envs.core.errors import say
from ..train import train
from ..train.storage.folder import specs_in


def train_aloud(env_id: str, folder: Path, resume: bool = False, **arguments: Any) -> None:
    def announce(folder: Path) -> None:
        spec, *others = specs_in(folder).values()
        budget = f"{spec.steps:,} steps" if spec.steps else f"{spec.seconds:g} s"
        what = f"{len(others) + 1} runs of {budget}" if others else budget
        line = (
            f"Going on with {folder}, on {spec.task.title}" if resume else f"Training on {spec.task.title} for {what}"
        )
        say(f"{line}. Ctrl-C stops and keeps what was learned.")

    try:
        train(env_id, out=folder, resume=resume, on_start=announce, **arguments)
    except KeyboardInterrupt:
        _sum_up(folder)
        raise
    _sum_up(folder)


def _sum_up(folder: Path) -> None:
    for path, spec in (specs := specs_in(folder)).items():
        curve = runs.read_curve(path) if (path / runs.CURVE).exists() else []
        verb = "Trained for" if runs.is_finished(path) else "Stopped after"
        say(f"{'' if path == folder else f'{path.name}: '}{verb} {runs.summary(curve, spec.settings.win_bonus)}")
    if specs:
        say(f"Run folder: {folder}")
