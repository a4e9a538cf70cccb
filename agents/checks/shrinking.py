"""Looking at every step of random play, and cutting a game that fails down to a short one."""

from collections.abc import Callable, Sequence
from itertools import islice

from ...envs.core.checks.walks import Walk
from ...envs.core.errors import MistakeError, QuestGymError
from ...envs.core.task import Task

Look = Callable[[Walk], None]
MOST_STEPS, _MOST_SHOWN, _MOST_SHRUNK = 10_000, 30, 200


def hold_in_play(task: Task, look: Look, games: int) -> str:
    """`look` raises a `MistakeError` with the seed. The games go in step, so the first to fail is a short one."""
    walk, error = _failure(task, look, range(games))
    if error is None:
        return f"{games:,} games"
    if error.seed is None:
        raise error
    seed, (walk, alone) = error.seed, _failure(task, look, [error.seed])
    script, place = [action for [action] in walk.actions], 0
    while alone and place < len(script) <= _MOST_SHRUNK:
        shorter, again = _failure(task, look, [seed], script[:place] + script[place + 1 :])
        if again:
            walk, error, script = shorter, again, [action for [action] in shorter.actions]
        place += not again
    raise QuestGymError(f"{error.cause}. {shown(walk)}")


def _failure(
    task: Task, look: Look, seeds: Sequence[int], script: Sequence[int] | None = None
) -> tuple[Walk, MistakeError | None]:
    walk = Walk(task, seeds, script)
    try:
        for each in islice(walk, MOST_STEPS + 1):
            look(each)
    except MistakeError as error:
        return walk, error
    return walk, None


def shown(walk: Walk) -> str:
    """Of one game."""
    names = [walk.batch.game.action_names[action] for [action] in walk.actions]
    played = ", ".join(names[:_MOST_SHOWN]) + (f" and {len(names) - _MOST_SHOWN:,} more" if names[_MOST_SHOWN:] else "")
    return f"From seed {walk.seeds[0]}, {f'after: {played}' if names else 'at the start'}"
