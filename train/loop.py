"""One run, for every learner: its validation, its league, its curve and its checkpoints."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from ..agents.evaluation.cross_play import CrossPlay
from ..agents.evaluation.jobs import Job
from ..agents.loading import runs
from ..agents.network import Network
from ..agents.neural import NetworkActor
from ..agents.weights import save_weights
from ..envs.core.batch.seeds import expand_seed, scramble, seed_keys
from ..envs.core.compile.cache import clock
from ..envs.core.errors import QuestGymError
from ..envs.core.files import writing_to
from ..envs.core.game import POINT
from .games import Games
from .league.lineup import Lineup
from .league.members import BUILT_IN, VERSION, League, Member
from .learners.base import Iteration, Learner
from .spec import LEAGUE, RunSpec
from .storage.checkpoint import load_checkpoint, save_checkpoint
from .storage.folder import write_spec
from .storage.tensorboard_log import TensorBoardLog

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 10
_CRITIC_FIRST = 0.05
"""Weights to start from come with no critic, so for this share of the budget only the critic learns."""


class RunLoop:
    """Making one checks the spec and writes nothing."""

    def __init__(self, spec: RunSpec, start: Network | None = None) -> None:
        # Neither is the spec's own seed, so that `evaluate` with that seed plays episodes that training never saw.
        self._seed, self._validation_seed = _seed_from(spec.seed, 0), _seed_from(spec.seed, 1)
        self.spec, self.games, self._start = spec, Games(spec), start
        spec.kind.learner_class.check(spec)
        self._curve: list[runs.CurvePoint] = []
        self._best: Network | None = None

    def run(self, folder: Path, progress: Progress) -> None:
        """Train until the budget is spent, from the folder's checkpoint if it has one.

        `progress` hears of each update. If it raises `KeyboardInterrupt`, the run is validated and saved first.
        """
        for _ in self.updates(folder, progress):
            pass

    def updates(self, folder: Path, progress: Progress) -> Iterator[float]:
        """As `run`, but after each update it yields the share of the budget that is spent."""
        self._folder, spec, league = folder, self.spec, self.games.league
        with writing_to(folder), closing(spec.kind.learner_class(spec, self.games, self._seed, self._start)) as learner:
            self._learner: Learner = learner
            if (folder / runs.CHECKPOINT).exists():
                self._curve, self._best = load_checkpoint(folder / runs.CHECKPOINT, learner, self.games)
            if league and not league.hardest():
                league.add(learner.network())
            steps = int(runs.last_point(self._curve).steps)
            learner.begin(_seed_from(self._seed, steps))  # A checkpoint keeps no games.
            write_spec(folder, spec)
            self._save()
            self._log = TensorBoardLog(folder / runs.TENSORBOARD, steps)
            yield from self._learn(progress)
            if league and spec.task.opponent == LEAGUE:
                self._write_cross_play(league)

    def _learn(self, progress: Progress) -> Iterator[float]:
        """Until the budget is spent. Each iteration adds a point to the curve."""
        spec, curve, learner, league = self.spec, self._curve, self._learner, self.games.league
        steps, seconds = runs.last_point(curve)[:2]
        started = clock() - seconds
        while (before := spec.spent(steps, seconds)) < 1:
            rate, critic_only = spec.settings.learning_rate * (1 - before), bool(spec.start) and before < _CRITIC_FIRST
            iteration = learner.iterate(rate, critic_only)
            steps, seconds, ended = int(steps) + iteration.steps, clock() - started, iteration.finished
            if not all(np.isfinite(tensor).all() for tensor in learner.policy_state().values()):
                advice = "and keeps its last checkpoint; lower learning_rate"
                raise QuestGymError(f"training diverged after {steps:,} steps, {advice}")
            scores = (ended["score"] / POINT, ended["success"], ended["steps"]) if len(ended) else ()
            curve.append(runs.CurvePoint(steps, seconds, len(ended), *(float(each.mean()) for each in scores)))
            if league:
                self.games.tell_league()
                if len(curve) % spec.settings.updates_per_version == 0:
                    league.add(learner.network())
            spent, validations = spec.spent(steps, seconds), spec.settings.validations
            try:
                progress(spent, curve[-1])
            except KeyboardInterrupt:
                self._record(iteration, validating=True)
                raise
            self._record(iteration, validating=math.floor(spent * validations) > before * validations)
            yield spent

    def _write_cross_play(self, league: League) -> None:
        """All the pairs play in one batch."""
        members = [Member("trained", VERSION, self.as_played(self._best)), *league.hardest()[:2]]
        members += [each for each in league.members[::-1] if each.kind == BUILT_IN]
        pairs, task = list(permutations(members, 2)), self.games.task
        matches = min(math.ceil(self.spec.settings.validation_episodes / 15), 200)
        home, away = (Lineup(task.entry, (pair[seat] for pair in pairs for _ in range(matches))) for seat in (0, 1))
        seeds = expand_seed(self._validation_seed, len(pairs) * matches)
        outcomes = Job(replace(task, opponent=away), home, seeds, batch_size=len(seeds))()[0].outcomes
        rates = (outcomes == "win").reshape(-1, matches).mean(axis=1).tolist()
        table = CrossPlay.of({(a.name, b.name): rate for (a, b), rate in zip(pairs, rates, strict=True)}, matches)
        table.write(self._folder)

    def as_played(self, network: Network | None = None) -> Network:
        """One that has learned against other learners goes on drawing its actions."""
        spec, network = self.spec, network or self._learner.network()
        return replace(network, samples=spec.has_league, task=spec.task.record, began_on_test=spec.began_on_test)

    def _record(self, iteration: Iteration, validating: bool) -> None:
        if validating:
            self._validate()
        steps, *figures = self._curve[-1]
        scalars = {f"curve/{name}": each for name, each in zip(runs.CurvePoint._fields[1:], figures, strict=True)}
        self._log.add(int(steps), scalars | {f"train/{name}": loss for name, loss in iteration.losses.items()})
        if validating or self.spec.spent(*self._curve[-1][:2]) >= 1 or clock() - self._saved > _SAVE_SECONDS:
            self._save()

    def _validate(self) -> None:
        network, curve = self.as_played(), self._curve
        seeds = expand_seed(self._validation_seed, self.spec.settings.validation_episodes)
        result = Job(self.games.task, NetworkActor(network, np.float32), seeds)()[0]
        curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
        if runs.best_point(curve, self.spec.settings.win_bonus) is curve[-1]:
            self._best = network

    def _save(self) -> None:
        """The checkpoint goes first, since all the rest can be written again from it."""
        save_checkpoint(self._folder / runs.CHECKPOINT, self._learner, self.games.league, self._curve, self._best)
        save_weights(self._folder / runs.LAST, self.games.game, self.as_played())
        save_weights(self._folder / runs.BEST, self.games.game, self.as_played(self._best))
        runs.write_curve(self._folder, self._curve)
        self._saved = clock()


def _seed_from(seed: int, count: int) -> int:
    return int(scramble(seed_keys([seed]), count)[0] % 2**32)
