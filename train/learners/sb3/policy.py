"""The policy that MaskablePPO trains: `agents/network.py` in torch, with a critic."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from ....agents.network import Ops, dense
from ....agents.sampling import sample
from ...network.actor_critic import ActorCritic

_FORBIDDEN = -1e8
_TORCH = Ops(torch, torch.relu_)


class TorchActorCritic(nn.Module):
    """Gives logits and values."""

    def __init__(self, design: ActorCritic) -> None:
        super().__init__()
        self._design = design
        design.map(
            lambda name, each: self.register_parameter(name.replace(".", "_"), nn.Parameter(torch.tensor(each))),
            lambda name, each: self.register_buffer(name.replace(".", "_"), torch.tensor(each)),
        )

    def model(self) -> ActorCritic:
        def own(name: str, _: object) -> Any:
            return getattr(self, name.replace(".", "_"))

        return self._design.map(own, own)

    def hold_actor(self, held: bool) -> None:
        for name, parameter in self.named_parameters():
            parameter.requires_grad_(not held or name.startswith("critic"))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        policy, critic = self.model().folded()
        passed = policy.forward(observations, _TORCH)
        return passed.logits, dense(critic, passed.dense[0], _TORCH)[-1]

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class ActorCriticPolicy(MaskableActorCriticPolicy):
    """Computes what its parent does, without building two `torch.distributions` objects for every batch."""

    def __init__(self, *spaces_and_schedule: Any, design: ActorCritic) -> None:
        self._design = design
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor: Any = TorchActorCritic(self._design)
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
        values, log_probs = self._evaluate(obs, action_masks)
        if deterministic:
            actions = log_probs.argmax(dim=1)
        else:
            rows = log_probs.numpy(force=True)
            drawn = sample(rows, (rows > _FORBIDDEN / 2).view(np.int8), torch.rand(len(rows)).numpy())[0]
            actions = torch.as_tensor(drawn, device=log_probs.device)
        return actions, values, log_probs.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: torch.Tensor, actions: torch.Tensor, action_masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        values, log_probs = self._evaluate(obs, action_masks)
        bounded = log_probs.clamp(
            min=-30
        )  # exp() is very slow far below zero, and by -30 an action's share is nothing.
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(bounded.exp() * bounded).sum(dim=1)
