"""One episode of an agent, as text or as a GIF."""

from typing import BinaryIO

import numpy as np

from ..agents import Agent, Evaluation
from ..envs.display.film import Film
from ..envs.display.gif import GifWriter
from ..envs.display.match import Match
from ..envs.display.story import Beat, Screen
from .setting import Setting


class Account(Screen):
    """An episode's lines, and how long it takes to watch."""

    def __init__(self, setting: Setting, agent: Agent, seed: int) -> None:
        self.lines: list[str] = []
        self.seconds = 0.0
        Match(setting.one_game(), self).watch(agent, seed)

    def show(self, beat: Beat) -> None:
        self.lines += [line.text for line in beat.lines]
        self.seconds += beat.seconds


def record_gif(
    file: BinaryIO, setting: Setting, agent: Agent, name: str, seed: int, *, speed: float, scale: float = 1.0
) -> None:
    screen = Film(GifWriter(file), setting.caption(name), speed=speed, scale=scale)
    Match(setting.one_game(), screen).watch(agent, seed)


def typical_episode(result: Evaluation) -> int:
    """The index of the episode with the median return."""
    return int(np.argsort(result.returns, kind="stable")[result.episodes // 2])
