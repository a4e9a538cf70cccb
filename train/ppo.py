"""One run of MaskablePPO, into a run folder."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger
from torch.utils.tensorboard import SummaryWriter

from ..agents import evaluate
from ..agents.evaluation.episodes import open_batch
from ..agents.loading import runs
from ..agents.loading.load import with_opponent
from ..agents.network import Network
from ..agents.neural import NeuralAgent
from ..agents.weights import save_weights
from ..envs.core.batch.kernels import Observations, outputs_of
from ..envs.core.batch.seeds import scramble, seed_keys
from ..envs.core.errors import QuestGymError
from ..envs.registry import find
from .checkpoint import RunState, load_checkpoint, save_checkpoint
from .devices import choose_device
from .policy import ActorCritic, ActorCriticPolicy
from .run_folder import curve_point, write_curve, write_settings, writing_to
from .self_play import Pool
from .settings import SELF, RunSpec
from .vec_env import Buffer, TrainingEnv
from .warm_start import CRITIC_FIRST

Progress = Callable[[float, runs.CurvePoint], object]
_SAVE_SECONDS = 10
_SAMPLE_STEPS = 128
_SAMPLE_ROWS = 16_384


class Run(BaseCallback):
    """Making one checks the job and writes nothing. As SB3's callback, it ends the run and keeps its record."""

    def __init__(self, job: RunSpec, opponent: object = None, start: Network | None = None) -> None:
        """`opponent` stands in for the job's own, where that names a file on another machine. `start` is the job's."""
        super().__init__()
        self.game, self.settings = find(job.env_id).game, job.settings
        self.job = replace(job, device=choose_device(job.device, job.settings, len(self.game.features)))
        self.state, self._start = RunState(), start
        if start and _shapes(start) != _shapes(
            ActorCritic(self.game, job.settings, outputs_of(self.game)[0]).network()
        ):
            raise QuestGymError(f"the network of {job.start} has other layers than these settings give")
        # Neither is the job's own seed, so that `evaluate` with that seed plays episodes that training never saw.
        self._seed, self._validation_seed = (scramble(seed_keys([job.seed]), np.arange(2)) % 2**32).tolist()
        self._pool = Pool(self.game, job.settings.pool_size, self._seed) if job.opponent == SELF else None
        if self._pool and len(self.game.seats) == 1:
            raise QuestGymError(f"{self.game.title} is played alone, so it has no self-play")
        opponent = None if self._pool else opponent or job.opponent
        self._env_kwargs = with_opponent(job.env_id, {"scenario": job.scenario, "opponent": opponent})
        self._env = self._open(self._pool)
        self._started = self._saved = self._spent = 0.0

    def _open(self, opponent: object = None) -> TrainingEnv:
        """In self-play the learner takes each seat in an equal share of the games."""
        seats = len(self.game.seats) if self._pool else 1
        options = {**self._env_kwargs, "shaping": self.settings.shaping, "shaping_discount": self.settings.gamma}
        options["opponent"] = opponent or options["opponent"]
        size = max(self.settings.games // seats, 1)
        batches = [open_batch(self.job.env_id, size, seat=seat, **options) for seat in range(seats)]
        return TrainingEnv(batches, self.settings.win_bonus)

    def learn(self, folder: Path, progress: Progress = lambda spent, point: None) -> None:
        """Train until the budget is spent, from the folder's checkpoint if it has one.

        `progress` hears of each update. If it raises `KeyboardInterrupt`, the run is validated and saved first.
        """
        self._folder, self._progress = folder, progress
        threads = torch.get_num_threads()
        with writing_to(folder):
            try:
                torch.set_num_threads(self.settings.threads)  # The count changes the order of sums, and so the weights.
                self._learn(self._new_model())
            finally:
                torch.set_num_threads(threads)
                self._env.close()

    def _new_model(self) -> MaskablePPO:
        settings = self.settings
        return MaskablePPO(
            ActorCriticPolicy,
            self._env,
            n_steps=settings.steps_per_update,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            learning_rate=lambda _: settings.learning_rate * (1 - self._spent),
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy,
            rollout_buffer_class=Buffer,
            policy_kwargs={"game": self.game, "settings": settings, "sample": self._sample_observations()},
            seed=self._seed,
            device=self.job.device,
        )

    def _sample_observations(self) -> Observations:
        """What uniformly random legal play sees."""
        env, dice, seen = self._open(), np.random.default_rng(self._seed), []
        env.seed(self._seed)
        env.reset()
        for step in range(_SAMPLE_STEPS):
            masks = env.action_masks()
            observations = env.step((dice.random(masks.shape) + masks).argmax(axis=1))[0]
            if step % math.ceil(_SAMPLE_STEPS * len(masks) / _SAMPLE_ROWS) == 0:
                seen.append(observations)
        return np.concatenate(np.array(seen))

    def _learn(self, model: Any) -> None:
        self.model, self._policy = model, model.policy
        if (self._folder / runs.CHECKPOINT).exists():
            self.state = load_checkpoint(self._folder / runs.CHECKPOINT, self._policy)
        elif self._start:
            self._policy.mlp_extractor.take_over(self._start)
        last = self.state.last_point
        if last.steps:  # Games in progress are not kept, so new ones begin.
            model.set_random_seed(int(scramble(np.array([self._seed]), int(last.steps))[0] % 2**32))
        model.num_timesteps, self._spent = last.steps, self.job.spent(last.steps, last.seconds)
        if self._pool:
            for version in self.state.versions or [self._network()]:
                self._pool.add(version)
            self.state.versions = self._pool.versions
        write_settings(self._folder, self.job)
        self._save()
        if self._spent >= 1:
            return
        model.set_logger(Logger(None, [_Board(self._folder / runs.TENSORBOARD, int(last.steps))]))
        self._started = time.perf_counter() - last.seconds
        try:
            model.learn(2**62, self, log_interval=None, reset_num_timesteps=False)
        finally:
            model.logger.close()

    def _network(self) -> Network:
        network: Network = self._policy.mlp_extractor.network()
        return network

    def _on_step(self) -> bool:
        return self._spent < 1

    def _on_rollout_start(self) -> None:
        """The network has just learned from the last rollout, if there was one."""
        steps, now, curve = self.model.num_timesteps, time.perf_counter(), self.state.curve
        if self.job.start:
            self._policy.mlp_extractor.hold_actor(self._spent < CRITIC_FIRST)
        if steps == self.state.last_point.steps:
            return
        if not all(parameter.isfinite().all() for parameter in self._policy.parameters()):
            raise QuestGymError(f"training diverged after {steps:,} steps; try a lower --ppo learning_rate")
        curve.append(curve_point(steps, now - self._started, self._env.take_finished()))
        if self._pool and len(curve) % self.settings.updates_per_version == 0:
            self._pool.add(self._network())
        before, self._spent = self._spent, self.job.spent(steps, now - self._started)
        validating = math.floor(self._spent * self.settings.validations) > before * self.settings.validations
        try:
            self._progress(self._spent, curve[-1])
        except KeyboardInterrupt:
            self._record(validating=True)
            raise
        self._record(validating)

    def _record(self, validating: bool) -> None:
        if validating:
            self._validate()
        for name, value in self.state.last_point._asdict().items():
            if value is not None and name != "steps":
                self.logger.record(f"curve/{name}", value)
        self.logger.dump(self.model.num_timesteps)
        if validating or time.perf_counter() - self._saved > _SAVE_SECONDS:
            self._save()

    def _validate(self) -> None:
        network, curve = self._network(), self.state.curve
        episodes, agent = self.settings.validation_episodes, NeuralAgent(self.game, network, precision=np.float32)
        result = evaluate(agent, self.job.env_id, episodes, self._validation_seed, **self._env_kwargs)
        curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
        if runs.best_point(curve, self.settings.win_bonus) is curve[-1]:
            self.state.best = network

    def _save(self) -> None:
        """The checkpoint goes first, since all the rest can be written again from it."""
        save_checkpoint(self._folder / runs.CHECKPOINT, self._policy, self.state)
        network = self._network()
        save_weights(self._folder / runs.LAST, self.game, network)
        save_weights(self._folder / runs.BEST, self.game, self.state.best or network)
        write_curve(self._folder, self.state.curve)
        self._saved = time.perf_counter()


def _shapes(network: Network) -> dict[str, tuple[int, ...]]:
    return {name: tensor.shape for name, tensor in network.tensors.items()}


class _Board(KVWriter):
    """Tells TensorBoard to forget what a killed run logged after its last checkpoint."""

    def __init__(self, folder: Path, steps: int) -> None:
        while any(folder.glob(f"*.tfevents.{int(time.time())}.*")):  # Files are read by name, so by their second.
            time.sleep(0.05)
        self._writer = SummaryWriter(str(folder), purge_step=steps + 1)

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        for key, value in key_values.items():
            if "tensorboard" not in key_excluded[key]:
                self._writer.add_scalar(key, value, step)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
