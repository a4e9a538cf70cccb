"""What a game tells the core about itself. Nothing else in the suite knows one game from another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from .checks.declarations import check_declarations
from .compile.decorators import inlined_rule
from .dice import Dice, roll_weighted
from .errors import is_ours
from .events import Log
from .features import Feature, features_of
from .records import Length, Record

Mask = NDArray[np.int8]

POINT = 1_000_000
"""Scores and potentials are integers: this many make a reward of 1."""

WASTED = -1
"""What the rules are handed in place of an action that the mask forbids."""


class Result(IntEnum):
    PLAYING = 0
    WON = 1
    LOST = 2
    DRAWN = 3
    TIMED_OUT = 4


class Mind(Record):
    """A built-in policy's own dice, and a memory of numbers that could be actions. Both are new each episode."""

    dice: Dice
    memory: Annotated[list[int], Length(4)]


@inlined_rule
def _always(state: Any, tables: Any, seat: int) -> bool:
    return True


@inlined_rule
def _level(state: Any, tables: Any, seat: int) -> int:
    return 0


@inlined_rule
def _leave(state: Any, tables: Any) -> None:
    pass


@inlined_rule
def _never_paused(state: Any, tables: Any) -> int:
    return 0


@inlined_rule
def _nothing_to_resume(state: Any, tables: Any, log: Log) -> None:
    pass


@inlined_rule
def _fetch_nothing(state: Any) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The compiled half of a game. Each is a `@rule` whose first arguments are the state and the scenario's tables."""

    start: Callable[[Any, Any, Log], None]
    """Set up a state that is all zeros but for its `dice`, and play on to the first decision."""
    step: Callable[[Any, Any, Any, Log], None]
    """Play `actions[seat]`, which is legal or `WASTED`, for each seat that is awaited; go on to the next decision."""
    awaits: Callable[[Any, Any, int], bool] = _always
    """Whether a seat must decide now: one seat in a game of turns, all of them in a simultaneous game."""
    result: Callable[[Any, Any, int], Result]
    score: Callable[[Any, Any, int], int]
    """A seat's return so far, in `POINT`s. Its reward is the change since it last acted."""
    potential: Callable[[Any, Any, int], int] = _level
    """How well a seat stands, within one `POINT` of zero, for reward shaping."""
    outlook: Callable[[Any, Any, int], int] | None = None
    """A guess at the score that a seat has yet to earn, for the planner. Without one it goes by the potential."""
    redraw: Callable[..., None] = _leave
    """Draw afresh whatever is hidden, among what could not be ruled out. A game for two is told by which seat."""
    observe: Callable[[Any, Any, int, Any], None]
    """Write every field of a seat's observation record."""
    mask: Callable[[Any, Any, int, Mask], None]
    """Set to 1 the legal actions of an awaited seat, in a mask of zeros."""
    is_sound: Callable[[Any, Any], bool]
    """Whether a state, which may hold any numbers at all, can be played on without leaving an array's bounds."""
    fetch: Callable[[Any], None] = _fetch_nothing
    """For speed alone, and given only the state: prefetch what most steps use beyond the state's first long array."""
    fetch_tables: Callable[[Any, Any], None] = _leave
    """Likewise, where there are many levels: prefetch what the next step will read of a large table."""

    @property
    def redraws(self) -> bool:
        return self.redraw is not _leave


@dataclass(frozen=True, kw_only=True)
class Solving:
    """What a game can tell the solver, so that fewer positions serve. It needs none of this."""

    forget: Callable[[Any, Any], None] = _leave
    """A `@rule` that gives one value to whatever can neither be observed nor matter, hidden facts included."""
    clock: tuple[str, str] | None = None
    """A counter in the state and its limit in the tables. It may be observed and scored, and decides nothing else."""
    pause: Callable[[Any, Any], int] = _never_paused
    """While the dice `is_scripted`, rules may stop before many rolls. This `@rule` is then not 0.

    Pauses that share a number above 0 roll the same dice, and agree on which rolls come to the same thing.
    """
    resume: Callable[[Any, Any, Log], None] = _nothing_to_resume
    """The `@rule` that goes on from a pause."""
    scenarios: tuple[str, ...] = ()
    """The built-in ones that are solved in a moment, so that plots can show their best return."""
    advice: str = "make the scenario's numbers smaller"
    """What to shrink in a scenario that is too large."""


