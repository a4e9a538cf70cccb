"""All that a run needs to go on, in one file, so that a kill at any moment leaves a whole one."""

from pathlib import Path

from ...agents.loading.runs import CurvePoint
from ...agents.network import FloatArray, Network, groups_of
from ...agents.weights import damaged, read_tensors, write_tensors
from ..games import Games
from ..league.members import League
from ..learners.base import Learner

FORMAT = 3


def save_checkpoint(
    path: Path, learner: Learner, league: League | None, curve: list[CurvePoint], best: Network | None
) -> None:
    members, networks = league.state() if league else (None, {})
    networks |= {"best": best} if best else {}
    parts = learner.state() | {name: network.tensors for name, network in networks.items()}
    tensors = {f"{part}/{name}": tensor for part, each in parts.items() for name, tensor in each.items()}
    write_tensors(path, tensors, {"format": FORMAT, "curve": curve, "league": members})


def load_checkpoint(path: Path, learner: Learner, games: Games) -> tuple[list[CurvePoint], Network | None]:
    """Put the learner and any league back as they were. Returns the curve and the best network."""
    tensors, about = read_tensors(path, "checkpoint", FORMAT)
    parts: dict[str, dict[str, FloatArray]] = {}
    for key, tensor in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor

    def network(part: str) -> Network:
        return Network.of(parts[part], games.game, groups_of(games.game) if "scorer.vote" in parts[part] else ())

    try:
        learner.restore(parts)
        if games.league and "versions" in about:  # Format 1 has only the networks of self-play.
            for i in range(about["versions"]):
                games.league.add(network(f"version {i}"))
        elif games.league:
            games.league.restore(about["league"], network)
        return [CurvePoint(*point) for point in about["curve"]], network("best") if "best" in parts else None
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, "checkpoint of this run") from error
