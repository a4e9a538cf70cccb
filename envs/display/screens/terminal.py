"""A match as text, with menus at a prompt."""

import sys
from typing import Any

from ...core.errors import brief, say
from ...core.scenario.content import key_of
from ..presentation import BACK, Beat, Line, Menu, Narrator, Option, View
from .screen import Quit, Screen, navigate

_HELP = "Type a choice's number, or the start of its name. b goes back from a second menu, and q quits."


class Terminal(Screen):
    _state: Any = None

    @property
    def is_attended(self) -> bool:  # type: ignore[override]
        return sys.stdin is not None and sys.stdin.isatty()

    def open(self, narrator: Narrator, view: View) -> None:
        self._narrator, self._state_is_shown = narrator, False

    def tell(self, line: Line) -> None:
        say(line.text)

    def show(self, beat: Beat) -> None:
        for line in beat.lines:
            self.tell(line)
        self._state_is_shown = beat.shows_state
        if beat.shows_state:
            say(f"{self._narrator.status(beat.after)}\n")

    def ask(self, menu: Menu, state: Any) -> Any:
        if state is not None and not self._state_is_shown:
            say(f"\n{self._narrator.status(state)}\n")
        self._state = state
        value = navigate(menu, self._choose)
        say()
        return value

    def _choose(self, menu: Menu, can_go_back: bool) -> Option:
        say(f"\n{menu.title}" if can_go_back else menu.title)
        width = max(len(option.label) for option in menu.options)
        for option in menu.options:
            detail = f"(not now: {option.detail})" if option.value is None else option.detail
            say(f"  {option.number}  {option.label:{width}}  {detail}".rstrip())
        numbers = ", ".join(str(option.number) for option in menu.options if option.value is not None)
        choices = f"{numbers}, {'b to go back, ' if can_go_back else ''}? for help, or q to quit"
        while True:
            entry = self._read(f"Type {choices}: ")
            typed = key_of(entry).strip(".)")
            if typed in ("q", "quit"):
                raise Quit
            if can_go_back and typed in ("b", "back", "0"):
                return BACK
            named = [option for option in menu.options if typed in (str(option.number), key_of(option.label))]
            if typed in ("?", "help") and not named:
                explain = getattr(self._narrator, "help", None)
                say(f"{explain(self._state)}\n\n{_HELP}" if explain else _HELP)
                continue
            named = named or [option for option in menu.options if typed and key_of(option.label).startswith(typed)]
            if len(named) != 1:
                say(f"{brief(entry)} {'could mean more than one choice' if named else 'is not a choice'}.")
            elif named[0].value is None:
                say(f"{named[0].label} cannot be chosen now: {named[0].detail}.")
            else:
                return named[0]

    def _read(self, prompt: str) -> str:
        try:
            return input(prompt).lstrip("\ufeff")
        except UnicodeDecodeError:
            return "?"
        except EOFError:
            say()
            raise Quit from None
