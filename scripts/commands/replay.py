"""Check a replay and show it: in a window, as text, or into a file."""

import argparse

from ...envs.core.errors import say
from ...envs.core.files import user_path
from ..paths import file_name
from ..screens import Output, Subject, add_screen_options, open_screens


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=user_path, help="as --save-replay wrote it")
    add_screen_options(parser)


def run(args: argparse.Namespace) -> None:
    from ...envs.display.match import Showing
    from ...envs.replays import load_replay

    replay = load_replay(args.file)
    batch, output = replay.open(), Output(args.text, args.out, args.speed)
    subject = Subject(batch, replay.opponent(), replay.by_a_person)
    with open_screens(output, batch.game.title, f"Replay: {args.file.name}", file_name(args.file), subject) as screen:
        say(f"{args.file} is verified: {batch.game.title}, seed {replay.seed}", flush=True)
        showing = Showing(batch, screen)
        replay.play(batch)
        screen.finish(showing.state)
