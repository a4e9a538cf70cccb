"""`questgym evaluate`."""

import argparse

from ...agents.evaluation.comparison import EPISODES, Comparison, compare_on
from ...agents.evaluation.jobs import Job
from ...agents.loading.specs import quick_agents
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.limits import MAX_EPISODES
from .. import options
from ..paths import ResultFiles
from ..reporting.comparison import results_of_comparison
from ..reporting.publishing import publish


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_game_options(parser, default_seed=0)
    default, count = "every built-in one that is quick", options.whole_number(1, MAX_EPISODES)
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{options.AGENT_HELP} (default: {default})")
    parser.add_argument("--episodes", metavar="N", type=count, default=EPISODES, help="default: %(default)s")
    options.add_sample_option(parser)
    options.add_result_options(parser)
    options.add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    files, tasks = ResultFiles(args.json, args.csv, args.report, args.per_episode), options.tasks_from(args)
    quick = [name for name in quick_agents(tasks[0]) if all(name in quick_agents(task) for task in tasks)]
    variants = [Job(task, None, expand_seed(args.seed, args.episodes), args.deterministic) for task in tasks]
    comparison = Comparison(
        compare_on(variants, dict.fromkeys(args.agents or quick).keys(), args.jobs, args.ray), args.seed
    )
    publish(results_of_comparison(comparison, args.deterministic, args.per_episode), files)
