"""A tournament's standings, as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...agents.evaluation.tables import Table, score_columns
from ...agents.evaluation.tournament import Standing, Tournament
from ..game_options import GameOptions
from .result_tables import json_of, write_json


@dataclass(frozen=True)
class Ranking:
    options: GameOptions
    specs: Sequence[str]
    seed: int
    tournament: Tournament
    standings: Sequence[Standing]

    @property
    def _as_played(self) -> GameOptions:
        return replace(self.options, opponent=None) if self.tournament.round_robin else self.options

    @property
    def title(self) -> str:
        return f"Tournament: {self._as_played.title}"

    @property
    def command(self) -> str:
        flags = ["--episodes", len(self.tournament.job.seeds), "--seed", self.seed]
        flags += ["--time-limit", f"{self.tournament.move_seconds:g}"]
        # Where a round robin is the rule, even the default opponent must be named.
        usual = "" if self.options.entry.game.symmetric and not self.tournament.round_robin else None
        return self.options.command("tournament", *self.specs, *flags, usual=usual)

    def tables(self) -> list[Table]:
        standings, episodes = self.standings, len(self.tournament.job.seeds)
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
        results = [self._json(i + 1, each) for i, each in enumerate(self.standings)]
        limit = self.tournament.move_seconds
        write_json(path, self._as_played, self.seed, self.command, results=results, time_limit=limit)

    def _json(self, rank: int, standing: Standing) -> dict[str, Any]:
        scores = json_of(standing.name, standing.result) | {"rank": rank, "out": standing.out}
        if self.tournament.round_robin:
            scores["rating"], scores["rating_ci"] = standing.rating or (None, None)
            scores["against"] = {
                rival: {"episodes": result.episodes, "win_rate": result.win_rate, "draw_rate": result.draw_rate}
                for rival, result in standing.against.items()
            }
        return scores


def _rating(standing: Standing) -> str:
    if standing.rating is None:
        return ""
    rating, (_, high) = standing.rating
    return f"{rating:.0f} +/- {high - rating:.0f}"
