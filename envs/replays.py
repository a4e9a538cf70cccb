"""A replay: a scenario, a seed and every seat's actions, with a hash of where they lead."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .core.batch.batch import Batch
from .core.batch.dtypes import Command
from .core.batch.seeds import seed_keys
from .core.batch.single_agent import SingleAgentBatch
from .core.errors import QuestGymError, brief
from .core.files import check_format, read_text, write_text
from .core.game import WASTED
from .core.task import Task
from .display.presentation import presentation_of

FORMAT = 1
MAX_BYTES = 8_000_000
UNKNOWN_OPPONENT = "an unknown opponent"


@dataclass(frozen=True)
class Replay:
    task: Task
    seed: int
    actions: list[list[int]]
    """For each seat, in order. An illegal action is `WASTED`."""
    final_hash: str
    by_a_person: bool = False

    def open(self) -> Batch:
        """Its task has the opponent that played, as far as the moves tell."""
        batch = Batch(replace(self.task, opponent=self._opponent()))
        if self.by_a_person:
            presentation_of(batch.game).lift_limits(batch.tables)
        return batch

    def play(self, batch: Batch) -> bool:
        """Play it on a batch from `open`. Returns whether every action fitted, and led where it once did."""
        batch.run(0, batch.begin_commands([self.seed]))
        waiting: list[Iterator[int]] = [iter(actions) for actions in self.actions]
        for _ in range(sum(map(len, self.actions))):
            seat = int(batch.turns[0])
            if seat < 0 or (action := next(waiting[seat], None)) is None:
                return False
            batch.run(seat, batch.commands(Command.LOOK))
            mask = batch.masks[seat][0]
            played = int(mask.argmin()) if action == WASTED else action
            if mask[played] == (action == WASTED):
                return False
            batch.run(seat, batch.commands(played))
        return final_hash(batch) == self.final_hash

    def _opponent(self) -> str | None:
        """The compiled policy that gives every reply that was made, if any does. The default one is tried first."""
        game = self.task.game
        for name in sorted(game.policies, key=lambda each: each != game.default_opponent) if game.seats[1:] else ():
            batch = SingleAgentBatch(replace(self.task, opponent=name))
            if self.by_a_person:
                presentation_of(game).lift_limits(batch.tables)
            batch.begin([self.seed])
            for action in self.actions[0]:
                batch.play(batch.commands(int(batch.mask[0].argmin()) if action == WASTED else action))
            if final_hash(batch) == self.final_hash:
                return name
        return UNKNOWN_OPPONENT if game.seats[1:] else None


def final_hash(batch: Batch) -> str:
    """Of what each seat sees and has scored, and of the dice. An id keeps those, whereas its record may change."""
    listeners, batch.listeners = batch.listeners, ()
    digest = hashlib.sha256(np.array(batch.states["dice"].item(0), "<i8").tobytes())
    for seat, reports in enumerate(batch.reports):
        digest.update(batch.run(seat, batch.commands(Command.LOOK)).astype("<f4").tobytes())
        digest.update(reports["score"].astype("<i8").tobytes())
    batch.listeners = listeners
    return digest.hexdigest()[:32]


def save_replay(path: Path, replay: Replay) -> None:
    record = {
        "format": FORMAT,
        "env": replay.task.env_id,
        "seed": replay.seed,
        "by_a_person": replay.by_a_person,
        "final_hash": replay.final_hash,
        "actions": dict(zip(replay.task.game.seats, replay.actions, strict=True)),
        "scenario": replay.task.record["scenario"],
    }
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in record.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load_replay(path: Path) -> Replay:
    """Read a replay, and check that it still plays out as it did."""
    text = read_text(path, MAX_BYTES).strip()
    try:
        record = json.loads(text, parse_float=_whole_if_it_is)
    except (ValueError, RecursionError) as error:
        cut_off = not text or (text.startswith("{") and not text.endswith("\n}"))
        problem = "cut off" if cut_off else f"not a replay, or is damaged: {error}"
        raise QuestGymError(f"{path} is {problem}") from error
    if not isinstance(record, dict) or not {"format", "env", "seed", "final_hash", "actions", "scenario"} <= set(
        record
    ):
        raise QuestGymError(f"{path} is not a replay: it needs format, env, seed, final_hash, actions and scenario")
    check_format(str(path), record["format"], FORMAT)
    try:
        replay = _from_record(record)
    except QuestGymError as error:
        raise QuestGymError(f"{path}: {error}") from error
    if not replay.play(replay.open()):
        raise QuestGymError(f"{path} no longer matches: its actions do not lead to the game that was recorded")
    return replay


def _whole_if_it_is(text: str) -> float:
    """Some tools write every number with a point."""
    return int(value) if (value := float(text)).is_integer() else value


def _from_record(record: dict[str, Any]) -> Replay:
    task, actions = Task.from_record({key: record[key] for key in ("env", "scenario")}), record["actions"]
    game = task.game
    if not isinstance(actions, dict) or set(actions) != set(game.seats):
        raise QuestGymError(f"its actions must be given for {' and '.join(game.seats)}")
    for seat, played in actions.items():
        for action in played if isinstance(played, list) else [None]:
            if type(action) is not int or not WASTED <= action < len(game.action_names):
                raise QuestGymError(f"{brief(action)} is not an action of {seat}")
    seed_keys([record["seed"]])
    by_seat = [actions[seat] for seat in game.seats]
    final = str(record["final_hash"]).strip().lower()
    return Replay(task, record["seed"], by_seat, final, bool(record.get("by_a_person")))
