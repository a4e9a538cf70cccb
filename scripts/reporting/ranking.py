"""A tournament's standings, as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...agents.evaluation.results import Difference
from ...agents.evaluation.tables import Table, difference_table, row_name, score_columns, warning_notes
from ...agents.evaluation.tournament import MOST_ILLEGAL, Failure, Standing, Tournament
from ..game_options import GameOptions
from .result_tables import json_of, json_of_difference, write_json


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
        return self._command(self.options, self.specs, len(self.tournament.job.seeds), self.tournament.round_robin)

    def _command(self, options: GameOptions, specs: Sequence[str], episodes: int, round_robin: bool) -> str:
        flags = ["--episodes", episodes, "--seed", self.seed, "--time-limit", f"{self.tournament.move_seconds:g}"]
        # Where a round robin is the rule, even the default opponent must be named.
        usual = "" if options.entry.game.symmetric and not round_robin else None
        return options.command("tournament", *specs, *flags, usual=usual)

    def against(self, rival: str | None) -> GameOptions:
        """How an entrant's episodes against another were played."""
        return replace(self.options, opponent=rival, sample_opponent=self.options.sample)

    def _command_that_shows(self, failure: Failure) -> str:
        job, is_pairing = failure.job, self.tournament.round_robin and failure.job.opponent != self.options.opponent
        if failure.recurs_alone:
            options = self.against(job.opponent) if is_pairing else self.options
            return options.command("watch", job.agent, "--seed", failure.seed, "--text")
        if is_pairing:
            return self._command(self.options, [job.agent, job.opponent], 2 * len(job.seeds), round_robin=True)
        return self._command(self.options, [job.agent], len(job.seeds), round_robin=False)

    @cached_property
    def _differences(self) -> dict[str, Difference]:
        """From the first, where all met the same opponent."""
        results = [each.result for each in self.standings if each.result and not self.tournament.round_robin]
        return {each.agent: Difference.between(results[0], each) for each in results[1:]}

    def tables(self) -> list[Table]:
        standings, episodes = self.standings, len(self.tournament.job.seeds)
        columns = {
            "Rank": ["out" if each.out else str(i + 1) for i, each in enumerate(standings)],
            "Agent": [row_name(each.result) if each.result else each.name for each in standings],
        }
        played = f"{episodes:,} episodes each"
        if self.tournament.round_robin:
            played = f"{episodes:,} matches for each pair, half from each seat"
            columns["Rating (95%)"] = [_rating(each) for each in standings]
        columns |= score_columns(results := [each.result for each in standings])
        notes = warning_notes(results)
        if any(each.plays_illegally for each in standings):
            columns["Note"] = [_demotion(each) or "" for each in standings]
            notes.append(f"With over {MOST_ILLEGAL:.0%} of its moves illegal, an agent ranks below all that play.")
        tables = [Table(f"{self.title}: {played}, seed {self.seed}", columns, 2, notes)]
        if self._differences:
            tables.append(difference_table(f"The difference from {standings[0].name}", self._differences))
        if out := {each.name: each.out for each in standings if each.out}:
            reasons = {
                "Agent": list(out),
                "Seed": [str(each.seed) for each in out.values()],
                "Reason": [each.reason for each in out.values()],
            }
            commands = [f"To see {name} fail: {self._command_that_shows(each)}" for name, each in out.items()]
            tables.append(Table("Out of the tournament", reasons, 3, commands))
        return tables

    @property
    def rated(self) -> list[Standing]:
        return [each for each in self.standings if each.rating]

    def records(self, per_episode: bool = False) -> list[dict[str, Any]]:
        return [self._record(i + 1, each, per_episode) for i, each in enumerate(self.standings)]

    def write_json(self, path: Path, per_episode: bool = False) -> None:
        results, limit = self.records(per_episode), self.tournament.move_seconds
        write_json(path, self._as_played, self.seed, self.command, results=results, time_limit=limit)

    def _record(self, rank: int, standing: Standing, per_episode: bool) -> dict[str, Any]:
        out, difference = standing.out, self._differences.get(standing.name)
        record = json_of(standing.name, standing.result, per_episode) | {
            "rank": rank,
            "note": _demotion(standing),
            "out": out and out.reason,
            "out_seed": out and out.seed,
            "out_command": out and self._command_that_shows(out),
            "difference": difference and json_of_difference(difference),
        }
        if self.tournament.round_robin:
            record["rating"], record["rating_ci"] = standing.rating or (None, None)
            record["against"] = {
                rival: {"episodes": result.episodes, "win_rate": result.win_rate, "draw_rate": result.draw_rate}
                for rival, result in standing.against.items()
            }
        return record


def _demotion(standing: Standing) -> str | None:
    return f"{standing.result.illegal_rate:.0%} illegal" if standing.result and standing.plays_illegally else None


def _rating(standing: Standing) -> str:
    if standing.rating is None:
        return ""
    rating, (_, high) = standing.rating
    return f"{rating:.0f} +/- {high - rating:.0f}"
