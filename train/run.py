"""A finished run, as Python sees it."""

import html
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..agents.agent import Agent, LoadedAgent
from ..agents.evaluation.cross_play import CrossPlay
from ..agents.loading import runs
from ..agents.loading.load import load_run_weights
from ..agents.neural import NetworkActor
from ..agents.solver.solution import optimum
from ..envs.core.errors import QuestGymError, brief
from ..envs.core.files import user_path
from ..envs.core.scenario.content import as_table
from ..envs.core.task import Task
from .learners.table import LEARNER_OF
from .storage.folder import spec_of


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """For several seeds, `runs` holds each one, and all else but `folder` is that of the best in validation."""

    agent: Agent
    """The network with the best validation."""
    curve: list[runs.CurvePoint]
    """A named tuple for each update, with the columns of `curve.csv`."""
    folder: Path | None
    task: Task
    learner: str
    seed: int
    settings: dict[str, Any]
    runs: tuple["Run", ...] = ()
    cross_play: CrossPlay | None = None
    """Of a league: the `names` of some members, and the `wins` of each over each other in so many `matches`."""

    @property
    def env_id(self) -> str:
        return self.task.env_id

    def __repr__(self) -> str:
        count = f"best of {len(self.runs)} runs" if self.runs else "run"
        summary = runs.summary(self.curve, self.settings.get("win_bonus", 0))
        return f"<{self.learner} {count} on {self.task.title}: {summary}>"

    def _repr_html_(self) -> str:
        from ..agents.evaluation.plots import as_image, curves_plot

        plot = curves_plot({self.learner: [each.curve for each in self.runs or [self]]}, optimum(self.task))
        league = self.cross_play.table("The league").as_html() if self.cross_play else ""
        return f'<p>{html.escape(repr(self)[1:-1])}</p><img src="{as_image(plot)}" alt="The learning curve">{league}'


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Read a run folder, or a folder of runs, of any learner. It needs no torch."""
    if not isinstance(folder, str | os.PathLike):
        raise QuestGymError(f"load_run takes the path of a run's folder, not {brief(folder)}")
    return read_run(user_path(folder), is_kept=True)


def read_run(folder: Path, is_kept: bool) -> Run:
    weights, kept = runs.best_weights(folder), folder if is_kept else None
    if each := {path: read_run(path, is_kept) for path in runs.finished_runs(folder)}:
        return replace(each[weights.parent], folder=kept, runs=tuple(each.values()))
    record, curve = runs.read_record(folder), runs.read_curve(folder)
    agent = LoadedAgent(NetworkActor(load_run_weights(weights, record.task.game)), record.task.game, kept or "trained")
    agent.loads_from = str(kept) if kept else None
    learner = LEARNER_OF.get(record.algorithm)  # That of an earlier release may be gone.
    settings = as_table(spec_of(folder, record).settings) if learner else record.settings
    named = learner or record.algorithm, record.fields.get("seed", 0), settings
    return Run(agent, curve, kept, record.task, *named, cross_play=CrossPlay.read(folder))
