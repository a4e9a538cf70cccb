"""The `questgym` command: parsing, and turning mistakes into one line."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import QuestGymError, __version__
from ..envs.core.errors import say
from .commands import (
    bench,
    demo,
    evaluate,
    fit_value,
    listing,
    play,
    replay,
    review,
    scenario,
    solve,
    tournament,
    train,
    watch,
)
from .options import INTERRUPTED, MISTAKE
from .streams import command_streams

_USER_CODE = "questgym.agents.loading.user_code"  # Too slow to import for --help, which also exits.
_COMMANDS = {
    "demo": demo,
    "list": listing,
    "train": train,
    "evaluate": evaluate,
    "tournament": tournament,
    "solve": solve,
    "watch": watch,
    "review": review,
    "play": play,
    "replay": replay,
    "scenario": scenario,
    "bench": bench,
    "fit-value": fit_value,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise QuestGymError(f"{message} (see {self.prog} --help)")


class _CommandParser(_Parser):
    """Takes options and names in any order, as in `evaluate combat random --episodes 50 scripted`."""

    _intermixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._intermixing:  # Before Python 3.12, the intermixed parse calls this method for each of its two passes.
            return super().parse_known_args(args, namespace)
        self._intermixing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._intermixing = False


def _parser() -> argparse.ArgumentParser:
    about = "Train agents on games, compare them, and watch them play. Start with: questgym demo"
    parser = _Parser(prog="questgym", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"questgym {__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=_CommandParser)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_options(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if "" not in sys.path:  # As with `python -m`, `module:name` may be in the current folder.
        sys.path.append("")
    with command_streams() as output:
        status = _run(arguments)
        output.flush()
        if output.fault and not status:
            return _complain(f"cannot write the output: {output.fault.strerror}; any files were still written")
    return status


def _run(arguments: Sequence[str] | None) -> int:
    try:
        args = _parser().parse_args(arguments)
        status: int | None = args.run(args)
    except QuestGymError as error:
        return _complain(str(error))
    except KeyboardInterrupt:
        say(file=sys.stderr)
        return INTERRUPTED
    except MemoryError:
        return _complain("there is not enough memory for that; ask for fewer episodes or games")
    except (Exception, SystemExit) as error:
        if (loader := sys.modules.get(_USER_CODE)) and (fault := loader.fault_in_user_code(error)):
            return _complain(f"an agent failed: {fault}")
        raise
    return status or 0


def _complain(message: str) -> int:
    say("questgym: " + " ".join(message.splitlines()), file=sys.stderr)
    return MISTAKE
