"""The one way in which anything that plays is called. `agents/` adapts every kind of agent to it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import ServerError
from ..game import Mask
from ..limits import MAX_GAMES
from .columns import Flags
from .kernels import Observations

Actions = NDArray[np.int64]


class Turn(NamedTuple):
    """A row for each game. An actor reads only those that are `active`, and keeps and changes none of these arrays."""

    observations: Observations
    masks: Mask
    episode_start: Flags
    """Where this is the actor's first move of an episode."""
    active: Flags
    """Where it must move."""
    seeds: NDArray[np.int64]
    """One for each episode, from which all of the actor's chance must follow."""
    steps: NDArray[np.int64]
    """The moves that it has made in each."""
    states: Any = None
    """For one that `needs_state`: copies of the games, with their dice and hidden facts redrawn."""
    events: Any = None
    """For one that `needs_events`: a list of those in each game since it last moved there."""


class Reply(NamedTuple):
    """What a language model wrote."""

    text: str
    is_valid: bool


class NoMoveError(ServerError):
    """A model's server gave no whole reply in some games. The `actions` hold for the others."""

    def __init__(self, actions: Actions, failures: Mapping[int, tuple[str, str]]) -> None:
        """By row, a word for the cause, and what to change."""
        super().__init__(actions, failures)
        self.actions, self.failures = actions, failures

    def __str__(self) -> str:
        return "a model's reply was {} twice; {}".format(*next(iter(self.failures.values())))


class Batching(Enum):
    """Which games an actor can play at once, and still play each as it would alone."""

    ANY = "any"
    IN_STEP = "those that start together, and in which it moves at every step"
    NONE = "one at a time"


class Actor(ABC):
    """Callers read these attributes, and never ask its class."""

    needs_state = needs_events = is_built_in = False
    source = ""
    """Whose knowledge it plays from, if that is ours, as `metering` names it."""
    deterministic = True
    """Whether a network or a model takes its likeliest action."""
    has_known_odds = False
    """Whether it has no memory, and so the solver can follow it: by its `policy`, unless it is `deterministic`."""
    reads_the_clock = True
    thinks_in_batches = False
    """Whether one call for many games takes it little longer than one for a single game."""
    needs_reset = False
    """Whether it has a memory, and so must be told where an episode starts."""
    network: Any = None
    """If it is one of our networks."""
    agent: Any = None
    """If it is a user's `Agent`."""
    batching = Batching.ANY
    most_games = MAX_GAMES
    """That an evaluation should give it at once."""
    replies: Mapping[int, list[Reply]] = MappingProxyType({})
    """By row, those behind its last moves."""
    model_settings: Mapping[str, Any] = MappingProxyType({})
    """Of a language model: those that can change its replies."""
    warnings: tuple[str, ...] = ()
    """Reasons to doubt its score."""
    notes: tuple[str, ...] = ()
    """What else a reader of its score should know."""

    def for_games(self, count: int | None, in_step: bool) -> "Actor":
        """One like it, with a memory of its own for that many games. `None` is an environment that is no batch."""
        actor = copy(self)
        actor.allocate(count or 1)
        return actor

    def with_own_agent(self) -> "Actor":
        """For another game or seat, whose memory must be apart."""
        return self

    def act(self, turn: Turn) -> Any:
        """An action for each row."""
        if np.count_nonzero(turn.episode_start):
            self.start(turn)
        return self.choose(turn)

    @abstractmethod
    def choose(self, turn: Turn) -> Any: ...

    def allocate(self, count: int) -> None:  # noqa: B027
        """Make any memory."""

    def start(self, turn: Turn) -> None:  # noqa: B027
        """Clear it where an episode starts."""

    def finish(self, ended: Flags, won: Flags) -> None:  # noqa: B027
        """An opponent in training hears which episodes have ended, and where it was beaten."""

    def policy(self, turn: Turn) -> NDArray[np.floating] | None:
        """The probability that it gives each action, if it can tell. This changes nothing."""
        return None
