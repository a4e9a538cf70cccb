"""Show what each choice of an episode, or of a saved replay, was worth."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path, write_text
from ...envs.registry import REGISTRY
from ..options import AGENT_HELP, add_game_options, add_sample_option, seed_or_new
from ..paths import check_output

if TYPE_CHECKING:
    from ...agents import Review
    from ..game_options import GameOptions

_FIGURES = ("exact", "episode_return", "expected", "lost", "lost_error", "luck")
_OF_A_DECISION = ("step", "action", "label", "labels", "probabilities", "reward_so_far", "values", "errors", "value")
_VERDICT = ("best", "loss", "loss_error", "is_mistake")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None, takes_a_replay=True)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: pretrained)")
    add_sample_option(parser)
    parser.add_argument(
        "--exact",
        action=argparse.BooleanOptionalAction,
        help="solve the scenario, or use playouts (default: exact for the small built-in scenarios)",
    )
    parser.add_argument("--out", metavar="FILE.html", type=user_path, help="write a page with a player")
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write every decision as JSON")


def run(args: argparse.Namespace) -> None:
    from ..game_options import command_line
    from ..reporting.result_tables import write_json

    check_output(args.out, ".html", ".htm")
    check_output(args.json)
    paths = [path.resolve() for path in (args.out, args.json, user_path(args.game)) if path]
    if len(set(paths)) < len(paths):
        raise QuestGymError("--out and --json each need a file of their own")
    flags = [] if args.exact is None else ["--exact" if args.exact else "--no-exact"]
    if _is_a_replay(args.game):
        story, options, seed = _of_a_replay(args)
        command = command_line("review", args.game, *flags)
    else:
        story, options, seed, name = _of_an_agent(args)
        command = options.command("review", name, "--seed", seed, *flags)
    say(story, flush=True)
    if args.json:
        decisions = [_fields(each, *_OF_A_DECISION, *_VERDICT) for each in story.decisions]
        write_json(args.json, options, seed, command, **_fields(story, *_FIGURES), decisions=decisions)
        say(f"JSON:   {args.json}")
    if args.out:
        write_text(args.out, story.as_html())
        say(f"Player: {args.out}")


def _is_a_replay(text: str) -> bool:
    is_a_name = text.strip().casefold() in {entry.name for entry in REGISTRY.values()}
    return Path(text).suffix.lower() == ".json" or (not is_a_name and os.path.isfile(user_path(text)))  # noqa: PTH113


def _of_a_replay(args: argparse.Namespace) -> tuple["Review", "GameOptions", int]:
    from ...agents.reviewing.reviews import review_replay
    from ...envs.replays import load_replay
    from ..game_options import GameOptions

    if args.agent or args.scenario or args.set or args.opponent or args.sample or args.seed is not None:
        raise QuestGymError(
            "a replay holds its own scenario, seed and actions, so it takes only --exact, --out and --json"
        )
    replay = load_replay(path := user_path(args.game))
    options = GameOptions(replay.entry, replay.scenario, path.name, opponent=replay.opponent())
    return review_replay(replay, path.name, args.exact, True), options, replay.seed


def _of_an_agent(args: argparse.Namespace) -> tuple["Review", "GameOptions", int, str]:
    from ...agents.evaluation.jobs import seed_global_generators
    from ...agents.reviewing.reviews import review_reel
    from ...envs.display.match import Match
    from ...envs.display.player.reel import Reel
    from ..game_options import GameOptions

    options = replace(GameOptions.load_one(args.game, args.scenario, args.set, args.opponent), sample=args.sample)
    name, seed = options.usual_agent if args.agent is None else args.agent, seed_or_new(args.seed)
    seed_global_generators(seed)
    agent, batch = options.agent(name), options.one_game()
    reel = Reel(batch.game.title, f"{options.caption(name)}, seed {seed}")
    Match(batch, reel).watch(agent, seed)
    return review_reel(reel, batch, options.opponent, args.exact), options, seed, name


def _fields(thing: object, *names: str) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}
