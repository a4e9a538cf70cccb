"""Rank agents, or a folder of bots. One that fails or overruns its time is out, and the rest go on."""

import argparse
from contextlib import closing
from dataclasses import replace

from ...envs.core.limits import MAX_EPISODES
from ..options import (
    AGENT_HELP,
    add_game_options,
    add_result_options,
    add_sample_option,
    add_worker_options,
    positive_number,
    whole_number,
)
from ..paths import ResultFiles

EPISODES, MATCHES = 1000, 100


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0, opponents="rank by return against this agent, in place of a round robin")
    parser.add_argument("agents", metavar="AGENT|FOLDER", nargs="+", help=f"a folder of bots, or {AGENT_HELP}")
    parser.add_argument(
        "--episodes",
        metavar="N",
        type=whole_number(1, MAX_EPISODES),
        help=f"for each agent (default: {EPISODES}), or in a round robin for each pair (default: {MATCHES})",
    )
    parser.add_argument(
        "--time-limit", metavar="S", type=positive_number, default=1.0, help="seconds for a bot's move (default: 1)"
    )
    add_sample_option(parser)
    add_result_options(parser)
    add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    from ...agents.evaluation.tournament import Tournament, entrants
    from ...agents.parallel.cluster import open_workers
    from ...agents.parallel.progress import progress_bar
    from ..game_options import GameOptions
    from ..reporting.output import publish
    from ..reporting.ranking import Ranking

    files = ResultFiles(args.json, args.csv, args.report, args.per_episode)
    options = replace(GameOptions.load_one(args.game, args.scenario, args.set, args.opponent), sample=args.sample)
    specs = entrants(args.agents, options.entry.game)
    round_robin = options.entry.game.symmetric and args.opponent is None
    episodes = args.episodes or (MATCHES if round_robin else EPISODES)
    episodes += episodes % 2 if round_robin else 0
    with closing(open_workers(args.jobs, args.ray)) as workers, progress_bar("Playing") as advance:
        tournament = Tournament(options.job(None, episodes, args.seed), round_robin, args.time_limit, workers)
        ranking = Ranking(options, args.agents, args.seed, tournament, tournament.hold(specs, advance))
    publish(ranking, files)
