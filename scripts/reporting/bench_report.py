"""The results of `questgym bench`, as a table, as JSON and as a plot."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium

from ... import __version__
from ...agents.evaluation.tables import Table
from ...agents.parallel.progress import progress_bar
from ...agents.parallel.workers import machine
from ...envs.core.files import replacing, write_text
from ...envs.core.task import Task
from ...envs.display.presentation import plural
from . import timing
from .results import JSON_FORMAT

ROUNDS = 3
_STEPS = ("single", "vector")


class Row(NamedTuple):
    env: str
    form: str
    games: int = 1
    threads: int = 1


CARTPOLE = Row("CartPole-v1", "single")


class BenchReport:
    """Making one takes the measurements."""

    def __init__(
        self, tasks: Sequence[Task], sizes: Sequence[int], threads: Sequence[int], seconds: float, seed: int
    ) -> None:
        self.rates: dict[Row, float] = {}
        self.cartpole: dict[str, float] = {}
        """Its rate beside each id."""
        self.memory: dict[Row, int] = {}
        self._tasks = tasks
        for task in tasks:
            env_id, kwargs = task.env_id, task.keywords
            with progress_bar(f"Timing {task.game_title}") as advance:
                states = timing.settled_states(env_id, seed, **kwargs)
                laps = {
                    CARTPOLE: timing.single_laps(gymnasium.make(CARTPOLE.env)),
                    Row(env_id, "single"): timing.single_laps(gymnasium.make(env_id, **kwargs)),
                }
                for size in sizes:
                    memory = timing.vector_bytes(env_id, size, **kwargs)
                    for count in threads:
                        row = Row(env_id, "vector", size, count)
                        laps[row], self.memory[row] = timing.vector_laps(env_id, states, size, count, **kwargs), memory
                for api in task.entry.pettingzoo_apis:
                    laps[Row(env_id, f"pettingzoo {api}")] = timing.pettingzoo_laps(api, env_id, task.scenario)
                for mode in ("ansi", "rgb_array"):
                    laps[Row(env_id, f"render {mode}")] = timing.render_laps(env_id, mode, **kwargs)
                self.rates |= timing.rates(laps, seconds, ROUNDS, advance)
            self.cartpole[env_id] = self.rates.pop(CARTPOLE)

    def table(self) -> Table:
        rows = self.rates
        columns = {
            "Id": [row.env.rpartition("/")[2] for row in rows],
            "Form": [row.form for row in rows],
            "Games": [f"{row.games:,}" for row in rows],
            "Threads": [str(row.threads) for row in rows],
            "Steps/s": [f"{float(f'{rate:.3g}'):,.0f}" for rate in rows.values()],
            "CartPoles": [f"{rate / self.cartpole[row.env]:.3g}" for row, rate in rows.items()],
            "MB": [f"{self.memory[row] / 1e6:.1f}" if row in self.memory else "" for row in rows],
        }
        return Table(f"{machine()}. CartPoles is the rate over that of gym.make('CartPole-v1')", columns, 2)

    def write_json(self, path: Path) -> None:
        results = [
            row._asdict()
            | {
                "steps_per_second": rate,
                "against_cartpole": rate / self.cartpole[row.env],
                "bytes": self.memory.get(row),
            }
            for row, rate in self.rates.items()
        ]
        record = {"format": JSON_FORMAT, "machine": machine(), "version": __version__, "results": results}
        write_text(path, json.dumps(record, indent=2) + "\n")

    def write_plot(self, path: Path) -> None:
        from ...agents.evaluation import plots

        shape: dict[str, Any] = {"ncols": len(self._tasks), "sharey": True, "squeeze": False}
        with replacing(path) as file, plots.figure(file, 3.8, path.suffix[1:].lower(), **shape) as [panels]:
            for axes, task in zip(panels, self._tasks, strict=True):
                own = {row: rate for row, rate in self.rates.items() if row.env == task.env_id}
                for i, count in enumerate(sorted({row.threads for row in own})):
                    line = [
                        (row.games, rate) for row, rate in own.items() if row.threads == count and row.form in _STEPS
                    ]
                    label = plural(count, "thread")
                    axes.loglog(*zip(*line, strict=True), "o-", color=plots.series_colour(i), label=label)
                axes.axhline(self.cartpole[task.env_id], color="grey", linestyle="--", label="one CartPole")
                axes.set_title(task.game_title, loc="left")
                axes.set_xlabel("games in the batch")
                plots.count_on(axes.xaxis, axes.yaxis)
                axes.grid()
            panels[0].set_ylabel("steps a second")
            panels[0].legend()
