"""A person's games, one after another, with the offer that follows each ending."""

from pathlib import Path
from typing import Any

from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.task import Task
from ..envs.display.match import Match
from ..envs.display.presentation import PLAY_AGAIN, Menu, Option, Sequels, presentation_of
from ..envs.display.screens.screen import Quit, Screen
from .options import seed_or_new
from .paths import unused_file
from .screens import recording

_QUIT = "Quit"


def play_on(screen: Screen, batch: SingleAgentBatch, seed: int, extras: dict[str, Any], replay: Path | None) -> None:
    """Each later game's replay gets a number after its name."""
    task, keywords, path = batch.task, dict[str, Any](), replay
    while True:
        batch = SingleAgentBatch(task.for_seed(seed)) if task.has_levels else batch
        screen.start_over(f"{task.label},{task.against}" if task.opponent and not extras.get("sandbox") else task.label)
        with recording(match := Match(batch, screen), seed, path):
            sequels = match.play(seed, **extras, **keywords)
        if not screen.is_attended:
            return
        if (choice := screen.offer(_ending(match, task, sequels))) == _QUIT:
            raise Quit
        task, keywords = choice
        batch, seed = SingleAgentBatch(task), seed_or_new(None)
        path = replay and unused_file(str(replay.with_suffix("")), replay.suffix)


def _ending(match: Match, task: Task, sequels: Sequels) -> Menu:
    choices: dict[str, Any] = {label: (task, keywords) for label, keywords in {PLAY_AGAIN: {}, **sequels}.items()}
    harder = presentation_of(task.game).harder.get(task.label)
    if harder and match.batch.report["success"][0] and match.scenario == task.scenario:
        next_up = Task.of(task.entry, scenario=harder, opponent=task.opponent)
        choices[f"Try the harder scenario, {harder}"] = next_up, choices[PLAY_AGAIN][1]
    choices[_QUIT] = _QUIT
    return Menu("What next?", [Option(i, label, value=value) for i, (label, value) in enumerate(choices.items(), 1)])
