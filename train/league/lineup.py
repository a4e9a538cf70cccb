"""A league's members at play, each in some of the games of a batch."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ...agents.builtin import BuiltinActor
from ...agents.network import FloatArray
from ...agents.neural import has_a_choice, uniforms_of
from ...agents.sampling import sample
from ...envs.core.batch.actor import Actions, Actor, Turn
from ...envs.core.batch.columns import Flags
from ...envs.core.registry import Registration
from .members import League, Member, Pairing
from .styles import style_of


class Lineup(Actor):
    """One actor in which each row is played by a member. Networks draw their actions, as they did when they learned."""

    def __init__(self, entry: Registration, members: Iterable[Member] = ()) -> None:
        self._entry = entry
        self._assign(enumerate(members))

    def _assign(self, members: Iterable[tuple[int, Member]]) -> None:
        rows_of = defaultdict(list)
        for row, member in members:
            rows_of[member].append(row)
        self._rows = {member: np.array(rows) for member, rows in rows_of.items()}

    def allocate(self, count: int) -> None:
        names = self._entry.game.policies
        self._built_in = {name: BuiltinActor(self._entry, name).for_games(count, False) for name in names}
        self._states: dict[int, FloatArray] = {}
        """The networks' memories, by their width."""
        self._styles = np.zeros((count, len(self._entry.game.action_names)), np.float32)

    def start(self, turn: Turn) -> None:
        for states in self._states.values():
            states[turn.episode_start] = 0
        for actor in self._built_in.values():
            actor.start(turn)

    def choose(self, turn: Turn) -> Actions:
        actions: Actions = turn.masks.argmax(axis=1)
        choosing, drawing, logits = turn.active & has_a_choice(turn.masks), [], []
        for member, rows in self._rows.items():
            if member.network is None:
                asked = np.zeros(len(actions), bool)
                asked[rows] = turn.active[rows]
                actions[rows] = self._built_in[member.name].choose(turn._replace(active=asked))[rows]
            elif len(rows := rows[(turn.active if (width := member.network.memory_width) else choosing)[rows]]):
                states = self._states.setdefault(width, np.zeros((len(actions), width))) if width else None
                drawing.append(rows)
                logits.append(member.network.logits(turn.observations, states, rows))
        if drawing:  # All at once, since a league has dozens of members.
            rows = np.concatenate(drawing)
            styled = np.concatenate(logits) + self._styles[rows]
            actions[rows] = sample(styled, turn.masks[rows], uniforms_of(turn, rows))[0]
        return actions


class LeagueOpponent(Lineup):
    """Draws a member for each episode, and keeps the results until they are handed in. `seat` is the learner's."""

    def __init__(self, entry: Registration, league: League, seat: int) -> None:
        super().__init__(entry)
        self._league, self._seat = league, seat

    def allocate(self, count: int) -> None:
        super().allocate(count)
        self._pairings, self._results = dict[int, Pairing](), list[tuple[Pairing, bool]]()

    def start(self, turn: Turn) -> None:
        rows, seeds = np.flatnonzero(turn.episode_start).tolist(), turn.seeds.copy()
        drawn = self._league.draw(self._seat, len(rows), np.random.default_rng(seeds[rows[0]]))
        self._pairings.update(zip(rows, drawn, strict=True))
        self._assign((row, pairing.member) for row, pairing in self._pairings.items())
        seeds[rows] = [pairing.seed for pairing in drawn]
        if strength := self._league.styles:
            self._styles[rows] = [style_of(pairing.seed, self._entry.game, strength) for pairing in drawn]
        super().start(turn._replace(seeds=seeds))

    def finish(self, ended: Flags, won: Flags) -> None:
        met = [row for row in np.flatnonzero(ended).tolist() if row in self._pairings]
        self._results += [(self._pairings.pop(row), bool(won[row])) for row in met]

    def hand_in(self) -> None:
        for pairing, won in self._results:
            self._league.record(self._seat, pairing, won)
        self._results.clear()
