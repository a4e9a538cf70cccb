"""A match in a window, with keys to pause, step and change speed, and menus for the mouse or the number keys."""

import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pygame

from ..decision import Decision
from ..drawing.canvas import Canvas
from ..drawing.shapes import Box, Point
from ..drawing.theme import GOLD, MUTED, NIGHT
from ..presentation import BACK, LOG_LINES, Beat, Click, Controller, Line, Menu, Narrator, Option, Scene, View
from .panels import draw_insight, draw_question
from .screen import Quit, Screen, navigate

FRAMES_PER_SECOND = 60
SLOWEST, FASTEST = 0.125, 32
_FOOTER = 24
_LONGEST_FRAME = 0.1  # After a longer hold-up the game does not rush to catch up.
_FASTER = (pygame.K_UP, pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS)
_SLOWER = (pygame.K_DOWN, pygame.K_MINUS, pygame.K_KP_MINUS)
_STEP = (pygame.K_RIGHT, pygame.K_n, pygame.K_PERIOD)
_BACK = (pygame.K_ESCAPE, pygame.K_BACKSPACE)
# By their place on the keyboard, since some layouts need shift for a digit.
_DIGITS = {getattr(pygame, f"KSCAN_{pad}{digit}"): digit for pad in ("", "KP_") for digit in range(10)}


def has_display() -> bool:
    # Left to look for a display that is not there, SDL complains on stderr.
    hinted = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))
    if not (hinted or sys.platform in ("win32", "darwin")):
        return False
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


