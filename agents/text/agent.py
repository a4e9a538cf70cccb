"""A language model as an agent. It is told what the text environment would tell it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...envs.core.batch.actor import Actions, Actor, Reply, Turn
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.limits import MAX_EPISODE_STEPS
from ...envs.core.task import Task
from .dialogue import MAX_RETRIES, RETRIES, Dialogue
from .telling import Teller

Chat = list[dict[str, str]]
Generate = Callable[[list[Chat]], Sequence[str]]


@dataclass(frozen=True)
class TextAgent:
    """`generate` takes a list of chats, each a list of dicts of `role` and `content`, and returns a reply for each.

    A chat holds the instructions, the last `history` turns with their replies, and the turn in hand. `retries` is as
    for `make_text`. At most `side_by_side` episodes are played at once.
    """

    generate: Generate
    _: KW_ONLY
    history: int = 0
    retries: int = RETRIES
    side_by_side: int = 32

    def __post_init__(self) -> None:
        if not callable(self.generate):
            raise QuestGymError(f"TextAgent takes a function from chats to replies, not {brief(self.generate)}")
        whole_number("history", self.history, 0, MAX_EPISODE_STEPS)
        whole_number("retries", self.retries, 0, MAX_RETRIES)
        whole_number("side_by_side", self.side_by_side, 1, 4096)


class TextActor(Actor):
    needs_state = needs_events = True

    def __init__(self, agent: TextAgent, task: Task, seat: int) -> None:
        self._agent, self.most_games, self._idle_action = agent, agent.side_by_side, task.game.idle_action
        self._teller = Teller(Task(task.entry, task.scenario), seat)
        self._system = {"role": "system", "content": self._teller.instructions}

    def allocate(self, count: int) -> None:
        self._dialogues = [Dialogue(self._teller, self._idle_action, self._agent.retries) for _ in range(count)]
        self._histories = [deque[Chat](maxlen=self._agent.history) for _ in range(count)]

    def start(self, turn: Turn) -> None:
        for row in np.flatnonzero(turn.episode_start).tolist():
            self._dialogues[row].restart()
            self._histories[row].clear()

    def choose(self, turn: Turn) -> Actions:
        if turn.states is None:
            raise QuestGymError("a text agent needs the state: call act(obs, mask, env.unwrapped.get_state())")
        actions: Actions = turn.masks.argmax(axis=1)
        states, chats = np.atleast_1d(turn.states)["state"], dict[int, Chat]()
        for row in np.flatnonzero(turn.active).tolist():
            self._dialogues[row].hear(turn.events[row] if turn.events else ())
            if np.count_nonzero(turn.masks[row]) > 1:
                text = self._dialogues[row].open_turn(states[row], turn.observations[row], turn.masks[row])
                chats[row] = [{"role": "user", "content": text}]
        self.replies = {row: [] for row in chats}
        while chats:
            for row, reply in zip(list(chats), self._ask(chats), strict=True):
                action, complaint = self._dialogues[row].answer(reply)
                self.replies[row].append(Reply(reply, not complaint))
                chats[row].append({"role": "assistant", "content": reply})
                if action is None:
                    chats[row].append({"role": "user", "content": complaint})
                else:
                    actions[row] = action
                    self._histories[row].append(chats.pop(row))
        return actions

    def _ask(self, chats: dict[int, Chat]) -> Sequence[str]:
        whole = (
            [self._system, *(message for past in self._histories[row] for message in past), *chat]
            for row, chat in chats.items()
        )
        replies = self._agent.generate([list(map(dict, chat)) for chat in whole])
        if isinstance(replies, str) or not isinstance(replies, Sequence) or len(replies) != len(chats):
            raise QuestGymError(f"generate must return a list with a reply for each chat, not {brief(replies)}")
        return replies
