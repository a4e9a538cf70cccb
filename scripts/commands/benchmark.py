"""`questgym benchmark`."""

import argparse
import os
from contextlib import closing
from pathlib import Path

from ...agents.parallel.cluster import open_workers
from ...agents.parallel.workers import Processes, Workers
from ...agents.text_suite.tasks import REPLIES
from ...envs.core.batch.threads import cores
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_EPISODES, MAX_RUNS, MAX_STEPS
from ...train.suite.benchmarking import Benchmark
from ...train.suite.learners import OURS
from ...train.suite.scorecard import FILE, Scorecard, beside_ours, load_scorecard, shipped_cards
from ...train.suite.scores import side_by_side
from ...train.suite.tasks import BUDGETS, SUITE
from ..options import add_report_option, add_worker_options, any_seed, command_line, whole_number
from ..paths import ResultFiles, file_name, run_folder
from ..reporting.scorecards import publish_standings
from . import benchmark_text

_FOR_LEARNERS, _FOR_TEXT = ("budget", "steps", "seeds", "task", "tuning", "jobs", "ray"), ("replies", "fresh")


def add_options(parser: argparse.ArgumentParser) -> None:
    kinds = f"{', '.join(OURS)}, a file.py that defines learn(envs, steps, seed), llm:MODEL, or a finished card"
    parser.add_argument("learners", metavar="LEARNER", nargs="*", help=f"{kinds} (default: show the shipped cards)")
    budget, sizes = parser.add_mutually_exclusive_group(), " or ".join(f"{steps:,}" for steps in BUDGETS.values())
    budget.add_argument("--budget", type=str.lower, choices=BUDGETS, default="quick", help=f"{sizes} steps a task")
    budget.add_argument("--steps", metavar="N", type=whole_number(1, MAX_STEPS), help="another budget")
    parser.add_argument("--seeds", metavar="N", type=whole_number(1, MAX_RUNS), default=3, help="default: %(default)s")
    parser.add_argument("--task", action="append", help=f"only this one of {', '.join(SUITE)}; may be repeated")
    parser.add_argument("--tuning", action="store_true", help="use other seeds and no test level, to choose settings")
    parser.add_argument("--out", metavar="DIR", type=user_path, help="where cards are kept")
    parser.add_argument(
        "--resume", action="store_true", help="go on from the runs in --out: the learners are unchanged"
    )
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the results as JSON")
    add_report_option(parser)
    add_worker_options(parser, cores())
    text = parser.add_argument_group("language models")
    text.add_argument("--text", action="store_true", help="score agents on the text suite, as llm: implies")
    text.add_argument("--replies", metavar="N", type=whole_number(1, MAX_EPISODES), help=f"default: about {REPLIES:,}")
    text.add_argument("--fresh", metavar="SEED", type=any_seed, help="draw new puzzles in place of the frozen ones")
    parser.set_defaults(default_of=parser.get_default)


def run(args: argparse.Namespace) -> None:
    is_text = benchmark_text.is_for_text(args)
    for name in _FOR_LEARNERS if is_text else _FOR_TEXT:
        if getattr(args, name) != args.default_of(name):
            raise QuestGymError(f"--{name} is {'not ' * is_text}for the benchmark of language models")
    if is_text:
        return benchmark_text.run(args)
    files, specs = ResultFiles(args.json, report=args.report), dict.fromkeys(args.learners)
    paths = (user_path(each) for each in specs if _is_a_card(each))
    cards = [load_scorecard(each) for path in paths for each in sorted(path.glob(f"*/{FILE}")) or [path]]
    plans = [_plan(each, args) for each in specs if not _is_a_card(each)]
    if not specs:
        wanted = _plan("native", args).card
        alike = (card for card in shipped_cards() if card.terms == wanted.terms)
        if not (cards := [card.on(*wanted.tasks) for card in alike if set(card.tasks) >= set(wanted.tasks)]):
            what = "is for tuning" if args.tuning else f"has {wanted.steps:,} steps on those tasks"
            raise QuestGymError(f"no shipped card {what}; name a learner to run")
    side_by_side([*cards, *(plan.card for plan in plans)])
    if args.resume and not args.out:
        raise QuestGymError("--resume needs the benchmark's folder, as --out")
    if plans:
        with run_folder(args.out, "benchmark") as folder, closing(_workers(args)) as workers:
            say(f"Benchmarking into {folder}. To go on after a stop: {_command(args, '--out', folder, '--resume')}")
            cards += _run(plans, folder, args.resume, workers)
    return publish_standings(beside_ours(cards), args.learners, _command(args), files)


def _is_a_card(text: str) -> bool:
    return text not in OURS and (Path(text).suffix.lower() == ".json" or os.path.isdir(user_path(text)))  # noqa: PTH112


def _plan(spec: str, args: argparse.Namespace) -> Benchmark:
    return Benchmark.of(spec, args.budget, args.seeds, args.task, args.steps, None, args.tuning)


def _workers(args: argparse.Namespace) -> Workers:
    """Even one job has a process of its own, so that its crash is only a failed run."""
    return open_workers(1, args.ray) if args.ray else Processes(args.jobs)


def _run(plans: list[Benchmark], folder: Path, resume: bool, workers: Workers) -> list[Scorecard]:
    names = [file_name(plan.card.learner.replace(".", "-")) for plan in plans]
    if len(set(names)) < len(names):
        raise QuestGymError("two of the learners have one name, and so one folder; rename a file")
    return [plan.run(folder / name, resume, workers, True) for plan, name in zip(plans, names, strict=True)]


def _command(args: argparse.Namespace, *more: object) -> str:
    budget = ("--steps", args.steps) if args.steps else ("--budget", args.budget)
    tasks = (word for task in args.task or () for word in ("--task", task))
    return command_line(
        "benchmark", None, *args.learners, *budget, "--seeds", args.seeds, *tasks, *["--tuning"] * args.tuning, *more
    )
