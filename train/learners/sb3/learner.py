"""sb3-contrib's MaskablePPO as a learner."""

from collections.abc import Mapping
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from ....agents.network import Network, Tensors
from ....envs.core.errors import QuestGymError, brief
from ...games import Games
from ...network.actor_critic import for_ppo
from ...settings import PPOSettings
from ...spec import RunSpec
from ..base import Iteration, Learner, check_memory
from .policy import ActorCriticPolicy
from .training_env import Buffer, TrainingEnv


class SB3Learner(Learner):
    @classmethod
    def check(cls, spec: RunSpec) -> None:
        check_memory(spec)
        try:
            torch.ones(1, device=_device_of(spec)).item()
        except Exception as error:  # Each of torch's missing back ends fails in its own way.
            raise QuestGymError(f"torch cannot use the device {brief(spec.device)} here; try --device cpu") from error

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        settings: PPOSettings = spec.settings
        self._game, self._rate, self._threads_before = games.game, 0.0, torch.get_num_threads()
        self._env = TrainingEnv(
            games.open(shaping=settings.shaping, shaping_discount=settings.gamma), settings.win_bonus
        )
        design = for_ppo(games.game, settings, games.sample(seed), seed).acting_as(start)
        self.model: Any = MaskablePPO(
            ActorCriticPolicy,
            self._env,
            n_steps=settings.steps_per_update,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            learning_rate=lambda _: self._rate,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy,
            vf_coef=settings.vf_coef,
            max_grad_norm=settings.max_grad_norm,
            rollout_buffer_class=Buffer,
            policy_kwargs={"design": design},
            device=_device_of(spec),
        )
        self.model.set_logger(Logger(None, []))
        self._policy: Any = self.model.policy
        torch.set_num_threads(settings.threads)  # The count changes the order of sums, and so the weights.

    def begin(self, seed: int) -> None:
        self.model.set_random_seed(seed)

    def iterate(self, learning_rate: float, critic_only: bool) -> Iteration:
        self._rate, steps = learning_rate, self.model.n_steps * self._env.num_envs
        self._policy.mlp_extractor.hold_actor(critic_only)
        self.model.learn(steps, log_interval=None, reset_num_timesteps=False)
        losses = {key.removeprefix("train/"): float(value) for key, value in self.model.logger.name_to_value.items()}
        return Iteration(steps, self._env.take_finished(), losses)

    def network(self) -> Network:
        def to_numpy(name: str, tensor: torch.Tensor) -> Any:
            return tensor.detach().cpu().numpy()

        network: Network = self._policy.mlp_extractor.model().map(to_numpy, to_numpy).network(self._game)
        return network

    def state(self) -> dict[str, Tensors]:
        optimizer, parameters = self._policy.optimizer, self._policy.named_parameters()
        adam = {f"adam {name}": _arrays(optimizer.state.get(parameter, {})) for name, parameter in parameters}
        return {"policy": _arrays(self._policy.state_dict()), **adam}

    def restore(self, state: Mapping[str, Tensors]) -> None:
        def for_torch(tensors: Tensors) -> dict[str, torch.Tensor]:
            return {name: torch.tensor(tensor, device=self.model.device) for name, tensor in tensors.items()}

        try:
            self._policy.load_state_dict(for_torch(state["policy"]))
        except RuntimeError as error:
            raise ValueError(error) from error
        for name, parameter in self._policy.named_parameters():
            self._policy.optimizer.state[parameter] = for_torch(state.get(f"adam {name}", {}))

    def close(self) -> None:
        torch.set_num_threads(self._threads_before)
        self._env.close()


def _device_of(spec: RunSpec) -> str:
    return "cpu" if spec.device == "auto" else spec.device


def _arrays(tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
