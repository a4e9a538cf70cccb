"""Watch one episode: in a window, as text, or into a file."""

import argparse
from typing import TYPE_CHECKING

from ..envs.core.errors import QuestGymError, unknown
from .options import AGENT_HELP, add_game_options, seed_of
from .paths import file_name
from .recording import add_replay_option, check_replay_option, recording
from .screens import add_screen_options, open_screens

if TYPE_CHECKING:
    from .setting import Setting


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None)
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENT_HELP} (default: pretrained)")
    parser.add_argument("--scene", metavar="NAME", help="a set piece in place of an agent (see questgym list)")
    add_screen_options(parser)
    add_replay_option(parser)


def run(options: argparse.Namespace) -> None:
    from ..envs.display.match import Match
    from .setting import Setting

    check_replay_option(options, unrecordable="scene")
    setting, seed = Setting.of(options), seed_of(options)
    game = setting.entry.game
    if options.scene is not None:
        scene = _scene(options, setting)
        with open_screens(options, game.title, f"Scene: {scene}", file_name(game.name, scene), film_speed=1) as screen:
            Match(setting.one_game(), screen).show_scene(scene)
        return
    name = setting.quick_agents[-1] if options.agent is None else options.agent
    agent, batch = setting.agent(name), setting.one_game()
    with open_screens(options, game.title, setting.caption(name), file_name(game.name, name, seed)) as screen:
        print(f"{name} plays {setting.title}, seed {seed}", flush=True)
        match = Match(batch, screen)
        with recording(match, setting, seed, options.save_replay):
            match.watch(agent, seed)


def _scene(options: argparse.Namespace, setting: "Setting") -> str:
    game = setting.entry.game
    if not game.presentation.scenes:
        raise QuestGymError(f"{game.title} has no scenes")
    if options.agent or options.opponent:
        raise QuestGymError("a scene places its own units, so it takes no agent or opponent")
    name: str = "-".join(options.scene.lower().replace("_", " ").split())
    if name not in game.presentation.scenes:
        raise QuestGymError(unknown("scene", options.scene, game.presentation.scenes))
    return name
