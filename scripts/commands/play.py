"""`questgym play`."""

import argparse
from contextlib import ExitStack, closing

from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.display.presentation import presentation_of
from ...envs.display.screens.screen import Quit
from ...envs.display.screens.terminal import Terminal
from ...envs.display.screens.window import Window, has_display
from ..human_play import play_on
from ..options import add_game_options, seed_or_new, task_from
from ..screens import add_replay_option, check_replay_path

_GAMES_OWN = ("save_file", "sandbox")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("--text", action="store_true", help="play at a prompt instead of in a window")
    parser.add_argument("--save-file", metavar="FILE", type=user_path, help="for a game that saves (default: saveGame)")
    parser.add_argument("--sandbox", action="store_true", help="for the arena: drop units for both sides, for free")
    add_replay_option(parser)


def run(args: argparse.Namespace) -> None:
    check_replay_path(args.save_replay, "--sandbox" if args.sandbox else None)
    batch = SingleAgentBatch(task_from(args))
    extras = {name: value for name in _GAMES_OWN if (value := getattr(args, name))}
    for name in extras.keys() - presentation_of(batch.game).play_options:
        raise QuestGymError(f"{batch.game.title} has no --{name.replace('_', '-')}")
    with ExitStack() as stack:
        if not (args.text or has_display()):
            raise QuestGymError("there is no display for a window; add --text to play at a prompt")
        screen = Terminal() if args.text else stack.enter_context(closing(Window(batch.game.title, playing=True)))
        try:
            play_on(screen, batch, seed_or_new(args.seed), extras, args.save_replay)
        except Quit:
            say("Goodbye.")
