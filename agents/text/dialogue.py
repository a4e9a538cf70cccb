"""One seat's side of one episode in text. The text environment and a text agent both hold to this."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...envs.core.batch.kernels import Observations
from ...envs.core.events import Event
from ...envs.core.game import Mask
from .replies import read_reply
from .telling import HOW_TO_REPLY, LONG_WAIT, Prompt, Teller

RETRIES, MAX_RETRIES = 2, 100


class Dialogue:
    prompt: Prompt
    """The turn in hand."""

    def __init__(self, teller: Teller, idle_action: int, retries: int) -> None:
        self.teller, self._idle_action, self._retries = teller, idle_action, retries
        self.restart()

    def restart(self) -> None:
        self._untold: list[str] = []
        self._is_waiting = False

    def hear(self, events: Sequence[Event[Any]]) -> None:
        self._untold += self.teller.narrate(events)

    def forced_action(self, state: Any, mask: Mask) -> int | None:
        """What is played without asking: the only legal action, or the idle one during a long wait."""
        self._is_waiting = self._is_waiting and self.teller.watched(state) == self.prompt.watched
        if self._is_waiting:
            return self._idle_action
        return int(mask.argmax()) if np.count_nonzero(mask) == 1 else None

    def open_turn(self, state: Any, observation: Observations, mask: Mask | None) -> str:
        """With all that has happened since the last. With no `mask` the game is over."""
        self.prompt, self._untold = self.teller.prompt(self._untold, state, observation, mask), []
        if mask is not None:
            self._tries, self._waste = 0, self._idle_action if mask[illegal := int(mask.argmin())] else illegal
        return self.prompt.text

    def answer(self, reply: object) -> tuple[int | None, str]:
        """The action, and what was wrong with the reply. With no action, the player is to be told that and reply again.

        A turn is wasted by an illegal action; or, where all are legal, by the game's idle one.
        """
        action, complaint = read_reply(reply, self.prompt.moves)
        if action is not None:
            self._is_waiting = action == LONG_WAIT
            return self._idle_action if self._is_waiting else action, ""
        self._tries += 1
        if self._tries > self._retries:
            self._untold.append(f"{complaint} The turn is wasted.")
            return self._waste, complaint
        return None, f"{complaint} {HOW_TO_REPLY}{self.teller.menu(self.prompt.moves, {})}"
