"""One request to an OpenAI-compatible server, and what its answer means."""

import json
import os
import re
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from ...envs.core.errors import QuestGymError
from .agent import Failure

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


def request(body: dict[str, Any]) -> str | Failure | Problem:
    import openai

    try:
        return _reply_in(json.loads(client().chat.completions.with_raw_response.create(**body).text), body)
    except openai.APIStatusError as error:
        return _problem_in(error.response)
    except openai.APIConnectionError:
        return Problem(Trouble.DOWN, "did not answer")
    except (openai.OpenAIError, ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return Problem(Trouble.DOWN, "answered with no reply in it")


def _reply_in(answer: dict[str, Any], body: dict[str, Any]) -> str | Failure | Problem:
    if not answer.get("choices") and _FILTERED.search(json.dumps(answer)):
        return Failure.FILTERED
    choice, read = answer["choices"][0], (answer.get("usage") or {}).get("prompt_tokens") or 0
    message = choice.get("message") or {}
    # Ollama drops what does not fit, and says nothing. Our text has about three characters to a token.
    if 1000 <= read < sum(len(each["content"]) for each in body["messages"]) / 6:
        return Problem(Trouble.TOO_LONG, f"read only {read:,} tokens of a longer chat")
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if failure := _BY_FINISH_REASON.get(str(choice.get("finish_reason")).lower()):
        return failure
    if message.get("refusal") or any(part["type"] == "refusal" for part in parts):
        return Failure.REFUSED
    text = "".join(part["text"] for part in parts if part["type"] in ("text", "output_text"))
    return _without_the_key(text) if text.strip() else Failure.EMPTY


def _problem_in(response: Any) -> Failure | Problem:
    status, text = response.status_code, " ".join(_without_the_key(response.text).split())
    said = f"answered {status} {text[:200]}"
    if status in (429, 503, 529) and "insufficient_quota" not in text:
        with suppress(ValueError):
            return Problem(Trouble.BUSY, said, float(response.headers.get("retry-after", "")))
        return Problem(Trouble.BUSY, said)
    if status == 400 and _FILTERED.search(text):
        return Failure.FILTERED
    for trouble, sign in _SIGNS.items():
        if status in (400, 422, 500) and re.search(sign, text, re.IGNORECASE):
            return Problem(trouble, said)
    if status == 413:
        return Problem(Trouble.TOO_LONG, said)
    return Problem(Trouble.DOWN if status >= 500 or status in (408, 409) else Trouble.FATAL, said)


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def _without_the_key(text: str) -> str:
    """A short one is a stand-in, as local servers take, and may be an ordinary word."""
    return text.replace(_key(), "[the key]") if len(_key()) >= _SHORTEST_SECRET else text


def client() -> Any:
    if not (address := os.environ.get(ADDRESS, "").strip()):
        raise QuestGymError(f"llm: needs its server's address in {ADDRESS}, such as http://localhost:8000/v1")
    return _client_for(address, _key() or "none")


@cache
def _client_for(address: str, key: str) -> Any:
    try:
        import openai
    except ImportError:
        raise QuestGymError("llm: needs the openai package: pip install 'questgym[llm]'") from None
    if not address.lower().startswith(("http://", "https://")):
        raise QuestGymError(f"{ADDRESS} must begin with http:// or https://")
    if not (key.isascii() and key.isprintable()):
        raise QuestGymError(f"{KEY} holds a line break, or a character that is not ASCII; copy the key again")
    transport = openai.DefaultHttpxClient(follow_redirects=False)  # One would lead to a server that nobody named.
    timeout = openai.Timeout(None, connect=_CONNECT_SECONDS)  # A request may wait in the server's queue for any time.
    try:
        return openai.OpenAI(base_url=address, api_key=key, http_client=transport, max_retries=0, timeout=timeout)
    except Exception:  # Its HTTP library's own, whose message would repeat any password.
        raise QuestGymError(f"{ADDRESS} is not a valid address") from None
