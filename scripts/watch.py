"""Watch one episode: in a window, as text, or into a GIF."""

import argparse
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ..envs.core.files import replacing
from .options import AGENT_HELP, Setting, add_game_options, seed_of, speed
from .paths import check_output, file_name, unused_file, user_path

GIF_SPEED = 1.5


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: the best built-in one)")
    parser.add_argument("--text", action="store_true", help="print the account instead of opening a window")
    parser.add_argument("--out", metavar="FILE.gif", type=user_path, help="record instead of opening a window")
    parser.add_argument("--speed", metavar="X", type=speed, help=f"default: 1, or {GIF_SPEED} for a GIF")


def run(options: argparse.Namespace) -> None:
    from ..agents import load_agent
    from ..envs.display.match import Match, Screens
    from ..envs.display.story import Quit, Screen
    from ..envs.display.terminal import Terminal

    out: Path | None = options.out
    check_output(out, ".gif")
    setting, seed = Setting.of(options), seed_of(options)
    game, batch = setting.entry.game, setting.one_game()
    name = list(game.policies)[-1] if options.agent is None else options.agent
    agent = load_agent(name, setting.entry.id)
    screens: list[Screen] = [Terminal()] if options.text else []
    with ExitStack() as stack, suppress(Quit):
        if out or not options.text:
            from ..envs.display.gif import GifScreen
            from ..envs.display.window import Window, has_display

            if not out and has_display():
                window = Window(game.title, setting.caption(name), speed=options.speed or 1)
                screens.append(stack.enter_context(closing(window)))
            else:
                out = out or unused_file(file_name(game.name, name, seed), ".gif")
                file = stack.enter_context(replacing(out))
                screens.append(GifScreen(file, setting.caption(name), speed=options.speed or GIF_SPEED))
        print(f"{name} plays {setting.title}, seed {seed}", flush=True)
        Match(batch, Screens(screens)).watch(agent, seed)
    if out:
        print(f"GIF: {out}" if options.out else f"There is no display, so the episode was recorded: {out}")
