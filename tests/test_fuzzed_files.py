"""Each reader of files, on damaged copies of its sample. QUESTGYM_FUZZ sets how many copies."""

import os
import random
import re
import zlib

import pytest

from helpers import ROOT, TESTS
from questgym import QuestGymError
from questgym.agents import weights
from questgym.agents.loading import runs
from questgym.envs.core.registry import find
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.dungeon_escape.view import saves
from questgym.envs.replays import load_replay
from questgym.train.storage.folder import read_spec

COPIES = int(os.environ.get("QUESTGYM_FUZZ", "100"))
SAMPLES = TESTS / "samples"
TOKENS = [
    b"-1",
    b"0",
    b"1e999",
    b"9" * 5000,
    b"nan",
    b"null",
    b"true",
    b"false",
    b"[]",
    b"{}",
    b'""',
    b'"\\u0000"',
    b"[[1]]",
]


def damaged(data, rng, reach):
    """Within the first `reach` bytes: a value swapped, a byte changed, a piece lost or doubled, or a cut."""
    at, length = rng.randrange(min(len(data), reach)), rng.randint(1, 40)
    value = re.compile(rb'[\d.]+|"[^"]*"|\[[^][]*\]').search(data, at)
    choices = [
        data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :],
        data[:at] + data[at + length :],
        data[: at + length] + data[at:],
        data[:at],
    ]
    return rng.choice(
        choices + ([data[: value.start()] + rng.choice(TOKENS) + data[value.end() :]] * 4 if value else [])
    )


def scenario_reader(name):
    game = find(name).game
    return (
        (ROOT / "examples" / "scenarios" / f"{name}.toml").read_bytes(),
        "file",
        lambda path: game.tabulate(load_scenario(game, path)),
    )


def read_repacked_save(path):
    path.write_bytes(saves.pack(path.read_bytes()))
    saves.load(path)


SAVE = (SAMPLES / "saveGame-1").read_bytes()
READERS = {
    **{f"{name} scenario": scenario_reader(name) for name in ("combat", "escape", "arena", "expedition")},
    "replay": ((SAMPLES / "replay-1.json").read_bytes(), "file", load_replay),
    "save": (SAVE, "file", saves.load),
    "save's body": (zlib.decompress(SAVE[saves.HEADER.size : -32]), "file", read_repacked_save),
    "weights": (
        (SAMPLES / "run-1" / runs.BEST).read_bytes(),
        "file",
        lambda path: weights.load_weights(path, find("combat").game),
    ),
    "weights with groups": (
        (ROOT / "agents" / "pretrained" / "DarkestCombat-v0" / runs.BEST).read_bytes(),
        "file",
        lambda path: weights.load_weights(path, find("combat").game),
    ),
    "settings": (
        (SAMPLES / "run-1" / runs.SETTINGS).read_bytes(),
        runs.SETTINGS,
        lambda path: read_spec(path.parent),
    ),
    "curve": ((SAMPLES / "run-1" / runs.CURVE).read_bytes(), runs.CURVE, lambda path: runs.read_curve(path.parent)),
}


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused_in_one_line_that_names_it(name, tmp_path):
    data, file_name, read = READERS[name]
    rng, path, refusals = random.Random(0), tmp_path / file_name, []
    for _ in range(COPIES):
        path.write_bytes(damaged(data, rng, rng.choice([600, 10_000])))
        try:
            read(path)
        except QuestGymError as error:
            refusals.append(str(error))
    assert refusals
    assert [message for message in refusals if "\n" in message or str(tmp_path) not in message] == []
