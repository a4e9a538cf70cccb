"""A language model as an agent. It is told what the text environment would tell it."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ...envs.core.batch.actor import Actions, Actor, NoMoveError, Reply, Turn
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.kernels import Observations
from ...envs.core.batch.states import as_slots, origin_of
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.files import user_path
from ...envs.core.levels import known_scenario
from ...envs.core.limits import MAX_EPISODE_STEPS
from ...envs.core.task import Task, name_of
from .cache import Answer, Failure, ReplyCache
from .dialogue import MAX_RETRIES, RETRIES, Dialogue
from .replies import without_reasoning
from .settings import MAX_SIDE_BY_SIDE, SIDE_BY_SIDE
from .telling import Teller, teller_of

Chat = list[dict[str, str]]


_NOTHING_SAID = "(no answer)"  # Some servers refuse an empty message.
Generate = Callable[[list[Chat]], Any]


@dataclass(frozen=True)
class TextAgent:
    """`generate` takes a list of chats, each a list of dicts of `role` and `content`, and returns a reply for each.

    A chat holds the instructions, the last `history` turns with their replies, and the turn in hand. By default
    that is the whole episode in a forgetful scenario, and no turns elsewhere. `retries` is as for `make_text`. At most
    `side_by_side` episodes are played at once. With a `cache`, each reply is kept in that file, and a model of the same
    name and settings is not asked for it again.
    """

    generate: Generate
    _: KW_ONLY
    history: int | None = None
    retries: int = RETRIES
    side_by_side: int = SIDE_BY_SIDE
    cache: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if not callable(self.generate):
            raise QuestGymError(f"TextAgent takes a function from chats to replies, not {brief(self.generate)}")
        if self.history is not None:
            whole_number("history", self.history, 0, MAX_EPISODE_STEPS)
        whole_number("retries", self.retries, 0, MAX_RETRIES)
        whole_number("side_by_side", self.side_by_side, 1, MAX_SIDE_BY_SIDE)
        if not isinstance(self.cache, str | os.PathLike | None):
            raise QuestGymError(f"cache is the path of a file, not {brief(self.cache)}")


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
        self.needs_reset, self.model_name = _history_of(agent, task) > 0, name_of(agent.generate)
        self.model_settings = {"history": agent.history, "retries": agent.retries}
        self.model_settings |= getattr(agent.generate, "recorded", {})
        self.usage = Counter[str]()
        """By the names of an answer's counts. Its copies share this."""
        self.cache = None if agent.cache is None else ReplyCache(user_path(agent.cache), self.identity)

    @property
    def identity(self) -> dict[str, Any]:
        return {"model": self.model_name, **self.model_settings}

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
            if (forced := own.dialogue.forced_action(games["state"][row], turn.masks[row])) is not None:
                actions[row] = forced
            else:
                own.turns.append([])
                own.add("user", own.dialogue.open_turn(games["state"][row], turn.observations[row], turn.masks[row]))
                asked[row] = own
        self.replies, failures = {row: [] for row in asked}, dict[int, tuple[str, str]]()
        while asked:
            for row, reply in self._ask(asked, turn).items():
                own = asked[row]
                if isinstance(reply, Failure):
                    failures[row] = reply.value
                    del asked[row]
                    continue
                action, complaint = own.dialogue.answer(reply)
                self.replies[row].append(Reply(reply, not complaint))
                own.add("assistant", without_reasoning(reply) or _NOTHING_SAID)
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

    def _ask(self, asked: Mapping[int, _Conversation], turn: Turn) -> dict[int, str | Failure]:
        """The same chat in another episode is another question, since a model may sample."""
        chats, cache, answers = {row: own.chat() for row, own in asked.items()}, self.cache, dict[int, Answer]()
        if cache is not None:
            keys = {row: cache.key_of(int(turn.seeds[row]), int(turn.steps[row]), chats[row]) for row in chats}
            answers = {row: answer for row in chats if (answer := cache.get(keys[row]))}
        new = [row for row in chats if row not in answers]
        for i, answer in self._generate([chats[row] for row in new]) if new else ():
            answers[new[i]] = answer
            if cache is not None:
                cache.put(keys[new[i]], answer)
        for answer in answers.values():
            self.usage.update(dict(zip(Answer._fields[1:], answer[1:], strict=True)))
        return {row: answers[row].reply for row in chats}

    def _generate(self, chats: list[Chat]) -> Iterable[tuple[int, Answer]]:
        """Each with its chat's place. A server's come as they arrive."""
        generate: Any = self._agent.generate
        if getattr(generate, "streams", False):
            return generate(chats, are_kept=self.cache is not None)  # type: ignore[no-any-return]
        replies = generate(chats)
        if isinstance(replies, str) or not isinstance(replies, Sequence) or len(replies) != len(chats):
            raise QuestGymError(f"generate must return a list with a reply for each chat, not {brief(replies)}")
        for reply in replies:
            if not isinstance(reply, str | Failure):
                raise QuestGymError(f"a reply is text, not {brief(reply)}")
        return enumerate(map(Answer, replies))


def _seat_that_sees(task: Task, game: Any, observation: Observations) -> int:
    looks = (batch := Batch(task)).load(game, None)
    for seat in range(len(task.game.seats)):
        if np.array_equal(batch.run(seat, looks)[0], observation):
            return seat
    raise QuestGymError("a text agent was handed a state that does not go with its observation")
