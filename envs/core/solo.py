"""A batch as one player meets it: the first seat is theirs, and an opponent plays any other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .batch import Batch
from .content import key_of
from .errors import QuestGymError, brief, unknown
from .loops import Command, Commands, Observations
from .seeds import scramble, seed_keys

PLAYER = 0
_OPPONENTS_SEED = 2**62  # Past any count of steps, which is what `peek` scrambles with.


class SoloBatch(Batch):
    """With `batched=False` there is one game, and agents are handed single observations."""

    def __init__(
        self,
        source: str,
        scenario: object,
        size: int = 1,
        *,
        opponent: object = None,
        batched: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(source, scenario, size, **options)
        self._batched = batched
        self._opponent: Any = None
        policies = self.game.policies
        opponent = self.game.default_opponent if opponent is None else opponent
        if len(self.game.seats) == 1:
            if opponent is not None:
                raise QuestGymError(f"{self.game.title} is played alone, so it takes no opponent")
        elif isinstance(opponent, str):
            if (name := key_of(opponent)) not in policies:
                raise QuestGymError(unknown("built-in opponent", opponent, policies))
            self.setup.policies[PLAYER + 1 :] = list(policies).index(name)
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

    def begin_at(self, state: Any, seed: int = 0) -> Observations:
        """Start every game from a state of the game's own record, which the caller has checked, such as a save."""
        self.begin([seed] * self.size)
        self.slots["state"] = state
        return self.play(self.commands(Command.LOOK))

    def play(self, commands: Commands, observations: Observations | None = None) -> Observations:
        """Carry out the player's commands and the opponent's replies, and return what the player then sees."""
        observations = self.run(PLAYER, commands, observations)
        if self._opponent is None:
            return observations
        while (seat := int(self.slots["turn"].max())) > PLAYER:
            waiting = self.slots["turn"] == seat
            seen = self.run(seat, self.commands(Command.LOOK))
            self.run(seat, self.ask(self._opponent, seat, seen, waiting), seen)
        return self.run(PLAYER, self.commands(Command.LOOK, commands != Command.LEAVE), observations)

    def ask(self, agent: Any, seat: int, observations: Observations, where: NDArray[np.bool_]) -> Commands:
        """An agent's actions for the games `where` it is to move, as commands."""
        masks = self.masks[seat].copy()
        extra = [self.peek(seat)] if getattr(agent, "needs_state", False) else []
        if not self._batched:
            return np.array([self.check_action(seat, agent.act(observations[0], masks[0], *(s[0] for s in extra)))])
        if hasattr(agent, "_act_where"):
            return self.check_actions(seat, agent._act_where(where, observations, masks, *extra), where)
        return self.check_actions(seat, agent.act(observations, masks, *extra), where)

    @property
    def ended(self) -> NDArray[np.bool_]:
        reports = self.reports[PLAYER]
        ended: NDArray[np.bool_] = reports["terminated"] | reports["truncated"]
        return ended
