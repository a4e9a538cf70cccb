"""One run, for every learner: its validation, its league, its curve and its checkpoints."""

import json
import math
from collections.abc import Callable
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
from ..envs.core.files import write_text
from .games import Games
from .league.lineup import Lineup
from .league.members import BUILT_IN, EXPLOITER, VERSION, League, Member
from .learners.base import Learner, Update, learn
from .spec import LEAGUE, SELF, RunSpec
from .storage.checkpoint import load_checkpoint, save_checkpoint
from .storage.folder import write_curve, write_spec, writing_to
from .storage.tensorboard_log import TensorBoardLog

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 10
_TOO_LATE = 0.9
"""The share of the budget after which there would be no time to learn from another exploiter."""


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
        self._folder, spec, league = folder, self.spec, self.games.league
        with writing_to(folder), closing(spec.kind.learner_class(spec, self.games, self._seed, self._start)) as learner:
            self._learner: Learner = learner
            if (folder / runs.CHECKPOINT).exists():
                self._curve, self._best = load_checkpoint(folder / runs.CHECKPOINT, learner, self.games)
            if league and not league.hardest(VERSION):
                league.add(VERSION, learner.network())
            steps = int(runs.last_point(self._curve).steps)
            learner.begin(_seed_from(self._seed, steps))  # A checkpoint keeps no games.
            write_spec(folder, spec)
            self._save()
            self._log = TensorBoardLog(folder / runs.TENSORBOARD, steps)
            self._learn(progress)
            if league and spec.task.opponent == LEAGUE:
                self._write_cross_play(league)

    def _learn(self, progress: Progress) -> None:
        curve, validations = self._curve, self.spec.settings.validations
        before = self.spec.spent(*runs.last_point(curve)[:2])
        for update in learn(self._learner, self.spec, curve):
            try:
                progress(self.spec.spent(*curve[-1][:2]), curve[-1])
                if self.games.league:
                    self._tend(self.games.league, progress)
            except KeyboardInterrupt:
                self._record(update, validating=True)
                raise
            spent = self.spec.spent(*curve[-1][:2])
            self._record(update, validating=math.floor(spent * validations) > before * validations)
            before = spent

    def _tend(self, league: League, progress: Progress) -> None:
        """An exploiter's time is paid from the budget, but its steps are not counted."""
        spec, curve, started = self.spec, self._curve, clock() - self._curve[-1].seconds
        self.games.tell_league()
        if len(curve) % spec.settings.updates_per_version == 0:
            league.add(VERSION, self._learner.network())
        is_due = spec.task.opponent == LEAGUE and len(curve) % spec.settings.updates_per_exploiter == 0
        if not is_due or spec.spent(*curve[-1][:2]) >= _TOO_LATE:
            return
        # Every other one goes on from the hardest so far, and so gets further than a new one could.
        start = league.hardest(EXPLOITER)[0].network if league.joined[EXPLOITER] % 2 else None
        # It has the settings that anyone would have against such a network, and meets it as if that were its past.
        changes, task = {"threads": spec.settings.threads, "inputs": "all"}, replace(spec.task, opponent=SELF)
        rival = self._learner.network()
        own = RunSpec.new(replace(task, opponent=NetworkActor(rival)), changes, steps=spec.settings.exploiter_steps)
        own = replace(own, task=task, start="the hardest" if start else None)
        games, seed = Games(own), _seed_from(self._validation_seed, len(curve))
        assert games.league
        games.league.add(VERSION, rival)
        with closing(own.kind.learner_class(own, games, seed, start)) as exploiter:
            exploiter.begin(seed)
            for _ in learn(exploiter, own, []):
                curve[-1] = curve[-1]._replace(seconds=clock() - started)
                progress(spent := spec.spent(*curve[-1][:2]), curve[-1])
                if spent >= 1:
                    break
            league.add(EXPLOITER, exploiter.network())

    def _write_cross_play(self, league: League) -> None:
        """All the pairs play in one batch."""
        members = [Member("trained", VERSION, self._as_played(self._best)), *league.hardest(EXPLOITER)[:2]]
        members += [*league.hardest(VERSION)[:1], *(each for each in league.members[::-1] if each.kind == BUILT_IN)]
        pairs, task = list(permutations(members, 2)), self.games.task
        matches = min(math.ceil(self.spec.settings.validation_episodes / 15), 200)
        home, away = (Lineup(task.entry, (pair[seat] for pair in pairs for _ in range(matches))) for seat in (0, 1))
        seeds = expand_seed(self._validation_seed, len(pairs) * matches)
        outcomes = Job(replace(task, opponent=away), home, seeds, batch_size=len(seeds))()[0].outcomes
        rates = (outcomes == "win").reshape(-1, matches).mean(axis=1).tolist()
        table = CrossPlay.of({(a.name, b.name): rate for (a, b), rate in zip(pairs, rates, strict=True)}, matches)
        write_text(self._folder / runs.CROSS_PLAY, json.dumps(table._asdict()) + "\n")

    def _as_played(self, network: Network | None = None) -> Network:
        """One that has learned against other learners goes on drawing its actions."""
        spec, network = self.spec, network or self._learner.network()
        return replace(network, samples=spec.has_league, task=spec.task.record, began_on_test=spec.began_on_test)

    def _record(self, update: Update, validating: bool) -> None:
        if validating:
            self._validate()
        steps, *figures = self._curve[-1]
        scalars = {f"curve/{name}": each for name, each in zip(runs.CurvePoint._fields[1:], figures, strict=True)}
        self._log.add(int(steps), scalars | {f"train/{name}": loss for name, loss in update.losses.items()})
        if validating or self.spec.spent(*self._curve[-1][:2]) >= 1 or clock() - self._saved > _SAVE_SECONDS:
            self._save()

    def _validate(self) -> None:
        network, curve = self._as_played(), self._curve
        seeds = expand_seed(self._validation_seed, self.spec.settings.validation_episodes)
        result = Job(self.games.task, NetworkActor(network, np.float32), seeds)()[0]
        curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
        if runs.best_point(curve, self.spec.win_bonus) is curve[-1]:
            self._best = network

    def _save(self) -> None:
        """The checkpoint goes first, since all the rest can be written again from it."""
        save_checkpoint(self._folder / runs.CHECKPOINT, self._learner, self.games.league, self._curve, self._best)
        save_weights(self._folder / runs.LAST, self.games.game, self._as_played())
        save_weights(self._folder / runs.BEST, self.games.game, self._as_played(self._best))
        write_curve(self._folder, self._curve)
        self._saved = clock()


def _seed_from(seed: int, count: int) -> int:
    return int(scramble(seed_keys([seed]), count)[0] % 2**32)
