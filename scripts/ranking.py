"""A tournament's standings, as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..agents.tournament import Standing, Tournament
from .figures import Table, figures_of, score_columns, write_json
from .setting import Setting


@dataclass(frozen=True)
class Ranking:
    setting: Setting
    specs: Sequence[str]
    seed: int
    tournament: Tournament
    standings: Sequence[Standing]

    @property
    def _as_played(self) -> Setting:
        return replace(self.setting, opponent=None) if self.tournament.round_robin else self.setting

    @property
    def title(self) -> str:
        return f"Tournament: {self._as_played.title}"

    @property
    def command(self) -> str:
        options = ["--episodes", len(self.tournament.trial.seeds), "--seed", self.seed]
        options += ["--time-limit", f"{self.tournament.move_seconds:g}"]
        # Where a round robin is the rule, even the default opponent must be named.
        usual = "" if self.setting.entry.game.symmetric and not self.tournament.round_robin else None
        return self.setting.command("tournament", *self.specs, *options, usual=usual)

    def tables(self) -> list[Table]:
        standings, episodes = self.standings, len(self.tournament.trial.seeds)
        columns = {
            "Rank": ["out" if each.out else str(i + 1) for i, each in enumerate(standings)],
            "Agent": [each.name for each in standings],
        }
        played = f"{episodes:,} episodes each"
        if self.tournament.round_robin:
            played = f"{episodes:,} matches for each pair, half from each seat"
            columns["Rating (95%)"] = [_rating(each) for each in standings]
        columns |= score_columns([each.result for each in standings])
        tables = [Table(f"{self.title}: {played}, seed {self.seed}", columns, text_columns=2)]
        if out := [each for each in standings if each.out]:
            reasons = {"Agent": [each.name for each in out], "Reason": [str(each.out) for each in out]}
            tables.append(Table("Out of the tournament", reasons, text_columns=2))
        return tables

    @property
    def rated(self) -> list[Standing]:
        return [each for each in self.standings if each.rating]

    def write_json(self, path: Path) -> None:
        results = [self._figures(i + 1, each) for i, each in enumerate(self.standings)]
        limit = self.tournament.move_seconds
        write_json(path, self._as_played, self.seed, self.command, results=results, time_limit=limit)

    def _figures(self, rank: int, standing: Standing) -> dict[str, Any]:
        figures = figures_of(standing.name, standing.result) | {"rank": rank, "out": standing.out}
        if self.tournament.round_robin:
            figures["rating"], figures["rating_ci"] = standing.rating or (None, None)
            figures["against"] = {
                rival: {"episodes": result.episodes, "win_rate": result.win_rate, "draw_rate": result.draw_rate}
                for rival, result in standing.against.items()
            }
        return figures


def _rating(standing: Standing) -> str:
    if standing.rating is None:
        return ""
    rating, (_, high) = standing.rating
    return f"{rating:.0f} +/- {high - rating:.0f}"
