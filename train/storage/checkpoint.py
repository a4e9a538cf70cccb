"""All that a run needs to go on, in one file, so that a kill at any moment leaves a whole one."""

from dataclasses import dataclass, field
from pathlib import Path

from ...agents.loading import runs
from ...agents.network import Floats, Network
from ...agents.weights import damaged, read_tensors, write_tensors
from ..league.members import VERSION, League
from ..learners.base import Learner

FORMAT = 2


@dataclass
class RunState:
    """What a run has come to, besides its learner and its league."""

    curve: list[runs.CurvePoint] = field(default_factory=list)
    best: Network | None = None

    @property
    def last_point(self) -> runs.CurvePoint:
        return self.curve[-1] if self.curve else runs.CurvePoint(0, 0, 0, None, None, None)


def save_checkpoint(path: Path, learner: Learner, league: League | None, state: RunState) -> None:
    members, networks = league.state() if league else (None, {})
    networks |= {"best": state.best} if state.best else {}
    parts = learner.state() | {name: network.tensors for name, network in networks.items()}
    tensors = {f"{part}/{name}": tensor for part, each in parts.items() for name, tensor in each.items()}
    write_tensors(path, tensors, {"format": FORMAT, "curve": state.curve, "league": members})


def load_checkpoint(path: Path, learner: Learner, league: League | None) -> RunState:
    """Put `learner` and `league` back as they were."""
    tensors, about = read_tensors(path, "checkpoint", FORMAT)
    parts: dict[str, dict[str, Floats]] = {}
    for key, tensor in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor
    try:
        learner.restore(parts)
        curve, groups = [runs.CurvePoint(*point) for point in about["curve"]], learner.network().groups
        networks = {name: Network(each, "relu", groups) for name, each in parts.items()}
        if league and "versions" in about:  # Format 1 has only the networks of self-play.
            for i in range(about["versions"]):
                league.add(VERSION, networks[f"version {i}"])
        elif league:
            league.restore(about["league"], networks)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, "checkpoint of this run") from error
    return RunState(curve, networks.get("best"))
