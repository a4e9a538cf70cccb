"""A scenario's best mean return, and how far short of it some agents fall."""

import os
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ...agents.evaluation.episodes import seed_global_generators
from ...agents.evaluation.tables import Table
from ...agents.evaluation.tournament import entrants
from ...agents.loading.user_code import fault_in_user_code
from ...agents.solver.solution import Solution
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task
from ..options import command_line
from .results import Results


def results_of_solving(task: Task, agents: Sequence[str], deterministic: bool | None) -> Results:
    """An agent that fails is listed last, with the reason."""
    specs, solution = entrants(agents or task.game.policies, task.game), Solution(task)
    grades: list[dict[str, Any]] = [
        {"agent": name} | _grade(solution, spec, deterministic) for name, spec in specs.items()
    ]
    if len(grades) == len(agents) == 1 and grades[0]["out"]:
        raise QuestGymError(grades[0]["out"])
    grades.sort(key=lambda each: (each["out"] is not None, each["regret"] or 0))
    title = f"{task.title}: the best mean return is {solution.value:.6f}, over {solution.states:,} states"
    columns = {"Agent": [each["agent"] for each in grades]} | {
        heading: ["" if each["out"] else f"{each[key]:z.6f}" for each in grades]
        for heading, key in (("Mean return", "mean_return"), ("Regret", "regret"))
    }
    notes = [f"{each['agent']} has no score: {each['out']}." for each in grades if each["out"]]
    if any((each["regret"] or 0) < -1e-6 for each in grades):
        notes.append("A regret below 0 comes from the limit on rounds or steps, which the best return leaves out.")
    fields = {"states": solution.states, "positions": solution.positions, "value": solution.value, "results": grades}
    command = command_line("solve", task, *agents, deterministic=deterministic)
    return Results(task, None, command, [Table(title, columns, notes=notes)], fields)


def _grade(solution: Solution, spec: str, deterministic: bool | None) -> dict[str, Any]:
    seed_global_generators(0)
    try:  # A bot is asked many thousands of times, so what it prints is thrown away.
        with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
            value = solution.value_of(spec, deterministic=deterministic)
    except (Exception, SystemExit) as error:
        if (reason := str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error)) is None:
            raise
        return {"mean_return": None, "regret": None, "out": reason}
    return {"mean_return": value, "regret": solution.value - value, "out": None}
