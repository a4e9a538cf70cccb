"""A model behind an OpenAI-compatible server, as the `generate` of a text agent."""

import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from ...envs.core.errors import ServerError
from ..parallel.workers import stop_if_asked
from .agent import Chat, Failure
from .completions import Problem, Trouble, client, request

AT_ONCE = 32
SILENCE_SECONDS = 600
"""For which the server may answer none of the requests that it has."""
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_RETRIES = {Trouble.BUSY: 8, Trouble.DOWN: 2}
_NOTES = {
    Trouble.NO_TEMPERATURE: "takes no temperature, so it played at its server's own",
    Trouble.NO_SYSTEM_ROLE: "takes no system message, so the instructions began its first turn",
}
_POLL_SECONDS = 0.1


@dataclass
class Server:
    """It holds no key, so none travels with a job."""

    model: str
    deterministic: bool = True
    _at_once: int = AT_ONCE
    _refuses: frozenset[Trouble] = field(default_factory=frozenset)

    def __post_init__(self) -> None:
        client()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"llm:{self.model} {note}" for trouble, note in _NOTES.items() if trouble in self._refuses)

    def __call__(self, chats: list[Chat]) -> list[str | Failure]:
        """A server that cannot keep up is sent fewer requests at once. Only one that fails alone counts as a try."""
        waiting, answers, in_flight = deque(range(len(chats))), SimpleQueue[Any](), 0
        replies, asked_twice, tries = dict[int, str | Failure](), set[int](), Counter[Trouble]()
        self._at_once = min(self._at_once + 1, AT_ONCE)
        while waiting or in_flight:
            while waiting and in_flight < self._at_once:
                self._send(i := waiting.popleft(), chats[i], answers)
                in_flight += 1
            (i, refused_then, answer), in_flight = self._next_of(answers), in_flight - 1
            if not isinstance(answer, Problem):
                replies[i] = answer
                tries.clear()
                if isinstance(answer, str) or i in asked_twice:
                    continue
                asked_twice.add(i)
            elif answer.trouble in _NOTES.keys() - refused_then:
                self._refuses |= {answer.trouble}
            elif answer.trouble not in _RETRIES:
                raise self._error(answer, chats[i])
            elif in_flight:
                self._at_once = in_flight
            elif tries[answer.trouble] < _RETRIES[answer.trouble]:
                self._at_once = 1
                _sleep(min(max(FIRST_WAIT * 2 ** tries[answer.trouble], answer.retry_after), LONGEST_WAIT))
                tries[answer.trouble] += 1
            else:
                raise self._error(answer, chats[i])
            waiting.append(i)
        return [replies[i] for i in range(len(chats))]

    def _send(self, i: int, chat: Chat, answers: SimpleQueue[Any]) -> None:
        """From a daemon thread, so that a stuck request does not keep the program from ending."""
        body: dict[str, Any] = {"model": self.model, "messages": chat}
        if Trouble.NO_TEMPERATURE not in (refuses := self._refuses):
            body["temperature"] = 0 if self.deterministic else 1
        if Trouble.NO_SYSTEM_ROLE in refuses:
            system, first, *rest = chat
            body["messages"] = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        threading.Thread(target=lambda: answers.put((i, refuses, request(body))), daemon=True).start()

    def _next_of(self, answers: SimpleQueue[Any]) -> Any:
        for _ in range(round(SILENCE_SECONDS / _POLL_SECONDS)):
            stop_if_asked()
            with suppress(Empty):
                return answers.get(timeout=_POLL_SECONDS)
        raise self._error(Problem(Trouble.FATAL, f"answered nothing for {SILENCE_SECONDS:g} seconds"), [])

    def _error(self, problem: Problem, chat: Chat) -> ServerError:
        said, turns = problem.said, sum(message["role"] == "assistant" for message in chat)
        if problem.trouble == Trouble.TOO_LONG:
            shorter = f", or shorten the history, as in llm:{self.model},history={turns // 2}" if turns else ""
            said += f"; give the model a longer context{shorter}"
        return ServerError(f"llm:{self.model}: the server at {client().base_url.netloc.decode()} {said}")


def _sleep(seconds: float) -> None:
    for _ in range(round(seconds / _POLL_SECONDS)):
        stop_if_asked()
        time.sleep(_POLL_SECONDS)
