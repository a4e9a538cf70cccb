"""Positions of a solved task as prompts, each with the exact value of every legal move."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import numpy as np

from ...envs.core.batch.actor import Actor, Turn
from ...envs.core.batch.seeds import checked_seed, expand_seed
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError, brief, whole_number
from ...envs.core.files import make_folder, user_path, write_text
from ...envs.core.game import WASTED
from ...envs.core.levels import digest_of
from ...envs.core.limits import MAX_EPISODES
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.frozen import FrozenLevels, frozen_splits
from ...envs.core.task import Task, name_of
from ..agent import LoadedAgent
from ..builtin import BuiltinActor
from ..evaluation.episodes import own_generators, seed_global_generators
from ..evaluation.results import distinct
from ..loading.load import make_actor
from ..loading.specs import OPTIMAL
from ..parallel.progress import ProgressOption, progress_bar
from ..puzzles import check_fresh, fresh_task
from ..solver.action_values import ActionValues
from .dialogue import Dialogue
from .telling import Teller

_TEST_ONE_IN = 5


def text_dataset(
    env_id: str,
    out: str | os.PathLike[str],
    *,
    episodes: int = 500,
    seed: int = 0,
    agents: Iterable[Any] | None = None,
    fresh: bool = False,
    progress: ProgressOption = True,
    **env_kwargs: Any,
) -> dict[str, str]:
    """Write `train.jsonl` and `test.jsonl` into the folder `out`, and return their paths by split.

    They hold each distinct turn that the `agents` meet in so many `episodes` each: by default the compiled ones and
    `optimal`. A fifth of the positions are for the test, the same ones whatever the seed or the agents. With levels it
    is a fifth of those, and a frozen puzzle keeps to its own split. If `fresh`, each episode is of a new puzzle.
    """
    task, count = Task.of(env_id, **env_kwargs), whole_number("episodes", episodes, 1, MAX_EPISODES)
    if fresh:
        check_fresh(fresh, task, env_kwargs)
    elif isinstance(task.scenario, FrozenLevels) and env_kwargs.get("split") is None:
        task = task.with_split("all")
    if not isinstance(out, str | os.PathLike):
        raise QuestGymError(f"out must be the path of a folder, not {brief(out)}")
    paths = {split: user_path(out) / f"{split}.jsonl" for split in ("train", "test")}
    for path in filter(os.path.lexists, paths.values()):
        raise QuestGymError(f"{path} already exists, and is never overwritten; give another folder")
    specs = [*task.game.policies, OPTIMAL] if agents is None else [agents] if isinstance(agents, str) else list(agents)
    players = dict(zip(distinct(map(name_of, specs)), (make_actor(each, task) for each in specs), strict=True))
    rows: dict[str, dict[tuple[str, ...], dict[str, Any]]] = {split: {} for split in paths}
    seeds, done = sorted(expand_seed(checked_seed(seed), count), key=task.level_of_seed), 0
    with progress_bar("Collecting positions", progress) as advance, own_generators():
        for level, own_seeds in groupby(seeds, (lambda each: each) if fresh else task.level_of_seed):
            alone = fresh_task(task, level) if fresh else task.at(level)
            collector, own_split = _Collector(alone), _split_of_level(alone, task.has_levels)
            if fresh and OPTIMAL in players:
                players[OPTIMAL] = make_actor(OPTIMAL, alone)
            for episode_seed in own_seeds:
                for name, actor in players.items():
                    for row in collector.rows(actor, episode_seed):
                        row |= {"player": name} | ({"level": level} if task.has_levels else {})
                        split = own_split or _split_by(row["position"])
                        rows[split].setdefault(tuple(message["content"] for message in row["prompt"]), row)
                advance((done := done + 1) / count)
    make_folder(user_path(out))
    with ExitStack() as undo:  # One file alone would be no dataset, and would bar another try.
        for split, path in paths.items():
            write_text(path, "".join(json.dumps(row) + "\n" for row in rows[split].values()))
            undo.callback(path.unlink)
        undo.pop_all()
    return {split: str(path) for split, path in paths.items()}


def _split_by(number: int) -> str:
    return "train" if number % _TEST_ONE_IN else "test"


def _split_of_level(task: Task, is_one_of_many: bool) -> str | None:
    """`None` for a lone scenario, whose positions are shared out."""
    if splits := frozen_splits(task.game, task.scenario):
        return "train" if "train" in splits else "test"
    return _split_by(digest_of(as_table(task.scenario))) if is_one_of_many else None


class _Collector:
    def __init__(self, task: Task) -> None:
        self._batch, self._values, teller = SingleAgentBatch(task), ActionValues.of(task), Teller(task)
        self._dialogue, self._instructions = Dialogue(teller, task.game.idle_action, 0), teller.instructions
        self._batch.listeners, self._numbers = [self._dialogue], dict[int, int]()
        self._baseline = LoadedAgent(BuiltinActor(task.entry, task.game.guiding_policy), task.game, "baseline")

    def rows(self, actor: Actor, seed: int) -> list[dict[str, Any]]:
        rows = []

        def before_a_move(seat: int, mover: Actor, turn: Turn, commands: object) -> None:
            if seat == 0 and np.count_nonzero(turn.masks) > 1:
                rows.append(self._row(turn))

        seed_global_generators(seed)
        self._baseline.reset([seed])
        self._batch.play_out(actor, [seed], before_a_move)
        return rows

    def _row(self, turn: Turn) -> dict[str, Any]:
        [values] = self._values.in_states(states := self._batch.states)
        text = self._dialogue.open_turn(states[0], turn.observations[0], turn.masks[0])
        moves, [chosen] = self._dialogue.prompt.moves, self._baseline.act(turn.observations, turn.masks)
        return {
            "prompt": [{"role": "system", "content": self._instructions}, {"role": "user", "content": text}],
            "moves": list(moves.values()),
            "values": [round(values[action], 9) for action in moves],
            "wasted": round(values[WASTED if WASTED in values else self._batch.game.idle_action], 9),
            "baseline": list(moves).index(chosen) if chosen in moves else None,
            "position": self._number_of(self._values.positions_of(states)[0]),
        }

    def _number_of(self, position: int) -> int:
        """By what the player sees there, the clock aside. Turns that read alike then fall in one split."""
        if position not in self._numbers:
            [sight] = self._values.model.look(np.array([position]))
            self._numbers[position] = zlib.crc32(sight.observations.astype("<f4").tobytes())
        return self._numbers[position]
