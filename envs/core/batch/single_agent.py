"""A batch as one player meets it: one seat is theirs, and an opponent plays any other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import QuestGymError, brief, unknown
from ..game import Mask
from ..records import Records
from ..scenario.content import key_of
from .batch import Batch
from .columns import Columns
from .kernels import Command, Commands, Observations
from .seeds import scramble, seed_keys

_OPPONENTS_SEED = 2**62  # Past any count of steps, which is what `peek` scrambles with.


class SingleAgentBatch(Batch):
    """With `batched=False` there is one game, and agents are handed single observations."""

    def __init__(
        self,
        source: str,
        scenario: object,
        size: int = 1,
        *,
        opponent: object = None,
        seat: int = 0,
        batched: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(source, scenario, size, **options)
        self.seat = seat
        self._batched = batched
        self._other_seats = [other for other in range(len(self.game.seats)) if other != seat]
        self._opponent: Any = None
        policies = self.game.policies
        opponent = self.game.default_opponent if opponent is None else opponent
        if len(self.game.seats) == 1:
            if opponent is not None:
                raise QuestGymError(f"{self.game.title} is played alone, so it takes no opponent")
        elif isinstance(opponent, str):
            if (name := key_of(opponent)) not in policies:
                raise QuestGymError(unknown("built-in opponent", opponent, policies))
            self.setup.policies[self._other_seats] = list(policies).index(name)
            self.setup.policy_reads_observation = policies[name].reads_observation
        elif callable(getattr(opponent, "act", None)):
            self._opponent = opponent
        else:
            raise QuestGymError(f"an opponent is a built-in one's name or an object with act(), not {brief(opponent)}")

    def begin(self, seeds: Sequence[int | None], where: NDArray[np.bool_] | None = None) -> Observations:
        """Start new episodes, everywhere or only `where`. A game with no seed goes on from its last one."""
        commands = self.commands(Command.LOOK)
        rows = np.arange(self.size) if where is None else np.flatnonzero(where)
        seeded = [row for row in rows.tolist() if seeds[row] is not None]
        self.slots["seed"][seeded] = seed_keys(seed for row in seeded if (seed := seeds[row]) is not None)
        commands[rows] = Command.BEGIN_NEXT
        commands[seeded] = Command.BEGIN
        if len(seeded) == self.size and hasattr(self._opponent, "reset"):
            # Not the episodes' own seeds: the player may be the same kind of agent, seeded with those.
            self._opponent.reset(scramble(self.slots["seed"], _OPPONENTS_SEED).tolist())
        return self.play(commands)

    def begin_at(self, state: Any) -> Observations:
        """Start every game from a state of the game's own record, which the caller has checked, such as a save."""
        self.begin([0] * self.size)
        self.slots["state"] = state
        return self.play(self.commands(Command.LOOK))

    def play(
        self, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Carry out the player's commands and the opponent's replies, and return what the player then sees."""
        if self._opponent is None:
            return self.run(self.seat, commands, observations, columns)
        observations = self.run(self.seat, commands, observations)
        turns = self.slots["turn"]
        while (seat := next((other for other in self._other_seats if (turns == other).any()), None)) is not None:
            waiting = turns == seat
            # A caller's own agent is handed every row, so none may be left unwritten.
            seen = self.run(seat, self.commands(Command.LOOK, waiting if _skips_rows(self._opponent) else None))
            self.run(seat, self.ask(self._opponent, seat, seen, waiting), seen)
        return self.run(self.seat, self.commands(Command.LOOK, commands != Command.LEAVE), observations, columns)

    def ask(self, agent: Any, seat: int, observations: Observations, where: NDArray[np.bool_]) -> Commands:
        """An agent's actions for the games `where` it is to move, as commands."""
        masks = self.masks[seat] if self._batched and _skips_rows(agent) else self.masks[seat].copy()
        extra = [self.peek(seat)] if getattr(agent, "needs_state", False) else []
        if not self._batched:
            return np.array([self.check_action(seat, agent.act(observations[0], masks[0], *(s[0] for s in extra)))])
        if _skips_rows(agent):
            return self.check_actions(seat, agent._act_where(where, observations, masks, *extra), where)
        return self.check_actions(seat, agent.act(observations, masks, *extra), where)

    @property
    def report(self) -> Records:
        """How each game stands for the player."""
        return self.reports[self.seat]

    @property
    def mask(self) -> Mask:
        return self.masks[self.seat]

    @property
    def ended(self) -> NDArray[np.bool_]:
        return self.ended_for(self.seat)


def _skips_rows(agent: object) -> bool:
    return hasattr(agent, "_act_where")
