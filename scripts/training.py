"""Training as `train` and `demo` tell of it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents.loading import runs
from ..envs.core.errors import say
from ..train import train
from ..train.settings import RunSpec
from ..train.storage.folder import read_spec
from .game_options import GameOptions


def train_aloud(options: GameOptions, folder: Path, resume: bool = False, **arguments: Any) -> bool:
    """Returns whether Ctrl-C let it finish."""

    def announce(folder: Path) -> None:
        spec, *others = specs_in(folder).values()
        budget = f"{spec.steps:,} steps" if spec.steps else f"{spec.seconds:g} s"
        what = f"{len(others) + 1} runs of {budget}" if others else budget
        title = replace(options, opponent=spec.opponent).title
        line = f"Going on with {folder}" if resume else f"Training on {title} for {what}"
        say(f"{line}. Ctrl-C stops and keeps what was learned.", flush=True)

    try:
        train(options.entry.id, out=folder, resume=resume, on_start=announce, **arguments)
        finished = True
    except KeyboardInterrupt:
        if not specs_in(folder):
            raise
        finished = False
    for path, spec in specs_in(folder).items():
        curve = runs.read_curve(path) if (path / runs.CURVE).exists() else []
        verb = "Trained for" if curve and (finished or spec.spent(*curve[-1][:2]) >= 1) else "Stopped after"
        say(f"{'' if path == folder else f'{path.name}: '}{verb} {runs.summary(curve, spec.win_bonus)}")
    say(f"Run folder: {folder}", flush=True)
    return finished


def specs_in(folder: Path) -> dict[Path, RunSpec]:
    return {path: read_spec(path) for path in runs.runs_in(folder) or [folder] if runs.is_run(path)}
