"""Playing a list of episodes, and counting what happened. Every score comes from here.

A score is what the plain loop gives: one environment, one episode after another, the agent and its opponent reset
before each. Episodes are played side by side only where that cannot change it.
"""

import random
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ...envs.core.batch.actor import Actor, Batching, Turn
from ...envs.core.batch.dtypes import Command, slot_dtype
from ...envs.core.batch.kernels import Commands
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import ServerError, note_finished
from ...envs.core.game import POINT, Result
from ...envs.core.records import Records
from ...envs.core.task import Task
from ...envs.display.presentation import glossary_of
from ..solver.regrets import MoveLog
from .results import Evaluation

BATCH_SIZE = 1024
MOST_LEFT_OUT = 0.1
_MOST_UNCOUNTED = 256
# Finding them takes milliseconds, and only an import brings another.
_libraries = lru_cache(1)(lambda modules: ThreadpoolController())
_OUTCOMES = np.array(
    [{Result.WON: "win", Result.LOST: "loss", Result.DRAWN: "draw"}.get(r, "truncated") for r in Result]
)


class TooManyFailuresError(ServerError):
    pass


def seed_global_generators(seed: int) -> None:
    """Bots use them."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextmanager
def own_generators() -> Iterator[None]:
    """Afterwards the global ones are as the caller had them."""
    callers = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(callers[0])
        np.random.set_state(callers[1])


@own_generators()
def play_episodes(
    task: Task,
    actor: Actor,
    seeds: Sequence[int],
    size: int = BATCH_SIZE,
    threads: int = 1,
    progress: Callable[[float], object] = lambda share: None,
    log: MoveLog | None = None,
) -> list[Evaluation]:
    """Each seat's result. The task's opponent is a compiled policy, or an actor that is loaded already."""
    opponent = task.opponent if isinstance(task.opponent, Actor) else None
    together = [Batching.ANY, Batching.IN_STEP] if task.game.is_simultaneous else [Batching.ANY]
    if actor.batching == Batching.NONE or (opponent and opponent.batching not in together):
        size = 1
    size = min(size, actor.most_games, opponent.most_games if opponent else size)
    tallies, done, failures = [_Tally(task) for _ in task.game.seats], 0, dict[int, tuple[str, str]]()

    def count(seat: int, mover: Actor, turn: Turn, commands: Commands) -> None:
        moves = tallies[seat].add_moves(batch, turn, commands)
        if mover.replies:
            tallies[seat].replies.update(reply.is_valid for replies in mover.replies.values() for reply in replies)
        if seat == 0:
            if log:
                log.add(batch, done, mover, turn, commands)
            progress((done + batch.size - moves) / len(seeds))

    def results() -> list[Evaluation]:
        played = [tally.result(seeds[:done], opponent if seat else actor) for seat, tally in enumerate(tallies)]
        causes, kept = Counter(cause for cause, _ in failures.values()), np.delete(np.arange(done), list(failures))
        if log:
            log.kept = kept
        has_model = any(each and each.needs_events for each in (actor, opponent))
        return [replace(each.only(kept), left_out=dict(causes), has_model=has_model) for each in played]

    whole = len(seeds) - len(seeds) % size
    try:
        for part, games in ((seeds[:whole], size), (seeds[whole:], len(seeds) - whole)):
            if not part:
                continue
            batch = SingleAgentBatch(replace(task, shaping=0), games, threads=threads, restarts=False)
            with closing(batch), _libraries(len(sys.modules)).limit(limits=threads, user_api="blas"):
                for first in range(0, len(part), games):
                    seed_global_generators(part[first])
                    batch.left_out = {}
                    batch.play_out(actor, part[first : first + games], count)
                    for seat, tally in enumerate(tallies):
                        tally.add_endings(batch, seat)
                    failures |= {done + row: failure for row, failure in batch.left_out.items()}
                    done += games
                    _check_failures(failures, len(seeds))
                    progress(done / len(seeds))
    except BaseException as error:  # Those of this batch that have ended are the short ones: no fair sample.
        note_finished(error, results()[:1] if done > len(failures) else ())
        raise
    return results()


def _check_failures(failures: Mapping[int, tuple[str, str]], episodes: int) -> None:
    """Long episodes are the likeliest to be left out, so many would bias the score."""
    if len(failures) > MOST_LEFT_OUT * episodes:
        causes = Counter(failures.values()).most_common()
        counts = ", ".join(f"{count:,} {cause}" for (cause, _), count in causes)
        raise TooManyFailuresError(
            f"over {MOST_LEFT_OUT:.0%} of the {episodes:,} episodes ended at a model's reply that failed twice"
            f" ({counts}), so there is no score; {causes[0][0][1]}"
        )


class _Tally:
    """Of one seat. A compiled opponent's actions are not seen, and so not counted."""

    def __init__(self, task: Task) -> None:
        self._task, self._names = task, task.game.action_names
        self._glossary = cache(lambda level: glossary_of(task.game, task.levels[level]))
        self._counts = Counter[int]()
        """By one number for the glossary's actor, the level and the action. `_keys` are yet to be counted."""
        self._keys, self._has_levels = list[Any](), task.has_levels
        self._actor_stride = np.int64(len(self._names) * len(task.levels))
        self._illegal, self._left_out, self._defeats = 0, 0, Counter[str]()
        self.replies = Counter[bool]()
        """By whether they were valid."""
        self._endings, self._buffered = list[Any](), list[tuple[bytes, int, int]]()

    def add_moves(self, batch: SingleAgentBatch, turn: Turn, commands: Commands) -> int:
        """Returns how many. A single game's moves are buffered, since NumPy is slow on one at a time."""
        if batch.size == 1 and (action := commands.item(0)) >= 0:
            self._buffered.append((batch.slot_bytes.tobytes(), action, turn.masks.item(action)))
            return 1
        [rows] = turn.active.nonzero()
        actions = commands[rows]
        self._count(batch.slots, rows, actions, turn.masks[rows, actions])
        return len(rows)

    def _count(self, slots: Records, rows: Any, actions: Commands, legal: Any) -> None:
        actors = self._glossary(0).actors(slots["state"])
        self._illegal += len(actions) - int(np.count_nonzero(legal))
        if self._has_levels:
            actions = actions + len(self._names) * slots["level"][rows]
        self._keys.append(actions if actors is None else actions + self._actor_stride * actors[rows])
        if len(self._keys) == _MOST_UNCOUNTED:
            self._add_up()

    def _add_up(self) -> None:
        if self._keys:
            [keys] = (counts := np.bincount(np.concatenate(self._keys))).nonzero()
            self._counts.update(dict(zip(keys.tolist(), counts[keys].tolist(), strict=True)))
            self._keys.clear()

    def add_endings(self, batch: SingleAgentBatch, seat: int) -> None:
        if self._buffered:
            slots, actions, legal = zip(*self._buffered, strict=True)
            self._count(np.frombuffer(b"".join(slots), slot_dtype(batch.game)), slice(None), np.array(actions), legal)
            self._buffered.clear()
        if seat != batch.seat:
            batch.run(seat, batch.commands(Command.LOOK))
        report = batch.reports[seat]
        self._left_out += len(batch.left_out or ())
        ends, levels = batch.copy_slots()["state"], batch.slots["level"]
        ends["dice"] = 0
        fingerprints = list(map(zlib.crc32, ends.view(f"V{ends.itemsize}").tolist()))
        self._endings.append(np.array([report["score"], batch.report["steps"], report["result"], fingerprints, levels]))
        lost = report["result"] == Result.LOST.value
        for level in set(levels[lost].tolist()):
            here = lost & (levels == level)
            for way, where in (self._glossary(level).defeats(batch.states, seat) or {"Lost": here}).items():
                self._defeats[way] += int(np.count_nonzero(here & where))

    def result(self, seeds: Sequence[int], actor: Actor | None) -> Evaluation:
        scores, lengths, results, fingerprints, levels = np.hstack(self._endings)[:, : len(seeds)]
        outcomes, width = _OUTCOMES[results], len(self._names)
        undecided = {"Drawn": "draw", "Ran out of time": "truncated"}
        defeats = self._defeats + Counter({way: int((outcomes == each).sum()) for way, each in undecided.items()})
        defeats["Ran out of time"] -= self._left_out
        habits, action_counts = Counter[str](), dict.fromkeys(self._names, 0)
        self._add_up()
        for mover in sorted({key // width for key in self._counts}):
            who, level = divmod(mover, len(self._task.levels))
            for action, name in enumerate(self._names):
                action_counts[name] += (count := self._counts[mover * width + action])
                if (habit := self._glossary(level).habit(who, action)) or count:
                    habits[habit or "No such action"] += count
        return Evaluation(
            "",
            np.array(seeds),
            scores / POINT,
            lengths,
            outcomes,
            self._illegal,
            action_counts,
            warnings=actor.warnings if actor else (),
            habits=dict(habits),
            defeats=dict(+defeats),
            notes=actor.notes if actor else (),
            replies=self.replies.total(),
            invalid_replies=self.replies[False],
            task=self._task,
            fingerprints=fingerprints,
            levels=levels,
            regrets=np.full(len(seeds), np.nan),
            model_settings=dict(actor.model_settings) if actor else {},
        )
