"""Writing a run folder."""

import csv
import io
import json
import platform
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from ..agents import runs
from ..envs.core.content import as_table
from ..envs.core.files import write_text
from .settings import Job, Settings

_LIBRARIES = ("questgym", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")


def write_settings(folder: Path, job: Job, settings: Settings) -> None:
    record = {
        "format": runs.FORMAT,
        "env": job.env_id,
        "opponent": job.opponent,
        "seed": job.seed,
        "seconds": job.seconds,
        "steps": job.steps,
        "algorithm": "MaskablePPO",
        "settings": asdict(settings),
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
        "scenario": as_table(job.scenario),
    }
    write_text(folder / runs.SETTINGS, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


def write_curve(folder: Path, curve: Sequence[runs.CurvePoint]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(runs.CurvePoint._fields)
    writer.writerows([None if value is None else round(value, 5) for value in point] for point in curve)
    write_text(folder / runs.CURVE, text.getvalue())
