"""What may follow a served model's name, as in `llm:my-model,temperature=0.7,max_tokens=2000`."""

import dataclasses
import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field

from ...envs.core.errors import QuestGymError
from ...envs.core.limits import MAX_EPISODE_STEPS, MAX_SECONDS
from ...envs.core.scenario.content import Between, Content, content
from ...envs.core.scenario.loading import validate, with_changes
from .dialogue import MAX_RETRIES, RETRIES

SIDE_BY_SIDE, MAX_SIDE_BY_SIDE = 32, 4096
_MARKS = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\]]|,(?=\s*[\w.-]+\s*=)')
_NOT_PASSED_ON = {
    **dict.fromkeys(("model", "messages", "stream", "n", "extra"), "QuestGym sets that itself"),
    "api_key": "put the key in an environment variable, and give that variable's name as key=",
    "base_url": "give the server's address as url=",
}


@content
class ModelSettings(Content):
    temperature: Annotated[float, Between(0, 100)] | None = None
    max_tokens: Annotated[int, Between(1, 10**9)] | None = None
    history: Annotated[int, Between(0, MAX_EPISODE_STEPS)] | None = None
    retries: Annotated[int, Between(0, MAX_RETRIES)] = RETRIES
    side_by_side: Annotated[int, Between(1, MAX_SIDE_BY_SIDE)] = SIDE_BY_SIDE
    timeout: Annotated[float, Between(0.1, MAX_SECONDS)] = 600
    """The seconds for which the server may answer none of the requests that it has."""
    url: str | None = None
    key: str | None = None
    """The name of the variable that holds it."""
    cache: str | None = None
    name: str | None = None
    """It tells apart models that the server knows by one name."""
    extra: dict[str, Any] = Field(default_factory=dict)
    """All the others, which the server gets as they are."""


def _parts_of(text: str) -> Iterator[str]:
    """A comma ends one if a setting follows it, outside quotes and brackets."""
    start = depth = 0
    for mark in _MARKS.finditer(text):
        depth += (mark[0] in "{[") - (mark[0] in "}]")
        if mark[0] == "," and depth <= 0:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


def parse_model(text: str) -> tuple[str, ModelSettings]:
    model, *changes = map(str.strip, _parts_of(text))
    if not model:
        raise QuestGymError("llm: needs a model's name after it, as the server knows it")
    given = json.loads(json.dumps(with_changes({}, changes), default=str))
    ours = [field.name for field in dataclasses.fields(ModelSettings) if field.name != "extra"]
    extra = {name: given.pop(name) for name in list(given) if name not in ours}
    for name in extra:
        if name in _NOT_PASSED_ON:
            raise QuestGymError(f"llm:{model} takes no {name}; {_NOT_PASSED_ON[name]}")
        for meant in get_close_matches(name, ours, n=1, cutoff=0.85):  # A server would ignore it, and say nothing.
            raise QuestGymError(f"llm:{model} has no setting {name}; did you mean {meant}?")
    # Results repeat the settings, so these must hold no secret.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", str(given.get("key", "NONE"))):
        raise QuestGymError(
            f"llm:{model}: key= takes the name of an environment variable, in capitals, and not the key"
        )
    if re.search(r"[@?]", str(given.get("url", ""))):
        raise QuestGymError(f"llm:{model}: url= takes no password or query; give the name of a key's variable as key=")
    return model, validate(ModelSettings, given | {"extra": extra}, f"llm:{model}")
