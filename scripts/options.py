"""Options that several subcommands share, and what they stand for."""

import argparse
import math
import os
import secrets
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..envs.core.errors import QuestGymError
from ..envs.registry import Registration, find

if TYPE_CHECKING:
    from ..envs.core.solo import SoloBatch

MISTAKE = 2
INTERRUPTED = 130
AGENT_HELP = "a built-in agent's name, a run folder, a weights file, file.py, file.py:name or module:name"


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            value = int(text) if text.strip().isdecimal() else float(text)  # Also 2e6 and 2_000_000.
        except ValueError:
            value = -1
        if not least <= value < math.inf or value != int(value):
            raise argparse.ArgumentTypeError(f"takes a whole number, {least} or more, not {text!r}")
        return int(value)

    return parse


def speed(text: str) -> float:
    if not 0.1 <= (value := positive_number(text)) <= 100:
        raise argparse.ArgumentTypeError(f"takes a number from 0.1 to 100, not {text!r}")
    return value


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"takes a number above 0, not {text!r}")
    return value


def add_game_options(parser: argparse.ArgumentParser, default_seed: int | None) -> None:
    parser.add_argument("game", metavar="GAME", help="a game's name (see questgym list), an id, or module:id")
    parser.add_argument(
        "--scenario", metavar="NAME|FILE", action="append", default=[], help="a built-in scenario or a TOML file"
    )
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a figure of the scenario, as in classes.crusader.hp=40; may be repeated",
    )
    parser.add_argument("--opponent", metavar="AGENT", help="who plays the other side")
    default = "a new one each time" if default_seed is None else default_seed
    parser.add_argument("--seed", metavar="N", type=whole_number(0), default=default_seed, help=f"default: {default}")


def seed_of(options: argparse.Namespace) -> int:
    seed: int = secrets.randbelow(1_000_000) if options.seed is None else options.seed
    return seed


@dataclass(frozen=True)
class Setting:
    """A game with its scenario and opponent, as the command line chose them."""

    entry: Registration
    scenario: Any
    source: str
    changes: tuple[str, ...] = ()
    opponent: str | None = None

    @classmethod
    def load(
        cls, game: str, source: str | None, changes: tuple[str, ...] = (), opponent: str | None = None
    ) -> "Setting":
        from ..envs.core.scenarios import load_scenario

        entry = find(game)
        source = entry.scenario if source is None else source
        entry = entry.with_scenario(source)
        scenario = load_scenario(entry.game, source, changes)
        return cls(entry, scenario, source, changes, entry.game.default_opponent if opponent is None else opponent)

    @classmethod
    def all_of(cls, options: argparse.Namespace) -> list["Setting"]:
        if len(set(options.scenario)) < len(options.scenario):
            raise QuestGymError("the same --scenario is given twice, and --set changes both; put the change in a file")
        return [
            cls.load(options.game, each, tuple(options.set), options.opponent) for each in options.scenario or [None]
        ]

    @classmethod
    def of(cls, options: argparse.Namespace) -> "Setting":
        if len(options.scenario) > 1:
            raise QuestGymError("only evaluate takes --scenario more than once")
        return cls.all_of(options)[0]

    @property
    def label(self) -> str:
        return ", ".join((self.source, *self.changes))

    @property
    def title(self) -> str:
        return f"{self.entry.game.title} ({self.label})" + (f" against {self.opponent}" if self.opponent else "")

    def caption(self, agent: str) -> str:
        against = f" against {self.opponent}" if self.opponent else ""
        return f"{agent}{against}, {self.label}"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"scenario": self.scenario, "opponent": self.opponent}

    def one_game(self) -> "SoloBatch":
        from ..agents.evaluation import open_batch
        from ..agents.loading import with_opponent

        return open_batch(self.entry.id, 1, **with_opponent(self.entry.id, self.env_kwargs))

    def command(self, name: str, *arguments: object, sources: Sequence[str] = ()) -> str:
        """The command line that does `name` in this setting, safe to paste into a shell."""
        words = ["questgym", name, self.entry.name, *map(str, arguments)]
        if len(sources) > 1 or self.source != find(self.entry.name).scenario:
            words += [word for source in sources or [self.source] for word in ("--scenario", source)]
        words += [word for change in self.changes for word in ("--set", change)]
        if self.opponent != self.entry.game.default_opponent:
            words += ["--opponent", str(self.opponent)]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
