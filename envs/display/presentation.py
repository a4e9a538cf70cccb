"""What a game provides in order to be shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from ..core.errors import QuestGymError
from ..core.events import Event
from .drawing.shapes import Point
from .drawing.theme import TEXT, Colour

if TYPE_CHECKING:
    from .drawing.canvas import Canvas

LOG_LINES = 30


class Line(NamedTuple):
    """A line of the account."""

    text: str
    colour: Colour = TEXT


@dataclass(frozen=True)
class Beat:
    """One thing to watch, such as a turn. A paused window goes on by one beat at a time."""

    events: Sequence[Event[Any]]
    lines: Sequence[Line]
    seconds: float

    @property
    def before(self) -> Any:
        return self.events[0].state

    @property
    def after(self) -> Any:
        return self.events[-1].state


@dataclass(frozen=True)
class Option:
    """Choosing it gives `value`, or opens it if that is a `Menu`. With no value it is listed but cannot be chosen."""

    number: int
    label: str
    detail: str = ""
    value: Any = None
    subject: int | None = None
    """What it points at in the view, such as a unit."""


@dataclass(frozen=True)
class Menu:
    title: str
    options: Sequence[Option]


@dataclass(frozen=True)
class Scene:
    """All that one frame shows. `state` is how the game stands once `beat`, which is `progress` done, is over."""

    state: Any
    log: Sequence[Line] = ()
    beat: Beat | None = None
    progress: float = 1.0
    caption: str = ""
    playing: bool = False
    """Whether a person is playing, and so needs room for menus."""
    menu: Menu | None = None
    can_go_back: bool = False
    pointer: Point = (-1, -1)
    overlay: bool = False
    """Whether to show the game's workings, in a view that `has_overlay`."""
    attached: Any = None
    """Whatever the game's own controls have attached for its view."""


@dataclass(frozen=True)
class Click:
    point: Point
    on: Any
    """What the view put at that point as a hotspot, if anything."""
    right: bool = False
    shift: bool = False
    control: bool = False


class Controller(Protocol):
    """Takes input as it comes, for a game that does not stop to ask."""

    def press(self, digit: int) -> None: ...

    def click(self, click: Click) -> None: ...


class Narrator(Protocol):
    def beats(self, events: Sequence[Event[Any]]) -> list[Beat]: ...

    def status(self, state: Any) -> str:
        """How the game stands, for a terminal."""


class View(Protocol):
    size: tuple[int, int]

    def draw(self, canvas: "Canvas", scene: Scene) -> None: ...


@dataclass(frozen=True)
class Presentation:
    """The narrator and the view are made from a scenario. `play(match, seed)` lets a person play."""

    narrator: Callable[[Any], Narrator]
    view: Callable[[Any], View]
    play: Callable[..., None]
    play_options: tuple[str, ...] = ()
    """The options of `questgym play`, such as `save_file`, that `play` takes as keywords."""
    lift_limits: Callable[[Any], None] = lambda tables: None
    """Takes out of the tables any limit on an episode that is meant only for agents."""
    scenes: Mapping[str, Callable[[Any], None]] = field(default_factory=dict)
    """Set pieces for `watch --scene`, each of which plays itself on a match."""


def _refuse(*arguments: object, **options: object) -> NoReturn:
    raise QuestGymError("this game has no presentation, so it cannot be rendered, watched or played")


UNSHOWN = Presentation(_refuse, _refuse, _refuse)


BACK = Option(0, "Back", value=object())


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
