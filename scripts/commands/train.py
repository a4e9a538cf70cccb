"""`questgym train`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.loading.runs import is_run, read_record, runs_in
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ...envs.core.registry import find
from ...envs.core.scenario.loading import parse_change
from ...envs.core.task import FOR_TRAINING, Task
from ...train.storage.folder import specs_in
from ...train.storage.resuming import other_task
from ..options import (
    add_game_options,
    add_worker_options,
    command_line,
    flags_of,
    positive_number,
    task_from,
    whole_number,
)
from ..paths import file_name, run_folder
from ..training import train_aloud

_PASSED_ON = ("seconds", "steps", "seed", "resume", "learner", "start", "runs", "device", "jobs", "ray")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0, opponents="who plays the other side; self for self-play, or league")
    parser.set_defaults(seed=None)  # So that --resume can tell whether one was given.
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=positive_number, help="how long (default: 60)")
    budget.add_argument(
        "--steps", metavar="N", type=whole_number(1, MAX_STEPS), help="how many steps, rounded up to an update"
    )
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out, or else the latest one")
    parser.add_argument("--learner", metavar="NAME", help="native (PPO; the default) or sb3 (MaskablePPO)")
    parser.add_argument("--start", metavar="AGENT", help="begin from pretrained, a run folder or a weights file")
    parser.add_argument("--runs", metavar="N", type=whole_number(1, MAX_RUNS), help="train N independent seeds")
    parser.add_argument(
        "--ppo", metavar="KEY=VALUE", action="append", default=[], help="change a setting, as in learning_rate=1e-3"
    )
    parser.add_argument("--device", default="auto", help="cpu; or cuda and so on, for torch or sb3, which it implies")
    add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    split = args.split or (None if args.resume else FOR_TRAINING)
    task = task_from(argparse.Namespace(**vars(args) | {"opponent": None, "split": split}))
    game, keywords = args.game, {"opponent": args.opponent, "split": args.split}
    if args.scenario or args.set:
        game, keywords["scenario"] = task.env_id, task.scenario
        keywords["split"] = task.split if task.has_splits and not args.resume else args.split
    settings = {key: value for change in args.ppo for key, value in parse_change(change, "--ppo").items()}
    arguments: dict[str, Any] = {name: getattr(args, name) for name in _PASSED_ON} | {"settings": settings, **keywords}
    out = args.out or (_latest(game, keywords) if args.resume else None)
    with run_folder(out, file_name(task.entry.name, task.named[0])) as folder:
        try:
            train_aloud(game, folder, command=_command(args, task), **arguments)
        except KeyboardInterrupt:
            if specs_in(folder):
                _suggest(task, folder, is_finished=False)
            raise
    _suggest(task, folder, is_finished=True)


def _latest(game: str, keywords: dict[str, Any]) -> Path:
    """Of the task that is named. A folder whose run never began may have been that, so it is not passed over."""
    named, pattern = {key: value for key, value in keywords.items() if value is not None}, f"{find(game).name}-*"
    for folder in sorted(Path("runs").glob(pattern), key=lambda path: path.stat().st_mtime, reverse=True):
        first = next(filter(is_run, runs_in(folder) or [folder]), None)
        if folder.is_dir() and (first is None or not other_task(read_record(first).task, game, named)):
            return folder
    raise QuestGymError(f"there is no run to resume of that task under runs/{pattern}; name its folder with --out")


def _command(args: argparse.Namespace, task: Task) -> str:
    """What makes the run again, but for its seed and folder."""
    given = {"--opponent": args.opponent, "--learner": args.learner, "--start": args.start, "--steps": args.steps}
    given |= {"--seconds": args.seconds and f"{args.seconds:g}", "--device": args.device != "auto" and args.device}
    pairs = [*(pair for pair in given.items() if pair[1]), *(("--ppo", change) for change in args.ppo)]
    return command_line(
        "train", task, *(["--resume"] if args.resume else []), *(word for pair in pairs for word in pair)
    )


def _suggest(named: Task, folder: Path, is_finished: bool) -> None:
    """A resumed run need not have been told its task again."""
    spec = next(iter(specs_in(folder).values()))
    task = replace(spec.task, entry=replace(spec.task.entry, module=named.entry.module))
    if not is_finished:
        game = flags_of(Task.of(task.entry))[0]
        say(f"\nGo on with it: {command_line('train', None, game, '--resume', '--out', folder)}")
    task = replace(
        named if named.scenario == task.scenario else task, opponent=None if spec.has_league else task.opponent
    )
    task = task.with_split("test") if task.split == "train" else task
    say(f"\nCompare it: {command_line('evaluate', task, 'random', folder)}")
    say(f"Watch it:   {command_line('watch', task, folder)}")
