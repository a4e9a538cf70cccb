"""What a screen provides in order to show a match."""

from collections.abc import Callable, Sequence
from typing import Any

from ..decision import Decision
from ..presentation import BACK, Beat, Controller, Line, Menu, Narrator, Option, View


class Quit(Exception):  # noqa: N818 (it is no error)
    """The person closed the window, chose to quit, or has no more input."""


class Screen:
    """Somewhere to show a match."""

    shows_decisions = False
    """Whether `decide` and `tally` are worth calling."""
    is_attended = False
    """Whether a person is there to be offered another game."""

    def start_over(self, caption: str) -> None:
        """Forget the last game."""

    def open(self, narrator: Narrator, view: View) -> None:
        """Called before anything is shown, and again if the match takes up another scenario."""

    def tell(self, line: Line) -> None:
        """Add to the narration a line that comes from no event."""

    def attach(self, thing: Any, overlay: bool = False) -> None:
        """Hand `thing` to the view with every frame from now on."""

    def listen(self, controller: Controller) -> bool:
        """Send clicks and number keys to `controller`. Returns whether this screen has any to send."""
        return False

    def decide(self, decision: Decision) -> None:
        """Called before the beats that follow from it."""

    def show(self, beat: Beat) -> None:
        raise NotImplementedError

    def tally(self, score: float) -> None:
        """The first seat's return so far, after the beats of each step."""

    def ask(self, menu: Menu, state: Any) -> Any:
        """The value that a person picks from a menu and those under it. `state` is `None` before a game begins."""
        raise NotImplementedError

    def offer(self, menu: Menu) -> Any:
        """`ask`, for a question that is no part of the game, and so is not the view's to draw."""
        return self.ask(menu, None)

    def finish(self, state: Any) -> None:
        """Leave the last moment in view."""


class Screens(Screen):
    """Several screens that show the same match."""

    def __init__(self, screens: Sequence[Screen]) -> None:
        self._screens, self.shows_decisions = screens, any(screen.shows_decisions for screen in screens)

    def open(self, narrator: Narrator, view: View) -> None:
        for screen in self._screens:
            screen.open(narrator, view)

    def tell(self, line: Line) -> None:
        for screen in self._screens:
            screen.tell(line)

    def attach(self, thing: Any, overlay: bool = False) -> None:
        for screen in self._screens:
            screen.attach(thing, overlay)

    def decide(self, decision: Decision) -> None:
        for screen in self._screens:
            screen.decide(decision)

    def show(self, beat: Beat) -> None:
        for screen in self._screens:
            screen.show(beat)

    def tally(self, score: float) -> None:
        for screen in self._screens:
            screen.tally(score)

    def finish(self, state: Any) -> None:
        for screen in self._screens:
            screen.finish(state)


def navigate(menu: Menu, choose: Callable[[Menu, bool], Option]) -> Any:
    """Walk down and back up through menus until `choose(menu, can_go_back)` picks a value."""
    path = [menu]
    while True:
        option = choose(path[-1], len(path) > 1)
        if option is BACK:
            path.pop()
        elif isinstance(option.value, Menu):
            path.append(option.value)
        else:
            return option.value
