"""What the games' content models share: frozen, checked dataclasses that forgive how a name is typed."""

import dataclasses
import re
import unicodedata
from functools import cache
from typing import Annotated, Any, TypeVar, cast, dataclass_transform

import pydantic
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter
from pydantic_core import core_schema

from ..errors import brief, unknown

T = TypeVar("T")


def key_of(text: Any) -> Any:
    """`" Bone-Soldier"` and `"bone_soldier"` are one key."""
    if not isinstance(text, str):
        return text
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def title_of(key: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in key.split("_"))


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


def _printable(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
        raise ValueError(f"should be one line of text with no control characters, not {brief(text)}")
    return text.strip()


def _ordered(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] > span[1]:
        raise ValueError(f"should be [least, most], not {list(span)}")
    return span


@dataclasses.dataclass(frozen=True)
class Between:
    """Annotates a parameter with its range, both ends included."""

    low: float
    high: float

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler.generate_schema(Annotated[source, BeforeValidator(_not_a_flag), AfterValidator(self._check)])

    def _check(self, value: float) -> float:
        if not self.low <= value <= self.high:
            raise ValueError(f"should be from {self.low} to {self.high}, not {brief(value)}")
        return value


@dataclasses.dataclass(frozen=True)
class MultipleOf:
    """Annotates a parameter that the rules hold as a whole number of steps."""

    step: float

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def _check(self, value: float) -> float:
        if abs(value / self.step - round(value / self.step)) > 1e-6:
            raise ValueError(f"should be a multiple of {self.step:g}, not {value}")
        return value


Key = Annotated[str, BeforeValidator(key_of), Field(min_length=1, max_length=40), AfterValidator(_printable)]
Name = Annotated[str, Field(max_length=40), AfterValidator(_printable)]
Finite = Annotated[float, Between(-1e12, 1e12)]
AsKey = BeforeValidator(key_of)
Ordered = AfterValidator(_ordered)


class Content:
    """Base of a content model's classes."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            valid = [field.name for field in dataclasses.fields(cls)]  # type: ignore[arg-type]
            for key in data:
                if key not in valid:
                    raise ValueError(unknown("key", str(key), valid))
        return data


@dataclass_transform(frozen_default=True, kw_only_default=True)
def content(cls: type[T]) -> type[T]:
    """Make a frozen dataclass whose fields are checked whenever one is built."""
    config = ConfigDict(extra="forbid", defer_build=True)
    return cast(type[T], pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=config))


@cache
def adapter_of(model: type) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def as_table(scenario: object) -> dict[str, Any]:
    """A scenario as the plain data of a file that extends nothing."""
    model: type = type(scenario)
    table: dict[str, Any] = adapter_of(model).dump_python(scenario, mode="json", exclude_none=True)
    return table
