"""A progress bar, for a terminal or a notebook. A pipe gets none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...envs.core.errors import QuestGymError, brief, printable
from .workers import Progress

ProgressOption = bool | Callable[[float], object] | None
"""Whether to show a bar, or a function to tell the share that is done."""
_LAYOUT = "{desc} {percentage:3.0f}% |{bar:24}| {elapsed}{postfix}"


@contextmanager
def progress_bar(title: str, option: ProgressOption = True) -> Iterator[Progress]:
    """Gives a function to call with the share that is done and, optionally, a note."""
    if not (callable(option) or isinstance(option, bool | None)):
        raise QuestGymError(f"progress is True, False or a function of the share that is done, not {brief(option)}")
    if option is not True or not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        yield lambda share, note="": callable(option) and option(share)
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=1, leave=False, miniters=0, delay=0.3, bar_format=_LAYOUT) as bar:

        def advance(share: float, note: str = "") -> None:
            bar.n, bar.postfix = min(share, 1), printable(note)
            bar.update(0)

        yield advance
