"""One episode, told to a screen as it is played."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.batch.actor import Actor, Reply, Turn
from ..core.batch.batch import Batch
from ..core.batch.single_agent import SingleAgentBatch
from ..core.events import ACTED, Event
from ..core.game import POINT, Mask
from .decision import Decision
from .defaults import action_menu
from .drawing.theme import MUTED
from .presentation import Line, Sequels, glossary_of, presentation_of
from .presenter import Presenter
from .screens.screen import Screen


class Showing:
    """Tells a screen what happens in a batch of one game, whoever steps it."""

    def __init__(self, batch: Batch, screen: Screen) -> None:
        self.screen = screen
        self.actions: list[list[int]] = []
        """Each seat's, once an episode has begun."""
        self._policy: Any = None
        """For the decision in hand: a probability for each action."""
        self._reply: Reply | None = None
        self._follow(batch)

    def _follow(self, batch: Any) -> None:
        """Go on with this game, which may be of another scenario, in place of the last."""
        self.batch = batch
        batch.listeners = [self]
        self._presenter, self._glossary = Presenter(batch), glossary_of(batch.game, batch.scenario)
        self.screen.open(self._presenter.narrator, self._presenter.view)

    def restart(self) -> None:
        self.actions = [[] for _ in self.batch.game.seats]

    def hear(self, events: Sequence[Event[Any]]) -> None:
        for event in events:
            if event.kind == ACTED and self.actions:
                self.actions[event.actor].append(int(event.amount))
                if event.actor == 0 and self.screen.shows_decisions:
                    self.screen.decide(self._decision(event.state.copy(), int(event.amount)))
        for beat in self._presenter.beats(events):
            self.screen.show(beat)
        if events and self.actions and self.screen.shows_decisions:
            self.screen.tally(self._score(events[-1].state))

    def _decision(self, state: Any, action: int) -> Decision:
        game, step = self.batch.game, int(self.batch.reports[0]["steps"][0])
        game.rules.mask(state, self.batch.tables, 0, mask := np.zeros(len(game.action_names), np.int8))
        labels = {each: self._glossary.move(state, each) for each in np.flatnonzero(mask).tolist()}
        probabilities = None if self._policy is None else {each: float(self._policy[0, each]) for each in labels}
        decision, reply = Decision(step, action, labels, probabilities, self._score(state), state), self._reply
        return replace(decision, reply=reply.text, is_unread=not reply.is_valid) if reply else decision

    def _score(self, state: Any) -> float:
        return int(self.batch.game.rules.score(state, self.batch.tables, 0)) / POINT

    @property
    def state(self) -> Any:
        """The game's own record, live."""
        return self.batch.states[0]


class Match(Showing):
    """An episode that an agent or a person plays."""

    batch: SingleAgentBatch
    recording = False
    """Whether it is to be kept as a replay, and so must be played from its seed."""
    by_a_person = False

    def lift_limits(self) -> None:
        presentation_of(self.batch.game).lift_limits(self.batch.tables)
        self.by_a_person = True

    @property
    def scenario(self) -> Any:
        return self.batch.scenario

    @property
    def tables(self) -> Any:
        return self.batch.tables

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

    def set_up(self, state: Any = None, scenario: Any = None, opponent: str | None = None) -> None:
        """In place of `begin`, go on in silence from a sound state such as a save, or from a start to be edited."""
        batch = SingleAgentBatch(replace(self.batch.task, scenario=scenario or self.scenario, opponent=opponent))
        batch.begin_at(state)
        self.batch.listeners = []
        self._follow(batch)

    def step(self, action: int) -> None:
        self.batch.play(np.array([self.batch.check_action(self.batch.seat, action)], np.int64))

    def watch(self, actor: Actor, seed: int, left_out: range = range(0)) -> None:
        """The episode that `evaluate` plays from this seed. The steps that are `left_out` are played unseen."""

        def before_a_move(seat: int, mover: Actor, turn: Turn, commands: object) -> None:
            if seat != self.batch.seat:
                return
            if (step := int(turn.steps[0])) in left_out[:1]:
                self.screen.tell(Line(f"({len(left_out):,} steps are left out)", MUTED))
            self.batch.listeners = [] if step in left_out else [self]
            if self.screen.shows_decisions and self.batch.listeners:
                self._policy, self._reply = mover.policy(turn), mover.replies[0][-1] if mover.replies else None

        self.batch.play_out(actor, [seed], before_a_move)
        self.screen.finish(self.state)

    def show_scene(self, name: str) -> None:
        presentation_of(self.batch.game).scenes[name](self)
        self.screen.finish(self.state)

    def play(self, seed: int, **options: Any) -> Sequels:
        sequels = (presentation_of(self.batch.game).play or _play_from_a_menu)(self, seed, **options)
        self.screen.finish(self.state)
        return sequels or {}


def _play_from_a_menu(match: Match, seed: int) -> None:
    match.begin(seed)
    while not match.over:
        match.step(match.screen.ask(action_menu(match.batch.game.action_names, match.mask), match.state))
