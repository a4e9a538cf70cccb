"""The suite. A change to a task, a reference or a budget needs a new `VERSION`."""

from typing import NamedTuple

from ...envs.core.errors import QuestGymError, unknown
from ...envs.core.scenario.content import key_of
from ...envs.core.task import Task

VERSION = 1
BUDGETS = {"quick": 1_000_000, "full": 20_000_000}


class SuiteTask(NamedTuple):
    skill: str
    env_id: str
    random: float
    reference: float
    """The optimum, or else the best mean return that was known when the suite was frozen."""
    episodes: int = 4000

    def on_split(self, split: str) -> Task:
        task = Task.of(self.env_id)
        return task.with_split(split) if task.has_splits else task

    def score(self, mean_return: float) -> float:
        return (mean_return - self.random) / (self.reference - self.random)


SUITE = {
    "duel": SuiteTask("Exact play", "DarkestCombatDuel-v0", -0.39987, 0.37913),
    "small": SuiteTask("Exact play", "DungeonEscapeSmall-v0", -0.47087, 0.45533),
    "champion": SuiteTask("Tactics", "DarkestCombatChampion-v0", -1.154, 0.540),
    "gauntlet": SuiteTask("Unseen levels", "DarkestCombatGauntlet-v0", -1.038, 0.282),
    "deadly": SuiteTask("Risk and hidden facts", "DungeonEscapeDeadly-v0", -0.989, 0.421),
    "recall": SuiteTask("Short memory", "DarkestExpeditionRecall-v0", 0.244, 0.866, 2000),
    "expedition": SuiteTask("The long view", "DarkestExpedition-v0", 0.092, 0.640, 2000),
    "forgetful": SuiteTask("Long memory", "DarkestExpeditionForgetful-v0", 0.092, 0.640, 2000),
    "arena": SuiteTask("Real time", "CrashLoyal-v1", -1.0, 1.0, 200),
}


def task_name(given: object) -> str:
    """From its name or its id."""
    names = {key_of(key): name for name, task in SUITE.items() for key in (name, task.env_id)}
    if (key := key_of(str(given)).removeprefix("questgym/")) not in names:
        raise QuestGymError(unknown("task", str(given), SUITE))
    return str(names[key])
