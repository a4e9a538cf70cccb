"""Train an agent, into a run folder."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...envs.core.errors import say
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ..options import INTERRUPTED, add_game_options, add_worker_options, positive_number, whole_number
from ..paths import file_name, latest_run_folder, run_folder

if TYPE_CHECKING:
    from ...train.settings import RunSpec
    from ..game_options import GameOptions

_PASSED_ON = ("seconds", "steps", "seed", "resume", "learner", "start", "runs", "device", "jobs", "ray", "opponent")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(
        parser, default_seed=0, opponents="who plays the other side; self for its own past versions, or league"
    )
    parser.set_defaults(seed=None)  # So that --resume can tell whether one was given.
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=positive_number, help="how long (default: 60)")
    budget.add_argument(
        "--steps", metavar="N", type=whole_number(1, MAX_STEPS), help="how many steps, rounded up to an update"
    )
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out, or else the latest one")
    parser.add_argument("--learner", metavar="NAME", help="native (PPO; the default), sb3 (MaskablePPO) or lookahead")
    parser.add_argument("--start", metavar="AGENT", help="begin from pretrained, a run folder or a weights file")
    parser.add_argument("--runs", metavar="N", type=whole_number(1, MAX_RUNS), help="train N independent seeds")
    parser.add_argument(
        "--ppo", metavar="KEY=VALUE", action="append", default=[], help="change a setting, as in learning_rate=1e-3"
    )
    parser.add_argument("--device", default="auto", help="cpu, or for sb3, which it implies, cuda and so on")
    add_worker_options(parser)


def run(args: argparse.Namespace) -> int:
    from ...envs.core.scenario.loading import parse_change
    from ..game_options import GameOptions, command_line
    from ..training import specs_in, train_aloud

    options = GameOptions.load_one(args.game, args.scenario, args.set, args.opponent)
    arguments: dict[str, Any] = {name: getattr(args, name) for name in _PASSED_ON} | {
        "scenario": options.scenario if args.scenario or args.set else None,
        "settings": {key: value for change in args.ppo for key, value in parse_change(change, "--ppo").items()},
        "command": _command(args, options),
    }
    stem = file_name(options.entry.name, options.source)
    latest = args.resume and not args.out and latest_run_folder(stem if args.scenario else options.entry.name)
    with run_folder(latest or args.out, stem) as folder:
        finished = train_aloud(options, folder, **arguments)
    trained = _as_trained(options, next(iter(specs_in(folder).values())))
    if not finished:
        say(f"\nGo on with it: {command_line('train', options.entry.name, '--resume', '--out', folder)}")
    say(f"\nCompare it: {trained.command('evaluate', 'random', folder)}")
    say(f"Watch it:   {trained.command('watch', folder)}")
    return 0 if finished else INTERRUPTED


def _command(args: argparse.Namespace, options: "GameOptions") -> str:
    """What makes the run again, but for its seed and folder."""
    given = {"--learner": args.learner, "--steps": args.steps, "--seconds": args.seconds and f"{args.seconds:g}"}
    given |= {"--start": args.start, "--device": args.device != "auto" and args.device}
    pairs = [*(pair for pair in given.items() if pair[1]), *(("--ppo", change) for change in args.ppo)]
    words = ["--resume"] * args.resume + [word for pair in pairs for word in pair]
    return replace(options, opponent=args.opponent or "").command("train", *words, usual="")


def _as_trained(options: "GameOptions", spec: "RunSpec") -> "GameOptions":
    """A resumed run need not have been told its scenario again."""
    from ...envs.registry import find
    from ...train.settings import LEAGUE, SELF

    if spec.scenario != options.scenario:
        options = options.load(spec.env_id, find(spec.env_id).scenario)
    return (
        replace(options, opponent=options.entry.game.default_opponent) if spec.opponent in (SELF, LEAGUE) else options
    )
