"""The checks. Each raises a `QuestGymError` if the game fails it, and otherwise says what it covered."""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...envs.core.batch.batch import Batch
from ...envs.core.batch.dtypes import NOBODY, Command
from ...envs.core.batch.kernels import Verdict, check_kernel
from ...envs.core.checks.steps import check_outputs
from ...envs.core.checks.walks import Walk, has_private_facts
from ...envs.core.compile.mistakes import run_uncompiled
from ...envs.core.errors import MistakeError, QuestGymError, place_of
from ...envs.core.game import Result
from ...envs.core.records import Records, as_bytes
from ...envs.core.task import Task
from ...envs.display.defaults import seat_if_for_two
from ...envs.display.presentation import presentation_of
from ..evaluation.jobs import Job
from ..solver.solution import Solution
from ..text.telling import teller_of
from .shrinking import MOST_STEPS, hold_in_play, shown

GAMES, _FEW, _FEW_STEPS, _MUTANTS, _EPISODES, _ERRORS = 2000, 8, 100, 5000, 20_000, 4.5


class SkippedError(QuestGymError):
    pass


def bounds_and_masks(task: Task) -> str:
    def look(walk: Walk) -> None:
        for seen, masks in zip(walk.views, walk.batch.masks, strict=True):
            check_outputs(task.game, seen, masks, walk.seeds)

    return hold_in_play(task, look, GAMES)


