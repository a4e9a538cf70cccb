"""Several agents' results on the same episodes of one or more scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents import Evaluation
from ..agents.intervals import mean_interval
from ..agents.specs import locate
from ..agents.trials import evaluate_all
from ..agents.workers import Workers
from ..envs.core.content import as_table
from .console import progress_bar
from .figures import Table, figures_of, finite, score_columns, with_reach, write_json
from .setting import Setting


@dataclass(frozen=True)
class Entrant:
    """One agent on one scenario. With several scenarios, `result.agent` names both."""

    name: str
    spec: str
    setting: Setting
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
        self, settings: Sequence[Setting], specs: Mapping[str, str], episodes: int, seed: int, workers: Workers
    ) -> None:
        self.settings, self.setting, self.episodes, self.seed = settings, settings[0], episodes, seed
        for spec in specs.values():
            locate(spec, self.setting.entry.game)
        pairs = [(name, setting) for name in specs for setting in settings]
        with progress_bar("Evaluating") as advance:
            results = evaluate_all([each.trial(specs[name], episodes, seed) for name, each in pairs], workers, advance)
        self.entrants: list[Entrant] = []
        self.differences: list[Difference] = []
        for (name, setting), result in zip(pairs, results, strict=True):
            title = name if len(settings) == 1 else f"{name} on {setting.source}"
            self.entrants.append(Entrant(name, specs[name], setting, replace(result, agent=title)))
            if setting is self.setting:
                first = result
            else:
                self.differences.append(Difference.between(first, self.entrants[-1]))

    @property
    def title(self) -> str:
        return replace(self.setting, source=" and ".join(setting.source for setting in self.settings)).title

    @property
    def command(self) -> str:
        specs = dict.fromkeys(entrant.spec for entrant in self.entrants)
        arguments = [*specs, "--episodes", self.episodes, "--seed", self.seed]
        return self.setting.command("evaluate", *arguments, sources=[setting.source for setting in self.settings])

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
            tables.append(Table(f"The change from {self.setting.source}, on the same seeds", columns))
        return tables

    def write_json(self, path: Path) -> None:
        write_json(
            path,
            self.setting,
            self.seed,
            self.command,
            results=[figures_of(each.name, each.result) | {"scenario": each.setting.source} for each in self.entrants],
            differences=[_changes(difference) for difference in self.differences],
            other_scenarios={setting.source: as_table(setting.scenario) for setting in self.settings[1:]},
        )


def _changes(difference: Difference) -> dict[str, Any]:
    return {
        "agent": difference.entrant.name,
        "scenario": difference.entrant.setting.source,
        "win_rate": difference.wins.mean(),
        "win_rate_ci": finite(mean_interval(difference.wins)),
        "mean_return": difference.returns.mean(),
        "mean_return_ci": finite(mean_interval(difference.returns)),
    }
