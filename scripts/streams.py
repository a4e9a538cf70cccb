"""The standard streams while a command runs: a closed or full one stops no work, and a warning is one line."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from ..envs.core.errors import QuestGymWarning, say


class Forgiving:
    """A text stream that, once it has failed, throws away what it is given."""

    def __init__(self, stream: Any) -> None:
        self._stream = io.StringIO() if stream is None else stream
        self.fault: OSError | None = None
        """Unless it is only that the reader, such as `head`, has all that it wants."""
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._forgiving():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiving():
            self._stream.flush()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fault = self.fault or (None if error.errno == errno.EPIPE else error)
            with suppress(OSError), open(os.devnull, "r+b") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
                if self._stream.fileno() == 1:  # Nobody can answer a question that nobody sees.
                    os.dup2(nowhere.fileno(), 0)


@contextmanager
def command_streams() -> Iterator[Forgiving]:
    """Gives standard output."""
    output, errors, shown, show_others = Forgiving(sys.stdout), Forgiving(sys.stderr), set(), warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any) -> None:
        if category is not QuestGymWarning:
            show_others(message, category, *where)
        elif str(message) not in shown:
            shown.add(str(message))
            say(f"questgym: warning: {message}", file=sys.stderr)

    with (
        redirect_stdout(output),
        redirect_stderr(errors),
        warnings.catch_warnings(action="always", category=QuestGymWarning),
    ):
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            yield output
        finally:
            output.flush()
