"""All that a run needs to go on, in one file, so that a kill at any moment leaves a whole one."""

from dataclasses import dataclass, field
from pathlib import Path

from ...agents.loading import runs
from ...agents.network import Floats, Network
from ...agents.weights import damaged, read_tensors, write_tensors
from ..learners.base import Learner

FORMAT = 1


@dataclass
class RunState:
    """What a run has come to, besides its learner."""

    curve: list[runs.CurvePoint] = field(default_factory=list)
    best: Network | None = None
    versions: list[Network] = field(default_factory=list)
    """The pool of self-play."""

    @property
    def last_point(self) -> runs.CurvePoint:
        return self.curve[-1] if self.curve else runs.CurvePoint(0, 0, 0, None, None, None)


def save_checkpoint(path: Path, learner: Learner, state: RunState) -> None:
    parts = learner.state() | ({"best": state.best.tensors} if state.best else {})
    parts |= {f"version {i}": network.tensors for i, network in enumerate(state.versions)}
    tensors = {f"{part}/{name}": tensor for part, each in parts.items() for name, tensor in each.items()}
    write_tensors(path, tensors, {"format": FORMAT, "curve": state.curve, "versions": len(state.versions)})


def load_checkpoint(path: Path, learner: Learner) -> RunState:
    """Put `learner` back as it was."""
    tensors, about = read_tensors(path, "checkpoint", FORMAT)
    parts: dict[str, dict[str, Floats]] = {}
    for key, tensor in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor
    try:
        learner.restore(parts)
        curve, groups = [runs.CurvePoint(*point) for point in about["curve"]], learner.network().groups
        versions = [Network(parts[f"version {i}"], "relu", groups) for i in range(about["versions"])]
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, "checkpoint of this run") from error
    return RunState(curve, Network(parts["best"], "relu", groups) if "best" in parts else None, versions)
