"""Options that several subcommands share, and what they stand for."""

import argparse
import math
import os
import secrets
import shlex
import subprocess
from collections.abc import Callable

from ..envs.core.errors import QuestGymError, brief, span
from ..envs.core.files import user_path
from ..envs.core.limits import MAX_SECONDS, MAX_WORKERS
from ..envs.core.task import Task

AGENT_HELP = "a built-in agent, a run folder, a weights file, a model.zip, file.py[:name], module:name or llm:MODEL"


def whole_number(least: int, most: float) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            value = int(text) if text.strip().isdecimal() else float(text)  # Also 2e6 and 2_000_000.
        except ValueError:
            value = -1
        if not least <= value < most + 1 or value != int(value):
            raise argparse.ArgumentTypeError(f"takes a whole number, {span(least, most)}, not {brief(text)}")
        return int(value)

    return parse


any_seed = whole_number(0, math.inf)


def speed(text: str) -> float:
    if not 0.1 <= (value := positive_number(text)) <= 100:
        raise argparse.ArgumentTypeError(f"takes a number from 0.1 to 100, not {text!r}")
    return value


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = 0
    if not 0 < value <= MAX_SECONDS:
        raise argparse.ArgumentTypeError(f"takes a number above 0 and up to {MAX_SECONDS:,}, not {brief(text)}")
    return value


def add_game_options(
    parser: argparse.ArgumentParser,
    default_seed: int | None,
    opponents: str = "who plays the other side",
    game_is_optional: bool = False,
    has_seed: bool = True,
    takes_a_replay: bool = False,
) -> None:
    parser.add_argument(
        "game",
        metavar="GAME|REPLAY" if takes_a_replay else "GAME",
        nargs="?" if game_is_optional else None,
        help="a game's name (see questgym list), an id, or module:id" + ("; or a replay" if takes_a_replay else ""),
    )
    parser.add_argument(
        "--scenario", metavar="NAME|FILE", action="append", default=[], help="a built-in scenario or a TOML file"
    )
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a parameter of the scenario, as in classes.crusader.hp=40; may be repeated",
    )
    parser.add_argument("--split", metavar="train|test|all", help="which levels to play, or which line-ups to draw")
    parser.add_argument("--opponent", metavar="AGENT", help=opponents)
    if has_seed:
        default = "a new one each time" if default_seed is None else default_seed
        parser.add_argument("--seed", metavar="N", type=any_seed, default=default_seed, help=f"default: {default}")


def tasks_from(args: argparse.Namespace) -> list[Task]:
    """One for each `--scenario`."""
    if len(set(args.scenario)) < len(args.scenario):
        raise QuestGymError("the same --scenario is given twice, and --set changes both; put the change in a file")
    keywords = {"split": args.split, "opponent": args.opponent}
    return [Task.of(args.game, args.set, scenario=each, **keywords) for each in args.scenario or [None]]


def task_from(args: argparse.Namespace) -> Task:
    if len(args.scenario) > 1:
        raise QuestGymError("only evaluate takes --scenario more than once")
    return tasks_from(args)[0]


def flags_of(task: Task) -> list[str]:
    """The words that name it, for any command that takes a game."""
    name, *changes = task.named or task.nearest
    entry = task.entry.siblings.get(name, task.entry)
    words = [f"{entry.module}:{entry.id.removeprefix('questgym/')}".removeprefix(":")]
    if name != entry.scenario:
        words += ["--scenario", name]
    for change in changes:
        key, _, value = change.partition("=")
        words += ["--split", value.strip('"')] if key == "split" and task.has_splits else ["--set", change]
    if task.opponent_name != task.game.default_opponent:
        words += ["--opponent", str(task.opponent_name)]
    return [*words, "--sample-opponent"] if task.sample_opponent else words


def command_line(name: str, task: Task | None, *arguments: object, deterministic: bool | None = None) -> str:
    """A `questgym` command that is safe to paste into a shell."""
    words = ["questgym", name, *(flags_of(task) if task else ()), *map(str, arguments)]
    if deterministic is False:
        words.append("--sample")
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def seed_or_new(seed: int | None) -> int:
    return secrets.randbelow(1_000_000) if seed is None else seed


def add_worker_options(parser: argparse.ArgumentParser, jobs: int = 1) -> None:
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument(
        "--jobs",
        metavar="N",
        type=whole_number(1, MAX_WORKERS),
        default=jobs,
        help=f"processes to use (default: {jobs})",
    )
    workers.add_argument("--ray", metavar="ADDRESS", help="use a Ray cluster: HOST:PORT, ray://HOST:PORT or auto")


def add_sample_option(parser: argparse.ArgumentParser) -> None:
    does = "networks draw their actions, not take the likeliest"
    parser.add_argument("--sample", dest="deterministic", action="store_const", const=False, help=does)


def add_time_limit_option(parser: argparse.ArgumentParser) -> None:
    does = "seconds for a bot's move (default: 1)"
    parser.add_argument("--time-limit", metavar="S", type=positive_number, default=1.0, help=does)


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the results as JSON")
    parser.add_argument("--csv", metavar="FILE", type=user_path, help="write a row for each agent, for a spreadsheet")


def add_result_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument("--per-episode", action="store_true", help="put each episode in the JSON too")
    add_report_option(parser)


def add_report_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE.html", type=user_path, help="write a page with tables and plots")
