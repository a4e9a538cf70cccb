"""The `--save-replay` option of `watch` and `play`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..envs.core.errors import QuestGymError, say
from ..envs.core.files import user_path
from .paths import check_output

if TYPE_CHECKING:
    from ..envs.display.match import Match
    from .game_options import GameOptions


def add_replay_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--save-replay", metavar="FILE", type=user_path, help="keep the episode, for questgym replay")


def check_replay_path(path: Path | None, unrecordable: str | None) -> None:
    """`unrecordable` is any flag that was given and rules a replay out."""
    if path and unrecordable:
        raise QuestGymError(f"--save-replay cannot keep a {unrecordable}, which no seed and actions tell")
    check_output(path)


@contextmanager
def recording(match: "Match", options: "GameOptions", seed: int, path: Path | None) -> Iterator[None]:
    """Save all that was played, also if the person leaves early or an agent fails."""
    from ..envs.replays import Replay, final_hash, save_replay

    match.recording = path is not None
    try:
        yield
    finally:
        if path and match.actions:
            replay = Replay(
                options.entry, options.scenario, seed, match.actions, final_hash(match.batch), match.by_a_person
            )
            save_replay(path, replay)
            say(f"Replay: {path}")
