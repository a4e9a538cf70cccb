"""All that a run needs to go on, in one file, so that a kill at any moment leaves a whole one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from ..agents.loading import runs
from ..agents.network import Floats, Network
from ..agents.weights import damaged, read_tensors, write_tensors
from .policy import ActorCriticPolicy

FORMAT = 1


@dataclass
class RunState:
    """What a run has come to, besides its policy."""

    curve: list[runs.CurvePoint] = field(default_factory=list)
    best: Network | None = None
    versions: list[Network] = field(default_factory=list)
    """The pool of self-play."""

    @property
    def last_point(self) -> runs.CurvePoint:
        return self.curve[-1] if self.curve else runs.CurvePoint(0, 0, 0, None, None, None)


def save_checkpoint(path: Path, policy: ActorCriticPolicy, state: RunState) -> None:
    parts: dict[str, Any] = {"policy": policy.state_dict(), **({"best": state.best.tensors} if state.best else {})}
    parts |= {f"adam {name}": policy.optimizer.state.get(part, {}) for name, part in policy.named_parameters()}
    parts |= {f"version {i}": network.tensors for i, network in enumerate(state.versions)}
    tensors = {
        f"{part}/{name}": torch.as_tensor(tensor).cpu().numpy()
        for part, each in parts.items()
        for name, tensor in each.items()
    }
    write_tensors(path, tensors, {"format": FORMAT, "curve": state.curve, "versions": len(state.versions)})


def load_checkpoint(path: Path, policy: ActorCriticPolicy) -> RunState:
    """Put `policy` and its optimiser back as they were."""
    tensors, about = read_tensors(path, "checkpoint", FORMAT)
    parts: dict[str, dict[str, Floats]] = {}
    for key, tensor in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor

    def for_torch(part: str) -> dict[str, torch.Tensor]:
        return {name: torch.tensor(tensor, device=policy.device) for name, tensor in parts.get(part, {}).items()}

    def network(part: str) -> Network:
        return Network(parts[part], "relu", policy.mlp_extractor.groups)

    try:
        policy.load_state_dict(for_torch("policy"))
        for name, parameter in policy.named_parameters():
            policy.optimizer.state[parameter] = for_torch(f"adam {name}")
        curve = [runs.CurvePoint(*point) for point in about["curve"]]
        versions = [network(f"version {i}") for i in range(about["versions"])]
    except (KeyError, TypeError, RuntimeError) as error:
        raise damaged(path, "checkpoint of this run") from error
    return RunState(curve, network("best") if "best" in parts else None, versions)
