"""Ranking agents: by mean return on the same episodes, or by a round robin where the seats are alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.errors import QuestGymError
from ...envs.core.game import Game
from ..loading import runs
from ..loading.sb3 import is_model_file, statistics_of
from ..loading.sources import needed_by
from ..loading.specs import BOT, Code, Named, Served, WeightsFile, agents_in, locate, path_of
from ..parallel.workers import Progress, Workers
from .cross_play import Pair
from .intervals import Interval
from .jobs import Job
from .ratings import rate
from .results import Evaluation, joined, pooled
from .sandbox import Fault, SandboxedJob

MOST_ILLEGAL = 0.25
"""The share of its moves. A bot that only ever tries the first attack wastes a third of them."""


@dataclass(frozen=True)
class Failure:
    """Why a bot is out, and where that can be seen again."""

    reason: str
    job: Job
    seed: int
    recurs_alone: bool
    """Whether that episode by itself, with no clock, fails in the same way."""


@dataclass
class Standing:
    name: str
    spec: str
    out: Failure | None = None
    """None of its episodes then count, for it or for its opponents."""
    result: Evaluation | None = None
    rating: tuple[float, Interval] | None = None
    at_home: list[Evaluation] = field(default_factory=list)
    """The episodes that it played from the first seat, against each opponent."""
    against: dict[str, Evaluation] = field(default_factory=dict)
    """By opponent: the episodes from both seats."""

    @property
    def plays_illegally(self) -> bool:
        """It then ranks below all that play. Otherwise, wasting every turn could beat fighting on and losing slowly."""
        return self.result is not None and self.result.illegal_rate > MOST_ILLEGAL


def entrants(specs: Iterable[str], game: Game) -> dict[str, str]:
    """Each agent's spec by its name. A folder that is not a run stands for the entries in it."""
    found = {
        each: name for spec in specs for name, each in _entries_in(spec, game) or [(_short_name(spec, game), spec)]
    }
    names = list(found.values())
    return {name if names.count(name) == 1 else spec: spec for spec, name in found.items()}


def _entries_in(spec: str, game: Game) -> list[tuple[str, str]]:
    """All that it holds but for hidden names, a README and the bots' own data. What is no bot then gets a reason."""
    if not (folder := path_of(spec, game)) or not folder.is_dir() or runs.is_run(folder):
        return []
    bots = agents_in(spec, game)
    needed, paths = _needed_by_any(bots), []
    for path in sorted(it for it in folder.iterdir() if not it.name.startswith(("_", "."))):
        is_imported = any(each.suffix == ".py" and path.absolute() in each.parents for each in needed)
        is_data = path.name.lower().startswith("readme") or any(it.is_relative_to(path.absolute()) for it in needed)
        if path in bots or not (is_imported or (is_data and not agents_in(path, game))):
            paths.append(path)
    if not paths:
        raise QuestGymError(f"{spec} holds no bots: no .py file, weights file, model or run folder")
    return [(path.name if path.is_dir() else path.stem, str(_bot_in(path, game))) for path in paths]


def _needed_by_any(bots: Iterable[Path]) -> set[Path]:
    sources = [bot.absolute() for bot in bots if bot.suffix.lower() == ".py"]
    models = (statistics_of(bot) for bot in bots if is_model_file(bot))
    named = {path for source in sources for path in needed_by(source) - {source}}
    return named | {path.absolute() for path in models if path}


def _bot_in(entry: Path, game: Game) -> Path:
    """A subfolder's `bot.py`, or else its one agent that no other file there needs."""
    inside = [] if runs.runs_in(entry) else agents_in(entry, game) or sorted(entry.glob("*.npy"))
    needed = _needed_by_any(inside)
    bots = [each for each in inside if each.name.lower() == BOT] or [it for it in inside if it.absolute() not in needed]
    return bots[0] if len(bots) == 1 else entry


def _short_name(spec: str, game: Game) -> str:
    match locate(spec, game):
        case Code(where, attribute) as code if code.is_file:
            return f"{Path(where).stem}:{attribute}".removesuffix(":")
        case WeightsFile(path):
            return path.absolute().name if path.is_dir() else path.stem
        case Named(name, None, None):
            return name
    return spec


