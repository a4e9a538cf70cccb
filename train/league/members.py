"""Who is in a league, how hard each has lately been, and so how often each is met."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...agents.network import Network
from ...envs.core.game import Game

BUILT_IN, VERSION = "built-in", "version"
_SHARES = {BUILT_IN: 0.6, VERSION: 0.4}
_AT_FIRST, _EASIEST, _FORGETTING = 0.5, 0.03, 0.01
_REMATCHES, _MOST_REMATCH_SEEDS = 0.6, 256


@dataclass(eq=False)
class Member:
    """The lists are by the learner's seat."""

    name: str
    kind: str
    network: Network | None = None
    losses: list[float] = field(default_factory=list)
    """The share of recent matches that the learner did not win."""
    rematch_seeds: list[list[int]] = field(default_factory=list)
    """The seeds with which it won. To `blind` each is another bot, and to a network another style."""


class Pairing(NamedTuple):
    member: Member
    seed: int


class League:
    """Threads may `draw` at the same time, while nothing else is called."""

    def __init__(self, game: Game, size: int, with_built_ins: bool, styles: float = 0) -> None:
        self.game, self._size, self.styles = game, size, styles
        self.members: list[Member] = []
        self._versions = 0
        for name in game.policies if with_built_ins else ():
            self._enter(name, BUILT_IN, None)

    def _enter(self, name: str, kind: str, network: Network | None) -> Member:
        seats = self.game.seats
        self.members.append(Member(name, kind, network, [_AT_FIRST for _ in seats], [[] for _ in seats]))
        return self.members[-1]

    def add(self, network: Network) -> None:
        """As a past version. When there are enough, the easiest leaves."""
        if len(others := self.hardest()) >= self._size:
            self.members.remove(others[-1])
        self._versions += 1
        self._enter(f"{VERSION} {self._versions}", VERSION, network)

    def hardest(self) -> list[Member]:
        """The past versions. Of equals, the newest comes first."""
        return sorted((it for it in self.members[::-1] if it.kind == VERSION), key=lambda it: -sum(it.losses))

    def draw(self, seat: int, count: int, rng: np.random.Generator) -> list[Pairing]:
        """Each kind has a fixed share of the matches. Within it, members are met in proportion to the losses."""
        kinds = np.array([each.kind for each in self.members])
        weights = np.array([each.losses[seat] + _EASIEST for each in self.members])
        for kind, share in _SHARES.items():
            weights[kinds == kind] *= share / max(weights[kinds == kind].sum(), _EASIEST)
        pairings = []
        for member in (self.members[i] for i in rng.choice(len(weights), count, p=weights / weights.sum())):
            is_rematch = (seeds := member.rematch_seeds[seat]) and rng.random() < _REMATCHES
            pairings.append(Pairing(member, int(rng.choice(seeds) if is_rematch else rng.integers(2**48))))
        return pairings

    def record(self, seat: int, pairing: Pairing, won: bool) -> None:
        """A seed gets one more rematch for each loss to it, and one fewer for each win."""
        member, seeds = pairing.member, pairing.member.rematch_seeds[seat]
        member.losses[seat] += _FORGETTING * ((not won) - member.losses[seat])
        if won and pairing.seed in seeds:
            seeds.remove(pairing.seed)
        elif not won and (member.kind == BUILT_IN or self.styles):
            seeds[:] = [*seeds, pairing.seed][-_MOST_REMATCH_SEEDS:]

    def state(self) -> tuple[dict[str, Any], dict[str, Network]]:
        """What JSON can hold, and the networks by name."""
        members = {each.name: [each.kind, each.losses, each.rematch_seeds] for each in self.members}
        networks = {each.name: each.network for each in self.members if each.network}
        return {"joined": {VERSION: self._versions}, "members": members}, networks

    def restore(self, state: Mapping[str, Any], network_of: Callable[[str], Network]) -> None:
        """Raises `KeyError`, `TypeError` or `ValueError` if it is not what `state` gave."""
        self.members, self._versions = [], int(state["joined"][VERSION])
        for name, (kind, losses, rematches) in dict(state["members"]).items():
            kind = VERSION if kind == "exploiter" else kind  # Earlier releases trained those.
            if kind not in _SHARES or (kind == BUILT_IN and name not in self.game.policies):
                raise ValueError(name)
            member = self._enter(name, kind, None if kind == BUILT_IN else network_of(name))
            for seat, _, lost, seeds in zip(range(len(losses)), self.game.seats, losses, rematches, strict=True):
                member.losses[seat] = min(1.0, max(0.0, lost))
                member.rematch_seeds[seat] = [abs(int(each)) for each in seeds]
