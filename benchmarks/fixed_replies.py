"""The exact score, on all the levels of a model's card, of replying the same number to every turn.

Usage: python benchmarks/fixed_replies.py. It takes a few minutes. No fixed reply may score above 0.
"""

import numpy as np

from questgym.agents.solver.following import mean_return
from questgym.agents.text_suite.tasks import TEXT_SUITE
from questgym.envs.core.batch.actor import Actions, Actor, Turn
from questgym.envs.core.task import Task
from questgym.envs.exact.model import Model, quietly

NUMBERS = range(1, 6)


class FixedReply(Actor):
    """Forced turns play themselves, and a number that is not on the menu wastes the turn."""

    reads_the_clock = False

    def __init__(self, number: int) -> None:
        self._number = number

    def choose(self, turn: Turn) -> Actions:
        counts = turn.masks.cumsum(axis=1)
        named = np.where(
            counts[:, -1] < self._number, turn.masks.argmin(axis=1), (counts >= self._number).argmax(axis=1)
        )
        return np.where(counts[:, -1] == 1, turn.masks.argmax(axis=1), named)


scores = []
for name, each in TEXT_SUITE.items():
    task, (random, scripted, optimum) = Task.of(each.env_id, split=each.split), each.anchors
    models = (Model(task.at(level)).explored() for level in range(len(task.levels)))
    returns = np.mean([[mean_return(it, FixedReply(i), "", quietly) for i in NUMBERS] for it in models], axis=0)
    scores.append((returns - scripted) / np.where(returns > scripted, optimum - scripted, scripted - random))
    print(f"{name}: {np.round(scores[-1], 2)}", flush=True)
print(f"The headline: {np.round(np.mean(scores, axis=0), 2)}")
