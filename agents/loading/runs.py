"""The format of a run folder: its layout, and how its settings and its curve are written and read."""

import csv
import io
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import check_format, read_text, write_text
from ...envs.core.task import Task

FORMAT = 1
SETTINGS = "settings.json"
CURVE = "curve.csv"
LATEST_CURVE = "curve-latest.csv"
"""Written in its place while another program, such as a spreadsheet on Windows, holds the curve open."""
TENSORBOARD = "tensorboard"
BEST = "best.safetensors"
LAST = "last.safetensors"
CHECKPOINT = "checkpoint.safetensors"
CROSS_PLAY = "cross_play.json"
_DESIGN = ("env", "env_kwargs", "opponent", "start", "seconds", "steps", "algorithm", "settings", "scenario")
FIELDS = ("command", "start", "seed", "seconds", "steps", "device", "began_on_test", "opponent_digest")
_RETIRED_SETTINGS = ("updates_per_exploiter", "exploiter_steps")
MAX_BYTES = 256_000_000


class CurvePoint(NamedTuple):
    """One update. The means are over the training episodes that ended in it; `None` is an empty cell."""

    steps: float
    seconds: float
    episodes: float
    mean_return: float | None = None
    win_rate: float | None = None
    mean_length: float | None = None
    validation_return: float | None = None
    validation_win_rate: float | None = None


def last_point(curve: Sequence[CurvePoint]) -> CurvePoint:
    return curve[-1] if curve else CurvePoint(0, 0, 0)


def is_run(path: Path) -> bool:
    """An empty settings file only claims a folder."""
    return os.path.isfile(path / SETTINGS) and (path / SETTINGS).stat().st_size > 0  # noqa: PTH113 (is_file can raise)


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    text = read_text(path, MAX_BYTES)
    try:
        settings: dict[str, Any] = json.loads(text)
        version = settings["format"]
    except json.JSONDecodeError as error:
        raise QuestGymError(f"{path} is damaged: it stops being JSON at line {error.lineno}") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise QuestGymError(f"{path} is not the settings of a run, or is damaged") from error
    check_format(str(path), version, FORMAT)
    return settings


class RunRecord(NamedTuple):
    """What the settings file says, of a run by any learner that there has been."""

    task: Task
    algorithm: str
    settings: dict[str, Any]
    fields: dict[str, Any]
    """Those of the `FIELDS` that it has, unchecked."""


