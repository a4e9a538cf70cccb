"""A model behind an OpenAI-compatible server, as the `generate` of a text agent."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...envs.core.errors import QuestGymError, ServerError
from .agent import Chat

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_AT_ONCE, _SHORTEST_SECRET = 32, 8


@dataclass
class Server:
    """It holds no key, so none travels with a job."""

    model: str
    deterministic: bool = True

    def __post_init__(self) -> None:
        _client()

    def __call__(self, chats: list[Chat]) -> list[str]:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            return list(pool.map(self._reply, chats))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _reply(self, chat: Chat) -> str:
        import openai

        client, key = _client(), os.environ.get(KEY, "")
        try:
            answer = client.chat.completions.create(
                model=self.model, messages=chat, temperature=0 if self.deterministic else 1
            )
            reply: str = answer.choices[0].message.content or ""
            return _without(key, reply + "")
        except openai.APIStatusError as error:
            said = " ".join(_without(key, error.response.text).split())[:200]
            fault = f"answered {error.status_code} {said}"
        except openai.APIConnectionError:
            fault = "did not answer"
        except (openai.OpenAIError, ValueError, LookupError, AttributeError, TypeError):
            fault = "answered with no reply in it"
        raise ServerError(f"llm:{self.model}: the server at {client.base_url.netloc.decode()} {fault}")


def _without(key: str, text: str) -> str:
    """A short one is a stand-in, as local servers take, and may be an ordinary word."""
    return text.replace(key, "[the key]") if len(key) >= _SHORTEST_SECRET else text


def _client() -> Any:
    if not (address := os.environ.get(ADDRESS, "").strip()):
        raise QuestGymError(f"llm: needs its server's address in {ADDRESS}, such as http://localhost:8000/v1")
    return _client_for(address, os.environ.get(KEY) or "none")


@cache
def _client_for(address: str, key: str) -> Any:
    try:
        import openai
    except ImportError:
        raise QuestGymError("llm: needs the openai package: pip install 'questgym[llm]'") from None
    if not address.lower().startswith(("http://", "https://")):
        raise QuestGymError(f"{ADDRESS} must begin with http:// or https://")
    transport = openai.DefaultHttpxClient(follow_redirects=False)  # One would lead to a server that nobody named.
    try:
        return openai.OpenAI(base_url=address, api_key=key, http_client=transport)
    except Exception:  # Its HTTP library's own, whose message would repeat any password.
        raise QuestGymError(f"{ADDRESS} is not a valid address") from None
