"""Several agents' results on the same episodes of one or more scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents import Evaluation
from ...agents.evaluation.intervals import mean_interval
from ...agents.evaluation.jobs import evaluate_all
from ...agents.loading.specs import locate
from ...agents.parallel.workers import Workers
from ...envs.core.scenario.content import as_table
from ..console import progress_bar
from ..game_options import GameOptions
from .result_tables import Table, finite, json_of, score_columns, with_reach, write_json


@dataclass(frozen=True)
class Entrant:
    """One agent on one scenario. With several scenarios, `result.agent` names both."""

    name: str
    spec: str
    options: GameOptions
    result: Evaluation


@dataclass(frozen=True)
class Difference:
    """What a scenario changes for an agent, episode by episode, from the first scenario."""

    entrant: Entrant
    wins: NDArray[np.float64]
    returns: NDArray[np.float64]

    @classmethod
    def between(cls, first: Evaluation, other: Entrant) -> "Difference":
        wins = (other.result.outcomes == "win").astype(float) - (first.outcomes == "win")
        changes = (
            each.reshape(-1, first.episodes).mean(axis=0) for each in (wins, other.result.returns - first.returns)
        )
        return cls(other, *changes)


class Comparison:
    """Making one plays the episodes. `specs` maps the name to show for each agent to its spec."""

    def __init__(
        self, variants: Sequence[GameOptions], specs: Mapping[str, str], episodes: int, seed: int, workers: Workers
    ) -> None:
        self.variants, self.options, self.episodes, self.seed = variants, variants[0], episodes, seed
        for spec in specs.values():
            locate(spec, self.options.entry.game)
        pairs = [(name, options) for name in specs for options in variants]
        with progress_bar("Evaluating") as advance:
            results = evaluate_all([each.job(specs[name], episodes, seed) for name, each in pairs], workers, advance)
        self.entrants: list[Entrant] = []
        self.differences: list[Difference] = []
        for (name, options), result in zip(pairs, results, strict=True):
            title = name if len(variants) == 1 else f"{name} on {options.source}"
            self.entrants.append(Entrant(name, specs[name], options, replace(result, agent=title)))
            if options is self.options:
                first = result
            else:
                self.differences.append(Difference.between(first, self.entrants[-1]))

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
        names = [f"{each.agent} (IQM of {len(each.runs)} runs)" if each.runs else each.agent for each in results]
        title = f"{self.title}: {self.episodes:,} episodes each, seed {self.seed}"
        tables = [Table(title, {"Agent": names, **score_columns(results)})]
        for result in (each for each in results if each.runs):
            columns = {"Run": [run.agent for run in result.runs], **score_columns(result.runs)}
            tables.append(Table(f"The runs of {result.agent}, whose interquartile mean (IQM) is above", columns))
        if self.differences:
            columns = {
                "Agent": [each.entrant.result.agent for each in self.differences],
                "Points of win rate (95%)": [with_reach(100 * each.wins, "+", 1) for each in self.differences],
                "Return (95%)": [with_reach(each.returns, "+") for each in self.differences],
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
            differences=[_changes(difference) for difference in self.differences],
            other_scenarios={options.source: as_table(options.scenario) for options in self.variants[1:]},
        )


def _changes(difference: Difference) -> dict[str, Any]:
    return {
        "agent": difference.entrant.name,
        "scenario": difference.entrant.options.source,
        "win_rate": difference.wins.mean(),
        "win_rate_ci": finite(mean_interval(difference.wins)),
        "mean_return": difference.returns.mean(),
        "mean_return_ci": finite(mean_interval(difference.returns)),
    }
