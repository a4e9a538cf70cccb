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
    task = trained_on(network)
    return network.began_on_test or bool(task and task.has_splits and (task.split == "all" or task.is_test))


def remark_on(actor: Actor, name: str, task: Task, seat: int) -> None:
    actor.warnings = actor.notes = ()
    trained = trained_on(actor.network)
    if task.is_test and (has_seen_the_test_split(actor.network) or (trained and _copies_a_level(trained, task))):
        actor.warnings = (f"{name} has trained on the test split too, so this is no held-out score",)
    if trained is None:
        return
    known = replace(trained, scenario=task.scenario) if trained.unsplit == task.unsplit else trained
    # In a league it met many opponents, and as the opponent it cannot have met itself.
    matters = {"game", "scenario"} if seat or actor.network.samples else {"game", "scenario", "opponent"}
    actor.notes = (f"{name} was trained on {trained.title}",) if matters & set(known.differences(task)) else ()


def _copies_a_level(trained: Task, task: Task) -> bool:
    """A list of one's own names no split."""
    return not trained.has_splits and any(level in task.levels for level in trained.levels)
