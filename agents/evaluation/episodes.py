"""Scoring an agent on a fixed list of episodes."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.core.batch.kernels import Command, Commands, Observations
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import whole_number
from ...envs.core.game import POINT, Game, Result
from ...envs.registry import find
from ..agent import Agent, RowAgent
from ..loading.load import make_agent, with_opponent
from ..loading.runs import runs_in
from ..loading.specs import Weights, locate, name_of
from .results import Evaluation, joined, over_runs

BATCH_SIZE = 1024
_OUTCOMES = np.array(
    [{Result.WON: "win", Result.LOST: "loss", Result.DRAWN: "draw"}.get(r, "truncated") for r in Result]
)


def evaluate(
    agent: Any,
    env_id: str,
    episodes: int = 1000,
    seed: int = 0,
    *,
    batch_size: int = BATCH_SIZE,
    progress: Callable[[float], object] = lambda share: None,
    **env_kwargs: Any,
) -> Evaluation:
    """Play `episodes` to their ends, from seeds that follow from `seed`. The results do not depend on `batch_size`.

    `agent`, and `opponent=` among the environment's keywords, are anything that `load_agent` takes. Each run of a
    folder of runs plays all the episodes. `progress` is told the share that is done. Returns never include shaping.
    """
    entry = find(env_id)
    seeds = expand_seed(seed, whole_number("episodes", episodes, 1))
    size = whole_number("batch_size", batch_size, 1)
    runs, results = runs_of(agent, entry.game), list[Evaluation]()
    players = [
        make_agent(each, entry.source, entry.scenario_or(env_kwargs.get("scenario"))) for each in runs or [agent]
    ]
    env_kwargs = with_opponent(env_id, env_kwargs)
    for spec, player in zip(runs or [agent], players, strict=True):
        seats = play(
            player, env_id, seeds, size, env_kwargs, lambda share: progress((len(results) + share) / len(players))
        )
        results.append(joined(name_of(spec), seats[0]))
    return over_runs(name_of(agent), results) if runs else results[0]


def runs_of(spec: Any, game: Game) -> list[Path]:
    """The runs that a spec stands for, if it is a folder of them."""
    found = locate(spec, game) if isinstance(spec, str | os.PathLike) else None
    return runs_in(found.path) if isinstance(found, Weights) else []


def open_batch(env_id: str, size: int, *, scenario: object = None, **options: Any) -> SingleAgentBatch:
    entry = find(env_id)
    return SingleAgentBatch(entry.source, entry.scenario_or(scenario), size, **options)


def play(
    agent: Agent,
    env_id: str,
    seeds: Sequence[int],
    size: int,
    env_kwargs: dict[str, Any],
    progress: Callable[[float], object],
) -> list[list[Evaluation]]:
    """For each seat, the results of each batch."""
    entry, options = find(env_id), dict(env_kwargs)
    scenario, batch, parts = entry.scenario_or(options.pop("scenario", None)), None, list[list[Evaluation]]()
    for first in range(0, len(seeds), size):
        chunk = seeds[first : first + size]
        if batch is None or batch.size != len(chunk):
            batch = _Counting(entry.source, scenario, len(chunk), **options)
        parts.append(batch.play_out(agent, chunk, lambda ended: progress((len(parts) * size + ended) / len(seeds))))
    return [list(seat) for seat in zip(*parts, strict=True)]


class _Counting(SingleAgentBatch):
    """Counts the actions of every seat that an agent object plays."""

    def play_out(self, agent: Agent, seeds: Sequence[int], progress: Callable[[int], object]) -> list[Evaluation]:
        self._counts = np.zeros((len(self.game.seats), len(self.game.action_names)), np.int64)
        self._illegal_counts = [0 for _ in self.game.seats]
        self._row_starts = np.arange(self.size) * len(self.game.action_names)
        agent.reset(seeds)
        observations, live, playing = self.begin(seeds), np.ones(self.size, bool), self.size
        while playing:
            commands = self.ask(agent, self.seat, observations, live)
            # A user's agent may keep the observations that it was handed, so the next ones go into a copy.
            observations = self.play(commands, observations if isinstance(agent, RowAgent) else observations.copy())
            live = ~self.ended
            playing = int(np.count_nonzero(live))
            progress(self.size - playing)
        results = [self._result(seat, np.array(seeds)) for seat in range(len(self.game.seats))]
        self.close()
        return results

    def ask(self, agent: Any, seat: int, observations: Observations, where: NDArray[np.bool_]) -> Commands:
        commands = super().ask(agent, seat, observations, where)
        actions = commands[where]
        self._counts[seat] += np.bincount(actions, minlength=self._counts.shape[1])
        self._illegal_counts[seat] += len(actions) - int(
            np.count_nonzero(self.masks[seat].take(self._row_starts[where] + actions))
        )
        return commands

    def _result(self, seat: int, seeds: NDArray[np.int64]) -> Evaluation:
        if seat != self.seat:
            self.run(seat, self.commands(Command.LOOK))
        report, counts = self.reports[seat], dict(zip(self.game.action_names, self._counts[seat].tolist(), strict=True))
        outcomes, lengths = _OUTCOMES[report["result"]], self.report["steps"].copy()
        return Evaluation("", seeds, report["score"] / POINT, lengths, outcomes, self._illegal_counts[seat], counts)
