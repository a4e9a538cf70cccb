"""Where `watch`, `play` and `replay` show a match: as text, in a window, or in a file; and keeping it as a replay."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..agents.reviewing.reviews import review_reel
from ..agents.reviewing.sampled import TooLongError
from ..envs.core.batch.batch import Batch
from ..envs.core.errors import QuestGymError, say
from ..envs.core.files import replacing, user_path, write_text
from ..envs.display.match import Match
from ..envs.display.player.page import pack, player_page
from ..envs.display.player.reel import Reel
from ..envs.display.screens.film import Film, Writer
from ..envs.display.screens.gif import GifWriter
from ..envs.display.screens.mp4 import Mp4Writer
from ..envs.display.screens.screen import Quit, Screen, Screens
from ..envs.display.screens.terminal import Terminal
from ..envs.display.screens.window import Window, has_display
from ..envs.replays import Replay, final_hash, save_replay
from .options import speed
from .paths import check_output, unused_file

FILM_SPEED = 1.5
_PAGES = (".html", ".htm")


class Output(NamedTuple):
    text: bool
    out: Path | None
    speed: float | None
    stem: str
    """With no display, a GIF named from this stands in for the window."""


def add_screen_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help="print the narration instead of opening a window")
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=user_path,
        help="write a .gif, an .mp4 or an .html player instead of opening a window",
    )
    parser.add_argument("--speed", metavar="X", type=speed, help=f"default: 1, or {FILM_SPEED} for a recording")


def add_replay_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--save-replay", metavar="FILE", type=user_path, help="keep the episode, for questgym replay")


def check_replay_path(path: Path | None, unrecordable: str | None) -> None:
    """`unrecordable` is any flag that was given and rules a replay out."""
    if path and unrecordable:
        raise QuestGymError(f"--save-replay cannot keep a {unrecordable}, which no seed and actions tell")
    check_output(path)


@contextmanager
def recording(match: Match, seed: int, path: Path | None) -> Iterator[None]:
    """Save all that was played, also if the person leaves early or an agent fails."""
    match.recording = path is not None
    try:
        yield
    finally:
        if path and match.actions:
            save_replay(path, Replay(match.batch.task, seed, match.actions, final_hash(match.batch), match.by_a_person))
            say(f"Replay: {path}")


@contextmanager
def open_screens(output: Output, batch: Batch, caption: str, by_a_person: bool = False) -> Iterator[Screen]:
    out, title = output.out, batch.task.game_title
    check_output(out, ".gif", ".mp4", *_PAGES)
    reel = Reel(title, caption) if out and out.suffix.lower() in _PAGES else None
    screens: list[Screen] = [Terminal()] if output.text else []
    with ExitStack() as stack, suppress(Quit):
        if reel:
            screens.append(reel)
        elif not (out or output.text) and has_display():
            screens.append(stack.enter_context(closing(Window(title, caption, speed=output.speed or 1))))
        elif out or not output.text:
            out = out or unused_file(output.stem, ".gif")
            screens.append(Film(_writer(out, stack), caption, speed=output.speed or FILM_SPEED))
        yield Screens(screens)
    if out and reel:
        write_text(out, _page(reel, batch, by_a_person))
    if out:
        say(f"Recorded: {out}" if output.out else f"There is no display, so the episode was recorded: {out}")


def _page(reel: Reel, batch: Batch, by_a_person: bool) -> str:
    if batch.listeners:  # A scene is played on a batch of its own, and has no decisions to review.
        try:
            return review_reel(reel, batch, by_a_person=by_a_person).as_html()
        except TooLongError as error:
            say(f"The page has no values, since {error}.")
    return player_page(reel, pack(reel))


def _writer(path: Path, stack: ExitStack) -> Writer:
    file = stack.enter_context(replacing(path))
    if path.suffix.lower() == ".gif":
        return GifWriter(file)
    writer = Mp4Writer(file, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    stack.callback(writer.stop)
    return writer
