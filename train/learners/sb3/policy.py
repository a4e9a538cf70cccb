"""The policy that MaskablePPO trains: `agents/network.py` in torch, with a critic."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from ....agents.network import Wiring, dense
from ....envs.core.game import Game
from ..design import Arrays, folded, groups_in, is_learned

_FORBIDDEN = -1e8


class ActorCritic(nn.Module):
    """Gives logits and values, from the tensors of `design.py`."""

    def __init__(self, game: Game, tensors: Arrays) -> None:
        super().__init__()
        self._wiring = Wiring(game, groups_in(tensors))
        self._attributes = {name: name.replace(".", "_") for name in tensors}
        for name, tensor in tensors.items():
            if is_learned(name):
                self.register_parameter(self._attributes[name], nn.Parameter(torch.tensor(tensor)))
            else:
                self.register_buffer(self._attributes[name], torch.tensor(tensor))

    def tensors(self) -> dict[str, torch.Tensor]:
        return {name: getattr(self, attribute) for name, attribute in self._attributes.items()}

    def hold_actor(self, held: bool) -> None:
        for name, parameter in self.named_parameters():
            parameter.requires_grad_(not held or name.startswith("critic"))

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        tensors = folded(self.tensors())
        summary, entities = self._wiring.encode(torch, torch.relu_, tensors, observations)
        logits = self._wiring.logits(torch, torch.relu_, tensors, summary, entities)
        return logits, dense(torch.relu_, tensors, "critic", summary)[1]

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class ActorCriticPolicy(MaskableActorCriticPolicy):
    """Computes what its parent does, without building two `torch.distributions` objects for every batch."""

    def __init__(self, *spaces_and_schedule: Any, game: Game, tensors: Arrays) -> None:
        self._design = game, tensors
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
