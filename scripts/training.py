"""Beginning a run and seeing it through, for `train` and `demo`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..envs.core.errors import QuestGymError
from .paths import claim_run_folder

if TYPE_CHECKING:
    from ..agents.parallel.workers import Workers
    from ..train.settings import RunSpec
    from .game_options import GameOptions

DEFAULT_SECONDS = 60


def new_job(
    options: "GameOptions",
    seed: int,
    seconds: float | None,
    steps: int | None = None,
    *,
    opponent: str | None = None,
    ppo: Sequence[str] = (),
    start: str | None = None,
    device: str = "auto",
) -> "RunSpec":
    try:
        from ..train.settings import SELF, PPOSettings, RunSpec
        from ..train.warm_start import shape_of, starting_network
    except ImportError as error:
        raise QuestGymError(str(error)) from error

    game = options.entry.game
    opponent = opponent or game.training_opponent or options.opponent
    opponent = SELF if str(opponent).strip().lower() == SELF else opponent
    seconds = None if steps else seconds or DEFAULT_SECONDS
    shape = shape_of(starting_network(start, game, options.scenario)) if start else []
    settings = PPOSettings.for_game(game, [*shape, *ppo])
    job = RunSpec(options.entry.id, options.scenario, settings, opponent, seed, seconds, steps, device)
    words = [*job.budget_options, *(word for change in ppo for word in ("--ppo", change))]
    words += ["--start", start] if start else []
    command = replace(options, opponent=opponent).command("train", *words, usual=game.training_opponent)
    return replace(job, command=command, start=start)


def begin(
    options: "GameOptions", job: "RunSpec", out: Path | None, stem: str, count: int
) -> tuple[Path, dict[Path, "RunSpec"]]:
    """Check the job, make its folder, and give each of its runs a place."""
    from ..train.ppo import Run
    from ..train.run_folder import lay_out
    from ..train.warm_start import starting_network

    Run(job, start=starting_network(job.start, options.entry.game, job.scenario) if job.start else None)
    folder = claim_run_folder(out, stem)
    jobs = lay_out(folder, job, count)
    budget = f"{job.steps:,} steps" if job.steps else f"{job.seconds:g} s"
    what = f"{count} runs of {budget}" if count > 1 else budget
    title = replace(options, opponent=job.opponent).title
    print(f"Training on {title} for {what}. Ctrl-C stops and keeps what was learned.", flush=True)
    return folder, jobs


def train(folder: Path, jobs: Mapping[Path, "RunSpec"], workers: "Workers") -> bool:
    """Returns whether Ctrl-C let it finish."""
    from ..agents.loading import runs
    from ..train.multi_seed import train_runs
    from .console import progress_bar

    try:
        with progress_bar("Training") as advance:
            train_runs(jobs, workers, advance)
        finished = True
    except KeyboardInterrupt:
        finished = False
    for path, job in jobs.items():
        curve = runs.read_curve(path) if (path / runs.CURVE).exists() else []
        steps, seconds = curve[-1][:2] if curve else (0, 0)
        verb = "Trained for" if finished or job.spent(steps, seconds) >= 1 else "Stopped after"
        line = f"{verb} {steps:,.0f} steps in {seconds:.0f} s."
        if best := runs.best_point(curve, job.settings.win_bonus):
            line += f" Best validation: {best.validation_win_rate:.1%} wins, mean return {best.validation_return:.3f}."
        print(line if path == folder else f"{path.name}: {line}")
    print(f"Run folder: {folder}", flush=True)
    return finished
