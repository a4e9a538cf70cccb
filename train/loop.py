"""The loop of one run, for every learner: its budget, validation, opponents, curve and checkpoints."""

import json
import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..agents import evaluate
from ..agents.loading import runs
from ..agents.network import Network
from ..agents.neural import NeuralAgent
from ..agents.weights import save_weights
from ..envs.core.batch.seeds import scramble, seed_keys
from ..envs.core.compile.cache import clock
from ..envs.core.errors import QuestGymError
from ..envs.core.files import write_text
from .games import Games
from .league.exploiter import train_exploiter
from .league.lineup import cross_play
from .league.members import BUILT_IN, EXPLOITER, VERSION, League, Member
from .learners.base import Update, learner_class
from .settings import LEAGUE, RunSpec
from .storage.checkpoint import RunState, load_checkpoint, save_checkpoint
from .storage.folder import curve_point, write_curve, write_settings, writing_to
from .storage.tensorboard_log import TensorBoardLog
from .warm_start import CRITIC_FIRST, check_fits

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 10
_TOO_LATE = 0.9
"""The share of the budget after which there would be no time to learn from another exploiter."""


class RunLoop:
    """Making one checks the spec and writes nothing."""

    def __init__(self, spec: RunSpec, opponent: object = None, start: Network | None = None) -> None:
        """`opponent` stands in for the spec's own, where that is an object or a file on another machine."""
        # Neither is the spec's own seed, so that `evaluate` with that seed plays episodes that training never saw.
        self._seed, self._validation_seed = (scramble(seed_keys([spec.seed]), np.arange(2)) % 2**32).tolist()
        self.games = Games(spec, opponent or spec.opponent)
        self.spec, self.settings = learner_class(spec.learner).checked(spec, self.games), spec.settings
        self.state, self._start = RunState(), start
        if start:
            check_fits(start, spec, self.games.game)

    def learn(self, folder: Path, progress: Progress = lambda spent, point: None) -> None:
        """Train until the budget is spent, from the folder's checkpoint if it has one.

        `progress` hears of each update. If it raises `KeyboardInterrupt`, the run is validated and saved first.
        """
        self._folder, make, league = folder, learner_class(self.spec.learner), self.games.league
        with writing_to(folder), closing(make(self.spec, self.games, self._seed, self._start)) as self.learner:
            if (folder / runs.CHECKPOINT).exists():
                self.state = load_checkpoint(folder / runs.CHECKPOINT, self.learner, league)
            if league and not league.hardest(VERSION):
                league.add(VERSION, self.learner.network())
            steps = int(self.state.last_point.steps)
            self.learner.begin(int(scramble(np.array([self._seed]), steps)[0] % 2**32))  # A checkpoint keeps no games.
            write_settings(folder, self.spec)
            self._save()
            with closing(TensorBoardLog(folder / runs.TENSORBOARD, steps)) as self._log:
                self._loop(progress)
            if league and self.spec.opponent == LEAGUE:
                self._write_cross_play(league)

    def _loop(self, progress: Progress) -> None:
        spec, settings, curve = self.spec, self.settings, self.state.curve
        steps, seconds = self.state.last_point[:2]
        started, spent = clock() - seconds, spec.spent(steps, seconds)
        while spent < 1:
            update = self.learner.update(
                settings.learning_rate * (1 - spent), bool(spec.start) and spent < CRITIC_FIRST
            )
            steps, seconds = int(steps) + update.steps, clock() - started
            if not all(np.isfinite(tensor).all() for tensor in self.learner.state()["policy"].values()):
                raise QuestGymError(
                    f"training diverged after {steps:,} steps, and keeps its last checkpoint; lower learning_rate"
                )
            curve.append(curve_point(steps, seconds, update.finished))
            try:
                progress(spec.spent(steps, seconds), curve[-1])
                if self.games.league:
                    self._tend(self.games.league, started, progress)
                    curve[-1] = curve[-1]._replace(seconds=clock() - started)
            except KeyboardInterrupt:
                self._record(update, validating=True)
                raise
            before, spent = spent, spec.spent(*curve[-1][:2])
            self._record(update, math.floor(spent * settings.validations) > before * settings.validations)

    def _tend(self, league: League, started: float, progress: Progress) -> None:
        """An exploiter's time is paid from the budget, but its steps are not counted."""

        def spent() -> float:
            return self.spec.spent(self.state.last_point.steps, clock() - started)

        def goes_on() -> bool:
            progress(spent(), self.state.last_point)
            return spent() < 1

        self.games.tell_league()
        updates = len(self.state.curve)
        if updates % self.settings.updates_per_version == 0:
            league.add(VERSION, self.learner.network())
        if self.spec.opponent == LEAGUE and updates % self.settings.updates_per_exploiter == 0 and spent() < _TOO_LATE:
            # Every other one goes on from the hardest so far, and so gets further than a new one could.
            hardest = league.hardest(EXPLOITER)[0].player if league.joined[EXPLOITER] % 2 else None
            start = hardest.network if hardest else None
            seed = int(scramble(np.array([self._validation_seed]), updates)[0] % 2**32)
            network = train_exploiter(self.spec, self.learner.network(), start, seed, goes_on)
            league.add(EXPLOITER, network)

    def _write_cross_play(self, league: League) -> None:
        trained = Member(
            "trained", VERSION, NeuralAgent(league.game, self._as_played(self.state.best), precision=np.float32)
        )
        members = [trained, *league.hardest(EXPLOITER)[:2], *league.hardest(VERSION)[:1]]
        members += [each for each in league.members[::-1] if each.kind == BUILT_IN]
        matches = min(math.ceil(self.settings.validation_episodes / 15), 200)
        table = cross_play(self.spec.env_id, self.games.env_kwargs, members, matches, self._validation_seed)
        write_text(self._folder / runs.CROSS_PLAY, json.dumps(table._asdict()) + "\n")

    def _as_played(self, network: Network | None = None) -> Network:
        """One that has learned against other learners goes on drawing its actions."""
        return replace(network or self.learner.network(), samples=self.games.league is not None)

    def _record(self, update: Update, validating: bool) -> None:
        if validating:
            self._validate()
        point = self.state.last_point
        scalars = {
            f"curve/{name}": each for name, each in point._asdict().items() if each is not None and name != "steps"
        }
        self._log.add(int(point.steps), scalars | {f"train/{name}": loss for name, loss in update.losses.items()})
        if validating or clock() - self._saved > _SAVE_SECONDS:
            self._save()

    def _validate(self) -> None:
        network, curve = self._as_played(), self.state.curve
        episodes, agent = self.settings.validation_episodes, NeuralAgent(self.games.game, network, precision=np.float32)
        result = evaluate(agent, self.spec.env_id, episodes, self._validation_seed, **self.games.env_kwargs)
        curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
        if runs.best_point(curve, self.spec.win_bonus) is curve[-1]:
            self.state.best = network

    def _save(self) -> None:
        """The checkpoint goes first, since all the rest can be written again from it."""
        save_checkpoint(self._folder / runs.CHECKPOINT, self.learner, self.games.league, self.state)
        save_weights(self._folder / runs.LAST, self.games.game, self._as_played())
        save_weights(self._folder / runs.BEST, self.games.game, self._as_played(self.state.best))
        write_curve(self._folder, self.state.curve)
        self._saved = clock()
