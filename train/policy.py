"""The policy that a run trains: `agents/network.py` in torch, with a critic, behind Stable-Baselines3's interface."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from ..agents.network import Network, Tensors, Wiring, dense
from ..envs.core.batch.kernels import Observations
from ..envs.core.game import Game
from .settings import PPOSettings

_FORBIDDEN = -1e8
_QUIET = 0.01  # The gain of the last layers, so that play starts out uniform.


class ActorCritic(nn.Module):
    """Gives logits and values. Each feature is centred and scaled as in `sample`, by folding that into the weights."""

    def __init__(self, game: Game, settings: PPOSettings, sample: Observations) -> None:
        super().__init__()
        subjects = game.subjects if settings.thing_width else ()
        self.groups = tuple(dict.fromkeys(entity.rpartition("_")[0] for each in subjects for entity in each))
        self._wiring = Wiring(game, self.groups)
        self._names: dict[str, str] = {}
        self._scaled = {**{name: name for name in self.groups}, "layers.0": "summary"}  # Layers, and their inputs.
        width, votes, actions = settings.thing_width, settings.scorer_width, len(game.action_names)
        for group in self._wiring.groups:
            self._add_weight(f"{group.name}.weight", width, group.width, 1)
            self._add(f"{group.name}.bias", torch.zeros(group.count, width))
            self._add_weight(f"{group.name}.vote", votes, width, 1)
            self._add_scaling(group.name, sample[:, group.features].reshape(-1, group.width))
        summary = self._add_scaling("summary", sample[:, self._wiring.others], width * len(self.groups))
        for name, outputs, gain in (("layers", actions, _QUIET), ("critic", 1, 1)):
            for i, (ins, outs) in enumerate(pairwise([summary, *settings.hidden_layers, outputs])):
                self._add_weight(f"{name}.{i}.weight", outs, ins, gain if i == len(settings.hidden_layers) else 2**0.5)
                self._add(f"{name}.{i}.bias", torch.zeros(outs))
        if self.groups:
            entities = [f"{group.name}_{i + 1}" for group in self._wiring.groups for i in range(group.count)]
            links = [[*(entity in each for entity in entities), True] for each in subjects]
            self._add("scorer.subjects", torch.tensor(links, dtype=torch.float32), learned=False)
            self._add_weight("scorer.vote", votes, settings.hidden_layers[-1], 1)
            self._add("scorer.bias", torch.zeros(actions, votes))
            self._add("scorer.weight", torch.randn(votes) * 10 * _QUIET / math.sqrt(votes))

    def _add(self, name: str, tensor: torch.Tensor, learned: bool = True) -> None:
        self._names[name] = attribute = name.replace(".", "_")
        if learned:
            self.register_parameter(attribute, nn.Parameter(tensor))
        else:
            self.register_buffer(attribute, tensor)

    def _add_weight(self, name: str, outputs: int, inputs: int, gain: float) -> None:
        self._add(name, nn.init.orthogonal_(torch.empty(outputs, inputs), gain))

    def _add_scaling(self, name: str, sample: Observations, sums: int = 0) -> int:
        """For `sums` sums of encodings, then the columns of `sample`. Returns how many inputs that is."""
        # By its deviation alone, a rare flag would be huge whenever it was set.
        spread = np.maximum(sample.std(axis=0, dtype=np.float64), np.ptp(sample, axis=0) / 2)
        mean = np.concatenate([np.zeros(sums), sample.mean(axis=0, dtype=np.float64)])
        gain = np.concatenate([np.full(sums, 0.5), 1 / np.where(spread > 1e-6, spread, 1)])
        for part, values in (("mean", mean), ("gain", gain)):
            self._add(f"{name}.{part}", torch.tensor(values, dtype=torch.float32), learned=False)
        return len(mean)

    def _tensor(self, name: str) -> torch.Tensor:
        tensor: torch.Tensor = getattr(self, self._names[name])
        return tensor

    def tensors(self) -> Tensors:
        """For observations as the environment gives them."""
        tensors = {name: self._tensor(name) for name in self._names}
        for layer, inputs in {**self._scaled, "critic.0": "summary"}.items():
            weight = tensors[f"{layer}.weight"] = tensors[f"{layer}.weight"] * tensors[f"{inputs}.gain"]
            tensors[f"{layer}.bias"] = tensors[f"{layer}.bias"] - weight @ tensors[f"{inputs}.mean"]
        return tensors

    def network(self) -> Network:
        """A copy of the acting half."""
        tensors = {
            name: tensor.detach().cpu().numpy().copy()
            for name, tensor in self.tensors().items()
            if not name.startswith("critic") and not name.endswith(("mean", "gain"))
        }
        return Network(tensors, "relu", self.groups)

    @torch.no_grad()
    def take_over(self, network: Network) -> None:
        """Act as `network` does, which has the same shape."""
        for name, tensor in network.tensors.items():
            self._tensor(name).copy_(torch.tensor(tensor))
        for layer, inputs in self._scaled.items():
            self._tensor(f"{layer}.bias").add_(self._tensor(f"{layer}.weight") @ self._tensor(f"{inputs}.mean"))
            self._tensor(f"{layer}.weight").div_(self._tensor(f"{inputs}.gain"))

    def hold_actor(self, held: bool) -> None:
        for name, parameter in self.named_parameters():
            parameter.requires_grad_(not held or name.startswith("critic"))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        tensors = self.tensors()
        summary, entities = self._wiring.encode(torch, torch.relu_, tensors, observations)
        logits = self._wiring.logits(torch, torch.relu_, tensors, summary, entities)
        return logits, dense(torch.relu_, tensors, "critic", summary)[1]

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class ActorCriticPolicy(MaskableActorCriticPolicy):
    """Computes what its parent does, without building two `torch.distributions` objects for every batch."""

    def __init__(self, *spaces_and_schedule: Any, game: Game, settings: PPOSettings, sample: Observations) -> None:
        self._design = game, settings, sample
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor: Any = ActorCritic(*self._design)
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _evaluate(self, observations: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """The value, and each action's log probability."""
        logits, values = self.mlp_extractor(observations)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=logits.device) == 0, _FORBIDDEN)
        return values, logits.log_softmax(dim=1)

    def forward(
        self, obs: torch.Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        values, log_odds = self._evaluate(obs, action_masks)
        gumbel = 0 if deterministic else -torch.rand_like(log_odds).clamp_(min=1e-12).log_().neg_().log_()
        actions = (log_odds + gumbel).argmax(dim=1)
        return actions, values, log_odds.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: torch.Tensor, actions: torch.Tensor, action_masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        values, log_odds = self._evaluate(obs, action_masks)
        bounded = log_odds.clamp(min=-30)  # exp() is very slow far below zero, and by -30 an action's share is nothing.
        return values, log_odds.gather(1, actions[:, None])[:, 0], -(bounded.exp() * bounded).sum(dim=1)
