"""Play a game yourself, in a window or at a prompt."""

import argparse
from contextlib import ExitStack, closing

from ..envs.core.errors import QuestGymError
from .options import Setting, add_game_options, seed_of


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("--text", action="store_true", help="play at a prompt instead of in a window")


def run(options: argparse.Namespace) -> None:
    from ..envs.display.match import Match
    from ..envs.display.story import Quit, Screen
    from ..envs.display.terminal import Terminal

    setting, seed = Setting.of(options), seed_of(options)
    game, batch = setting.entry.game, setting.one_game()
    with ExitStack() as stack:
        if options.text:
            screen: Screen = Terminal(game.presentation.narrator(setting.scenario))
        else:
            from ..envs.display.window import Window, has_display

            if not has_display():
                raise QuestGymError("there is no display for a window; add --text to play at a prompt")
            view = game.presentation.view(setting.scenario)
            screen = stack.enter_context(closing(Window(view, game.title, setting.label, playing=True)))
        print(f"{setting.title}, seed {seed}", flush=True)
        try:
            Match(batch, screen).play(seed)
        except Quit:
            print("Goodbye.")
