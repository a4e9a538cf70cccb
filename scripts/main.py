"""The `questgym` command: parsing, and turning mistakes into one line."""

import argparse
import importlib
import io
import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from .. import QuestGymError, QuestGymWarning, __version__
from ..envs.core.errors import finished_by, say

MISTAKE, INTERRUPTED = 2, 130
_USER_CODE = "questgym.agents.loading.user_code"  # Too slow to import for --help, which also exits.
_COMMANDS = {
    "demo": "Train for a few seconds, compare with random, and write a report and a GIF.",
    "list": "List the games, their ids and scenarios, and the built-in agents.",
    "train": "Train an agent, into a run folder.",
    "evaluate": "Compare agents on the same episodes. Give --scenario twice to compare scenarios too.",
    "tournament": "Rank agents, or a folder of bots. One that fails or overruns its time is out, and the rest go on.",
    "benchmark": "Train an algorithm on every task of the suite, and set its scorecard beside ours.",
    "exploit": "Find what beats an agent of the arena: blind bots, built-in agents, or learners that train against it.",
    "solve": "Find the best mean return of a small scenario, and each agent's distance from it.",
    "watch": "Watch one episode: in a window, as text, or into a file.",
    "review": "Show what each choice of an episode, or of a saved replay, was worth.",
    "play": "Play a game yourself, in a window or at a prompt.",
    "replay": "Check a replay and show it: in a window, as text, or into a file.",
    "check": "Test a game of your own: its bounds, endings, seeds, states and hidden facts, and the solver on it.",
    "scenario": "Check a scenario and print it whole, as a file to edit.",
    "bench": "Measure how fast the games step on this machine.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise QuestGymError(f"{message} (see {self.prog} --help)")


class _CommandParser(_Parser):
    """Loads its command only if that is chosen. Options and names may come in any order."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.get_default("run"):  # Before Python 3.12, the intermixed parse calls this for each of its two passes.
            return super().parse_known_args(args, namespace)
        module = importlib.import_module(f"{__package__}.commands.{self.prog.split()[-1]}")
        module.add_options(self)
        self.set_defaults(run=module.run)
        return self.parse_known_intermixed_args(args, namespace)


def _parser() -> argparse.ArgumentParser:
    about = "Train agents on games, compare them, and watch them play. Start with: questgym demo"
    parser = _Parser(prog="questgym", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"questgym {__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=_CommandParser)
    for name, does in _COMMANDS.items():
        commands.add_parser(name, help=does, description=does, allow_abbrev=False)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    with suppress(OSError):  # As with `python -m`, `module:name` may be in the current folder.
        sys.path += {os.getcwd()} - set(sys.path)  # noqa: PTH109
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(action="default", category=QuestGymWarning):
            warnings.showwarning = _show_warning
            args = _parser().parse_args(arguments)
            args.run(args)
    except QuestGymError as error:
        return _complain(f"{error}{_keep(error, arguments)}")
    except KeyboardInterrupt as error:
        if kept := _keep(error, arguments):
            _complain(f"interrupted{kept}")
        return INTERRUPTED
    except MemoryError:
        return _complain("there is not enough memory for that; ask for fewer episodes or games")
    except (Exception, SystemExit) as error:
        if (loader := sys.modules.get(_USER_CODE)) and (fault := loader.fault_in_user_code(error)):
            return _complain(f"an agent failed: {fault}{_keep(error, arguments)}")
        raise
    return 0


def _keep(error: BaseException, arguments: Sequence[str] | None) -> str:
    """A model's episodes were paid for, so those that had finished are written out."""
    if not any(each.has_model for each in finished_by(error)):
        return ""
    from .reporting.results import keep_finished

    finished, words = finished_by(error), sys.argv[1:] if arguments is None else arguments
    try:
        path = keep_finished(finished, shlex.join(["questgym", *words]))
    except QuestGymError as second:
        return f"; and {second}"
    return f"; the {sum(each.episodes for each in finished):,} finished episodes are in {path}"


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    say(f"questgym: warning: {message}", file=sys.stderr)


def _complain(message: str) -> int:
    say("questgym: " + " ".join(message.splitlines()), file=sys.stderr)
    return MISTAKE
