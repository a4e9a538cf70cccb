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
from ..loading.specs import Code, Named, WeightsFile, agents_in, locate, path_of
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
    """Each agent's spec by its name. A folder that is not a run stands for the bots in it."""
    found = list(dict.fromkeys(each for spec in specs for each in _bots_in(spec, game) or [spec]))
    names = [_short_name(spec, game) for spec in found]
    return {name if names.count(name) == 1 else spec: spec for name, spec in zip(names, found, strict=True)}


def _bots_in(spec: str, game: Game) -> list[str]:
    bots, folder = sorted(map(str, agents_in(spec, game))), path_of(spec, game)
    if not bots and folder and folder.is_dir() and not runs.is_run(folder):
        raise QuestGymError(f"{spec} holds no bots: no .py file, weights file, model or run folder")
    return bots


def _short_name(spec: str, game: Game) -> str:
    match locate(spec, game):
        case Code(where, attribute) as code if code.is_file:
            return f"{Path(where).stem}:{attribute}".removesuffix(":")
        case WeightsFile(path):
            return path.absolute().name if path.is_dir() else path.stem
        case Named(name, None):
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
        # Before a round robin each plays once alone, so that a broken bot does not hold up every pairing.
        seeds, part = (self.job.seeds[:1], 0.1) if self.round_robin else (self.job.seeds, 1)
        alone = [replace(self.job, agent=each.spec, seeds=seeds) for each in standings]
        outcomes = self._play(alone, lambda share, *_: progress(part * share))
        for each, job, played in zip(standings, alone, outcomes, strict=True):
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
