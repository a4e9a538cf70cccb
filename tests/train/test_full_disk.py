"""A full disk is one clear line, and once there is room the same work begins again or goes on."""

import errno
import itertools
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from helpers import SMALL
from questgym import QuestGymError
from questgym.agents import text_dataset
from questgym.train import train


@contextmanager
def full_after(writes):
    count = itertools.count()

    def fsync(file):
        if next(count) >= writes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch, pytest.raises(QuestGymError, match="No space left"):  # noqa: PT012
        patch.setattr(os, "fsync", fsync)
        yield


@pytest.mark.parametrize("runs", [1, 2])
@pytest.mark.parametrize("writes", range(6))
def test_training(tmp_path, runs, writes):
    arguments = {"steps": 512, "runs": runs, "settings": SMALL, "out": tmp_path}
    with full_after(writes):
        train("escape", **arguments)
    assert any(tmp_path.iterdir()) == (writes >= runs)
    run = train("escape", **arguments, resume=writes >= runs)
    assert [each.curve[-1].steps for each in run.runs or [run]] == [512] * runs


@pytest.mark.parametrize("writes", range(2))
def test_a_text_dataset(tmp_path, writes):
    with full_after(writes):
        text_dataset("DarkestCombatDuel-v0", tmp_path, episodes=3)
    assert all(
        Path(path).stat().st_size for path in text_dataset("DarkestCombatDuel-v0", tmp_path, episodes=3).values()
    )
