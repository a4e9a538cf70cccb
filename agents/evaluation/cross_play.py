"""How every agent fared against every other, in a tournament or a league."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from ...envs.core.errors import QuestGymError
from ...envs.core.files import read_text, write_text
from ..loading import runs
from .tables import Table

Pair = tuple[str, str]


class CrossPlay(NamedTuple):
    """How often each of `names`, by row, beat each other one. The diagonal is `None`."""

    names: list[str]
    wins: list[list[float | None]]
    matches: int

    @classmethod
    def of(cls, win_rates: Mapping[Pair, float], matches: int) -> Self:
        names = list(dict.fromkeys(home for home, _ in win_rates))
        wins = [[None if row == each else round(win_rates[row, each], 3) for each in names] for row in names]
        return cls(names, wins, matches)

    def write(self, folder: Path) -> None:
        write_text(folder / runs.CROSS_PLAY, json.dumps(self._asdict()) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """A league's, once its run has ended."""
        if not (path := folder / runs.CROSS_PLAY).is_file():
            return None
        text = read_text(path, runs.MAX_BYTES)
        try:
            names, wins, matches = cls(**json.loads(text))
            places = range(len(names))
            wins = [[None if i == j else min(1.0, max(0.0, wins[i][j])) for j in places] for i in places]  # type: ignore[type-var]
            return cls(list(map(str, names)), wins, int(matches))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise QuestGymError(f"{path} is not a league's cross-play, or is damaged") from error

    def table(self, title: str, seats: str = "the first seat") -> Table:
        columns, leads = {"": self.names}, dict[tuple[int, int], float]()
        for j, name in enumerate(self.names):
            columns[name] = ["" if row[j] is None else f"{row[j]:.0%}" for row in self.wins]
            leads |= {(i, j + 1): (row[j] or 0) - (self.wins[j][i] or 0) for i, row in enumerate(self.wins)}
        how = f"how often each row beat each column, from {seats}, in {self.matches:,} matches"
        return Table(f"{title}: {how}", columns, leads=leads)
