"""One search agent for every game: it tries each action on redrawn copies of the game, and plays them on.

The budget of playouts is spent by sequential halving: every candidate gets a few, the worse half is dropped, and so on.
All candidates meet the same dice. The guide, which is the game's best compiled policy, plays the later moves, and its
own choice stands unless another is clearly better.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.batch.batch import Batch
from ..envs.core.batch.kernels import Commands, Observations
from ..envs.core.batch.seeds import scramble
from ..envs.core.batch.states import origin_of
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Mask, import_game
from ..envs.core.playouts import Playouts
from .agent import Actions, Flags, RowAgent
from .builtin import BuiltinAgent
from .value_networks import shipped_value_network

_FEW = 5


@dataclass(frozen=True)
class SearchSettings:
    """A game's `planning` table replaces any of these."""

    budget: int = 200
    """Playouts for each move."""
    depth: int = 8
    """How many of its own moves a playout lasts. If the game is not over by then, the game's outlook scores it."""
    width: int = 16
    """The most actions that are tried for a move."""
    caution: float = 1.5
    """By how many standard errors an action must beat the guide's."""
    margin: float = 0.01
    """And by how much return on top of that. The search stops early once no action is likely to."""
    review_steps: int = 12_000_000
    """About how many steps of the rules a review spends on the playouts of a whole episode."""


WITH_A_VALUE_NETWORK: dict[str, Any] = {"depth": 4, "caution": 1.0, "margin": 0.002}
"""Playouts are shorter and smaller leads are trusted. Any shorter, and the search finds the network's errors."""


class Planner(RowAgent):
    needs_state = True

    def __init__(self, source: str, scenario: object, budget: int | None, seed: int | None) -> None:
        game = import_game(source)
        super().__init__(game, seed)
        self._guide = BuiltinAgent(source, game.guiding_policy, seed)
        self._budget = budget
        self._take_up(Batch(source, scenario))

    def _take_up(self, copies: Batch) -> None:
        game, value_network = copies.game, shipped_value_network(copies.game, copies.scenario)
        # With no guess at how a game will end, it pays to play much further.
        settings = SearchSettings(**{**({} if game.rules.outlook else {"depth": 50}), **game.planning})
        settings = replace(settings, budget=self._budget or settings.budget)
        self._copies, self._plans = copies, [(settings, Playouts(copies, seat)) for seat in range(len(game.seats))]
        if value_network:
            self._plans[0] = replace(settings, **WITH_A_VALUE_NETWORK), Playouts(copies, 0, value_network)

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys = keys
        self._moves = np.zeros(len(keys), np.int64)
        self._guide.reset(keys.tolist())

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        seats = self._seats
        actions[:] = self._guide.act_where(where, observations, masks)
        seeds = scramble(self._keys, self._moves)
        self._moves += where
        for row in np.flatnonzero(where).tolist():
            legal = np.flatnonzero((masks[row] != 0) & (self._copies.masks[seats[row]][row] != 0))
            if len(legal) > 1:
                guided = actions[row] if actions[row] in legal else legal[0]
                actions[row] = self._search(row, seats[row], legal, guided, np.random.default_rng(seeds[row]))

    def _study(self, state: Any, observations: Observations) -> None:
        if state is None:
            raise QuestGymError("the planner needs the game: call act(obs, mask, env.unwrapped.get_state())")
        copies, (scenario, seat) = self._copies, origin_of(state)
        scenario = scenario if isinstance(scenario, copies.game.scenario) else copies.scenario
        if (copies.size, copies.scenario) != (len(observations), scenario):
            self._take_up(copies := Batch(copies.source, scenario, len(observations)))
        look = copies.load(state, None)
        if seat is None:
            self._seats = self._seats_that_see(observations, look)
        else:
            copies.run(seat, look)
            self._seats = [seat] * copies.size

    def _seats_that_see(self, observations: Observations, look: Commands) -> list[int]:
        """For a whole game from `get_state`: the seat whose turn it is, unless the observation is another's."""
        copies, rows = self._copies, np.arange(self._copies.size)
        turns = copies.turns.clip(0, len(copies.masks) - 1)
        sees = np.array([(copies.run(seat, look) == observations).all(axis=1) for seat in range(len(copies.masks))])
        seats: list[int] = np.where(sees[turns, rows] | ~sees.any(axis=0), turns, sees.argmax(axis=0)).tolist()
        return seats

    def _search(self, row: int, seat: int, legal: Actions, guided: int, dice: np.random.Generator) -> int:
        (settings, playouts), idle = self._plans[seat], self._copies.game.idle_action
        others = sorted(dice.permutation(legal[legal != guided]).tolist(), key=lambda action: action != idle)
        tried = np.array([guided, *others[: max(min(settings.width, settings.budget // 2) - 1, 1)]], np.int64)
        rounds = max(math.ceil(math.log2(len(tried) - 1)), 1)
        leads = np.zeros((len(tried), 0))
        for _ in range(rounds):
            seeds = dice.integers(2**63, size=max(settings.budget // (rounds * len(tried)), 1))
            values = playouts.returns(row, tried, seeds, settings.depth)
            leads = np.hstack([leads, values - values[0]])
            if leads.shape[1] >= _FEW and (leads.mean(axis=1) + 2 * _error(leads)).max() < settings.margin:
                return guided
            kept = [0, *1 + np.argsort(-leads[1:].sum(axis=1), kind="stable")[: len(tried) // 2]]
            tried, leads = tried[kept], leads[kept]
        return int(tried[1] if leads[1].mean() > settings.caution * _error(leads)[1] + settings.margin else guided)


def _error(leads: NDArray[np.float64]) -> Any:
    return leads.std(axis=1) / math.sqrt(leads.shape[1])
