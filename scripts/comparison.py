"""Several agents' results on the same episodes of one or more scenarios, as tables and as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import __version__
from ..agents import Agent, Evaluation, evaluate, load_agent
from ..agents.intervals import Interval, mean_interval
from ..envs.core.content import as_table
from ..envs.core.files import write_text
from .console import print_table, progress_bar
from .options import Setting

JSON_FORMAT = 1

Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class Entrant:
    """One agent on one scenario. With several scenarios, `result.agent` names both."""

    name: str
    spec: str
    setting: Setting
    agent: Agent
    result: Evaluation


@dataclass(frozen=True)
class Difference:
    """What a scenario changes for an agent, episode by episode, from the first scenario."""

    entrant: Entrant
    wins: NDArray[np.float64]
    returns: NDArray[np.float64]


class Comparison:
    """Making one plays the episodes. `specs` maps the name to show for each agent to its spec."""

    def __init__(self, settings: Sequence[Setting], specs: Mapping[str, str], episodes: int, seed: int) -> None:
        self.settings, self.setting, self.episodes, self.seed = settings, settings[0], episodes, seed
        agents = {name: load_agent(spec, self.setting.entry.id) for name, spec in specs.items()}
        self.entrants: list[Entrant] = []
        self.differences: list[Difference] = []
        for name, agent in agents.items():
            first, *others = (self._enter(name, specs[name], setting, agent) for setting in settings)
            self.entrants += [first, *others]
            for other in others:
                wins = (other.result.outcomes == "win").astype(float) - (first.result.outcomes == "win")
                self.differences.append(Difference(other, wins, other.result.returns - first.result.returns))

    def _enter(self, name: str, spec: str, setting: Setting, agent: Agent) -> Entrant:
        title = name if len(self.settings) == 1 else f"{name} on {setting.source}"
        with progress_bar(f"Evaluating {title}") as advance:
            options = {"progress": lambda done: advance(done / self.episodes), **setting.env_kwargs}
            result = evaluate(agent, setting.entry.id, self.episodes, self.seed, **options)
        return Entrant(name, spec, setting, agent, replace(result, agent=title))

    @property
    def title(self) -> str:
        return replace(self.setting, source=" and ".join(setting.source for setting in self.settings)).title

    @property
    def command(self) -> str:
        specs = dict.fromkeys(entrant.spec for entrant in self.entrants)
        arguments = [*specs, "--episodes", self.episodes, "--seed", self.seed]
        return self.setting.command("evaluate", *arguments, sources=[setting.source for setting in self.settings])

    def table(self) -> Table:
        """Headings and rows. Draws and illegal actions have a column only if there were any."""
        results = [entrant.result for entrant in self.entrants]
        columns = {
            "Agent": [each.agent for each in results],
            "Wins (95%)": ["{:.1%} ({:.1%} to {:.1%})".format(each.win_rate, *each.win_rate_ci) for each in results],
            "Return (95%)": [_with_reach(each.returns) for each in results],
            "Steps": [f"{each.mean_length:.1f}" for each in results],
        }
        if any(each.draw_rate for each in results):
            columns["Draws"] = [f"{each.draw_rate:.1%}" for each in results]
        if any(each.illegal_actions for each in results):
            columns["Illegal"] = [f"{each.illegal_actions:,}" for each in results]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    def differences_table(self) -> Table:
        rows = [
            [each.entrant.result.agent, _with_reach(100 * each.wins, "+", 1), _with_reach(each.returns, "+")]
            for each in self.differences
        ]
        return ["Agent", "Points of win rate (95%)", "Return (95%)"], rows

    def print(self) -> None:
        print(f"{self.title}: {self.episodes:,} episodes each, seed {self.seed}\n")
        print_table(*self.table())
        if self.differences:
            print(f"\nThe change from {self.setting.source}, on the same seeds\n")
            print_table(*self.differences_table())
        print(flush=True)

    def write_json(self, path: Path) -> None:
        record = {
            "format": JSON_FORMAT,
            "env": self.setting.entry.id,
            "results": [_figures(entrant) for entrant in self.entrants],
            "differences": [_changes(difference) for difference in self.differences],
            "opponent": self.setting.opponent,
            "seed": self.seed,
            "version": __version__,
            "command": self.command,
            "scenario": as_table(self.setting.scenario),
            "other_scenarios": {setting.source: as_table(setting.scenario) for setting in self.settings[1:]},
        }
        write_text(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def _with_reach(values: NDArray[np.float64], sign: str = "", digits: int = 3) -> str:
    mean = values.mean()
    reach = mean_interval(values)[1] - mean
    digits += 1e-9 < reach < 10**-digits
    return f"{mean:{sign}.{digits}f}" + (f" +/- {reach:.{digits}f}" if math.isfinite(reach) else "")


def _finite(interval: Interval) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in interval]


def _figures(entrant: Entrant) -> dict[str, Any]:
    result = entrant.result
    return {
        "agent": entrant.name,
        "scenario": entrant.setting.source,
        "episodes": result.episodes,
        "win_rate": result.win_rate,
        "win_rate_ci": result.win_rate_ci,
        "draw_rate": result.draw_rate,
        "mean_return": result.mean_return,
        "mean_return_ci": _finite(result.mean_return_ci),
        "mean_length": result.mean_length,
        "illegal_actions": result.illegal_actions,
    }


def _changes(difference: Difference) -> dict[str, Any]:
    return {
        "agent": difference.entrant.name,
        "scenario": difference.entrant.setting.source,
        "win_rate": difference.wins.mean(),
        "win_rate_ci": _finite(mean_interval(difference.wins)),
        "mean_return": difference.returns.mean(),
        "mean_return_ci": _finite(mean_interval(difference.returns)),
    }
