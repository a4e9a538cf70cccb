"""One run of MaskablePPO, into a run folder."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from ..agents import Evaluation, evaluate, runs
from ..agents.evaluation import open_batch
from ..agents.loading import with_opponent
from ..agents.neural import Network, NeuralAgent
from ..agents.weights import save_weights
from ..envs.core.game import POINT
from ..envs.core.loops import Observations
from ..envs.core.seeds import scramble, seed_keys
from ..envs.registry import find
from .policy import Policy, Standardiser
from .run_folder import write_curve, write_settings
from .sb3_env import GameVecEnv
from .settings import Job, Settings

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 30
_SAMPLE_STEPS = 128


class Run(BaseCallback):
    """Making one checks the job and writes nothing. As SB3's callback, it ends the run and keeps its record."""

    def __init__(self, job: Job, settings: Settings | None = None) -> None:
        super().__init__()
        self.job = job
        self.game = find(job.env_id).game
        self.settings = settings or Settings(**self.game.training)
        self.curve: list[runs.CurvePoint] = []
        self.best: Evaluation | None = None
        self.interrupted = self._stopping = False
        # Neither is the job's own seed, so that `evaluate` with that seed plays episodes that training never saw.
        self._seed, self._validation_seed = (scramble(seed_keys([job.seed]), np.arange(2)) % 2**32).tolist()
        self._env_kwargs = {"scenario": job.scenario, "opponent": job.opponent}
        options = with_opponent(job.env_id, self._env_kwargs)
        shaping = {"shaping": self.settings.shaping, "shaping_discount": self.settings.gamma}
        self._env = GameVecEnv(open_batch(job.env_id, self.settings.games, **shaping, **options), None)
        self._finished: list[np.ndarray] = []
        self._started = self._saved = self._spent = 0.0
        self._validations = 0

    def learn(self, folder: Path, progress: Progress = lambda spent, point: None) -> None:
        """Train into an empty folder until the budget is spent or Ctrl-C is pressed."""
        self._folder, self._progress = folder, progress
        settings = self.settings
        with self._catching_ctrl_c():
            write_settings(folder, self.job, settings)
            model = MaskablePPO(
                Policy,
                self._env,
                n_steps=settings.steps_per_update,
                batch_size=settings.batch_size,
                n_epochs=settings.epochs,
                learning_rate=lambda _: settings.learning_rate * (1 - self._spent),
                gamma=settings.gamma,
                gae_lambda=settings.gae_lambda,
                ent_coef=settings.entropy,
                policy_kwargs={
                    "net_arch": list(settings.hidden_layers),
                    "activation_fn": torch.nn.ReLU,
                    "features_extractor_class": Standardiser,
                    "features_extractor_kwargs": {"sample": self._sample_observations()},
                    "optimizer_kwargs": {"eps": 1e-5, "fused": True},
                },
                seed=self._seed,
                device="cpu",
            )
            model.set_logger(configure(str(folder / runs.TENSORBOARD), ["tensorboard"]))
            self._started = self._saved = time.perf_counter()
            try:
                model.learn(2**62, self)
            finally:
                model.logger.close()
                self._env.close()

    def _sample_observations(self) -> Observations:
        """What uniformly random legal play sees."""
        dice, seen = np.random.default_rng(self._seed), []
        self._env.seed(self._seed)
        self._env.reset()
        for _ in range(_SAMPLE_STEPS):
            masks = self._env.action_masks()
            seen.append(self._env.step((dice.random(masks.shape) + masks).argmax(axis=1))[0])
        return np.concatenate(np.array(seen[::4]))

    def _network(self) -> Network:
        assert isinstance(self.model.policy, Policy)
        return self.model.policy.network()

    def _on_rollout_start(self) -> None:
        """The network has just learned from the last rollout."""
        if self.model.num_timesteps == 0:
            self._save()
            return
        steps, now = self.model.num_timesteps, time.perf_counter()
        self._spent = self.job.spent(steps, now - self._started)
        point = self._measure(steps, now - self._started)
        due = math.floor(self._spent * self.settings.validations)
        self._stopping = self._spent >= 1 or self.interrupted
        validating = due > self._validations or self._stopping
        if validating:
            self._validations = due
            point = self._validate(point)
        self.curve.append(point)
        if validating or now - self._saved > _SAVE_SECONDS:
            self._save()
        for name, value in point._asdict().items():
            if value is not None and name != "steps":
                self.logger.record(f"curve/{name}", value)
        self.logger.dump(steps)
        self._progress(self._spent, point)

    def _on_step(self) -> bool:
        self._finished.append(self._env.finished)
        return not self._stopping

    def _measure(self, steps: int, seconds: float) -> runs.CurvePoint:
        ended, self._finished = np.concatenate(self._finished), []
        if len(ended) == 0:
            return runs.CurvePoint(steps, seconds, 0, None, None, None)
        score, wins, length = (float(ended[field].mean()) for field in ("score", "success", "steps"))
        return runs.CurvePoint(steps, seconds, len(ended), score / POINT, wins, length)

    def _validate(self, point: runs.CurvePoint) -> runs.CurvePoint:
        network = self._network()
        episodes, agent = self.settings.validation_episodes, NeuralAgent(self.game, network)
        result = evaluate(agent, self.job.env_id, episodes, self._validation_seed, **self._env_kwargs)
        if self.best is None or result.mean_return >= self.best.mean_return:
            self.best = result
            save_weights(self._folder / runs.BEST, self.game, network)
        return point._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)

    def _save(self) -> None:
        network = self._network()
        for name in (runs.LAST,) if self.best else (runs.LAST, runs.BEST):
            save_weights(self._folder / name, self.game, network)
        write_curve(self._folder, self.curve)
        self._saved = time.perf_counter()

    @contextmanager
    def _catching_ctrl_c(self) -> Iterator[None]:
        """The first Ctrl-C ends the run after the update in hand; a second ends it at once."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def interrupt(number: int, frame: object) -> None:
            if self.interrupted:
                raise KeyboardInterrupt
            self.interrupted = True

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)
