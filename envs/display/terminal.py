"""A match as text, with menus at a prompt."""

from collections.abc import Callable
from typing import Any

from ..core.content import key_of
from ..core.errors import brief
from .story import BACK, Beat, Menu, Narrator, Option, Quit, Screen, navigate


class Terminal(Screen):
    def __init__(self, narrator: Narrator, write: Callable[[str], object] = print) -> None:
        self._narrator = narrator
        self._write = write

    def show(self, beat: Beat) -> None:
        for line in beat.lines:
            self._write(line.text)

    def ask(self, menu: Menu, state: Any) -> Any:
        self._write(f"\n{self._narrator.status(state)}")
        value = navigate(menu, self._choose)
        self._write("")
        return value

    def _choose(self, menu: Menu, can_go_back: bool) -> Option:
        self._write(f"\n{menu.title}")
        width = max(len(option.label) for option in menu.options)
        for option in menu.options:
            number = "-" if option.value is None else option.number
            self._write(f"  {number}  {option.label:{width}}  {option.detail}".rstrip())
        numbers = ", ".join(str(option.number) for option in menu.options if option.value is not None)
        choices = f"{numbers}, {'b to go back, ' if can_go_back else ''}or q to quit"
        while True:
            entry = self._read(f"Type {choices}: ")
            typed = key_of(entry).strip(".)")
            if typed in ("q", "quit"):
                raise Quit
            if can_go_back and typed in ("b", "back", "0"):
                return BACK
            named = [option for option in menu.options if typed in (str(option.number), key_of(option.label))]
            named = named or [option for option in menu.options if typed and key_of(option.label).startswith(typed)]
            if len(named) != 1:
                self._write(f"{brief(entry)} {'could mean more than one choice' if named else 'is not a choice'}.")
            elif named[0].value is None:
                self._write(f"{named[0].label} cannot be chosen now: {named[0].detail}.")
            else:
                return named[0]

    def _read(self, prompt: str) -> str:
        try:
            return input(prompt).lstrip("\ufeff")
        except UnicodeDecodeError:
            return "?"
        except EOFError:
            self._write("")
            raise Quit from None
