"""Watch one episode: in a window, as text, or into a GIF."""

import argparse
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ..envs.core.errors import QuestGymError, unknown
from ..envs.core.files import replacing
from .options import AGENT_HELP, Setting, add_game_options, seed_of, speed
from .paths import check_output, file_name, unused_file, user_path

GIF_SPEED = 1.5


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: the best built-in one)")
    parser.add_argument("--text", action="store_true", help="print the account instead of opening a window")
    parser.add_argument("--out", metavar="FILE.gif", type=user_path, help="record instead of opening a window")
    parser.add_argument("--scene", metavar="NAME", help="a set piece in place of an agent (see questgym list)")
    parser.add_argument("--speed", metavar="X", type=speed, help=f"default: 1, or {GIF_SPEED} for a GIF")


def run(options: argparse.Namespace) -> None:
    from ..agents import load_agent
    from ..envs.display.match import Match, Screens
    from ..envs.display.story import Quit, Screen
    from ..envs.display.terminal import Terminal

    out: Path | None = options.out
    check_output(out, ".gif")
    setting, seed = Setting.of(options), seed_of(options)
    game, scene = setting.entry.game, _scene(options, setting)
    name = scene or (list(game.policies)[-1] if options.agent is None else options.agent)
    agent, batch = None if scene else load_agent(name, setting.entry.id), setting.one_game()
    caption = f"Scene: {scene}" if scene else setting.caption(name)
    screens: list[Screen] = [Terminal()] if options.text else []
    with ExitStack() as stack, suppress(Quit):
        if out or not options.text:
            from ..envs.display.gif import GifScreen
            from ..envs.display.window import Window, has_display

            if not out and has_display():
                window = Window(game.title, caption, speed=options.speed or 1)
                screens.append(stack.enter_context(closing(window)))
            else:
                out = out or unused_file(file_name(game.name, name, *([] if scene else [seed])), ".gif")
                file = stack.enter_context(replacing(out))
                screens.append(GifScreen(file, caption, speed=options.speed or (1 if scene else GIF_SPEED)))
        match = Match(batch, Screens(screens))
        if scene:
            match.show_scene(scene)
        else:
            print(f"{name} plays {setting.title}, seed {seed}", flush=True)
            match.watch(agent, seed)
    if out:
        print(f"GIF: {out}" if options.out else f"There is no display, so the episode was recorded: {out}")


def _scene(options: argparse.Namespace, setting: Setting) -> str | None:
    game = setting.entry.game
    if options.scene is None:
        return None
    if not game.presentation.scenes:
        raise QuestGymError(f"{game.title} has no scenes")
    if options.agent or options.opponent:
        raise QuestGymError("a scene places its own units, so it takes no agent or opponent")
    name: str = "-".join(options.scene.lower().replace("_", " ").split())
    if name not in game.presentation.scenes:
        raise QuestGymError(unknown("scene", options.scene, game.presentation.scenes))
    return name
