"""A league's members at play, each in some of the games of a batch."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.agent import Actions, Flags, RowAgent
from ...agents.builtin import BuiltinAgent
from ...agents.evaluation.episodes import play
from ...agents.loading.runs import CrossPlay
from ...agents.neural import sample
from ...envs.core.batch.columns import Columns
from ...envs.core.batch.kernels import Command, Commands, Observations
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.game import Mask, import_game
from ...envs.registry import find
from .members import League, Member, Pairing


class Lineup(RowAgent):
    """One agent in which each row is played by a member. Networks draw their actions, as they did when they learned."""

    def __init__(self, source: str, members: Sequence[Member | None]) -> None:
        super().__init__(game := import_game(source), 0)
        self._built_in = {name: BuiltinAgent(source, name, 0) for name in game.policies}
        self._members, self._groups = list(members), dict[Member, NDArray[np.intp]]()

    def seat(self, row: int, pairing: Pairing) -> None:
        """For the episode that begins there."""
        self._members[row], self._groups = pairing.member, {}
        if pairing.member.player is None:
            self._built_in[pairing.member.name].restart(row, pairing.seed)

    def _start(self, keys: NDArray[np.int64]) -> None:
        self.dice = np.random.default_rng(keys[0])
        for agent in self._built_in.values():
            agent.reset(keys.tolist())

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        if not self._groups:
            rows_of: dict[Any, list[int]] = {}
            for row, member in enumerate(self._members):
                rows_of.setdefault(member, []).append(row)
            self._groups = {member: np.array(rows) for member, rows in rows_of.items()}
        actions[:], has_a_choice = masks.argmax(axis=1), where & (masks.sum(axis=1, dtype=np.int32) > 1)
        drawing, logits = [], []
        for member, rows in self._groups.items():
            if member.player is None:
                asked = np.zeros_like(where)
                asked[rows] = where[rows]
                actions[rows] = self._built_in[member.name].act_where(asked, observations, masks)[rows]
            elif len(rows := rows[has_a_choice[rows]]):
                drawing.append(rows)
                logits.append(member.player.logits(observations[rows]))
        if drawing:
            rows = np.concatenate(drawing)
            actions[rows] = sample(np.concatenate(logits), masks[rows], self.dice.random(len(rows)))


class LeagueBatch(SingleAgentBatch):
    """Draws an opponent for each episode as it begins, and keeps the results until they are handed in."""

    def join(self, league: League) -> None:
        self.opponent = self._lineup = Lineup(self.source, [None] * self.size)
        self._league, self._pairings = league, dict[int, Pairing]()
        self._results: list[tuple[Pairing, bool]] = []

    def hand_in(self) -> None:
        for pairing, won in self._results:
            self._league.record(self.seat, pairing, won)
        self._results.clear()

    def play(
        self, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        if rows := np.flatnonzero((commands == Command.BEGIN) | (commands == Command.BEGIN_NEXT)).tolist():
            for row, pairing in zip(rows, self._league.draw(self.seat, len(rows), self._lineup.dice), strict=True):
                if commands[row] == Command.BEGIN_NEXT:
                    self._results.append((self._pairings[row], bool(self.report["success"][row])))
                self._pairings[row] = pairing
                self._lineup.seat(row, pairing)
        return super().play(commands, observations, columns)


def cross_play(
    env_id: str, env_kwargs: dict[str, Any], members: Sequence[Member], matches: int, seed: int
) -> CrossPlay:
    pairs, source = list(permutations(range(len(members)), 2)), find(env_id).source
    home, away = (Lineup(source, [members[pair[seat]] for pair in pairs for _ in range(matches)]) for seat in (0, 1))
    seeds = expand_seed(seed, len(pairs) * matches)
    result = play(home, env_id, seeds, len(seeds), env_kwargs | {"opponent": away}, lambda share: None)[0]
    wins = dict(zip(pairs, (result.outcomes == "win").reshape(-1, matches).mean(axis=1).round(3).tolist(), strict=True))
    places = range(len(members))
    return CrossPlay([each.name for each in members], [[wins.get((i, j)) for j in places] for i in places], matches)
