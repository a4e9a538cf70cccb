"""How a batch gets an opponent that is no compiled policy. Agents lie above `envs`, so the package names a loader."""

import pkgutil
from typing import Any

from .errors import QuestGymError

_loader = ""


def load_opponents_with(loader: str) -> None:
    """`loader` is the `module:name` of a function of a spec, a game's source and a scenario. It is imported if used."""
    global _loader
    _loader = loader


def load_opponent(spec: object, source: str, scenario: object) -> Any:
    """Any object with `act` is an opponent as it stands."""
    if callable(getattr(spec, "act", None)) and not isinstance(spec, type):
        return spec
    try:
        return pkgutil.resolve_name(_loader)(spec, source, scenario)
    except QuestGymError as error:
        raise QuestGymError(f"the opponent: {error}") from error
