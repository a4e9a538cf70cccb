"""What a game provides in order to be shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..core.errors import QuestGymError
from ..core.events import Event
from ..core.game import Game
from .drawing.shapes import Point
from .drawing.theme import TEXT, Colour
from .glossary import Glossary

if TYPE_CHECKING:
    from .drawing.canvas import Canvas

LOG_LINES = 30
PLAY_AGAIN = "Play again"
Sequels = Mapping[str, Mapping[str, Any]]
"""What `play` may return: ways to go on after the ending, each with the keywords for the next `play`."""


class Line(NamedTuple):
    """A line of the narration."""

    text: str
    colour: Colour = TEXT
    brief: str = ""
    """For a window or a page to show in place of `text`, since its picture tells the details."""


@dataclass(frozen=True)
class Beat:
    """One thing to watch, such as a turn. A paused window goes on by one beat at a time."""

    events: Sequence[Event[Any]]
    lines: Sequence[Line]
    seconds: float
    shows_state: bool = False
    """Whether a terminal prints the narrator's `status` after the lines."""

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
    """What `Screen.ask` offers a person."""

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
    """A press of a mouse button, in the view's coordinates."""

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
    """Puts a game's events into words.

    If it also has `help(state)`, a terminal answers `help` with that text. If it has `summary(state)`, a language model
    is told that in place of the status.
    """

    def beats(self, events: Sequence[Event[Any]]) -> list[Beat]: ...

    def status(self, state: Any) -> str:
        """How the game stands, for a terminal."""


class View(Protocol):
    """Draws a game, in frames of one `size`."""

    size: tuple[int, int]

    def draw(self, canvas: "Canvas", scene: Scene) -> None: ...


@dataclass(frozen=True)
class Presentation:
    """How a game is shown. Each part has a default, so give `describe` and `draw`, or as much more as you like."""

    narrator: Callable[[Any], Narrator] | None = None
    """Made from a scenario. The default lists each action and reward, and then the state."""
    view: Callable[[Any], View] | None = None
    """Made from a scenario. The default shows the state above the narration and any menu."""
    play: Callable[..., Sequels | None] | None = None
    """`play(match, seed)` lets a person play. The default offers a menu of the legal actions."""
    play_options: tuple[str, ...] = ()
    """The options of `questgym play`, such as `save_file`, that `play` takes as keywords."""
    lift_limits: Callable[[Any], None] = lambda tables: None
    """Takes out of the tables any limit on an episode that is meant only for agents."""
    scenes: Mapping[str, Callable[[Any], None]] = field(default_factory=dict)
    """Set pieces for `watch --scene`, each of which plays itself on a match."""
    _: KW_ONLY
    describe: Callable[..., str] | None = None
    """`describe(state, tables)` is the state as text, for the default narrator. Without it, that names the features."""
    draw: Callable[..., None] | None = None
    """`draw(canvas, state, tables)` draws the state, for the default view. Without it, that shows the text.

    In a game for two, both are also given the seat that is looking.
    """
    size: tuple[int, int] = (720, 320)
    """Of the part of the default view that shows the state, and so of the canvas that `draw` is given."""
    glossary: type[Glossary] = Glossary
    """Its words for reviews and reports."""
    tells_all: bool = False
    """Whether its narrator's `help(None)` and `status` tell either seat all that it observes, and nothing hidden.

    They are then all that a language model is told, and read states as plain numbers and lists.
    """
    swap_seats: Callable[[Any], None] | None = None
    """For a narrator that speaks to the first seat: changes a state into that of the game with the seats swapped."""
    harder: Mapping[str, str] = field(default_factory=dict)
    """For a built-in scenario, the one to offer a person who has won it."""

    def __post_init__(self) -> None:
        if (self.narrator and self.describe) or (self.view and self.draw):
            raise QuestGymError("a Presentation takes a narrator or describe, and a view or draw, but not both")


def presentation_of(game: Game) -> Presentation:
    return game.presentation or Presentation()


def glossary_of(game: Game, scenario: Any) -> Glossary:
    return presentation_of(game).glossary(game, scenario)


BACK = Option(0, "Back", value=object())


def plural(count: int, noun: str) -> str:
    """As in "1 round" and "2 rounds"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
