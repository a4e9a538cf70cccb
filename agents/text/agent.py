"""A language model as an agent. It is told what the text environment would tell it."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from ...envs.core.batch.actor import Actions, Actor, NoMoveError, Reply, Turn
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.kernels import Observations
from ...envs.core.batch.states import as_slots, origin_of
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.levels import known_scenario
from ...envs.core.limits import MAX_EPISODE_STEPS
from ...envs.core.task import Task
from .dialogue import MAX_RETRIES, RETRIES, Dialogue
from .telling import Teller, teller_of

Chat = list[dict[str, str]]


class Failure(Enum):
    """What a server gave in place of a whole reply, and what to change. It says nothing of how the model plays."""

    CUT_OFF = "cut off", "raise the server's token limit, or have the model reason less"
    EMPTY = "empty", "check the server's chat template and reasoning parser, and its token limit"
    REFUSED = "refused", "use a model that will play a game of combat"
    FILTERED = "filtered", "relax the server's content filter"
    ABORTED = "aborted", "see the server's log"


Generate = Callable[[list[Chat]], Sequence[str | Failure]]


@dataclass(frozen=True)
class TextAgent:
    """`generate` takes a list of chats, each a list of dicts of `role` and `content`, and returns a reply for each.

    A chat holds the instructions, the last `history` turns with their replies, and the turn in hand. By default
    that is the whole episode in a forgetful scenario, and no turns elsewhere. `retries` is as for `make_text`. At most
    `side_by_side` episodes are played at once.
    """

    generate: Generate
    _: KW_ONLY
    history: int | None = None
    retries: int = RETRIES
    side_by_side: int = 32

    def __post_init__(self) -> None:
        if not callable(self.generate):
            raise QuestGymError(f"TextAgent takes a function from chats to replies, not {brief(self.generate)}")
        if self.history is not None:
            whole_number("history", self.history, 0, MAX_EPISODE_STEPS)
        whole_number("retries", self.retries, 0, MAX_RETRIES)
        whole_number("side_by_side", self.side_by_side, 1, 4096)


def _history_of(agent: TextAgent, task: Task) -> int:
    return (MAX_EPISODE_STEPS if task.is_forgetful else 0) if agent.history is None else agent.history


class _Conversation:
    def __init__(self, agent: TextAgent, teller: Teller, task: Task) -> None:
        self.dialogue, self._system = Dialogue(teller, task.game.idle_action, agent.retries), teller.instructions
        self.turns = deque[Chat](maxlen=min(_history_of(agent, task) + 1, MAX_EPISODE_STEPS))
        """The messages of each, of which the last is the one in hand."""

    def add(self, role: str, content: str) -> None:
        self.turns[-1].append({"role": role, "content": content})

    def chat(self) -> Chat:
        return [{"role": "system", "content": self._system}, *(dict(each) for turn in self.turns for each in turn)]


class TextActor(Actor):
    """It learns its seat and scenario from the states that it is handed."""

    needs_state = needs_events = thinks_in_batches = True

    def __init__(self, agent: TextAgent, task: Task) -> None:
        self._agent, self.most_games, self._task = agent, agent.side_by_side, Task(task.entry, task.scenario)
        self.needs_reset = _history_of(agent, task) > 0

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return getattr(self._agent.generate, "notes", ())

    def allocate(self, count: int) -> None:
        self._conversations: list[dict[int, _Conversation]] = [{} for _ in range(count)]
        """By row and seat."""

    def start(self, turn: Turn) -> None:
        for row in np.flatnonzero(turn.episode_start).tolist():
            self._conversations[row].clear()

    def choose(self, turn: Turn) -> Actions:
        if turn.states is None:
            raise QuestGymError("a text agent needs the state: call act(obs, mask, env.unwrapped.get_state())")
        actions: Actions = turn.masks.argmax(axis=1)
        games, asked = as_slots(self._task.game, turn.states, "a text agent"), dict[int, _Conversation]()
        for row in np.flatnonzero(turn.active).tolist():
            own = self._conversation(row, games[row], turn.observations[row])
            own.dialogue.hear(turn.events[row] if turn.events else ())
            if np.count_nonzero(turn.masks[row]) > 1:
                own.turns.append([])
                own.add("user", own.dialogue.open_turn(games["state"][row], turn.observations[row], turn.masks[row]))
                asked[row] = own
        self.replies, failures = {row: [] for row in asked}, dict[int, tuple[str, str]]()
        while asked:
            for (row, own), reply in zip(list(asked.items()), self._ask(asked.values()), strict=True):
                if isinstance(reply, Failure):
                    failures[row] = reply.value
                    del asked[row]
                    continue
                action, complaint = own.dialogue.answer(reply)
                self.replies[row].append(Reply(reply, not complaint))
                own.add("assistant", reply)
                if action is None:
                    own.add("user", complaint)
                else:
                    actions[row] = action
                    del asked[row]
        if failures:
            raise NoMoveError(actions, failures)
        return actions

    def _conversation(self, row: int, game: Any, observation: Observations) -> _Conversation:
        if (scenario := known_scenario(game["scenario"])) is None:
            raise QuestGymError("a text agent was handed a state of a scenario that no environment here has")
        task, seat = replace(self._task, scenario=scenario), origin_of(self._task.game, game).seat
        seat = _seat_that_sees(task, game, observation) if seat is None else seat
        if seat not in self._conversations[row]:
            self._conversations[row][seat] = _Conversation(self._agent, teller_of(task, seat), task)
        return self._conversations[row][seat]

    def _ask(self, conversations: Collection[_Conversation]) -> Sequence[str | Failure]:
        replies = self._agent.generate([each.chat() for each in conversations])
        if isinstance(replies, str) or not isinstance(replies, Sequence) or len(replies) != len(conversations):
            raise QuestGymError(f"generate must return a list with a reply for each chat, not {brief(replies)}")
        return replies


def _seat_that_sees(task: Task, game: Any, observation: Observations) -> int:
    looks = (batch := Batch(task)).load(game, None)
    for seat in range(len(task.game.seats)):
        if np.array_equal(batch.run(seat, looks)[0], observation):
            return seat
    raise QuestGymError("a text agent was handed a state that does not go with its observation")
