"""What a screen provides in order to show a match."""

from collections.abc import Callable, Sequence
from typing import Any

from ..presentation import BACK, Beat, Controller, Line, Menu, Narrator, Option, View


class Quit(Exception):  # noqa: N818 (it is no error)
    """The person closed the window, chose to quit, or has no more input."""


class Screen:
    """Somewhere to show a match."""

    def open(self, narrator: Narrator, view: View) -> None:
        """Called before anything is shown, and again if the match takes up another scenario."""

    def tell(self, line: Line) -> None:
        """Add to the narration a line that comes from no event."""

    def attach(self, thing: Any, overlay: bool = False) -> None:
        """Hand `thing` to the view with every frame from now on."""

    def listen(self, controller: Controller) -> bool:
        """Send clicks and number keys to `controller`. Returns whether this screen has any to send."""
        return False

    def show(self, beat: Beat) -> None:
        raise NotImplementedError

    def ask(self, menu: Menu, state: Any) -> Any:
        """The value that a person picks from a menu and those under it. `state` is `None` before a game begins."""
        raise NotImplementedError

    def finish(self, state: Any) -> None:
        """Leave the last moment in view."""


class Screens(Screen):
    """Several screens that show the same match."""

    def __init__(self, screens: Sequence[Screen]) -> None:
        self._screens = screens

    def open(self, narrator: Narrator, view: View) -> None:
        for screen in self._screens:
            screen.open(narrator, view)

    def tell(self, line: Line) -> None:
        for screen in self._screens:
            screen.tell(line)

    def attach(self, thing: Any, overlay: bool = False) -> None:
        for screen in self._screens:
            screen.attach(thing, overlay)

    def show(self, beat: Beat) -> None:
        for screen in self._screens:
            screen.show(beat)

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
