"""A scenario's best mean return, and how far short of it some agents fall."""

import os
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ...agents import solve
from ...agents.evaluation.jobs import seed_global_generators
from ...agents.evaluation.tables import Table
from ...agents.evaluation.tournament import entrants
from ...agents.loading.user_code import fault_in_user_code
from ...envs.core.errors import QuestGymError
from ..game_options import GameOptions
from .result_tables import write_json


class Regrets:
    """Making one solves the scenario and follows the agents. One that fails is listed last, with the reason."""

    def __init__(self, options: GameOptions, agents: Sequence[str]) -> None:
        specs = entrants(agents or options.entry.game.policies, options.entry.game)
        self.options, self.command = options, options.command("solve", *agents)
        self.solution = solve(options.entry.id, **options.env_kwargs)
        results = [self._result(name, spec) for name, spec in specs.items()]
        if len(results) == len(agents) == 1 and results[0]["out"]:
            raise QuestGymError(results[0]["out"])
        self._results = sorted(results, key=lambda each: (each["out"] is not None, each["regret"] or 0))

    def _result(self, name: str, spec: str) -> dict[str, Any]:
        seed_global_generators(0)
        try:
            with (
                Path(os.devnull).open("w", encoding="utf-8") as nowhere,
                redirect_stdout(nowhere),
            ):  # A bot is asked many thousands of times.
                value = self.solution.value_of(spec, deterministic=self.options.deterministic[0])
        except (Exception, SystemExit) as error:
            reason = fault_in_user_code(error) if not isinstance(error, QuestGymError) else str(error)
            if reason is None:
                raise
            return {"agent": name, "mean_return": None, "regret": None, "out": reason}
        return {"agent": name, "mean_return": value, "regret": self.solution.value - value, "out": None}

    def records(self) -> list[dict[str, Any]]:
        return self._results

    def tables(self) -> list[Table]:
        solution, results = self.solution, self._results
        title = f"{self.options.title}: the best mean return is {solution.value:.6f}, over {solution.states:,} states"
        columns = {"Agent": [each["agent"] for each in results]} | {
            heading: ["" if each["out"] else f"{each[key]:z.6f}" for each in results]
            for heading, key in (("Mean return", "mean_return"), ("Regret", "regret"))
        }
        notes = [f"{each['agent']} has no score: {each['out']}." for each in results if each["out"]]
        if any((each["regret"] or 0) < -1e-6 for each in results):
            notes.append("A regret below 0 comes from the limit on rounds or steps, which the best return leaves out.")
        return [Table(title, columns, notes=notes)]

    def write_json(self, path: Path, per_episode: bool = False) -> None:
        solution = self.solution
        counts = {"states": solution.states, "positions": solution.positions}
        write_json(path, self.options, None, self.command, **counts, value=solution.value, results=self._results)
