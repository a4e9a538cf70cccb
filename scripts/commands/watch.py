"""Watch one episode: in a window, as text, or into a file."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from ...envs.core.errors import QuestGymError, say, unknown
from ...envs.registry import newest
from ..options import AGENT_HELP, add_game_options, add_sample_option, seed_or_new
from ..paths import file_name
from ..recording import add_replay_option, check_replay_path, recording
from ..screens import Output, Subject, add_screen_options, open_screens

if TYPE_CHECKING:
    from ..game_options import GameOptions


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: pretrained)")
    parser.add_argument("--scene", metavar="NAME", help="a set piece in place of an agent (see questgym list)")
    add_sample_option(parser)
    parser.add_argument("--sample-opponent", action="store_true", help="the same for the opponent")
    add_screen_options(parser)
    add_replay_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...agents.evaluation.jobs import seed_global_generators
    from ...envs.display.match import Match
    from ..game_options import GameOptions

    check_replay_path(args.save_replay, args.scene and "--scene")
    name = args.game if args.scene is None else newest(args.game)
    options, seed = GameOptions.load_one(name, args.scenario, args.set, args.opponent), seed_or_new(args.seed)
    options = replace(options, sample=args.sample, sample_opponent=args.sample_opponent)
    game, output = options.entry.game, Output(args.text, args.out, args.speed)
    if args.scene is not None:
        scene = _scene(args, options)
        with open_screens(output, game.title, f"Scene: {scene}", file_name(game.name, scene), film_speed=1) as screen:
            Match(options.one_game(), screen).show_scene(scene)
        return
    name = options.usual_agent if args.agent is None else args.agent
    seed_global_generators(seed)
    agent, batch = options.agent(name), options.one_game()
    stem, subject = file_name(game.name, name, seed), Subject(batch, options.opponent)
    with open_screens(output, game.title, options.caption(name), stem, subject) as screen:
        say(f"{name} plays {options.title}, seed {seed}", flush=True)
        match = Match(batch, screen)
        with recording(match, options, seed, args.save_replay):
            match.watch(agent, seed)


def _scene(args: argparse.Namespace, options: "GameOptions") -> str:
    from ...envs.display.presentation import presentation_of

    game = options.entry.game
    if not (scenes := presentation_of(game).scenes):
        raise QuestGymError(f"{game.title} has no scenes")
    if args.agent or args.opponent:
        raise QuestGymError("a scene places its own units, so it takes no agent or opponent")
    name: str = "-".join(args.scene.lower().replace("_", " ").split())
    if name not in scenes:
        raise QuestGymError(unknown("scene", args.scene, scenes))
    return name
