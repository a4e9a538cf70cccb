"""A comparison as a command's results."""

from ...agents.evaluation.comparison import Comparison
from ..options import command_line, flags_of
from .results import Results, json_of, json_of_difference


def results_of_comparison(
    comparison: Comparison, deterministic: bool | None = None, per_episode: bool = False
) -> Results:
    results, (task, *others) = comparison.results, comparison.tasks
    arguments = [*dict.fromkeys(result.spec for result in results.values())]
    for each in comparison.tasks if others and "--scenario" not in flags_of(task) else others:
        arguments += ["--scenario", each.named[0]]
    arguments += ["--episodes", str(next(iter(results.values())).episodes_begun), "--seed", str(comparison.seed)]
    fields = {
        "results": [
            json_of(each.agent, each, per_episode)
            | {"scenario": each.task.named[0], "difference": json_of_difference(comparison.differences.get(name))}
            for name, each in results.items()
        ],
        "differences": [
            {"agent": results[name].agent, "scenario": results[name].task.named[0], **(json_of_difference(each) or {})}
            for name, each in comparison.changes.items()
        ],
        "other_scenarios": {each.named[0]: each.record["scenario"] for each in others},
    }
    command = command_line("evaluate", task, *arguments, deterministic=deterministic)
    return Results(
        task,
        comparison.seed,
        command,
        comparison.tables(),
        fields,
        comparison.answer,
        comparison.title,
        comparison.ranked,
        specs=[each.spec for each in results.values()],
        deterministic=deterministic,
    )