@dataclass(frozen=True)
class Tournament:
    """`job` gives the game, the scenario, the seeds and, unless it is a round robin, the opponent."""

    job: Job
    round_robin: bool
    move_seconds: float
    workers: Workers

    def hold(self, specs: Mapping[str, str], progress: Progress) -> list[Standing]:
        """Best first."""
        standings = [Standing(name, spec) for name, spec in specs.items()]
        if self.round_robin and len(standings) < 2:
            raise QuestGymError("a round robin needs two agents or more; add some, or name an --opponent")
        # Before a round robin each bot plays once alone, so that a broken one does not hold up every pairing.
        game = self.job.task.game
        tried = [each for each in standings if not (self.round_robin and isinstance(locate(each.spec, game), Served))]
        seeds, part = (self.job.seeds[:1], 0.1) if self.round_robin else (self.job.seeds, 1)
        alone = [replace(self.job, agent=each.spec, seeds=seeds) for each in tried]
        outcomes = self._play(alone, lambda share, *_: progress(part * share))
        for each, job, played in zip(tried, alone, outcomes, strict=True):
            if isinstance(played, Fault) and played.seat != 0:
                raise QuestGymError(f"the opponent {self.job.task.opponent} failed: {played.reason}")
            if isinstance(played, Fault):
                each.out = self._failure(job, played)
            else:
                each.result = played[0]
        if self.round_robin:
            self._play_each_other(standings, lambda share, *_: progress(part + (1 - part) * share))
        return sorted(standings, key=self._merit, reverse=True)

    def _merit(self, standing: Standing) -> tuple[bool, bool, float]:
        score = standing.result.mean_return if standing.result else -math.inf
        return (
            not standing.out,
            not standing.plays_illegally,
            round(standing.rating[0], 6) if standing.rating else score,
        )

    def _failure(self, job: Job, fault: Fault) -> Failure:
        """A bot with a memory, or with dice, may fail only among the other episodes."""
        alone = [] if fault.is_slow else self._play([replace(job, seeds=[fault.seed])], lambda *_: None)
        return Failure(fault.reason, job, fault.seed, fault in alone)

    def _play(self, jobs: Sequence[Job], progress: Progress) -> list[list[Evaluation] | Fault]:
        pieces = [[SandboxedJob(piece, self.move_seconds) for piece in job.pieces(self.workers)] for job in jobs]
        outcomes: list[list[Evaluation] | Fault] = []
        for parts in self.workers.grouped_results(pieces, progress):
            fault = next((part for part in parts if isinstance(part, Fault)), None)
            whole = (part for part in parts if not isinstance(part, Fault))
            outcomes.append(fault or [joined(seat) for seat in zip(*whole, strict=True)])
        return outcomes

    def _play_each_other(self, standings: Sequence[Standing], progress: Progress) -> None:
        by_name = {each.name: each for each in standings if each.out is None}
        task, jobs = replace(self.job.task, sample_opponent=self.job.deterministic is False), dict[Pair, Job]()
        seeds, results = self.job.seeds[: math.ceil(len(self.job.seeds) / 2)], dict[Pair, Any]()
        for home, away in permutations(by_name.values(), 2):
            jobs[home.name, away.name] = Job(
                replace(task, opponent=away.spec), home.spec, seeds, self.job.deterministic
            )
        for (pair, job), played in zip(jobs.items(), self._play(list(jobs.values()), progress), strict=True):
            results[pair] = played
            if isinstance(played, Fault) and not (culprit := by_name[pair[played.seat]]).out:
                culprit.out = self._failure(job, played)
        field = [each for each in standings if each.out is None]
        for each in standings:
            for rival in (rival.name for rival in field if rival is not each and each.out is None):
                each.at_home.append(results[each.name, rival][0])
                each.against[rival] = pooled([each.at_home[-1], results[rival, each.name][1]])
            each.result = pooled(list(each.against.values())) if each.against else None
        if len(field) > 1:
            points = np.array([[_points(each.against.get(rival.name)) for rival in field] for each in field])
            for each, rating in zip(field, rate(points), strict=True):
                each.rating = rating


def _points(result: Evaluation | None) -> float:
    return result.independent_episodes * (result.win_rate + result.draw_rate / 2) if result else 0.0
