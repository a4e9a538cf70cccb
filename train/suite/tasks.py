"""The suite. A change to a task, an anchor or a budget needs a new `SUITE_VERSION`."""

from typing import NamedTuple

from ...agents.ladder import LADDER
from ...agents.solver.anchors import DUEL, SMALL, TEST_PUZZLES, VALIDATION_PUZZLES, Anchors
from ...envs.core.errors import QuestGymError, unknown
from ...envs.core.scenario.content import key_of
from ...envs.core.task import Task

BUDGETS = {"quick": 1_000_000, "full": 20_000_000}
OPEN_TASKS = ("puzzles", "expedition", "forgetful", "arena")
"""Those that the full budget leaves room in, and so runs by default."""


class SuiteTask(NamedTuple):
    skill: str
    env_id: str
    anchors: Anchors
    episodes: int
    """Enough for a standard error of 0.05 of a score."""
    is_solved: bool = False
    opponent: str | None = None
    splits: tuple[str, str] = ("train", "test")
    """To train on and to be scored on, if the id has any."""
    tuning_splits: tuple[str, str] = ("train", "train")
    tuning_anchors: Anchors | None = None

    @property
    def trained(self) -> Task:
        return self._on(self.splits[0])

    @property
    def scored(self) -> Task:
        return self._on(self.splits[1])

    def _on(self, split: str) -> Task:
        task = Task.of(self.env_id, opponent=self.opponent)
        return task.with_split(split) if task.has_splits else task


_EXPEDITION = Anchors(0.092, 0.513, 0.65)
SUITE = {
    "duel": SuiteTask("Exact play", "DarkestCombatDuel-v0", DUEL, 22_000, is_solved=True),
    "small": SuiteTask("Exact play", "DungeonEscapeSmall-v0", SMALL, 4000, is_solved=True),
    "puzzles": SuiteTask(
        "Unseen levels",
        "DarkestCombatPuzzles-v0",
        TEST_PUZZLES,
        4000,
        is_solved=True,
        tuning_splits=("tuning", "validation"),
        tuning_anchors=VALIDATION_PUZZLES,
    ),
    "champion": SuiteTask("Tactics", "DarkestCombatChampion-v0", Anchors(-1.155, 0.385, 0.552), 8000),
    "gauntlet": SuiteTask("Unseen line-ups", "DarkestCombatGauntlet-v0", Anchors(-1.042, 0.102, 0.281), 12_000),
    "deadly": SuiteTask("Risk and hidden facts", "DungeonEscapeDeadly-v0", Anchors(-0.994, 0.269, 0.420), 16_000),
    "recall": SuiteTask("Short memory", "DarkestExpeditionRecall-v0", Anchors(0.245, 0.822, 0.866), 16_000),
    "expedition": SuiteTask("The long view", "DarkestExpedition-v0", _EXPEDITION, 2000),
    "forgetful": SuiteTask("Long memory", "DarkestExpeditionForgetful-v0", _EXPEDITION, 2000),
    "arena": SuiteTask("Real time", "CrashLoyal-v1", Anchors(-0.975, -0.252, 0.943), 800, opponent=LADDER),
}


def suite_task(name: str, tuning: bool) -> SuiteTask:
    task = SUITE[name]
    return task._replace(splits=task.tuning_splits, anchors=task.tuning_anchors or task.anchors) if tuning else task


def skill_of(name: str) -> str:
    return SUITE[name].skill if name in SUITE else "Another suite's"


def task_name(given: object) -> str:
    """From its name or its id."""
    names = {key_of(key): name for name, task in SUITE.items() for key in (name, task.env_id)}
    if (key := key_of(str(given)).removeprefix("questgym/")) not in names:
        raise QuestGymError(unknown("task", str(given), SUITE))
    return str(names[key])
