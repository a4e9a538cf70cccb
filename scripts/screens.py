"""Where `watch` and `replay` show a match: as text, in a window, or in a file."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..envs.core.errors import say
from ..envs.core.files import replacing, user_path, write_text
from .options import speed
from .paths import check_output, unused_file

if TYPE_CHECKING:
    from ..envs.core.batch.batch import Batch
    from ..envs.display.player.reel import Reel
    from ..envs.display.screens.film import Writer
    from ..envs.display.screens.screen import Screen

FILM_SPEED = 1.5
_PAGES = (".html", ".htm")


class Output(NamedTuple):
    text: bool
    out: Path | None
    speed: float | None


class Subject(NamedTuple):
    """What a page needs in order to review the episode that it shows."""

    batch: "Batch"
    opponent: str | None
    by_a_person: bool = False


def add_screen_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help="print the narration instead of opening a window")
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=user_path,
        help="write a .gif, an .mp4 or an .html player instead of opening a window",
    )
    parser.add_argument("--speed", metavar="X", type=speed, help=f"default: 1, or {FILM_SPEED} for a recording")


@contextmanager
def open_screens(
    output: Output, title: str, caption: str, stem: str, subject: Subject | None = None, film_speed: float = FILM_SPEED
) -> Iterator["Screen"]:
    """With no display, a GIF named from `stem` stands in for the window."""
    from ..envs.display.player.reel import Reel
    from ..envs.display.screens.screen import Quit, Screens
    from ..envs.display.screens.terminal import Terminal

    out = output.out
    check_output(out, ".gif", ".mp4", *_PAGES)
    reel = Reel(title, caption) if out and out.suffix.lower() in _PAGES else None
    screens: list[Screen] = [Terminal()] if output.text else []
    with ExitStack() as stack, suppress(Quit):
        if reel:
            screens.append(reel)
        elif out or not output.text:
            from ..envs.display.screens.film import Film
            from ..envs.display.screens.window import Window, has_display

            if not out and has_display():
                screens.append(stack.enter_context(closing(Window(title, caption, speed=output.speed or 1))))
            else:
                out = out or unused_file(stem, ".gif")
                screens.append(Film(_writer(out, stack), caption, speed=output.speed or film_speed))
        yield Screens(screens)
    if out and reel:
        write_text(out, _page(reel, subject))
    if out:
        say(f"Recorded: {out}" if output.out else f"There is no display, so the episode was recorded: {out}")


def _page(reel: "Reel", subject: Subject | None) -> str:
    from ..agents.reviewing.reviews import review_reel
    from ..agents.reviewing.sampled import TooLongError
    from ..envs.display.player.page import pack, player_page

    if subject:
        try:
            return review_reel(reel, subject.batch, subject.opponent, by_a_person=subject.by_a_person).as_html()
        except TooLongError as error:
            say(f"The page has no values, since {error}.")
    return player_page(reel, pack(reel))


def _writer(path: Path, stack: ExitStack) -> "Writer":
    from ..envs.display.screens.gif import GifWriter
    from ..envs.display.screens.mp4 import Mp4Writer

    file = stack.enter_context(replacing(path))
    if path.suffix.lower() == ".gif":
        return GifWriter(file)
    writer = Mp4Writer(file, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    stack.callback(writer.stop)
    return writer