def endings(task: Task) -> str:
    def look(walk: Walk) -> None:
        is_over = np.array([each["result"] != Result.PLAYING.value for each in walk.batch.reports])
        where = place_of(task.game.rules.result)
        for row in np.flatnonzero(is_over.any(axis=0) != is_over.all(axis=0)):
            raise MistakeError(f"{where}: the game is over for one seat, and not for the other", walk.seeds[row])
        for row in np.flatnonzero(~is_over[0]) if len(walk.actions) == MOST_STEPS else ():
            raise MistakeError(f"{where}: random play has not ended it in {MOST_STEPS:,} steps", walk.seeds[row])

    return hold_in_play(task, look, GAMES // 10)


def seeds(task: Task) -> str:
    """Whatever games it is beside, and whatever was played before."""
    forwards, backwards = digests(task, range(GAMES // 10)), digests(task, range(GAMES // 10)[::-1])[::-1]
    _compare(task, forwards, backwards, "one seed gave two different games")
    if len({each[-1] for each in forwards}) == 1 and len(forwards[0]) > 1:
        raise SkippedError("every seed gives the same game")
    return f"{len(forwards)} games"


def digests(task: Task, games: range) -> list[list[int]]:
    """For each game and step, of all that the seats have seen and scored."""
    rows = [[0] for _ in games]
    for walk in islice(Walk(task, games), _FEW_STEPS):
        parts: list[Any] = [*walk.views, *walk.batch.masks, *(each["score"] for each in walk.batch.reports)]
        for i, row in enumerate(rows):
            row.append(zlib.crc32(b"".join(each[i].tobytes() for each in parts), row[-1]))
    return [row[1:] for row in rows]


def _compare(task: Task, ours: list[list[int]], theirs: list[list[int]], cause: str) -> None:
    pairs = (
        (step, seed, pair)
        for seed, both in enumerate(zip(ours, theirs, strict=True))
        for step, pair in enumerate(zip(*both, strict=False))
    )
    if differing := [(step, seed) for step, seed, (first, second) in pairs if first != second]:
        step, seed = min(differing)
        *_, walk = islice(Walk(task, [seed]), step + 1)
        raise QuestGymError(f"{cause}. {shown(walk)}")


def uncompiled(task: Task) -> str:
    """In another process, since records have other widths there."""
    code = f"from {__name__} import print_digests; print_digests()"
    variables = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    given = json.dumps([task.entry.source, task.record])
    done = subprocess.run(
        [sys.executable, "-P", "-c", code], input=given, env=variables, capture_output=True, text=True
    )
    if done.returncode:
        raise QuestGymError(done.stderr.strip().splitlines()[-1].partition(": ")[2] or "the rules crashed uncompiled")
    theirs = json.loads(done.stdout.splitlines()[-1])
    _compare(task, digests(task, range(_FEW)), theirs, "compiled and uncompiled rules play differently")
    return f"{_FEW} games"


def print_digests() -> None:
    source, record = json.load(sys.stdin)
    __import__(source.partition(":")[0])
    run_uncompiled(lambda: print(json.dumps(digests(Task.from_record(record), range(_FEW)))), limited=False)  # noqa: T201


def soundness(task: Task) -> str:
    """`is_sound` takes every state of real play, and none that cannot be played on."""
    game, rng, kept = task.game, np.random.default_rng(0), list[Records]()
    judge, mask, where = check_kernel(game), np.zeros(len(game.action_names), np.int8), place_of(game.rules.is_sound)

    def look(walk: Walk) -> None:
        slots = walk.batch.copy_slots()
        for row in range(len(slots)) if judge(slots, walk.batch.levels, mask) != Verdict.SOUND else ():
            if judge(slots[row : row + 1], walk.batch.levels, mask) != Verdict.SOUND:
                raise MistakeError(f"{where}: it refuses a state of real play", walk.seeds[row])
        kept.append(slots[:_FEW])

    hold_in_play(task, look, GAMES // 10)
    batch, real, taken = Batch(task), np.concatenate(list(map(as_bytes, kept))), 0
    for _ in range(_MUTANTS):
        slot = real[[rng.integers(len(real))]].view(batch.slots.dtype)
        change = _mutate(slot["state"], rng)
        try:
            if judge(slot, batch.levels, mask) == Verdict.SOUND:
                taken += 1
                _play_on(batch, slot, rng)
        except MistakeError as error:
            raise QuestGymError(f"{where}: it takes a state with {change}, and then {error.cause}") from None
    return f"{_MUTANTS:,} damaged states, of which it took {taken:,}"


def _numbers_in(record: Records, path: str = "") -> Iterator[tuple[str, Records]]:
    for name in record.dtype.names or ():
        whole = record[name]
        for place, part in (
            [("", whole)] if whole.ndim == 1 else ((f"[{i}]", whole[:, i]) for i in range(whole.shape[1]))
        ):
            yield from _numbers_in(part, f"{path}{name}{place}.") if part.dtype.names else [(path + name + place, part)]


def _mutate(state: Records, rng: np.random.Generator) -> str:
    """One number becomes another of any size; or, at times, all but the dice do. Returns what it did."""
    numbers = [each for each in _numbers_in(state) if not each[0].startswith("dice.")]
    chosen = numbers if rng.random() < 0.05 else [numbers[rng.integers(len(numbers))]]
    for _, number in chosen:
        limits = np.iinfo(number.dtype)
        number[0] = int(rng.integers(limits.min, limits.max)) >> int(rng.integers(limits.bits))
    return "random bytes" if chosen[1:] else f"{chosen[0][0]} = {chosen[0][1][0]}"


def _play_on(batch: Batch, slot: Records, rng: np.random.Generator) -> None:
    batch.run(0, batch.load(slot, None))
    for _ in range(_FEW):
        if (seat := int(batch.turns[0])) != NOBODY:
            batch.run(seat, batch.commands(Command.LOOK))
            batch.run(seat, (rng.random(batch.masks[seat].shape) + batch.masks[seat]).argmax(axis=1))


def hidden_facts(task: Task) -> str:
    """What `redraw` changes must not show in anything that the seat to move is given."""
    game, other, changes = task.game, Batch(task), set[bool]()
    if not game.rules.redraws:
        if has_private_facts(task):
            raise QuestGymError("a seat sees what the other cannot, so the rules need a redraw, or search would see it")
        raise SkippedError("the rules have no redraw")

    def sight(slot: Records, seat: int, seed: list[int] | None) -> dict[str, Any]:
        [seen], [mask] = other.run(seat, other.load(slot, seed)), other.masks[seat]
        text = teller_of(task, seat).prompt([], other.states[0], seen, mask).text
        return {"observation": seen.tobytes(), "mask": mask.tobytes(), "text": text, "picture": _picture(other, seat)}

    def look(walk: Walk) -> None:
        for row, seat in enumerate(walk.batch.turns.tolist()):
            if seat == NOBODY or len(walk.actions) >= _FEW_STEPS:
                continue
            slot = walk.batch.copy_slots([row])
            before, state = sight(slot, seat, None), _without_dice(other)
            for seed in range(_FEW):
                after = sight(slot, seat, [seed])
                changes.add(state != _without_dice(other))
                for part in (part for part in before if before[part] != after[part]):
                    shows = getattr(game.presentation, "draw" if part == "picture" else "describe", None)
                    rule = {"observation": game.rules.observe, "mask": game.rules.mask}.get(part, shows)
                    where = place_of(rule or game.rules.redraw)
                    raise MistakeError(
                        f"{where}: the {part} of {game.seats[seat]} shows what redraw changes", walk.seeds[row]
                    )

    covered = hold_in_play(task, look, 2 * _FEW)
    if not any(changes) and has_private_facts(task):
        raise QuestGymError(f"{place_of(game.rules.redraw)}: it changes nothing, so search sees the other's secrets")
    return covered


def _without_dice(batch: Batch) -> bytes:
    state = batch.copy_slots()["state"]
    state["dice"] = 0
    return state.tobytes()


def _picture(batch: Batch, seat: int) -> bytes:
    """As `draw` paints it. A whole `view` shows only the first seat's side, and is not looked at."""
    if not (presentation := presentation_of(batch.game)).draw:
        return b""
    from ...envs.display.drawing.canvas import Canvas  # pygame is slow to import.

    canvas = Canvas(presentation.size)
    presentation.draw(canvas, batch.states[0], batch.tables_of(0), *seat_if_for_two(batch.game, seat))
    return canvas.surface.get_buffer().raw


def solving(task: Task) -> str:
    try:
        solution = Solution(task, progress=False)
    except MistakeError:
        raise
    except QuestGymError as error:
        raise SkippedError(str(error).partition(" (")[0]) from None
    for name in (next(iter(task.game.policies)), "optimal"):
        exact, returns = solution.grade(name), Job(task, name, range(_EPISODES))()[0].returns
        if (
            not exact.interval
            and abs(returns.mean() - exact.mean_return) > _ERRORS * returns.std() / _EPISODES**0.5 + 1e-3
        ):
            figures = f"{exact.mean_return:.3f} to the solver, and {returns.mean():.3f} over {_EPISODES:,} episodes"
            raise QuestGymError(f"{name} is worth {figures}; see that redraw and forget lose nothing that matters")
    return f"the optimum is {solution.value:.4f}"


CHECKS: dict[str, Callable[[Task], str]] = {
    "Indices, features and masks stay in bounds": bounds_and_masks,
    "Games end": endings,
    "A seed gives one game": seeds,
    "Compiled and uncompiled rules agree": uncompiled,
    "is_sound takes just what can be played": soundness,
    "Hidden facts stay hidden": hidden_facts,
    "solve agrees with evaluate": solving,
}