class Window(Screen):
    """Has a window of its own. As a `guest` in someone else's program, it takes only that window's events."""

    def __init__(
        self, title: str, caption: str = "", *, playing: bool = False, speed: float = 1, guest: bool = False
    ) -> None:
        pygame.display.init()
        self._window = pygame.Window(f"QuestGym: {title}", resizable=True, hidden=True)
        self._size, self._guest = (0, 0), guest
        self._corner = (0, 0)
        self._clock = pygame.time.Clock()
        self._log: deque[Line] = deque(maxlen=LOG_LINES)
        self.is_attended, self.shows_decisions = playing, not (playing or guest)
        self._question: Menu | None = None
        self._shows_insight = False
        self._pointer: Point = (-1, -1)
        self._steps = self._modifiers = 0
        self._ahead = 0.0
        self.speed = speed
        self.start_over(caption)

    def start_over(self, caption: str) -> None:
        self._log.clear()
        self._scene = Scene(None, self._log, caption=caption, playing=self.is_attended)
        self._controller: Controller | None = None
        self._decision: Decision | None = None
        self._score: float | None = None
        self._reward, self.paused = 0.0, False

    def open(self, narrator: Narrator, view: View) -> None:
        size = view.size[0], view.size[1] + _FOOTER
        if size != self._size:
            self._size = self._window.size = size
            self._window.minimum_size = size[0] // 2, size[1] // 2
            self._window.position = pygame.WINDOWPOS_CENTERED
            self._window.show()
        self._view, self._canvas = view, Canvas(size)

    def tell(self, line: Line) -> None:
        self._log.append(line)

    def attach(self, thing: Any, overlay: bool = False) -> None:
        self._scene = replace(self._scene, attached=thing, overlay=overlay)

    def listen(self, controller: Controller) -> bool:
        self._controller = controller
        return True

    def decide(self, decision: Decision) -> None:
        self._decision = decision

    def tally(self, score: float) -> None:
        self._reward, self._score = score - (self._score or 0), score

    def show(self, beat: Beat) -> None:
        while self.paused and not self._steps and self._scene.state is not None:
            self._frame()
        stepping = self._steps > 0
        self._steps -= stepping
        self._log.extend(beat.lines)
        # Time left over from the last beat goes to this one, since a beat may be shorter than a frame.
        elapsed = 0.0 if self.paused else self._ahead
        while elapsed < beat.seconds:
            self._scene = replace(self._scene, state=beat.after, beat=beat, progress=elapsed / beat.seconds, menu=None)
            self._frame()
            if self._steps and not stepping:  # A step asked for in mid-beat finishes this beat.
                self._steps, stepping = self._steps - 1, True
            if stepping or not self.paused:
                elapsed += self.speed * min(self._clock.get_time() / 1000, _LONGEST_FRAME)
        self._ahead = elapsed - beat.seconds
        self._scene = replace(self._scene, state=beat.after, beat=beat, progress=1.0)

    def ask(self, menu: Menu, state: Any) -> Any:
        def choose(menu: Menu, can_go_back: bool) -> Option:
            self._scene = replace(self._scene, state=state, beat=None, menu=menu, can_go_back=can_go_back)
            while (option := self._frame()) is None:
                pass
            return option

        value = navigate(menu, choose)
        self._scene = replace(self._scene, menu=None, can_go_back=False)
        self._steps = int(self.paused)  # Even when paused, show what the choice does.
        return value

    def offer(self, menu: Menu) -> Any:
        self._scene, self._question = replace(self._scene, menu=None, can_go_back=False, progress=1.0), menu
        try:
            while (option := self._frame()) is None:
                pass
        finally:
            self._question = None
        return option.value

    def finish(self, state: Any) -> None:
        """For one who only watches, stay open until they close the window."""
        self._scene = replace(self._scene, state=state, progress=1.0)
        while not self.is_attended:
            self._frame()

    def rest(self, state: Any) -> None:
        """Draw one frame of a game that is waiting for its next step."""
        self._scene = replace(self._scene, state=state, progress=1.0)
        self._frame()

    def clear(self) -> None:
        self._log.clear()
        self._scene = replace(self._scene, beat=None)

    def close(self) -> None:
        if pygame.display.get_init():  # Otherwise a host's pygame.quit() has taken the window with it.
            self._window.destroy()

    def _frame(self) -> Option | None:
        """Draw, wait for the frame's time to pass, and take input up to the first choice from a menu."""
        self._draw()
        self._clock.tick(FRAMES_PER_SECOND)
        for event in self._events():
            if (option := self._handle(event)) is not None:
                return option
        return None

    def _draw(self) -> None:
        surface = self._window.get_surface()
        scale = min(surface.get_width() / self._size[0], surface.get_height() / self._size[1])
        if scale != self._canvas.scale:
            self._canvas = Canvas(self._size, scale)
        canvas, (width, top) = self._canvas, self._view.size
        self._view.draw(canvas, self._scene if self._question else replace(self._scene, pointer=self._pointer))
        if self._shows_insight and self._score is not None:
            draw_insight(canvas, self._view.size, self._decision, self._score, self._reward)
        if self._question:
            asking = replace(self._scene, menu=self._question, pointer=self._pointer)
            draw_question(canvas, self._view.size, asking, len(self._question.options))
        canvas.box(Box(0, top, width, _FOOTER), NIGHT)
        keys = "Space pause    \u2192 step    \u2191 \u2193 speed    "
        keys += "" if self._score is None else "I reward    "
        keys += "O overlay    Q quit" if getattr(self._view, "has_overlay", False) else "Q quit"
        if self._scene.menu or self._question:
            keys = f"Click, or press a number    {'Esc back    ' if self._scene.can_go_back else ''}Q quit"
        canvas.text(keys, (12, top + 9), 12, MUTED)
        pace = f"{'PAUSED    ' if self.paused else ''}speed {self.speed:g}\u00d7"
        canvas.text(pace, (width - 12, top + 9), 12, GOLD if self.paused else MUTED, align="right")
        self._corner = canvas.surface.get_rect(center=surface.get_rect().center).topleft
        surface.fill(NIGHT)
        surface.blit(canvas.surface, self._corner)
        self._window.flip()

    def _events(self) -> Iterator[pygame.event.Event]:
        """This window's events, in order. Those left unread, and any that a host program may want, are put back."""
        events, others = deque(pygame.event.get()), []
        try:
            while events:
                event = events.popleft()
                if getattr(event, "window", None) is self._window:
                    yield event
                elif self._guest:
                    others.append(event)
                elif event.type == pygame.QUIT:
                    raise Quit
        finally:
            for event in (*others, *events):
                pygame.event.post(event)

    def _handle(self, event: pygame.event.Event) -> Option | None:
        if event.type == pygame.WINDOWCLOSE:
            raise Quit
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            self._modifiers = event.mod  # As they were at this point in the queue, which a quick click needs.
            return self._press(event.key, _DIGITS.get(event.scancode)) if event.type == pygame.KEYDOWN else None
        if event.type not in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            return None
        self._pointer = (
            (event.pos[0] - self._corner[0]) / self._canvas.scale,
            (event.pos[1] - self._corner[1]) / self._canvas.scale,
        )
        if event.type != pygame.MOUSEBUTTONDOWN or event.button not in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            return None
        right = event.button == pygame.BUTTON_RIGHT
        on = next((thing for box, thing in self._canvas.hotspots if box.holds(self._pointer)), None)
        if self._controller and not self._question:
            shift, control = (bool(self._modifiers & keys) for keys in (pygame.KMOD_SHIFT, pygame.KMOD_CTRL))
            self._controller.click(Click(self._pointer, on, right, shift, control))
            return None
        if right:
            return BACK if self._scene.can_go_back else None
        return on if isinstance(on, Option) else None

    def _press(self, key: int, digit: int | None) -> Option | None:
        menu = self._question or self._scene.menu
        if self._question and key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE):
            return self._question.options[0]
        if self._scene.can_go_back and (key in _BACK or digit == BACK.number):
            return BACK
        if menu and digit is not None:
            return next((each for each in menu.options if each.number == digit and each.value is not None), None)
        if key == pygame.K_q or (key == pygame.K_ESCAPE and not self._scene.playing):
            raise Quit
        if self._controller and digit is not None:
            self._controller.press(digit)
        elif key == pygame.K_i:
            self._shows_insight = not self._shows_insight
        elif key == pygame.K_o:
            self._scene = replace(self._scene, overlay=not self._scene.overlay)
        elif key == pygame.K_SPACE:
            self.paused, self._steps = not self.paused, 0
        elif key in _STEP:
            self.paused, self._steps = True, self._steps + 1
        elif key in _FASTER:
            self.speed = min(self.speed * 2, FASTEST)
        elif key in _SLOWER:
            self.speed = max(self.speed / 2, SLOWEST)
        return None
