"""How a batch gets an opponent that is no compiled policy. Agents lie above `envs`, so the package names a loader."""

import pkgutil
from typing import Any

_loader = ""


def load_opponents_with(loader: str) -> None:
    """`loader` is the `module:name` of a function from a task to an `Actor`. It is imported when it is first used."""
    global _loader
    _loader = loader


def load_opponent(task: object) -> Any:
    return pkgutil.resolve_name(_loader)(task)
