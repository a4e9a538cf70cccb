"""A model behind an OpenAI-compatible server, as the `generate` of a text agent."""

import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from ...envs.core.errors import ServerError, say
from ..parallel.workers import stop_if_asked
from .agent import Chat
from .cache import Answer
from .completions import Endpoint, Problem, Trouble
from .settings import ModelSettings

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_RETRIES = {Trouble.BUSY: 8, Trouble.DOWN: 2}
_NOTES = {
    Trouble.NO_TEMPERATURE: "takes no temperature, so it played at its server's own",
    Trouble.NO_SYSTEM_ROLE: "takes no system message, so the instructions began its first turn",
}
_POLL_SECONDS = 0.1


class Server:
    streams = True

    def __init__(self, model: str, settings: ModelSettings, deterministic: bool = True) -> None:
        self.model, self._settings, self._endpoint = model, settings, Endpoint.of(settings)
        self.__name__ = f"llm:{model} ({settings.name})" if settings.name else f"llm:{model}"
        self._at_once, self._refuses = settings.side_by_side, frozenset[Trouble]()
        temperature = float(not deterministic) if settings.temperature is None else settings.temperature
        limit = {"max_tokens": settings.max_tokens} if settings.max_tokens else {}
        self.recorded: dict[str, Any] = {"temperature": temperature, **limit, **settings.extra}
        """What each request carries besides the chat."""
        self._endpoint.client  # noqa: B018 (it checks the address and the key)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"llm:{self.model} {note}" for trouble, note in _NOTES.items() if trouble in self._refuses)

    def __call__(self, chats: list[Chat], are_kept: bool = False) -> Iterator[tuple[int, Answer]]:
        """Each chat's place with its answer, as they arrive.

        After an error, those on their way are first waited for, and so they are after one Ctrl-C if they `are_kept`.
        A server that cannot keep up is sent fewer requests at once. Only one that fails alone counts as a try.
        """
        waiting, answers, in_flight = deque(range(len(chats))), SimpleQueue[Any](), 0
        error: BaseException | None = None
        failed_once, tries = dict[int, Answer](), Counter[Trouble]()
        self._at_once = min(self._at_once + 1, self._settings.side_by_side)
        while (waiting and not error) or in_flight:
            while waiting and not error and in_flight < self._at_once:
                self._send(i := waiting.popleft(), chats[i], answers)
                in_flight += 1
            is_interrupted = isinstance(error, KeyboardInterrupt)
            try:
                (i, refused_then, answer), in_flight = self._next_of(answers, is_interrupted), in_flight - 1
            except KeyboardInterrupt as interrupt:
                if is_interrupted or not are_kept:
                    raise
                error = interrupt
                say(f"\nKeeping the replies on their way ({in_flight}). Another Ctrl-C drops them.", file=sys.stderr)
                continue
            if not isinstance(answer, Problem):
                tries.clear()
                if isinstance(answer.reply, str) or i in failed_once:
                    yield i, answer.after(failed_once.get(i, Answer("")))
                    continue
                failed_once[i] = answer
            elif answer.trouble in _NOTES.keys() - refused_then:
                self._refuses |= {answer.trouble}
            elif answer.trouble in _RETRIES and in_flight:
                self._at_once = in_flight
            elif tries[answer.trouble] < _RETRIES.get(answer.trouble, 0) and not error:
                self._at_once = 1
                _sleep(min(max(FIRST_WAIT * 2 ** tries[answer.trouble], answer.retry_after), LONGEST_WAIT))
                tries[answer.trouble] += 1
            else:
                error = error or self._error(answer, chats[i])
            waiting.append(i)
        if error:
            raise error

    def _send(self, i: int, chat: Chat, answers: SimpleQueue[Any]) -> None:
        """From a daemon thread, so that a stuck request does not keep the program from ending."""
        refuses, fields = self._refuses, dict(self.recorded)
        if Trouble.NO_TEMPERATURE in refuses:
            del fields["temperature"]
        if Trouble.NO_SYSTEM_ROLE in refuses:
            system, first, *rest = chat
            chat = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        body = {"model": self.model, "messages": chat, "extra_body": fields}
        threading.Thread(target=lambda: answers.put((i, refuses, self._endpoint.request(body))), daemon=True).start()

    def _next_of(self, answers: SimpleQueue[Any], is_interrupted: bool) -> Any:
        seconds = self._settings.timeout
        for _ in range(round(seconds / _POLL_SECONDS)):
            if not is_interrupted:
                stop_if_asked()
            with suppress(Empty):
                return answers.get(timeout=_POLL_SECONDS)
        raise self._error(Problem(Trouble.FATAL, f"answered nothing for {seconds:g} seconds; timeout= sets that"), [])

    def _error(self, problem: Problem, chat: Chat) -> ServerError:
        said, turns = problem.said, sum(message["role"] == "assistant" for message in chat)
        if problem.trouble == Trouble.TOO_LONG:
            shorter = f", or shorten the history, as in llm:{self.model},history={turns // 2}" if turns else ""
            said += f"; give the model a longer context{shorter}"
        return ServerError(f"llm:{self.model}: the server at {self._endpoint.client.base_url.netloc.decode()} {said}")


def _sleep(seconds: float) -> None:
    for _ in range(round(seconds / _POLL_SECONDS)):
        stop_if_asked()
        time.sleep(_POLL_SECONDS)
