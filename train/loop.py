"""The loop of one run, for every learner: its budget, validation, opponents, curve and checkpoints."""

import math
from collections.abc import Callable
from contextlib import closing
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
from .games import Games
from .learners.base import Update, learner_class
from .settings import RunSpec
from .storage.checkpoint import RunState, load_checkpoint, save_checkpoint
from .storage.folder import curve_point, write_curve, write_settings, writing_to
from .storage.tensorboard_log import TensorBoardLog
from .warm_start import CRITIC_FIRST, check_fits

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 10


class RunLoop:
    """Making one checks the spec and writes nothing."""

    def __init__(self, spec: RunSpec, opponent: object = None, start: Network | None = None) -> None:
        """`opponent` stands in for the spec's own, where that is an object or a file on another machine."""
        # Neither is the spec's own seed, so that `evaluate` with that seed plays episodes that training never saw.
        self._seed, self._validation_seed = (scramble(seed_keys([spec.seed]), np.arange(2)) % 2**32).tolist()
        self.games = Games(spec, opponent or spec.opponent, self._seed)
        self.spec, self.settings = learner_class(spec.learner).checked(spec, self.games), spec.settings
        self.state, self._start = RunState(), start
        if start:
            check_fits(start, spec, self.games.game)

    def learn(self, folder: Path, progress: Progress = lambda spent, point: None) -> None:
        """Train until the budget is spent, from the folder's checkpoint if it has one.

        `progress` hears of each update. If it raises `KeyboardInterrupt`, the run is validated and saved first.
        """
        self._folder, make = folder, learner_class(self.spec.learner)
        with writing_to(folder), closing(make(self.spec, self.games, self._seed, self._start)) as self.learner:
            if (folder / runs.CHECKPOINT).exists():
                self.state = load_checkpoint(folder / runs.CHECKPOINT, self.learner)
            if pool := self.games.pool:
                for version in self.state.versions or [self.learner.network()]:
                    pool.add(version)
                self.state.versions = pool.versions
            steps = int(self.state.last_point.steps)
            self.learner.begin(int(scramble(np.array([self._seed]), steps)[0] % 2**32))  # A checkpoint keeps no games.
            write_settings(folder, self.spec)
            self._save()
            with closing(TensorBoardLog(folder / runs.TENSORBOARD, steps)) as self._log:
                self._loop(progress)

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
            if self.games.pool and len(curve) % settings.updates_per_version == 0:
                self.games.pool.add(self.learner.network())
            before, spent = spent, spec.spent(steps, seconds)
            try:
                progress(spent, curve[-1])
            except KeyboardInterrupt:
                self._record(update, validating=True)
                raise
            self._record(update, math.floor(spent * settings.validations) > before * settings.validations)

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
        network, curve = self.learner.network(), self.state.curve
        episodes, agent = self.settings.validation_episodes, NeuralAgent(self.games.game, network, precision=np.float32)
        result = evaluate(agent, self.spec.env_id, episodes, self._validation_seed, **self.games.env_kwargs)
        curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
        if runs.best_point(curve, self.spec.win_bonus) is curve[-1]:
            self.state.best = network

    def _save(self) -> None:
        """The checkpoint goes first, since all the rest can be written again from it."""
        save_checkpoint(self._folder / runs.CHECKPOINT, self.learner, self.state)
        network = self.learner.network()
        save_weights(self._folder / runs.LAST, self.games.game, network)
        save_weights(self._folder / runs.BEST, self.games.game, self.state.best or network)
        write_curve(self._folder, self.state.curve)
        self._saved = clock()
