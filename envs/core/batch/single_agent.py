"""A batch as one player meets it: one seat is theirs, and an opponent plays any other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import QuestGymError, brief, unknown
from ..game import Mask
from ..records import Records
from ..scenario.content import key_of
from .batch import Batch
from .columns import Columns, Flags
from .kernels import Command, Commands, Observations
from .seeds import scramble

_OPPONENTS_SEED = 2**62  # Past any count of steps, which is what `peek` scrambles with.


class BatchAgent(ABC):
    """An agent that is told which games it is to move in. It reads no other row, and keeps and changes no argument."""

    @abstractmethod
    def act_where(self, where: Flags, observations: Observations, masks: Mask, state: Any = None) -> Commands: ...


class Step(NamedTuple):
    """A step after which every game that ended has begun again."""

    observations: Observations
    """Of the new episode, where one has begun."""
    columns: Columns
    """The rewards, flags and `info` of the step itself."""
    ended: Flags
    final_observations: Observations
    """A row for each game that ended, as are the `final_reports`."""
    final_reports: Records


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
            self._setup.policies[self._other_seats] = list(policies).index(name)
            self._setup.policy_reads_observation = policies[name].reads_observation
        elif callable(getattr(opponent, "act", None)):
            self._opponent = opponent
        else:
            raise QuestGymError(f"an opponent is a built-in one's name or an object with act(), not {brief(opponent)}")

    def begin(
        self, seeds: Sequence[int | None], where: Flags | None = None, observations: Observations | None = None
    ) -> Observations:
        """Start new episodes, everywhere or only `where`. A game with no seed goes on from its last one."""
        commands = self.begin_commands(seeds, where)
        if (commands == Command.BEGIN).all() and hasattr(self._opponent, "reset"):
            # Not the episodes' own seeds: the player may be the same kind of agent, seeded with those.
            self._opponent.reset(scramble(self._slots["seed"], _OPPONENTS_SEED).tolist())
        return self.play(commands, observations)

    def begin_at(self, state: Any = None) -> Observations:
        """Start every game from the game's own record, which the caller has checked, or else from seed 0."""
        self.begin([0] * self.size)
        if state is not None:
            self.states[:] = state
        return self.play(self.commands(Command.LOOK))

    def play(
        self, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Carry out the player's commands and the opponent's replies, and return what the player then sees."""
        if self._opponent is None:
            return self.run(self.seat, commands, observations, columns)
        observations = self.run(self.seat, commands, observations)
        turns = self.turns
        while (seat := next((other for other in self._other_seats if (turns == other).any()), None)) is not None:
            waiting = turns == seat
            # A caller's own agent is handed every row, so none may be left unwritten.
            rows = waiting if isinstance(self._opponent, BatchAgent) else None
            seen = self.run(seat, self.commands(Command.LOOK, rows))
            self.run(seat, self.ask(self._opponent, seat, seen, waiting), seen)
        return self.run(self.seat, self.commands(Command.LOOK, commands != Command.LEAVE), observations, columns)

    def step(self, commands: Commands, observations: Observations | None = None) -> Step:
        """`play`, and reset the games that end in the same step."""
        columns = Columns(self.game, self.size)
        observations = self.play(commands, observations, columns)
        ended = columns.terminated | columns.truncated
        step = Step(observations, columns, ended, observations[ended], self.report[ended])
        if len(step.final_reports):
            self.play(self.commands(Command.BEGIN_NEXT, ended), observations)
        return step

    def reset_on_next_step(self) -> None:
        """From now on, the player's action in a game that has ended is ignored, and begins an episode."""
        self._setup.autoreset_seat = self.seat

    def ask(self, agent: Any, seat: int, observations: Observations, where: Flags) -> Commands:
        """An agent's actions for the games `where` it is to move, as commands."""
        extra = [self.peek(seat)] if getattr(agent, "needs_state", False) else []
        if self._batched and isinstance(agent, BatchAgent):
            return self.check_actions(seat, agent.act_where(where, observations, self.masks[seat], *extra), where)
        masks = self.masks[seat].copy()
        if not self._batched:
            return np.array([self.check_action(seat, agent.act(observations[0], masks[0], *(s[0] for s in extra)))])
        return self.check_actions(seat, agent.act(observations, masks, *extra), where)

    @property
    def report(self) -> Records:
        """How each game stands for the player."""
        return self.reports[self.seat]

    @property
    def mask(self) -> Mask:
        return self.masks[self.seat]

    @property
    def ended(self) -> Flags:
        return self.ended_for(self.seat)
