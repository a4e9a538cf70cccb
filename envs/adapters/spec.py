"""A Gymnasium spec that can be written as JSON, as Minari writes it into a dataset, and made again from that."""

import dataclasses
import enum
import os
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from ..core.scenario.content import as_table


class PortableSpec:
    """Gymnasium sets `spec` once it has made the environment. A scenario that is no string is recorded whole."""

    def __get__(self, env: Any, owner: type | None = None) -> Any:
        return None if env is None else vars(env).get("spec")

    def __set__(self, env: Any, spec: EnvSpec | None) -> None:
        if spec is not None:
            kwargs = dict(spec.kwargs)
            if not isinstance(kwargs.get("scenario", ""), str):
                kwargs["scenario"] = as_table(env.scenario)
            if kwargs.get("levels") is not None:
                kwargs["levels"] = list(map(as_table, env.levels))
            if kwargs.get("device") is not None:
                kwargs["device"] = str(kwargs["device"])
            spec = dataclasses.replace(spec, kwargs={key: _plain(value) for key, value in kwargs.items()})
        vars(env)["spec"] = spec


def _plain(value: Any) -> Any:
    match value:
        case os.PathLike():
            return os.fspath(value)
        case np.generic() | np.ndarray():
            return value.tolist()
        case enum.Enum():
            return value.value
    return value