@dataclass(frozen=True)
class Policy:
    """A compiled way to play, which serves as an agent and as an opponent."""

    choose: Callable[[Any, Mask, Mind], int]
    """A `@rule` from the observation record, the mask and the policy's mind to an action."""
    description: str
    reads_observation: bool = True
    """If not, an opponent's observation is never written, which saves much of a step's time."""


@inlined_rule
def _any_legal(seen: Any, mask: Mask, mind: Mind) -> int:
    return roll_weighted(mind.dice, mask)


ANY_LEGAL = Policy(_any_legal, "any legal action", reads_observation=False)


@dataclass(frozen=True)
class BlindBot:
    """It waits until a `feature` reaches a `level`, then plays on through its `cycle` for as long as that is legal."""

    cycle: tuple[int, ...]
    feature: str
    level: float


@dataclass(frozen=True)
class ExactState:
    """What PettingZoo's `state()` gives: `size` numbers from 0 to `limit`, which `read` takes from state and tables."""

    size: int
    limit: float
    read: Callable[[Any, Any], NDArray[np.float64]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    name: str
    title: str
    checked: bool = True
    """Whether a mistake in its rules is an error. Without that it is faster, and a mistake may give any result."""
    seats: tuple[str, ...] = ("player_0",)
    """The PettingZoo agents. The Gymnasium environment plays the first."""
    action_names: tuple[str, ...]
    idle_action: int = 0
    """The one action in the mask of a seat that has nothing to decide, as after the end."""
    state: type
    """Has a field `dice`."""
    tables: type
    observation: type
    rules: Rules
    policies: Mapping[str, Policy] = field(default_factory=dict)
    """From the weakest up. Every game has `random`."""
    scenario: type
    """The content model."""
    tabulate: Callable[[Any], Any]
    """From a scenario to its `tables` record."""
    scenario_folder: Path | None = None
    """Of built-in TOML files. Without one, the model's own defaults are the scenario `classic`."""
    kept_by_id: tuple[str, ...] = ()
    """Parameters that make an id what it is. A scenario that does not set one takes it from the id's own."""
    presentation: Any = None
    """A `Presentation`, which only the display reads."""
    default_opponent: str | None = None
    exact_state: ExactState | None = None
    perfect_information: bool = False
    """That a player could know all of the state that matters, even if the observation leaves some out."""
    symmetric: bool = False
    """Whether its two seats are alike, so that a tournament can set its agents against each other."""
    draw_blind_bot: Callable[[np.random.Generator], BlindBot] | None = None
    """Draws one of the simple bots that `exploit` tries."""
    progress_feature: tuple[str, int] | None = None
    """If its policies remember things: a feature that only rises (1) or falls (-1) until a new episode begins."""
    info_fields: tuple[str, ...] = ()
    """64-bit integer fields of the state that every `info` repeats."""
    attributes: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Further attributes of the Gymnasium environment, each made from that environment."""
    subjects: tuple[tuple[str, ...], ...] = ()
    """For each action, what it may be about, named as features begin (`enemy_2`). A network can then share weights."""
    planning: Mapping[str, Any] = field(default_factory=dict)
    """Where the planner does better on this game with other settings than its defaults."""
    solving: Solving = field(default_factory=Solving)
    training: Mapping[str, Any] = field(default_factory=dict)
    """For a game of one's own, its training settings, in the form of a preset of `train/presets.toml`."""

    def __post_init__(self) -> None:
        if "random" not in self.policies:
            vars(self)["policies"] = {"random": ANY_LEGAL, **self.policies}
        if not is_ours(getattr(getattr(self.tabulate, "__code__", None), "co_filename", "")):
            check_declarations(self)

    @property
    def guiding_policy(self) -> str:
        """The strongest, which guides the planner."""
        return list(self.policies)[-1]

    @property
    def is_simultaneous(self) -> bool:
        return self.rules.awaits is _always

    @cached_property
    def features(self) -> dict[str, Feature]:
        return dict(features_of(self.observation))
