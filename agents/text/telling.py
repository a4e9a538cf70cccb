"""What a seat is told: its instructions, and each turn. The words are those of the game's narrator and glossary."""

import json
import pickle
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.batch.batch import Batch
from ...envs.core.batch.kernels import Observations
from ...envs.core.events import Event, new_log
from ...envs.core.game import Mask
from ...envs.core.records import dtype_of, reader_of
from ...envs.core.registry import Registration
from ...envs.core.scenario.content import as_table
from ...envs.core.task import Task
from ...envs.display.defaults import describe_features
from ...envs.display.presentation import glossary_of, presentation_of
from ...envs.display.presenter import Presenter

HOW_TO_REPLY = "Reply with a move's number or name. If you reason first, end with <move>your move</move>."
LONG_WAIT = -1


class Prompt(NamedTuple):
    text: str
    moves: dict[int, str]
    """The legal actions' names, in the order in which they are numbered. `LONG_WAIT` may be the last."""
    watched: Hashable


class Teller:
    """Unless a game's narration `tells_all`, a turn also lists the features, and only the first seat hears it."""

    def __init__(self, task: Task, seat: int = 0) -> None:
        self._task, self._seat, self._glossary = task, seat, glossary_of(task.game, task.scenario)
        game, presentation = task.game, presentation_of(task.game)
        self._tells_all, self._swap = presentation.tells_all, presentation.swap_seats if seat else None
        self._presenter = Presenter(Batch(task), seat=seat)
        self._is_narrated = self._tells_all or seat == 0
        narrator, has_status = (
            self._presenter.narrator,
            (self._is_narrated and presentation.narrator) or presentation.describe,
        )
        self._status = getattr(narrator, "summary", narrator.status) if has_status else None
        self._read_state, self._read_event = reader_of(dtype_of(game.state)), reader_of(new_log(game.state, 0).dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Teller, (self._task, self._seat)

    @cached_property
    def instructions(self) -> str:
        game, explain = self._task.game, getattr(self._presenter.narrator, "help", None)
        seat = game.seats[0 if self._swap else self._seat].rpartition("_")[0] if len(game.seats) > 1 else ""
        parts = [f"You are playing {game.title}{seat and f', as {seat}'}. {self._glossary.reward()}"]
        if explain:
            parts.append(explain(None))
        if not self._tells_all:
            parts.append(f"Its parameters: {json.dumps(as_table(self._task.scenario), ensure_ascii=False)}")
            parts.append("\n".join(f"{name}: {feature.meaning}" for name, feature in game.features.items()))
        return "\n\n".join([*parts, HOW_TO_REPLY])

    def narrate(self, events: Sequence[Event[Any]]) -> list[str]:
        if self._tells_all:
            events = [self._read_event(self._swapped(event) if self._swap else event) for event in events]
        return [line.text for beat in self._presenter.beats(events) for line in beat.lines] if self._is_narrated else []

    def _swapped(self, event: Any) -> Any:
        event = np.array([event])[0]
        event.actor = 1 - event.actor
        self._swap(event.state)  # type: ignore[misc]
        return event

    def prompt(self, lines: Sequence[str], state: Any, observation: Observations, mask: Mask | None) -> Prompt:
        """`lines` tell what has happened. With no `mask` the game is over."""
        state, glossary = self._as_seen(state), self._glossary
        parts = ["\n".join(lines), self._status(state) if self._status else ""]
        if not self._tells_all:
            parts.append(describe_features(self._task.game, observation))
        legal = [] if mask is None else mask.nonzero()[0].tolist()
        moves = {each: glossary.move(state, each) if self._is_narrated else self._named(each) for each in legal}
        prospects = {each: glossary.prospect(state, each) for each in moves if self._is_narrated}
        if (watched := glossary.watched(state) if moves and self._is_narrated else None) is not None:
            moves[LONG_WAIT] = f"{glossary.move(state, self._task.game.idle_action)} until something happens"
        parts.append(f"Your moves:{self.menu(moves, prospects)}" if moves else "")
        return Prompt("\n\n".join(filter(None, parts)), moves, watched)

    def menu(self, moves: Mapping[int, str], prospects: Mapping[int, str]) -> str:
        lines, heading_of = [""], self._glossary.heading
        for heading, items in groupby(enumerate(moves, 1), lambda item: item[1] != LONG_WAIT and heading_of(item[1])):
            if heading:
                numbers = [i for i, _ in items]
                lines.append(f"{numbers[0]}-{numbers[-1]}. {heading}")
            else:
                lines += (f"{i}. {moves[it]}{(more := prospects.get(it, '')) and f' ({more})'}" for i, it in items)
        return "\n".join(lines)

    def watched(self, state: Any) -> Hashable:
        return self._glossary.watched(self._as_seen(state))

    def _as_seen(self, state: Any) -> Any:
        if self._swap:
            self._swap(state := np.array([state])[0])
        return self._read_state(state) if self._tells_all else state

    def _named(self, action: int) -> str:
        return self._task.game.action_names[action].replace("_", " ")


def teller_of(task: Task, seat: int = 0) -> Teller:
    """For its one scenario. The latest are kept, since each takes some milliseconds to make."""
    return _teller(task.entry, pickle.dumps(task.scenario), seat)


@lru_cache(64)
def _teller(entry: Registration, pickled_scenario: bytes, seat: int) -> Teller:
    return Teller(Task(entry, pickle.loads(pickled_scenario)), seat)
