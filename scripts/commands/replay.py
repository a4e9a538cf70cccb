"""`questgym replay`."""

import argparse

from ...envs.core.errors import say
from ...envs.core.files import user_path
from ...envs.display.match import Showing
from ...envs.replays import load_replay
from ..paths import file_name
from ..screens import Output, add_screen_options, open_screens


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=user_path, help="as --save-replay wrote it")
    add_screen_options(parser)


def run(args: argparse.Namespace) -> None:
    replay = load_replay(args.file)
    batch, output = replay.open(), Output(args.text, args.out, args.speed, file_name(args.file))
    with open_screens(output, batch, f"Replay: {args.file.name}", by_a_person=replay.by_a_person) as screen:
        say(f"{args.file} is verified: {replay.task.setting}, seed {replay.seed}")
        showing = Showing(batch, screen)
        replay.play(batch)
        screen.finish(showing.state)
