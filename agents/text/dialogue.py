"""One seat's side of one episode in text. The text environment and a text agent both hold to this."""

from collections.abc import Sequence
from typing import Any

from ...envs.core.batch.kernels import Observations
from ...envs.core.events import Event
from ...envs.core.game import Mask
from .replies import read_reply
from .telling import HOW_TO_REPLY, Prompt, Teller

RETRIES, MAX_RETRIES = 2, 100


class Dialogue:
    prompt: Prompt
    """The turn in hand."""

    def __init__(self, teller: Teller, idle_action: int, retries: int) -> None:
        self.teller, self._idle_action, self._retries = teller, idle_action, retries
        self._untold: list[str] = []

    def restart(self) -> None:
        self._untold = []

    def hear(self, events: Sequence[Event[Any]]) -> None:
        self._untold += self.teller.narrate(events)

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
            return action, ""
        self._tries += 1
        if self._tries > self._retries:
            self._untold.append(f"{complaint} The turn is wasted.")
            return self._waste, complaint
        menu = "".join(f"\n{i}. {name}" for i, name in enumerate(self.prompt.moves.values(), 1))
        return None, f"{complaint} {HOW_TO_REPLY}{menu}"
