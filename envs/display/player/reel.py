"""A screen that keeps an episode's lines, decisions and a bounded number of its moments, to be drawn at the end."""

from dataclasses import replace
from typing import Any, NamedTuple

from ..decision import Decision
from ..presentation import LOG_LINES, Beat, Line, Narrator, Scene, View
from ..screens.screen import Screen

FULL, LIGHT = 2000, 500
"""The most frames between decisions. Each decision has one more."""
_RATE = 20
_ALWAYS = 0


class Moment(NamedTuple):
    scene: Scene
    tick: int
    """Its number among the frames at the full rate, or `_ALWAYS`."""
    seconds: float
    lines: int
    decisions: int
    """How many have been come to."""
    score: float


class Reel(Screen):
    shows_decisions = True

    def __init__(self, title: str, caption: str, most_frames: int = FULL) -> None:
        self.title, self.caption, self._most_frames = title, caption, most_frames
        self.lines: list[Line] = []
        self.decisions: list[Decision] = []
        self.moments: list[Moment] = []
        self.score = 0.0
        self._scene, self._seconds, self._tick, self._stride = Scene(None, caption=caption), 0.0, 0, 1

    def open(self, narrator: Narrator, view: View) -> None:
        self.view = view

    def tell(self, line: Line) -> None:
        self.lines.append(line)

    def attach(self, thing: Any, overlay: bool = False) -> None:
        self._scene = replace(self._scene, attached=thing, overlay=overlay)

    def decide(self, decision: Decision) -> None:
        self.decisions.append(decision)
        self._keep(_ALWAYS, self._seconds, state=decision.state, beat=None)

    def show(self, beat: Beat) -> None:
        self.lines += beat.lines
        self._scene = replace(self._scene, state=beat.after, beat=beat)
        while (seconds := self._tick / _RATE) < self._seconds + beat.seconds:
            if self._tick % self._stride == 0:
                self._keep(self._tick, seconds, progress=max(seconds - self._seconds, 0) / beat.seconds)
            self._tick += 1
            if self._tick > self._stride * self._most_frames:
                self._stride *= 2
                self.moments = [each for each in self.moments if each.tick % self._stride == 0]
        self._seconds += beat.seconds

    def tally(self, score: float) -> None:
        self.score = score

    def finish(self, state: Any) -> None:
        self._keep(_ALWAYS, self._seconds, state=state.copy())

    def _keep(self, tick: int, seconds: float, **changes: Any) -> None:
        scene = replace(self._scene, log=self.lines[-LOG_LINES:], **changes)
        self.moments.append(Moment(scene, tick, seconds, len(self.lines), len(self.decisions), self.score))
