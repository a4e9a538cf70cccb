"""One episode of an agent, as text or as a GIF."""

from typing import BinaryIO

import numpy as np

from ...agents import Agent, Evaluation
from ...envs.display.match import Match
from ...envs.display.presentation import Beat, Line
from ...envs.display.screens.film import Film
from ...envs.display.screens.gif import GifWriter
from ...envs.display.screens.screen import Screen
from ..game_options import GameOptions


class Transcript(Screen):
    """An episode's lines, and how long it takes to watch."""

    def __init__(self, options: GameOptions, agent: Agent, seed: int, left_out: range = range(0)) -> None:
        self.lines: list[str] = []
        self.seconds = 0.0
        Match(options.one_game(), self).watch(agent, seed, left_out)

    def tell(self, line: Line) -> None:
        self.lines.append(line.text)

    def show(self, beat: Beat) -> None:
        self.lines += [line.text for line in beat.lines]
        self.seconds += beat.seconds


def record_gif(
    file: BinaryIO,
    options: GameOptions,
    agent: Agent,
    name: str,
    seed: int,
    *,
    speed: float,
    scale: float = 1.0,
    left_out: range = range(0),
) -> None:
    screen = Film(GifWriter(file), options.caption(name), speed=speed, scale=scale)
    Match(options.one_game(), screen).watch(agent, seed, left_out)


def typical_episode(result: Evaluation) -> int:
    """The index of the episode with the median return."""
    return int(np.argsort(result.returns, kind="stable")[result.episodes // 2])
