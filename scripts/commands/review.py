"""`questgym review`."""

import argparse
import os
from pathlib import Path
from typing import Any

from ...agents.evaluation.jobs import Job
from ...agents.loading.specs import usual_agent
from ...agents.reviewing.reviews import review_episode, review_replay
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path, write_text
from ...envs.core.registry import REGISTRY
from ...envs.replays import load_replay
from ..options import AGENT_HELP, add_game_options, add_sample_option, command_line, seed_or_new, task_from
from ..paths import check_output
from ..reporting.results import write_json

_FIGURES = ("exact", "episode_return", "expected", "lost", "lost_error", "luck")
_OF_A_DECISION = ("step", "action", "label", "labels", "probabilities", "reward_so_far", "values", "errors", "value")
_VERDICT = ("best", "loss", "loss_error", "is_mistake", "offered_again_at", "reply", "is_unread")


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
    check_output(args.out, ".html", ".htm")
    check_output(args.json)
    paths = [path.resolve() for path in (args.out, args.json, user_path(args.game)) if path]
    if len(set(paths)) < len(paths):
        raise QuestGymError("--out and --json each need a file of their own")
    flags = [] if args.exact is None else ["--exact" if args.exact else "--no-exact"]
    if _is_a_replay(args.game):
        given = args.agent, args.split, args.opponent, args.deterministic, args.seed, *args.scenario, *args.set
        if any(each is not None for each in given):
            only = "so it takes only --exact, --out and --json"
            raise QuestGymError(f"a replay holds its own scenario, seed and actions, {only}")
        replay = load_replay(path := user_path(args.game))
        story, task, seed = review_replay(replay, path.name, args.exact), replay.open().task, replay.seed
        command = command_line("review", None, args.game, *flags)
    else:
        task, seed = task_from(args), seed_or_new(args.seed)
        name = usual_agent(task) if args.agent is None else args.agent
        story = review_episode(Job(task, name, [seed], args.deterministic), args.exact)
        command = command_line("review", task, name, "--seed", seed, *flags, deterministic=args.deterministic)
    say(story)
    if args.json:
        decisions = [_fields(each, *_OF_A_DECISION, *_VERDICT) for each in story.decisions]
        write_json(args.json, task, seed, command, _fields(story, *_FIGURES) | {"decisions": decisions})
        say(f"JSON:   {args.json}")
    if args.out:
        write_text(args.out, story.as_html())
        say(f"Player: {args.out}")


def _is_a_replay(text: str) -> bool:
    is_a_name = text.strip().casefold() in {entry.name for entry in REGISTRY.values()}
    return Path(text).suffix.lower() == ".json" or (not is_a_name and os.path.isfile(user_path(text)))  # noqa: PTH113


def _fields(thing: object, *names: str) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}
