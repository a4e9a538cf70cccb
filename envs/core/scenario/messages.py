"""Putting a fault in a scenario into words."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from ..errors import brief


def explain(table: dict[str, Any], error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as the key that a person typed and what is wrong with it."""
    keys: list[str] = []
    parent: Any = None
    value: Any = table
    for part in error["loc"]:
        if isinstance(value, dict) and part in value:  # Anything else is a list's index or a tag of pydantic's.
            keys.append(part if part.isprintable() else brief(part))
            parent, value = value, value[part]
    match error["type"]:
        case "value_error":
            problem = str(error["ctx"]["error"])
        case "missing" if isinstance(value, list):
            problem = f"has too few items: {brief(value)}"
        case "missing":
            problem = f"{error['loc'][-1]} is missing"
            if not keys:
                problem += "; give it, or name a scenario to start from with extends"
        case "union_tag_not_found" if isinstance(value, dict):
            others = [key for key, item in parent.items() if isinstance(item, dict) and "kind" in item]
            problem = "kind is missing, which a new one needs"
            if nearest := get_close_matches(keys[-1], others, n=1):
                problem = f"unknown name {brief(keys.pop())}; did you mean {nearest[0]!r}? (A new one needs a kind.)"
        case "union_tag_invalid":
            problem = f"kind should be one of {error['ctx']['expected_tags']}, not {brief(error['ctx']['tag'])}"
        case "too_long" | "too_short":
            limit = error["ctx"].get("max_length") or error["ctx"]["min_length"]
            problem = f"should have at {'most' if error['type'] == 'too_long' else 'least'} {limit}, not {len(value)}"
        case "tuple_type":
            problem = f"should be a list in square brackets, not {brief(error['input'])}"
        case "dict_type" | "dataclass_type" | "model_attributes_type" | "union_tag_not_found":
            problem = f"should be a table, as in {{ key = value }}, not {brief(error['input'])}"
        case "int_from_float" | "int_parsing" | "int_type":
            problem = f"should be a whole number, not {brief(error['input'])}"
        case _:
            problem = f"{error['msg'].removeprefix('Input ')}, not {brief(error['input'])}"
    return f"{'.'.join(keys)}: {problem}" if keys else problem
