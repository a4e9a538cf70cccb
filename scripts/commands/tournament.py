"""`questgym tournament`."""

import argparse
from contextlib import closing

from ...agents.evaluation.comparison import EPISODES
from ...agents.evaluation.jobs import Job
from ...agents.evaluation.tournament import Tournament, entrants
from ...agents.parallel.cluster import open_workers
from ...agents.parallel.progress import progress_bar
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.limits import MAX_EPISODES
from .. import options
from ..paths import ResultFiles
from ..reporting.publishing import publish
from ..reporting.ranking import Ranking

MATCHES = 100


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_game_options(parser, 0, opponents="rank by return against this agent, in place of a round robin")
    parser.add_argument("agents", metavar="AGENT|FOLDER", nargs="+", help=f"a folder of bots, or {options.AGENT_HELP}")
    parser.add_argument(
        "--episodes",
        metavar="N",
        type=options.whole_number(1, MAX_EPISODES),
        help=f"for each agent (default: {EPISODES}), or in a round robin for each pair (default: {MATCHES})",
    )
    options.add_time_limit_option(parser)
    options.add_sample_option(parser)
    options.add_result_options(parser)
    options.add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    files, task = ResultFiles(args.json, args.csv, args.report, args.per_episode), options.task_from(args)
    specs, round_robin = entrants(args.agents, task.game), task.game.symmetric and args.opponent is None
    episodes = args.episodes or (MATCHES if round_robin else EPISODES)
    episodes += episodes % 2 if round_robin else 0
    job = Job(task, None, expand_seed(args.seed, episodes), args.deterministic)
    with closing(open_workers(args.jobs, args.ray)) as workers, progress_bar("Playing") as advance:
        tournament = Tournament(job, round_robin, args.time_limit, workers)
        ranking = Ranking(tournament, args.agents, args.seed, tournament.hold(specs, advance))
    publish(ranking.results(args.per_episode), files)
