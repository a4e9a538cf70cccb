"""Several agents' results on the same episodes of one or more scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ...agents import Evaluation, compare
from ...agents.evaluation.comparison import by_name
from ...agents.evaluation.results import Difference
from ...agents.evaluation.tables import Table, difference_table, score_columns, score_table
from ...envs.core.scenario.content import as_table
from ..game_options import GameOptions
from .result_tables import json_of, json_of_difference, write_json


@dataclass(frozen=True)
class Entrant:
    """One agent on one scenario. With several scenarios, `result.agent` names both."""

    name: str
    spec: str
    options: GameOptions
    result: Evaluation
    difference: Difference | None
    """From the first agent, on this scenario."""


class ComparisonReport:
    """Making one plays the episodes. `agents` are specs, or specs by the name to show."""

    def __init__(
        self,
        variants: Sequence[GameOptions],
        agents: Sequence[str] | Mapping[str, str],
        episodes: int,
        seed: int,
        **workers: Any,
    ) -> None:
        self.variants, self.options, self.episodes, self.seed = variants, variants[0], episodes, seed
        specs = by_name(agents, self.options.entry.game)
        keywords: dict[str, Any] = workers | {"deterministic": self.options.deterministic[0]}
        played = [compare(specs, each.entry.id, episodes, seed, **keywords, **each.env_kwargs) for each in variants]
        self.entrants: list[Entrant] = []
        self.changes: list[tuple[Entrant, Difference]] = []
        """What each later scenario changes for an agent."""
        for (name, spec), (options, comparison) in product(specs.items(), zip(variants, played, strict=True)):
            title, result = name if len(variants) == 1 else f"{name} on {options.source}", comparison.results[name]
            self.entrants.append(
                Entrant(name, spec, options, replace(result, agent=title), comparison.differences.get(name))
            )
            if options is not self.options:
                change = Difference.between(played[0].results[name], result, same_runs=True)
                self.changes.append((self.entrants[-1], change))

    @property
    def title(self) -> str:
        return replace(self.options, source=" and ".join(options.source for options in self.variants)).title

    @property
    def command(self) -> str:
        specs = dict.fromkeys(entrant.spec for entrant in self.entrants)
        arguments = [*specs, "--episodes", self.episodes, "--seed", self.seed]
        return self.options.command("evaluate", *arguments, sources=[options.source for options in self.variants])

    def tables(self) -> list[Table]:
        results = [entrant.result for entrant in self.entrants]
        tables = [score_table(f"{self.title}: {self.episodes:,} episodes each, seed {self.seed}", results)]
        if differences := {each.result.agent: each.difference for each in self.entrants if each.difference}:
            tables.append(difference_table(f"The difference from {self.entrants[0].name}", differences))
        if changes := {entrant.result.agent: change for entrant, change in self.changes}:
            tables.append(difference_table(f"The change from {self.options.source}", changes))
        for result in (each for each in results if each.runs):
            columns = {"Run": [run.agent for run in result.runs], **score_columns(result.runs)}
            tables.append(Table(f"The runs of {result.agent}, whose interquartile mean (IQM) is above", columns))
        return tables

    def records(self, per_episode: bool = False) -> list[dict[str, Any]]:
        return [
            json_of(each.name, each.result, per_episode)
            | {"scenario": each.options.source, "difference": each.difference and json_of_difference(each.difference)}
            for each in self.entrants
        ]

    def write_json(self, path: Path, per_episode: bool = False) -> None:
        write_json(
            path,
            self.options,
            self.seed,
            self.command,
            results=self.records(per_episode),
            differences=[
                {"agent": entrant.name, "scenario": entrant.options.source} | json_of_difference(change)
                for entrant, change in self.changes
            ],
            other_scenarios={options.source: as_table(options.scenario) for options in self.variants[1:]},
        )
