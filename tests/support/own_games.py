"""The example games, with some lines replaced."""

import importlib
import itertools

import gymnasium as gym
import pytest

from helpers import ROOT
from questgym.envs.core.registry import REGISTRY

_numbers = itertools.count()


@pytest.fixture
def example_with(tmp_path, monkeypatch):
    """Takes a game's name, and old and new text in turn. Gives its id, and the place of the line marked `# here`."""

    def make(example, *pairs):
        name, code = f"{example}{next(_numbers)}", (ROOT / "examples" / f"{example}.py").read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in code
            code = code.replace(old, new, 1)
        code = code.replace(f'register_game("{example}", "{example}:', f'register_game("{name}", "{name}:')
        (tmp_path / f"{name}.py").write_text(code.replace(f'"{example.title()}-v0"', f'"{name}-v0"'))
        importlib.import_module(name)
        return f"{name}-v0", rf"{name}\.py, line {code[: code.find('# here')].count(chr(10)) + 1}: "

    monkeypatch.syspath_prepend(tmp_path)
    known = set(REGISTRY)
    yield make
    for env_id in set(REGISTRY) - known:
        del REGISTRY[env_id], gym.registry[env_id]
