"""The shipped networks: a run folder for each id, whose settings hold the command that trained it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...envs.core.errors import QuestGymError
from ...envs.core.game import Game
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import load_scenario
from ...envs.registry import REGISTRY


def shipped_runs(game: Game) -> dict[str, Path]:
    """By built-in scenario."""
    folders = {
        entry.scenario: Path(__file__).parent / entry.id.removeprefix("questgym/")
        for entry in REGISTRY.values()
        if entry.id.startswith("questgym/") and entry.name.startswith(game.name) and entry.game is game
    }
    return {scenario: folder for scenario, folder in folders.items() if folder.is_dir()}


def pretrained_run(game: Game, scenario: Any) -> Path:
    """The one for the built-in scenario that differs from this one in the fewest parameters.

    A network for a scenario that is small enough to solve knows no other, so it plays only that.
    """
    runs, small = shipped_runs(game), game.solving.scenarios
    runs = {name: run for name, run in runs.items() if name not in small or scenario == load_scenario(game, name)}
    if not runs:
        raise QuestGymError(f"{game.title} has no pretrained agent; make one with questgym train")
    parameters = set(_parameters(as_table(scenario)))
    return runs[min(runs, key=lambda name: len(parameters ^ set(_parameters(as_table(load_scenario(game, name))))))]


def _parameters(value: Any, *keys: object) -> Iterator[tuple[object, ...]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parameters(item, *keys, key)
    else:
        yield *keys, value
