"""What a network's results must say of the task that it was trained on."""

from dataclasses import replace

from ...envs.core.batch.actor import Actor
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task
from ..network import Network


def trained_on(network: Network) -> Task | None:
    """A file may not say, or may name a game that is not registered here."""
    try:
        return Task.from_record(network.task) if network.task else None
    except (QuestGymError, LookupError, TypeError):
        return None


def has_seen_the_test_split(network: Network) -> bool:
    """In its own run, or in one that it started from."""
    return network.began_on_test or bool((task := trained_on(network)) and _holds_the_test_split(task))


def _holds_the_test_split(task: Task) -> bool:
    return task.has_splits and (task.split == "all" or task.is_test)


def remark_on(actor: Actor, name: str, task: Task, seat: int) -> None:
    actor.warnings = actor.notes = ()
    trained = trained_on(actor.network)
    if task.is_test and (actor.network.began_on_test or (trained and _overlaps(trained, task))):
        actor.warnings = (f"{name} has trained on the test split too, so this is no held-out score",)
    if trained is None:
        return
    known = replace(trained, scenario=task.scenario) if trained.unsplit == task.unsplit else trained
    # In a league it met many opponents, and as the opponent it cannot have met itself.
    matters = {"game", "scenario"} if seat or actor.network.samples else {"game", "scenario", "opponent"}
    actor.notes = (f"{name} was trained on {trained.title}",) if matters & set(known.differences(task)) else ()


def _overlaps(trained: Task, test: Task) -> bool:
    """A list of one's own names no split, so its levels are compared."""
    if trained.has_splits:
        return _holds_the_test_split(trained)
    return any(level in test.levels for level in trained.levels)
