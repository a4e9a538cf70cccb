"""A scenario's best mean return, and how far short of it some agents fall."""

from collections.abc import Sequence
from typing import Any

from ...agents.evaluation.sandbox import Fault, SandboxedJob
from ...agents.evaluation.tables import Table, with_reach
from ...agents.evaluation.tournament import entrants
from ...agents.parallel.progress import progress_bar
from ...agents.parallel.workers import Workers
from ...agents.solver.solution import EPISODES, MODELS_EPISODES, Grade, Solution
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task
from ..options import command_line
from .results import Results, json_of_interval, note_on_borrowing


def results_of_solving(task: Task, agents: Sequence[str], deterministic: bool | None, move_seconds: float) -> Results:
    """An agent that fails is listed last, with the reason."""
    specs, solution = entrants(agents or task.game.policies, task.game), Solution(task)
    jobs = [SandboxedJob(solution.job(spec, deterministic), move_seconds) for spec in specs.values()]
    with progress_bar("Grading") as advance:
        outcomes: dict[str, Any] = dict(zip(specs, Workers().results(jobs, advance), strict=True))
    faults = {name: each.reason for name, each in outcomes.items() if isinstance(each, Fault)}
    if len(faults) == len(outcomes) == len(agents) == 1:
        raise QuestGymError(*faults.values())
    graded = ((name, each) for name, each in outcomes.items() if name not in faults)
    grades: dict[str, Grade] = dict(sorted(graded, key=lambda pair: -pair[1].mean_return))
    rows = [_row(name, grade, solution.value) for name, grade in grades.items()] + [(name, "", "") for name in faults]
    notes = [f"{remark}." for remark in dict.fromkeys(each for grade in grades.values() for each in grade.remarks)]
    if any(grade.interval for grade in grades.values()):
        notes.append(f"An agent with a memory or chance of its own is sampled, over {EPISODES:,} episodes (95%).")
        notes.append(f"A language model is sampled by its moves' exact regrets, over {MODELS_EPISODES} episodes.")
    notes += [f"{name} has no score: {reason}." for name, reason in faults.items()]
    columns = {heading: [row[i] for row in rows] for i, heading in enumerate(("Agent", "Mean return", "Regret"))}
    if any(grade.borrows for grade in grades.values()):
        columns["Note"] = [note_on_borrowing(grade.borrows) or "" for grade in grades.values()] + [""] * len(faults)
    entries = [_entry(name, grade, solution.value) for name, grade in grades.items()]
    entries += [
        {"agent": name, "mean_return": None, "regret": None, "out": reason, "note": None}
        for name, reason in faults.items()
    ]
    fields = {**solution.sizes, "value": solution.value, "results": entries}
    command = command_line("solve", task, *agents, "--time-limit", f"{move_seconds:g}", deterministic=deterministic)
    return Results(task, None, command, [Table(solution.summary, columns, notes=notes)], fields)


def _row(name: str, grade: Grade, best: float) -> tuple[str, str, str]:
    value, interval = grade.mean_return, grade.interval
    if interval is None:
        return name, f"{value:z.6f}", f"{best - value:z.6f}"
    regret = with_reach(best - value, (best - interval[1], best - interval[0]))
    return f"{name} (sampled)", with_reach(value, interval), regret


def _entry(name: str, grade: Grade, best: float) -> dict[str, Any]:
    figures = {"mean_return": grade.mean_return, "regret": best - grade.mean_return, "exact": grade.interval is None}
    return {
        "agent": name,
        **figures,
        "mean_return_ci": grade.interval and json_of_interval(grade.interval),
        "out": None,
        "note": note_on_borrowing(grade.borrows),
    }
