"""Several agents' results on the same episodes, as a table and as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .. import __version__
from ..agents import Agent, Evaluation, evaluate, load_agent
from ..envs.core.content import as_table
from ..envs.core.files import write_text
from .console import print_table, progress_bar
from .options import Setting

JSON_FORMAT = 1


@dataclass(frozen=True)
class Entrant:
    spec: str
    agent: Agent
    result: Evaluation


class Comparison:
    """Making one plays the episodes. `specs` maps the name to show for each agent to its spec."""

    def __init__(self, setting: Setting, specs: Mapping[str, str], episodes: int, seed: int) -> None:
        self.setting, self.episodes, self.seed = setting, episodes, seed
        env_id = setting.entry.id
        agents = {name: load_agent(spec, env_id) for name, spec in specs.items()}
        self.entrants: list[Entrant] = []
        for name, agent in agents.items():
            with progress_bar(f"Evaluating {name}") as advance:
                result = evaluate(
                    agent, env_id, episodes, seed, progress=lambda done: advance(done / episodes), **setting.env_kwargs
                )
            self.entrants.append(Entrant(specs[name], agent, replace(result, agent=name)))

    @property
    def command(self) -> str:
        specs = [entrant.spec for entrant in self.entrants]
        return self.setting.command("evaluate", *specs, "--episodes", self.episodes, "--seed", self.seed)

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings and rows. Draws and illegal actions have a column only if there were any."""
        results = [entrant.result for entrant in self.entrants]
        columns = {
            "Agent": [each.agent for each in results],
            "Wins (95%)": ["{:.1%} ({:.1%} to {:.1%})".format(each.win_rate, *each.win_rate_ci) for each in results],
            "Return (95%)": [_with_reach(each) for each in results],
            "Steps": [f"{each.mean_length:.1f}" for each in results],
        }
        if any(each.draw_rate for each in results):
            columns["Draws"] = [f"{each.draw_rate:.1%}" for each in results]
        if any(each.illegal_actions for each in results):
            columns["Illegal"] = [f"{each.illegal_actions:,}" for each in results]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    def print(self) -> None:
        print(f"{self.setting.title}: {self.episodes:,} episodes each, seed {self.seed}\n")
        print_table(*self.table())
        print(flush=True)

    def write_json(self, path: Path) -> None:
        record = {
            "format": JSON_FORMAT,
            "env": self.setting.entry.id,
            "results": [_figures(entrant.result) for entrant in self.entrants],
            "opponent": self.setting.opponent,
            "seed": self.seed,
            "version": __version__,
            "command": self.command,
            "scenario": as_table(self.setting.scenario),
        }
        write_text(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def _with_reach(result: Evaluation) -> str:
    reach = result.mean_return_ci[1] - result.mean_return
    digits = 4 if 0 < reach < 0.001 else 3
    return f"{result.mean_return:.{digits}f}" + (f" +/- {reach:.{digits}f}" if math.isfinite(reach) else "")


def _figures(result: Evaluation) -> dict[str, object]:
    return {
        "agent": result.agent,
        "episodes": result.episodes,
        "win_rate": result.win_rate,
        "win_rate_ci": result.win_rate_ci,
        "draw_rate": result.draw_rate,
        "mean_return": result.mean_return,
        "mean_return_ci": [end if math.isfinite(end) else None for end in result.mean_return_ci],
        "mean_length": result.mean_length,
        "illegal_actions": result.illegal_actions,
    }
