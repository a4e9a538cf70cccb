"""Several agents' results on the same episodes of one or more scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ...agents import Evaluation, compare
from ...agents.evaluation.comparison import Difference, by_name
from ...agents.evaluation.tables import Table, row_name, score_columns, with_reach
from ...envs.core.scenario.content import as_table
from ..game_options import GameOptions
from .result_tables import finite, json_of, write_json


@dataclass(frozen=True)
class Entrant:
    """One agent on one scenario. With several scenarios, `result.agent` names both."""

    name: str
    spec: str
    options: GameOptions
    result: Evaluation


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
        played = [compare(specs, each.entry.id, episodes, seed, **workers, **each.env_kwargs) for each in variants]
        self.entrants: list[Entrant] = []
        self.differences: list[tuple[Entrant, Difference]] = []
        """What each later scenario changes for an agent."""
        for (name, spec), (options, comparison) in product(specs.items(), zip(variants, played, strict=True)):
            title, result = name if len(variants) == 1 else f"{name} on {options.source}", comparison.results[name]
            self.entrants.append(Entrant(name, spec, options, replace(result, agent=title)))
            if options is not self.options:
                self.differences.append((self.entrants[-1], Difference.between(played[0].results[name], result)))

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
        names = list(map(row_name, results))
        title = f"{self.title}: {self.episodes:,} episodes each, seed {self.seed}"
        tables = [Table(title, {"Agent": names, **score_columns(results)})]
        for result in (each for each in results if each.runs):
            columns = {"Run": [run.agent for run in result.runs], **score_columns(result.runs)}
            tables.append(Table(f"The runs of {result.agent}, whose interquartile mean (IQM) is above", columns))
        if self.differences:
            columns = {
                "Agent": [entrant.result.agent for entrant, _ in self.differences],
                "Points of win rate (95%)": [with_reach(100 * each.wins, "+", 1) for _, each in self.differences],
                "Return (95%)": [with_reach(each.returns, "+") for _, each in self.differences],
            }
            tables.append(Table(f"The change from {self.options.source}, on the same seeds", columns))
        return tables

    def write_json(self, path: Path) -> None:
        write_json(
            path,
            self.options,
            self.seed,
            self.command,
            results=[json_of(each.name, each.result) | {"scenario": each.options.source} for each in self.entrants],
            differences=[_changes(*each) for each in self.differences],
            other_scenarios={options.source: as_table(options.scenario) for options in self.variants[1:]},
        )


def _changes(entrant: Entrant, difference: Difference) -> dict[str, Any]:
    return {
        "agent": entrant.name,
        "scenario": entrant.options.source,
        "win_rate": difference.win_rate,
        "win_rate_ci": finite(difference.win_rate_ci),
        "mean_return": difference.mean_return,
        "mean_return_ci": finite(difference.mean_return_ci),
    }
