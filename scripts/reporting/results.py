"""What a command found, and its form as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ... import __version__
from ...agents.evaluation.intervals import Interval
from ...agents.evaluation.results import Difference, Evaluation
from ...agents.evaluation.tables import Table
from ...envs.core.files import write_text
from ...envs.core.task import Task
from ..paths import unused_file

JSON_FORMAT = 1
_MEANS = ("win_rate", "win_rate_ci", "mean_return", "mean_return_ci")
_SCORES = (*_MEANS, "draw_rate", "mean_length", "illegal_actions", "independent_episodes")
_OF_RUNS = ("iqm_win_rate", "iqm_win_rate_ci", "iqm_return", "iqm_return_ci")


@dataclass(frozen=True)
class Results:
    task: Task
    seed: int | None
    command: str
    """That gives them again."""
    tables: Sequence[Table]
    fields: Mapping[str, Any]
    """Of the JSON. `results` has an entry for each row of the CSV."""
    answer: str = ""
    # The rest is for the page.
    title: str = ""
    agents: Mapping[str, Evaluation] = field(default_factory=dict)
    matches: Mapping[str, Sequence[Evaluation]] = field(default_factory=dict)
    """In a round robin, each agent's episodes from the first seat, which `watch` can show again."""
    cross_plays: Sequence[Table] = ()
    specs: Sequence[str] = ()
    """As the user named the agents."""
    deterministic: bool | None = None
    move_seconds: float | None = None
    """If bots are to be played in a sandbox."""


def write_json(path: Path, task: Task, seed: int | None, command: str, fields: Mapping[str, Any]) -> None:
    record = {"format": JSON_FORMAT, "env": task.env_id, **fields, "seed": seed, "version": __version__}
    record |= {"command": command} | {key: value for key, value in task.record.items() if key not in record}
    write_text(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def keep_finished(results: Sequence[Evaluation], command: str) -> Path:
    """The episodes of a command that could not end, each with what it was played against."""
    entries = [json_of(each.agent, each, True) | {"opponent": each.task.opponent_name} for each in results]
    path = unused_file("unfinished", ".json")
    write_json(path, results[0].task, None, command, {"results": entries})
    return path


def json_of(name: str, result: Evaluation | None, per_episode: bool = False) -> dict[str, Any]:
    if result is None:
        return {"agent": name, "episodes": 0, **dict.fromkeys(_SCORES), "warnings": [], "notes": []}
    entry = {"agent": name, "episodes": result.episodes, **_figures(result, _SCORES)}
    entry |= {"warnings": list(result.warnings), "notes": list(result.all_notes)}
    if result.replies:
        entry |= _figures(result, ("replies", "invalid_reply_rate")) | {"model_settings": result.model_settings}
    if result.is_graded:
        entry |= _figures(result, ("mean_regret", "mean_regret_ci"))
    if result.has_model:
        entry["left_out"] = result.left_out
    if result.runs:
        entry |= _figures(result, _OF_RUNS) | {"runs": [json_of(run.agent, run, per_episode) for run in result.runs]}
    elif per_episode:
        entry |= {key: getattr(result, key).tolist() for key in ("seeds", "returns", "lengths", "outcomes")}
    return entry


def json_of_difference(difference: Difference | None) -> dict[str, Any] | None:
    return _figures(difference, _MEANS) if difference else None


def json_of_interval(interval: Interval) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in interval]


def _figures(result: Evaluation | Difference, keys: Sequence[str]) -> dict[str, Any]:
    return {
        key: json_of_interval(getattr(result, key)) if key.endswith("_ci") else getattr(result, key) for key in keys
    }


def note_on_borrowing(borrows: Sequence[str]) -> str | None:
    return f"calls {' and '.join(borrows)}" if borrows else None
