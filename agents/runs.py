"""The layout of a run folder, and reading one."""

import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

from ..envs.core.errors import QuestGymError
from ..envs.core.files import check_format, read_text

FORMAT = 1
SETTINGS = "settings.json"
CURVE = "curve.csv"
TENSORBOARD = "tensorboard"
BEST = "best.safetensors"
LAST = "last.safetensors"
_MAX_BYTES = 64_000_000


class CurvePoint(NamedTuple):
    """One update. The means are over the training episodes that ended in it; `None` is an empty cell."""

    steps: float
    seconds: float
    episodes: float
    mean_return: float | None
    win_rate: float | None
    mean_length: float | None
    validation_return: float | None = None
    validation_win_rate: float | None = None


def is_run(path: Path) -> bool:
    return (path / SETTINGS).is_file()


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    text = read_text(path, _MAX_BYTES)
    try:
        settings: dict[str, Any] = json.loads(text)
        version = settings["format"]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise QuestGymError(f"{path} is not the settings of a run, or is damaged") from error
    check_format(str(path), version, FORMAT)
    return settings


def best_weights(folder: Path) -> Path:
    if not is_run(folder):
        raise QuestGymError(f"{folder} is not a run folder: it has no {SETTINGS}")
    read_settings(folder)
    return folder / BEST


def read_curve(folder: Path) -> list[CurvePoint]:
    """Also as a spreadsheet saves it: with semicolons and decimal commas, or with columns moved or added."""
    path = folder / CURVE
    lines = [line for line in read_text(path, _MAX_BYTES).splitlines() if line.strip(",;\t ")]
    delimiter = max(",;\t", key=lines[0].count) if lines else ","
    points = []
    try:
        header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        columns = [[name.strip().lower() for name in header].index(field) for field in CurvePoint._fields]
        for row in rows:
            cells = [row[column].strip() if column < len(row) else "" for column in columns]
            cells = cells if delimiter == "," else [cell.replace(",", ".") for cell in cells]
            points.append(CurvePoint._make(float(cell) if cell or i < 3 else None for i, cell in enumerate(cells)))
    except (ValueError, csv.Error) as error:
        raise QuestGymError(f"{path} is not a learning curve as train writes it: {error}") from error
    return points
