"""A batch as one player meets it: one seat is theirs, and an opponent plays any other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import QuestGymError
from ..game import Mask
from ..opponents import load_opponent
from ..records import Records
from ..scenario.content import key_of
from .batch import Batch
from .columns import Columns, Flags
from .dtypes import OUTSIDE
from .kernels import Command, Commands, Observations
from .seeds import scramble

_OPPONENTS_SEED = 2**62  # Past any count of steps, which is what `peek` scrambles with.


class BatchAgent(ABC):
    """An agent that is told which games it is to move in. It reads no other row, and keeps and changes no argument."""

    remembers = False

    def follow(self, steps: NDArray[np.int64]) -> None:  # noqa: B027
        """Before each move, an agent that `remembers` is told how many moves it has made in each episode."""

    def policy(self, observations: Observations, masks: Mask) -> NDArray[np.floating] | None:
        """How it leans among the actions that it is about to be asked for, if it can tell. This changes nothing."""
        return None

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
        self._has_begun = False
        self.opponent = opponent

    @property
    def opponent(self) -> object:
        """As it was named. `opposing_agent` is what then plays, unless that is a compiled policy."""
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: object) -> None:
        opponent, policies = self.game.default_opponent if opponent is None else opponent, self.game.policies
        if len(self.game.seats) == 1 and opponent is not None:
            raise QuestGymError(f"{self.game.title} is played alone, so it takes no opponent")
        agent = None
        if isinstance(opponent, str) and (name := key_of(opponent)) in policies:
            self._setup.policies[self._other_seats] = list(policies).index(name)
            self._setup.policy_reads_observation = policies[name].reads_observation
        elif len(self.game.seats) > 1:
            agent = load_opponent(opponent, self.source, self.scenario)
            self._setup.policies[self._other_seats] = OUTSIDE
        self._opponent, self.opposing_agent = opponent, agent
        if self._has_begun:
            self._seed_opponent()

    def _seed_opponent(self) -> None:
        """Not with the episodes' own seeds: the player may be the same kind of agent, seeded with those."""
        if reset := getattr(self.opposing_agent, "reset", None):
            reset(scramble(self._slots["seed"], _OPPONENTS_SEED).tolist())

    def change_scenario(self, scenario: object) -> None:
        """Every game must then begin again. An opponent that was named is loaded anew, as it may depend on it."""
        self._set_scenario(scenario)
        self.opponent = self.opponent

    def begin(
        self, seeds: Sequence[int | None], where: Flags | None = None, observations: Observations | None = None
    ) -> Observations:
        """Start new episodes, everywhere or only `where`. A game with no seed goes on from its last one."""
        commands = self.begin_commands(seeds, where)
        self._has_begun = True
        if (commands == Command.BEGIN).all():
            self._seed_opponent()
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
        if self.opposing_agent is None:
            return self.run(self.seat, commands, observations, columns)
        observations = self.run(self.seat, commands, observations)
        turns = self.turns
        while (seat := next((other for other in self._other_seats if (turns == other).any()), None)) is not None:
            waiting = turns == seat
            # A caller's own agent is handed every row, so none may be left unwritten.
            rows = waiting if isinstance(self.opposing_agent, BatchAgent) else None
            seen = self.run(seat, self.commands(Command.LOOK, rows))
            self.run(seat, self.ask(self.opposing_agent, seat, seen, waiting), seen)
        return self.run(self.seat, self.commands(Command.LOOK, commands != Command.LEAVE), observations, columns)

    def step(self, commands: Commands, observations: Observations | None = None, scenario: object = None) -> Step:
        """`play`, and reset the games that end in the same step. With a `scenario`, all end, and go on in that."""
        columns = Columns(self.game, self.size)
        observations = self.play(commands, observations, columns)
        if scenario is not None:
            columns.truncated |= ~columns.terminated
            self.change_scenario(scenario)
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
        if isinstance(agent, BatchAgent) and agent.remembers:
            agent.follow(self.reports[seat]["steps"])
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
