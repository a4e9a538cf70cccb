"""The policy network that a run trains: SB3's own, with standardised inputs and less overhead for each call."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from ..agents.neural import Network
from ..envs.core.loops import Observations

_FORBIDDEN = -1e8


class Standardiser(BaseFeaturesExtractor):
    """Centres and scales each feature as in a sample, once and for all, so that it can be folded into the weights."""

    mean: torch.Tensor
    gain: torch.Tensor

    def __init__(self, observation_space: spaces.Box, sample: Observations) -> None:
        super().__init__(observation_space, sample.shape[1])
        # By its deviation alone, a rare flag would be huge whenever it was set.
        spread = np.maximum(sample.std(axis=0, dtype=np.float64), np.ptp(sample, axis=0) / 2)
        self.register_buffer("mean", torch.tensor(sample.mean(axis=0, dtype=np.float64), dtype=torch.float32))
        self.register_buffer("gain", torch.tensor(1 / np.where(spread > 1e-6, spread, 1), dtype=torch.float32))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return (observations - self.mean).mul_(self.gain)


class Policy(MaskableActorCriticPolicy):
    """Computes what its parent does, without building two `torch.distributions` objects for every batch."""

    features_extractor: Standardiser

    def _judge(self, observations: Any, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """The value, and each action's log probability."""
        for_action, for_value = self.mlp_extractor(self.features_extractor(observations))
        logits = self.action_net(for_action)
        if masks is not None:
            logits = logits.masked_fill(torch.as_tensor(masks, device=logits.device) == 0, _FORBIDDEN)
        return self.value_net(for_value), logits.log_softmax(dim=1)

    def forward(
        self, obs: torch.Tensor, deterministic: bool = False, action_masks: np.ndarray | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        values, log_odds = self._judge(obs, action_masks)
        gumbel = 0 if deterministic else -torch.rand_like(log_odds).clamp_(min=1e-12).log_().neg_().log_()
        actions = (log_odds + gumbel).argmax(dim=1)
        return actions, values, log_odds.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: torch.Tensor, actions: torch.Tensor, action_masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        values, log_odds = self._judge(obs, action_masks)
        # exp() is very slow far below zero, and by -30 an action's share is nothing.
        entropy = -(log_odds.clamp(min=-30).exp() * log_odds.clamp(min=-30)).sum(dim=1)
        return values, log_odds.gather(1, actions[:, None])[:, 0], entropy

    def network(self) -> Network:
        """The acting half, for observations as the environment gives them."""
        network = Network.from_sb3(self)
        weight, bias = network.layers[0]
        mean, gain = (part.cpu().numpy() for part in (self.features_extractor.mean, self.features_extractor.gain))
        weight = weight * gain
        first = weight, (bias - weight.astype(np.float64) @ mean).astype(np.float32)
        return Network([first, *network.layers[1:]], network.activation)
