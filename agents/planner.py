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

from ..envs.core import metering
from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.batch.batch import Batch
from ..envs.core.batch.kernels import Commands, Observations
from ..envs.core.batch.playouts import Playouts
from ..envs.core.batch.seeds import scramble
from ..envs.core.batch.states import as_slots, origin_of
from ..envs.core.errors import QuestGymError
from ..envs.core.levels import Levels, known_scenario
from ..envs.core.records import Records
from ..envs.core.task import Task
from .builtin import BuiltinActor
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


class Planner(Actor):
    needs_state = is_built_in = True
    source = metering.BUILT_IN

    def __init__(self, task: Task, budget: int | None, is_plain: bool = False) -> None:
        """If it `is_plain`, it uses no value network."""
        self._task, self._budget, self._is_plain = Task(task.entry, task.scenario, task.opponent_name), budget, is_plain

    def allocate(self, count: int) -> None:
        self._guide = BuiltinActor(self._task.entry, self._task.game.guiding_policy).for_games(count, False)
        self._set_task(self._task, count)

    def _set_task(self, task: Task, count: int) -> None:
        game, copies = task.game, Batch(task, count)
        value_network = None if self._is_plain else shipped_value_network(task)
        # With no guess at how a game will end, it pays to play much further.
        settings = SearchSettings(**{**({} if game.rules.outlook else {"depth": 50}), **game.planning})
        settings = replace(settings, budget=self._budget or settings.budget)
        self._copies, self._plans = copies, [(settings, Playouts(copies, seat)) for seat in range(len(game.seats))]
        if value_network:
            self._plans[0] = replace(settings, **WITH_A_VALUE_NETWORK), Playouts(copies, 0, value_network)

    def choose(self, turn: Turn) -> Actions:
        seats, seeds = self._load(turn), scramble(turn.seeds, turn.steps)
        actions: Actions = self._guide.act(turn)
        for row in np.flatnonzero(turn.active).tolist():
            legal = np.flatnonzero((turn.masks[row] != 0) & (self._copies.masks[seats[row]][row] != 0))
            if len(legal) > 1:
                guided = actions[row] if actions[row] in legal else legal[0]
                actions[row] = self._search(row, seats[row], legal, guided, np.random.default_rng(seeds[row]))
        return actions

    def _load(self, turn: Turn) -> list[int]:
        """Copy in the games, which may be of another scenario than the last. Returns its seat in each."""
        if turn.states is None:
            raise QuestGymError("the planner needs the game: call act(obs, mask, env.unwrapped.get_state())")
        known = self._copies.task
        games = as_slots(known.game, turn.states, "the planner")
        scenario, (seat, opponent) = self._scenario_of(games), origin_of(known.game, games[0])
        if scenario is not known.scenario or opponent != known.compiled_opponent:
            unknown = "<unknown>" if known.game.seats[1:] else None
            self._set_task(Task(known.entry, scenario, opponent or unknown), self._copies.size)
        look = self._copies.load(games, None)
        if seat is None:
            return self._seats_that_see(turn.observations, look)
        self._copies.run(seat, look)
        return [seat] * self._copies.size

    def _scenario_of(self, games: Records) -> Any:
        """Its own, if that fits them or no other is known."""
        wanted, own = set(games["scenario"].tolist()), self._copies.task.scenario
        found = list(map(known_scenario, wanted))
        if None in found or wanted.issubset(self._copies.levels["fingerprint"].tolist()):
            return own
        return Levels(found) if found[1:] else found[0]

    def _seats_that_see(self, observations: Observations, look: Commands) -> list[int]:
        """For a whole game from `get_state`: the seat whose turn it is, unless the observation is another's."""
        copies, rows = self._copies, np.arange(self._copies.size)
        turns = copies.turns.clip(0, len(copies.masks) - 1)
        sees = np.array([(copies.run(seat, look) == observations).all(axis=1) for seat in range(len(copies.masks))])
        seats: list[int] = np.where(sees[turns, rows] | ~sees.any(axis=0), turns, sees.argmax(axis=0)).tolist()
        return seats

    def _search(self, row: int, seat: int, legal: Actions, guided: int, rng: np.random.Generator) -> int:
        (settings, playouts), idle = self._plans[seat], self._copies.game.idle_action
        others = sorted(rng.permutation(legal[legal != guided]).tolist(), key=lambda action: action != idle)
        tried = np.array([guided, *others[: max(min(settings.width, settings.budget // 2) - 1, 1)]], np.int64)
        rounds = max(math.ceil(math.log2(len(tried) - 1)), 1)
        leads = np.zeros((len(tried), 0))
        for _ in range(rounds):
            seeds = rng.integers(2**63, size=max(settings.budget // (rounds * len(tried)), 1))
            values = playouts.returns(row, tried, seeds, settings.depth)
            leads = np.hstack([leads, values - values[0]])
            if leads.shape[1] >= _FEW and (leads.mean(axis=1) + 2 * _error(leads)).max() < settings.margin:
                return guided
            kept = [0, *1 + np.argsort(-leads[1:].sum(axis=1), kind="stable")[: len(tried) // 2]]
            tried, leads = tried[kept], leads[kept]
        return int(tried[1] if leads[1].mean() > settings.caution * _error(leads)[1] + settings.margin else guided)


def _error(leads: NDArray[np.float64]) -> Any:
    return leads.std(axis=1) / math.sqrt(leads.shape[1])
