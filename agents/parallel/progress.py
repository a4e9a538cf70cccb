"""A progress bar, for a terminal or a notebook. A pipe gets none, and users' text is never read as markup."""

import html
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ...envs.core.errors import QuestGymError, brief, printable
from .workers import Progress

ProgressOption = bool | Callable[[float], object] | None
"""Whether to show a bar, or a function to tell the share that is done."""
_REFRESHES = 4


def progress_bar(title: str, option: ProgressOption = True) -> AbstractContextManager[Progress]:
    """Gives a function to call with the share that is done and, optionally, a note."""
    if callable(option):
        return nullcontext(lambda share, note="": option(share))
    if not isinstance(option, bool | None):
        raise QuestGymError(f"progress is True, False or a function of the share that is done, not {brief(option)}")
    if option and "ipykernel" in sys.modules:
        return _in_a_notebook(title)
    return _in_a_terminal(title) if option and sys.stderr.isatty() else nullcontext(lambda share, note="": None)


@contextmanager
def _in_a_notebook(title: str) -> Iterator[Progress]:
    from IPython.display import display

    handle, shown = display({"text/html": ""}, raw=True, display_id=True), -math.inf

    def advance(share: float, note: str = "") -> None:
        nonlocal shown
        if handle and time.monotonic() - shown > 1 / _REFRESHES:
            bar = f'{html.escape(title)} <progress value="{share:.3f}"></progress> {share:.0%} {html.escape(note)}'
            handle.update({"text/html": bar}, raw=True)
            shown = time.monotonic()

    try:
        yield advance
    finally:
        if handle:
            handle.update({"text/html": ""}, raw=True)


@contextmanager
def _in_a_terminal(title: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(24),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=_REFRESHES,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(title, total=1, note="")
        yield lambda share, note="": bar.update(task, completed=share, note=printable(note))
