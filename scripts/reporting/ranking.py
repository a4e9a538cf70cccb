"""A tournament's standings as a command's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from ...agents.evaluation.cross_play import CrossPlay
from ...agents.evaluation.ranks import Lead, Ranks, numbered
from ...agents.evaluation.results import Difference
from ...agents.evaluation.tables import Table, difference_table, score_table
from ...agents.evaluation.tournament import MOST_ILLEGAL, Failure, Standing, Tournament
from ..options import command_line, flags_of
from .results import Results, json_of, json_of_difference, note_on_borrowing


@dataclass(frozen=True)
class Ranking:
    tournament: Tournament
    specs: Sequence[str]
    seed: int
    standings: Sequence[Standing]

    def results(self, per_episode: bool) -> Results:
        job, is_round_robin = self.tournament.job, self.tournament.round_robin
        title = f"Tournament: {job.task.setting if is_round_robin else job.task.title}"
        fields = {
            "results": [self._entry(rank, each, per_episode) for rank, each in enumerate(self.standings, 1)],
            "time_limit": self.tournament.move_seconds,
            "opponent": None if is_round_robin else job.task.opponent_name,
        }
        pairs = {
            (each.name, rival): result.win_rate for each in self.standings for rival, result in each.against.items()
        }
        return Results(
            job.task,
            self.seed,
            self._command(self.specs, len(job.seeds), is_round_robin),
            self._tables(title),
            fields,
            self._answer,
            title,
            {each.name: each.result for each in self.standings if each.result},
            {each.name: each.at_home for each in self.standings},
            [CrossPlay.of(pairs, len(job.seeds)).table("Cross-play", "both seats")] if pairs else [],
            self.specs,
            job.deterministic,
            self.tournament.move_seconds,
        )

    @cached_property
    def _ranks(self) -> Ranks | None:
        """Of those that play. Two ratings' errors may be opposed, so they add."""
        field = [each for each in self.standings if each.result and not each.plays_illegally]
        if not (ratings := [each.rating for each in field if each.rating]):
            results = {each.name: each.result for each in field if each.result}
            return Ranks.by_return(results) if results else None
        leads = [
            Lead(a - b, (a_low - b_high, a_high - b_low))
            for (a, (a_low, a_high)), (b, (b_low, b_high)) in pairwise(ratings)
        ]
        return Ranks([each.name for each in field], leads, "rating", _rating(field[0]), "the matches", digits=0)

    @property
    def _answer(self) -> str:
        return self._ranks.answer if self._ranks else "No agent is ranked: each is out, or plays illegally."

    def _command(self, specs: Sequence[str], episodes: int, round_robin: bool) -> str:
        job = self.tournament.job
        flags = ["--episodes", episodes, "--seed", self.seed, "--time-limit", f"{self.tournament.move_seconds:g}"]
        if job.task.game.symmetric and not round_robin and "--opponent" not in flags_of(job.task):
            flags += ["--opponent", job.task.opponent]  # Where a round robin is the rule, even the default one.
        return command_line("tournament", job.task, *specs, *flags, deterministic=job.deterministic)

    def _command_that_shows(self, failure: Failure) -> str:
        job = failure.job
        if failure.recurs_alone:
            flags = "--seed", failure.seed, "--text"
            return command_line("watch", job.task, job.agent, *flags, deterministic=job.deterministic)
        if job.task is self.tournament.job.task:
            return self._command([job.agent], len(job.seeds), round_robin=False)
        return self._command([job.agent, job.task.opponent], 2 * len(job.seeds), round_robin=True)

    @cached_property
    def _differences(self) -> dict[str, Difference]:
        """From the first, where all met the same opponent."""
        results = {each.name: each.result for each in self.standings if each.result and not self.tournament.round_robin}
        first = next(iter(results), "")
        return {name: Difference.between(results[first], each) for name, each in results.items() if name != first}

    def _tables(self, title: str) -> list[Table]:
        standings, episodes = self.standings, len(self.tournament.job.seeds)
        scores = score_table("", {each.name: each.result for each in standings})
        labels = self._ranks.labels if self._ranks else []
        labels += ["out" if each.out else str(i) for i, each in enumerate(standings, 1) if i > len(labels)]
        columns, played, notes = {"Agent": scores.columns["Agent"]}, f"{episodes:,} episodes each", [*scores.notes]
        if self.tournament.round_robin:
            played = f"{episodes:,} matches for each pair, half from each seat"
            columns["Rating (95%)"] = [_rating(each) for each in standings]
        columns.update(scores.columns)
        if any(map(_note_on, standings)):
            columns["Note"] = [_note_on(each) or "" for each in standings]
        if any(each.plays_illegally for each in standings):
            notes.append(f"With over {MOST_ILLEGAL:.0%} of its moves illegal, an agent ranks below all that play.")
        tables = [numbered(Table(f"{title}: {played}, seed {self.seed}", columns, notes=notes), labels)]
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

    def _entry(self, rank: int, standing: Standing, per_episode: bool) -> dict[str, Any]:
        out = standing.out
        entry = json_of(standing.name, standing.result, per_episode) | {
            "rank": rank,
            "note": _note_on(standing),
            "out": out and out.reason,
            "out_seed": out and out.seed,
            "out_command": out and self._command_that_shows(out),
            "difference": json_of_difference(self._differences.get(standing.name)),
        }
        if self.tournament.round_robin:
            entry["rating"], entry["rating_ci"] = standing.rating or (None, None)
            entry["against"] = {
                rival: {"episodes": result.episodes, "win_rate": result.win_rate, "draw_rate": result.draw_rate}
                for rival, result in standing.against.items()
            }
        return entry


def _note_on(standing: Standing) -> str | None:
    if (result := standing.result) is None:
        return None
    notes = [f"{result.illegal_rate:.0%} illegal"] * standing.plays_illegally + [note_on_borrowing(result.borrows)]
    return "; ".join(filter(None, notes)) or None


def _rating(standing: Standing) -> str:
    if standing.rating is None:
        return ""
    rating, (_, high) = standing.rating
    return f"{rating:.0f} +/- {high - rating:.0f}"
