"""One episode, told to a screen as it is played."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.batch.batch import Batch
from ..core.batch.single_agent import SingleAgentBatch
from ..core.events import Event
from ..core.game import Mask
from .drawing.theme import MUTED
from .presentation import Line
from .screens.screen import Screen


class Showing:
    """Tells a screen what happens in a batch of one game, whoever steps it."""

    def __init__(self, batch: Batch, screen: Screen) -> None:
        self.screen = screen
        self.actions: list[list[int]] = []
        """Each seat's, once an episode has begun."""
        self.take_up(batch)

    def take_up(self, batch: Any) -> None:
        """Go on with this game, which may be of another scenario, in place of the last."""
        self.batch = batch
        batch.listeners = [self]
        self._narrator = batch.game.presentation.narrator(batch.scenario)
        self.screen.open(self._narrator, batch.game.presentation.view(batch.scenario))

    def restart(self) -> None:
        self.actions = [[] for _ in self.batch.game.seats]

    def hear(self, events: Sequence[Event[Any]], actions: Sequence[tuple[int, int]]) -> None:
        for seat, action in actions if self.actions else ():
            self.actions[seat].append(action)
        for beat in self._narrator.beats(events):
            self.screen.show(beat)

    @property
    def state(self) -> Any:
        return self.batch.slots[0].state


class Match(Showing):
    """An episode that an agent or a person plays."""

    batch: SingleAgentBatch
    recording = False
    """Whether it is to be kept as a replay, and so must be played from its seed."""
    by_a_person = False

    def lift_limits(self) -> None:
        self.batch.game.presentation.lift_limits(self.batch.setup.tables)
        self.by_a_person = True

    @property
    def mask(self) -> Mask:
        mask: Mask = self.batch.mask[0]
        return mask

    @property
    def over(self) -> bool:
        return bool(self.batch.report["result"][0])

    def begin(self, seed: int) -> None:
        self.screen.tell(Line(f"{self.batch.game.title}, seed {seed}", MUTED))
        self.batch.begin([seed])

    def step(self, action: int) -> None:
        self.batch.play(np.array([self.batch.check_action(self.batch.seat, action)], np.int64))

    def watch(self, agent: Any, seed: int) -> None:
        """The episode that `evaluate` plays from this seed."""
        agent.reset([seed])
        observations = self.batch.begin([seed])
        while not self.over:
            observations = self.batch.play(self.batch.ask(agent, self.batch.seat, observations, np.ones(1, bool)))
        self.screen.finish(self.state)

    def show_scene(self, name: str) -> None:
        self.batch.game.presentation.scenes[name](self)
        self.screen.finish(self.state)

    def play(self, seed: int, **options: Any) -> None:
        self.batch.game.presentation.play(self, seed, **options)
        self.screen.finish(self.state)
