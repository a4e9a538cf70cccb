"""What a benchmark runs: a user's function, or one of ours, which is such a function too."""

import inspect
import os
import re
import tempfile
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.loading.specs import code_of
from ...agents.loading.user_code import import_code
from ...agents.neural import NetworkActor
from ...agents.parallel.bundles import snapshot
from ...envs.core.errors import QuestGymError, brief, unknown
from ...envs.core.scenario.content import key_of
from ...envs.core.task import Task, name_of
from ..games import SAMPLE_STEPS
from ..learners.table import LEARNERS
from ..loop import RunLoop
from ..spec import RunSpec
from .budget import OVERSHOOT

Learn = Callable[[Any, int, int], Any]
_CURVE_SHARES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1)
"""Of the budget: where ours yield their networks."""


def _train(envs: Any, steps: int, seed: int, learner: str, **settings: Any) -> Iterator[Any]:
    """The sample of play that scales its inputs is paid from the budget. So would validation be, so it has none."""
    preset = RunSpec.new(task := Task.of(envs), settings, learner=learner).settings
    games = max(int(steps * OVERSHOOT / 2) // preset.steps_per_update, 2)  # Training ends with a whole rollout.
    settings |= {"threads": 1, "validations": 0, "games": min(preset.games, games)}
    settings["sample_games"] = min(preset.sample_games, max(steps // 2 // SAMPLE_STEPS, 2))
    steps = max(steps - settings["sample_games"] * SAMPLE_STEPS, 1)
    loop, shown = RunLoop(RunSpec.new(task, settings, learner=learner, seed=seed, steps=steps)), 0
    with tempfile.TemporaryDirectory() as out:
        for spent in loop.updates(Path(out), lambda *_: None):
            if shown < (shown := bisect_right(_CURVE_SHARES, spent)):
                yield NetworkActor(loop.as_played())


OURS: dict[str, partial[Any]] = {
    "native": partial(_train, learner="native"),
    "native_no_memory": partial(_train, learner="native", memory=0),
    "torch": partial(_train, learner="torch"),
    "sb3": partial(_train, learner="sb3"),
}


class Algorithm(NamedTuple):
    name: str
    learn: Any
    """A function, or the name of one in a file."""
    digest: str
    """It can show that two differ. Only for `OURS` does it show that they are the same."""


def algorithm_of(spec: Any) -> Algorithm:
    """From one of `OURS`, `file.py`, `file.py:name`, `module:name`, or the function itself."""
    if isinstance(spec, str) and (name := key_of(spec)) in OURS:
        LEARNERS[OURS[name].keywords["learner"]].learner_class  # noqa: B018 (it may need an extra)
        return Algorithm(name, OURS[name], our_digest())
    with opened(spec := snapshot(spec)) as function:
        plain = function.func if isinstance(function, partial) else function
        if isinstance(spec, str | os.PathLike):
            name = re.sub(r"(?i)\.py(?=:|$)", "", Path(spec).name)
            return Algorithm(name, spec, _digest(inspect.getmodule(plain)))
    read = inspect.getclosurevars(plain) if inspect.isfunction(plain) else ({}, {})
    values = [*read[0].values(), *read[1].values(), getattr(function, "keywords", None)]
    own = (each for each in values if callable(each) and getattr(each, "__module__", "") == plain.__module__)
    settings = (each for each in values if isinstance(each, Real | str | tuple | dict))
    return Algorithm(name_of(plain), function, _digest(plain, *own, *settings))


@cache
def our_digest() -> str:
    """Of all our code and presets, since a clone may be edited under one version number."""
    folders = [Path(__file__).parents[2] / name for name in ("train", "agents", "envs")]
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".toml"))
    return f"ours-{zlib.crc32(b''.join(map(Path.read_bytes, paths))):08x}"


@contextmanager
def opened(spec: Any) -> Iterator[Learn]:
    """Meanwhile, one from a file has its own folder."""
    if not isinstance(spec, str | os.PathLike):
        yield _checked(spec, brief(spec))
        return
    if (code := code_of(os.fspath(spec))) is None:
        raise QuestGymError(f"{unknown('learner', os.fspath(spec), OURS)} (or give a .py file that defines learn)")
    name, (module, folder) = code.attribute or "learn", import_code(code, getattr(spec, "sources", {}))
    with folder.entered(alone=False) if folder else nullcontext():
        yield _checked(getattr(module, name, None), f"{name} in {code.where}")


def _checked(function: Any, name: str) -> Learn:
    try:
        inspect.signature(function).bind(None, None, None)
    except (TypeError, ValueError):
        raise QuestGymError(
            f"{name} must be a function learn(envs, steps, seed) that returns or yields an agent"
        ) from None
    return function  # type: ignore[no-any-return]


def _digest(*parts: Any) -> str:
    """Of their source, or else their values."""

    def text_of(part: Any) -> str:
        try:
            return inspect.getsource(part)
        except (OSError, TypeError):
            return re.sub(r" at 0x\w+", "", repr(part))

    return f"{zlib.crc32(ascii(list(map(text_of, parts))).encode()):08x}"
