"""Ranking agents: by mean return on the same episodes, or by a round robin where the seats are alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path

import numpy as np

from ...envs.core.errors import QuestGymError
from ...envs.core.game import Game
from ..loading import runs
from ..loading.specs import Code, Named, Weights, locate
from ..parallel.workers import Progress, Workers
from .intervals import Interval
from .jobs import EvaluationJob
from .ratings import rate
from .results import Evaluation, joined, of_first_seat
from .sandbox import Fault, SandboxedJob

_BOT_SUFFIXES = (".py", ".safetensors", ".zip")
MOST_ILLEGAL = 0.25
"""The share of its moves. A bot that only ever tries the first attack wastes a third of them."""


@dataclass(frozen=True)
class Failure:
    """Why a bot is out, and where that can be seen again."""

    reason: str
    job: EvaluationJob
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
    at_home: dict[str, Evaluation] = field(default_factory=dict)
    """By opponent: the episodes that it played from the first seat."""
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
    place = locate(spec, game)
    if not isinstance(place, Weights) or not place.path.is_dir() or runs.is_run(place.path):
        return []
    bots = [
        str(path)
        for path in sorted(place.path.iterdir())
        if not path.name.startswith(("_", "."))
        and (runs.is_run(path) or (path.suffix.lower() in _BOT_SUFFIXES and path.is_file()))
    ]
    if not bots:
        raise QuestGymError(f"{spec} holds no bots: no .py file, weights file, model or run folder")
    return bots


def _short_name(spec: str, game: Game) -> str:
    match locate(spec, game):
        case Code(where, attribute) as code if code.is_file:
            return f"{Path(where).stem}:{attribute}".removesuffix(":")
        case Weights(path):
            return path.absolute().name if path.is_dir() else path.stem
        case Named(name, None):
            return name
    return spec


@dataclass(frozen=True)
class Tournament:
    """`job` gives the game, the scenario, the seeds and, unless it is a round robin, the opponent."""

    job: EvaluationJob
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
                raise QuestGymError(f"the opponent {self.job.opponent} failed: {played.reason}")
            if isinstance(played, Fault):
                each.out = self._failure(job, played)
            else:
                each.result = replace(of_first_seat(played), agent=each.name)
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

    def _failure(self, job: EvaluationJob, fault: Fault) -> Failure:
        """A bot with a memory, or with dice, may fail only among the other episodes."""
        alone = [] if fault.is_slow else self._play([replace(job, seeds=[fault.seed])], lambda *_: None)
        return Failure(fault.reason, job, fault.seed, fault in alone)

    def _play(self, jobs: Sequence[EvaluationJob], progress: Progress) -> list[list[Evaluation] | Fault]:
        pieces = [[SandboxedJob(piece, self.move_seconds) for piece in job.pieces(self.workers)] for job in jobs]
        outcomes: list[list[Evaluation] | Fault] = []
        for parts in self.workers.grouped_results(pieces, progress):
            fault = next((part for part in parts if isinstance(part, Fault)), None)
            whole = (part for part in parts if not isinstance(part, Fault))
            outcomes.append(fault or [joined("", seat) for seat in zip(*whole, strict=True)])
        return outcomes

    def _play_each_other(self, standings: Sequence[Standing], progress: Progress) -> None:
        pairs = list(permutations([each for each in standings if each.out is None], 2))
        seeds = self.job.seeds[: math.ceil(len(self.job.seeds) / 2)]
        jobs = [replace(self.job, agent=home.spec, opponent=away.spec, seeds=seeds) for home, away in pairs]
        jobs = [replace(job, deterministic=(job.deterministic[0],) * 2) for job in jobs]
        away_from_home: dict[tuple[str, str], Evaluation] = {}
        for pair, job, played in zip(pairs, jobs, self._play(jobs, progress), strict=True):
            if isinstance(played, Fault):
                pair[played.seat].out = pair[played.seat].out or self._failure(job, played)
            else:
                pair[0].at_home[pair[1].name], away_from_home[pair[1].name, pair[0].name] = played
        field = [each for each in standings if each.out is None]
        for each in standings:
            rivals = [rival.name for rival in field if rival is not each and each.out is None]
            each.at_home = {rival: each.at_home[rival] for rival in rivals}
            each.against = {
                rival: joined(each.name, [each.at_home[rival], away_from_home[each.name, rival]]) for rival in rivals
            }
            each.result = joined(each.name, list(each.against.values())) if rivals else None
        if len(field) > 1:
            points = np.array([[_points(each.against.get(rival.name)) for rival in field] for each in field])
            for each, rating in zip(field, rate(points), strict=True):
                each.rating = rating


def _points(result: Evaluation | None) -> float:
    return result.episodes * (result.win_rate + result.draw_rate / 2) if result else 0.0
