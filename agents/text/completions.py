"""One request to an OpenAI-compatible server, and what its answer means."""

import json
import os
import re
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from ...envs.core.errors import QuestGymError, needing
from .cache import Answer, Failure
from .settings import ModelSettings

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_SHORTEST_SECRET, _CONNECT_SECONDS = 8, 10
_FILTERED = re.compile("content.(?:filter|policy)|invalid_prompt|block_?reason", re.IGNORECASE)
_BY_FINISH_REASON = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), Failure.CUT_OFF),
    **dict.fromkeys(("content_filter", "safety"), Failure.FILTERED),
    **dict.fromkeys(("error", "abort"), Failure.ABORTED),
}


class Trouble(Enum):
    BUSY = "it asks us to slow down"
    DOWN = "it may work at another try"
    TOO_LONG = "the chat does not fit in the model's context"
    NO_TEMPERATURE = "it takes no temperature"
    NO_SYSTEM_ROLE = "it takes no system message"
    FATAL = "no other try would help"


# Servers agree on no codes for these. Some answer 400, and some 500, when a chat template raises.
_SIGNS = {
    Trouble.TOO_LONG: r"context.(?:length|window|size)|maximum (?:model|context)|too many tokens|prompt is too long",
    Trouble.NO_SYSTEM_ROLE: r"system.{0,30}(?:role|message|prompt)|role.{0,60}(?:system|alternate)|developer instr",
    Trouble.NO_TEMPERATURE: "temperature",
}


class Problem(NamedTuple):
    trouble: Trouble
    said: str
    retry_after: float = 0


class Endpoint(NamedTuple):
    """It holds the name of the key's variable, so no key travels with a job."""

    url: str | None
    key_name: str | None

    @classmethod
    def of(cls, settings: ModelSettings) -> "Endpoint":
        """The usual key goes only to the usual server."""
        return cls(settings.url, settings.key or (None if settings.url else KEY))

    @property
    def key(self) -> str:
        return os.environ.get(self.key_name or "", "").strip()

    @property
    def client(self) -> Any:
        if not (address := (self.url or os.environ.get(ADDRESS, "")).strip()):
            like = "such as http://localhost:8000/v1"
            raise QuestGymError(f"llm: needs its server's address in {ADDRESS}, or as url= after its name, {like}")
        if not self.key and self.key_name not in (None, KEY):
            raise QuestGymError(f"llm: there is no key in the variable {self.key_name}")
        if not (self.key.isascii() and self.key.isprintable()):
            raise QuestGymError(
                f"{self.key_name} holds a line break, or a character that is not ASCII; copy the key again"
            )
        return _client_for(address, self.key or "none", "url=" if self.url else ADDRESS)

    def without_the_key(self, text: str) -> str:
        """A short one is a stand-in, as local servers take, and may be an ordinary word."""
        return text.replace(self.key, "[the key]") if len(self.key) >= _SHORTEST_SECRET else text

    def request(self, body: dict[str, Any]) -> Answer | Problem:
        import openai

        try:
            answer = json.loads(self.client.chat.completions.with_raw_response.create(**body).text)
            usage = answer.get("usage") or {}
            read, written = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
            # Ollama drops what does not fit, and says nothing. Our text has about three characters to a token.
            if 1000 <= read < sum(len(each["content"]) for each in body["messages"]) / 6:
                return Problem(Trouble.TOO_LONG, f"read only {read:,} tokens of a longer chat")
            reply = self.without_the_key(it) if isinstance(it := _reply_in(answer), str) else it
            return Answer(reply, int(reply is Failure.CUT_OFF), read, written)
        except openai.APIStatusError as error:
            return _problem_in(error.response, self.without_the_key(error.response.text))
        except openai.APIConnectionError:
            return Problem(Trouble.DOWN, "did not answer")
        except (openai.OpenAIError, ValueError, LookupError, AttributeError, TypeError, RecursionError, OverflowError):
            return Problem(Trouble.DOWN, "answered with no reply in it")


def _reply_in(answer: dict[str, Any]) -> str | Failure:
    if not answer.get("choices") and _FILTERED.search(json.dumps(answer)):
        return Failure.FILTERED
    choice = answer["choices"][0]
    message = choice.get("message") or {}
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if failure := _BY_FINISH_REASON.get(str(choice.get("finish_reason")).lower()):
        return failure
    if message.get("refusal") or any(part["type"] == "refusal" for part in parts):
        return Failure.REFUSED
    text = "".join(part["text"] for part in parts if part["type"] in ("text", "output_text"))
    return text if text.strip() else Failure.EMPTY


def _problem_in(response: Any, text: str) -> Answer | Problem:
    status, text = response.status_code, " ".join(text.split())
    said = f"answered {status} {text[:200]}"
    if status in (429, 503, 529) and "insufficient_quota" not in text:
        with suppress(ValueError):
            return Problem(Trouble.BUSY, said, float(response.headers.get("retry-after", "")))
        return Problem(Trouble.BUSY, said)
    if status == 400 and _FILTERED.search(text):
        return Answer(Failure.FILTERED)
    for trouble, sign in _SIGNS.items():
        if status in (400, 422, 500) and re.search(sign, text, re.IGNORECASE):
            return Problem(trouble, said)
    if status == 413:
        return Problem(Trouble.TOO_LONG, said)
    return Problem(Trouble.DOWN if status >= 500 or status in (408, 409) else Trouble.FATAL, said)


@cache
def _client_for(address: str, key: str, label: str) -> Any:
    with needing("llm", "llm:"):
        import openai
    if not address.lower().startswith(("http://", "https://")):
        raise QuestGymError(f"{label} must begin with http:// or https://")
    transport = openai.DefaultHttpxClient(follow_redirects=False)  # One would lead to a server that nobody named.
    timeout = openai.Timeout(None, connect=_CONNECT_SECONDS)  # A request may wait in the server's queue for any time.
    try:
        return openai.OpenAI(base_url=address, api_key=key, http_client=transport, max_retries=0, timeout=timeout)
    except Exception:  # Its HTTP library's own, whose message would repeat any password.
        raise QuestGymError(f"{label} is not a valid address") from None