def write_record(folder: Path, run: RunRecord, versions: Mapping[str, str]) -> None:
    record = {"format": FORMAT, **run.fields, "algorithm": run.algorithm, "settings": run.settings}
    record |= {"versions": versions, **run.task.record}
    write_text(folder / SETTINGS, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


def read_record(folder: Path) -> RunRecord:
    record = read_settings(folder)
    with blaming_the_settings(folder):
        algorithm = str(record.get("algorithm", "MaskablePPO"))  # The first release had no other.
        settings = {key: value for key, value in record["settings"].items() if key not in _RETIRED_SETTINGS}
        return RunRecord(
            Task.from_record(record), algorithm, settings, {it: record[it] for it in FIELDS if it in record}
        )


@contextmanager
def blaming_the_settings(folder: Path) -> Iterator[None]:
    try:
        yield
    except QuestGymError as error:
        raise QuestGymError(f"{folder / SETTINGS}: {error}") from error
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        raise QuestGymError(f"{folder / SETTINGS} is not the settings of a run, or is damaged") from error


def runs_in(folder: Path) -> list[Path]:
    """The runs of a folder that `train --runs` wrote, in order. Any other path has none."""
    if not os.path.isdir(folder) or is_run(folder):  # noqa: PTH112 (Path.is_dir can raise)
        return []
    return sorted(filter(is_run, folder.iterdir()), key=in_order)


def differing_runs(folder: Path) -> list[Path]:
    """The runs and folders of runs in a folder, such as a sweep's, unless they are just the seeds of one."""
    if not os.path.isdir(folder) or is_run(folder):  # noqa: PTH112 (Path.is_dir can raise)
        return []
    found = sorted((path for path in folder.iterdir() if is_run(path) or runs_in(path)), key=in_order)
    records = [read_settings(path) if is_run(path) else {"settings": path} for path in found]
    designs = [[record.get(key) for key in _DESIGN] for record in records]
    seeds = {str(record.get("seed")) for record in records}
    are_seeds = all(each == designs[0] for each in designs) and len(seeds) == len(found)
    return [] if are_seeds and found == runs_in(folder) else found


def finished_runs(folder: Path) -> list[Path]:
    """Those of a folder of runs that have spent their budget."""
    finished = list(filter(is_finished, runs_in(folder)))
    if runs_in(folder) and not finished:
        raise QuestGymError(f"no run in {folder} has finished; go on with train --resume, or name one of them")
    return finished


def is_finished(run: Path) -> bool:
    settings, reached = read_settings(run), last_point(read_curve(run) if (run / CURVE).exists() else [])
    with blaming_the_settings(run):
        steps, seconds = settings["steps"] or math.inf, settings.get("seconds") or math.inf
        return reached.steps >= steps or reached.seconds + 1e-4 >= seconds  # The curve's figures are rounded.


def in_order(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


def seeds_of_runs(seed: int, count: int) -> list[int]:
    """Unrelated, so that two sets of runs with neighbouring seeds share none."""
    return [each % 2**31 for each in expand_seed(seed, count)] if count > 1 else [seed]


def best_point(curve: Sequence[CurvePoint], win_bonus: float = 0.0) -> CurvePoint | None:
    """The best validation by the return that the learner was paid; of equals, the latest."""
    validated = [point for point in reversed(curve) if point.validation_return is not None]
    return max(validated, key=lambda point: _merit(point, win_bonus), default=None)


def summary(curve: Sequence[CurvePoint], win_bonus: float) -> str:
    steps, seconds = last_point(curve)[:2]
    line = f"{steps:,.0f} steps in {seconds:.0f} s."
    if best := best_point(curve, win_bonus):
        line += f" Best validation: {best.validation_win_rate or 0:.1%} wins, mean return {best.validation_return:.3f}."
    return line


def _merit(point: CurvePoint | None, win_bonus: float = 0.0) -> float:
    if point is None or point.validation_return is None:
        return -math.inf
    return point.validation_return + win_bonus * (point.validation_win_rate or 0)


def _merit_of_run(run: Path) -> float:
    settings = read_settings(run)
    with blaming_the_settings(run):
        win_bonus = float(settings["settings"].get("win_bonus", 0))
    return _merit(best_point(read_curve(run), win_bonus), win_bonus)


def best_weights(folder: Path) -> Path:
    """Of a run, or of the run in a folder of several that did best in validation."""
    folder = max(finished_runs(folder), key=_merit_of_run, default=folder)
    if not (folder / SETTINGS).is_file():
        raise QuestGymError(f"{folder} is not a run folder: it has no {SETTINGS}")
    read_settings(folder)
    return folder / BEST


def write_curve(folder: Path, curve: Sequence[CurvePoint]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(CurvePoint._fields)
    writer.writerows([None if value is None else round(value, 5) for value in point] for point in curve)
    try:
        write_text(folder / CURVE, text.getvalue())
        (folder / LATEST_CURVE).unlink(missing_ok=True)
    except (QuestGymError, OSError):
        with suppress(QuestGymError):  # The checkpoint holds the curve too.
            write_text(folder / LATEST_CURVE, text.getvalue())


def read_curve(folder: Path) -> list[CurvePoint]:
    """Also as a spreadsheet saves it: with semicolons and decimal commas, or with columns moved or added."""
    path = folder / (LATEST_CURVE if (folder / LATEST_CURVE).exists() else CURVE)
    lines = [line for line in read_text(path, MAX_BYTES).splitlines() if line.strip(",;\t ")] or [""]
    try:
        delimiter = csv.Sniffer().sniff(lines[0], ",;\t").delimiter
        point = "," if delimiter != "," and any("," in line for line in lines[1:]) else "."
        header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        names = [name.strip().lower() for name in header]
        if missing := [field for field in CurvePoint._fields if field not in names]:
            raise ValueError(f"its first line has no column {missing[0]}")
        tables = (dict(zip(names, row, strict=False)) for row in rows)
        return [CurvePoint._make(_cell(table, field, point) for field in CurvePoint._fields) for table in tables]
    except (ValueError, csv.Error) as error:
        raise QuestGymError(f"{path} is not a learning curve as train writes it: {error}") from error


def _cell(row: dict[str, str], field: str, point: str) -> float | None:
    text = row.get(field, "").strip()
    if not text and field not in ("steps", "seconds", "episodes"):
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace(point, "."))) and (point == "." or "." not in text):
            return number
    raise ValueError(f"{field} has {brief(text)}, which is not a plain number such as 1234{point}5")
