"""The shipped networks: a run folder for each id, whose settings hold the command that trained it."""

from pathlib import Path

from ...envs.core.errors import QuestGymError
from ...envs.core.game import Game
from ...envs.core.registry import REGISTRY
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import builtin_scenario, changes_between
from ...envs.core.task import Task


def shipped_runs(game: Game) -> dict[str, Path]:
    """By built-in scenario. The versions of a game share them."""
    folders = (
        (entry.scenario, Path(__file__).parent / entry.id.removeprefix("questgym/"))
        for entry in REGISTRY.values()
        if entry.id.startswith("questgym/") and entry.name == game.name and entry.game.rules is game.rules
    )
    return {scenario: folder for scenario, folder in folders if folder.is_dir()}


def pretrained_run(task: Task) -> Path:
    """The one for the built-in scenario that differs from this one in the fewest parameters.

    A network for a scenario that is small enough to solve knows no other, so it plays only that.
    """
    game, table = task.game, as_table(task.scenario)
    runs = shipped_runs(game)
    distances = {name: len(list(changes_between(as_table(builtin_scenario(game, name)), table))) for name in runs}
    names = [name for name in runs if name not in game.solving.scenarios or not distances[name]]
    if not names:
        raise QuestGymError(f"{game.title} has no pretrained agent; make one with questgym train")
    return runs[min(names, key=distances.__getitem__)]
