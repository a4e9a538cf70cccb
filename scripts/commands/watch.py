"""`questgym watch`."""

import argparse
from dataclasses import replace

from ...agents.evaluation.jobs import Job
from ...agents.loading.specs import usual_agent
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError, say, unknown
from ...envs.core.task import Task
from ...envs.display.match import Match
from ...envs.display.presentation import presentation_of
from ..options import AGENT_HELP, add_game_options, add_sample_option, seed_or_new, task_from
from ..paths import file_name
from ..screens import Output, add_replay_option, add_screen_options, check_replay_path, open_screens, recording


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: pretrained)")
    parser.add_argument("--scene", metavar="NAME", help="a set piece in place of an agent (see questgym list)")
    add_sample_option(parser)
    parser.add_argument("--sample-opponent", action="store_true", help="the same for the opponent")
    add_screen_options(parser)
    add_replay_option(parser)


def run(args: argparse.Namespace) -> None:
    check_replay_path(args.save_replay, args.scene and "--scene")
    task, seed = replace(task_from(args), sample_opponent=args.sample_opponent), seed_or_new(args.seed)
    if args.scene is not None:
        return _show_scene(args, task)
    name = usual_agent(task) if args.agent is None else args.agent
    output = Output(args.text, args.out, args.speed, file_name(task.game.name, name, seed))
    with (
        Job(task, name, [seed], args.deterministic).open_for_watching() as (batch, actor),
        open_screens(output, batch, task.caption(name)) as screen,
        recording(match := Match(batch, screen), seed, args.save_replay),
    ):
        say(f"{name} plays {task.title}, seed {seed}")
        match.watch(actor, seed)
    return None


def _show_scene(args: argparse.Namespace, task: Task) -> None:
    if not (scenes := presentation_of(task.game).scenes):
        raise QuestGymError(f"{task.game.title} has no scenes")
    if args.agent or args.opponent:
        raise QuestGymError("a scene places its own units, so it takes no agent or opponent")
    if (name := "-".join(args.scene.lower().replace("_", " ").split())) not in scenes:
        raise QuestGymError(unknown("scene", args.scene, scenes))
    batch, output = (
        SingleAgentBatch(task),
        Output(args.text, args.out, args.speed or 1, file_name(task.game.name, name)),
    )
    with open_screens(output, batch, f"Scene: {name}") as screen:
        Match(batch, screen).show_scene(name)
