"""A person's games, one after another, with the offer that follows each ending."""

from pathlib import Path
from typing import Any

from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.scenario.content import key_of
from ..envs.display.match import Match
from ..envs.display.presentation import PLAY_AGAIN, Menu, Option, Sequels, presentation_of
from ..envs.display.screens.screen import Quit, Screen
from .game_options import GameOptions
from .options import seed_or_new
from .paths import unused_file
from .recording import recording

_QUIT = "Quit"


def play_on(
    screen: Screen,
    options: GameOptions,
    batch: SingleAgentBatch,
    seed: int,
    extras: dict[str, Any],
    replay: Path | None,
) -> None:
    """Each later game's replay gets a number after its name."""
    keywords, path = dict[str, Any](), replay
    while True:
        against = f", against {options.opponent}" if options.opponent and not extras.get("sandbox") else ""
        screen.start_over(options.label + against)
        match = Match(batch, screen)
        with recording(match, options, seed, path):
            sequels = match.play(seed, **extras, **keywords)
        if not screen.is_attended:
            return
        if (choice := screen.offer(_ending(match, options, sequels))) == _QUIT:
            raise Quit
        options, keywords = choice
        batch, seed = options.one_game(), seed_or_new(None)
        path = replay and unused_file(str(replay.with_suffix("")), replay.suffix)


def _ending(match: Match, options: GameOptions, sequels: Sequels) -> Menu:
    choices: dict[str, Any] = {label: (options, keywords) for label, keywords in {PLAY_AGAIN: {}, **sequels}.items()}
    harder = presentation_of(options.entry.game).harder.get(key_of(options.source))
    if harder and match.batch.report["success"][0] and match.scenario == options.scenario and not options.changes:
        next_up = GameOptions.load(options.entry.id, harder, opponent=options.opponent)
        choices[f"Try the harder scenario, {harder}"] = next_up, choices[PLAY_AGAIN][1]
    choices[_QUIT] = _QUIT
    return Menu("What next?", [Option(i, label, value=value) for i, (label, value) in enumerate(choices.items(), 1)])
