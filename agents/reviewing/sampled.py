"""The values of an episode's actions, from playouts that know none of its later dice and hidden facts.

A first round tries every legal action. The best of many noisy means flatters itself, so a second round, on fresh dice,
measures just the action taken, the guide's, and the first round's best of the others. Only that round finds mistakes.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...envs.core.batch.batch import Batch
from ...envs.core.batch.dtypes import Command
from ...envs.core.batch.playouts import Playouts
from ...envs.core.batch.threads import cores
from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.display.decision import Decision
from ..agent import LoadedAgent
from ..builtin import BuiltinActor
from ..network import FloatArray
from ..parallel.workers import Progress
from ..planner import SearchSettings
from .valuation import Estimate, Valuation

_DEPTH = 10_000
_FINALISTS, _FEWEST, _MOST = 3, 16, 2000
_PILOTS, _PILOT_SEEDS = 32, 4
_MOST_BUDGETS = 20


class TooLongError(QuestGymError):
    pass


class Sampler:
    """`copies` has a row for each decision."""

    def __init__(self, decisions: Sequence[Decision], copies: Batch) -> None:
        self._decisions, self._copies = decisions, copies
        copies.run(0, copies.commands(Command.BEGIN))
        copies.states[:] = [decision.state for decision in decisions]
        seen = copies.run(0, copies.commands(Command.LOOK))
        guide = LoadedAgent(BuiltinActor(copies.task.entry, copies.game.guiding_policy), copies.game, "guide", 0)
        guided = guide.act(seen, copies.masks[0]).tolist()
        self._guided = [each if each in it.labels else WASTED for each, it in zip(guided, decisions, strict=True)]
        self._counts = self._share_out(SearchSettings(**copies.game.planning).review_steps)

    def valuations(self, progress: Progress) -> list[Valuation]:
        done = []
        with ThreadPoolExecutor(cores()) as threads:
            for valuation in threads.map(self._value, range(len(self._decisions))):
                done.append(valuation)
                progress(len(done) / len(self._decisions))
        return done

    def _share_out(self, budget: int) -> tuple[int, int]:
        """How many playouts an action gets in each round, going by how long a few of them last."""
        rows, costs = np.linspace(0, len(self._decisions) - 1, _PILOTS).astype(int), np.zeros(2)
        for row in rows.tolist():
            playouts, legal = Playouts(self._copies, 0), len(self._decisions[row].labels)
            playouts.returns(row, np.array([self._guided[row]]), np.arange(_PILOT_SEEDS), _DEPTH)
            costs += np.array([legal if legal > 2 else 0, min(legal, _FINALISTS)]) * playouts.steps
        costs *= len(self._decisions) / (_PILOTS * _PILOT_SEEDS)
        if costs @ (1, _FEWEST) > _MOST_BUDGETS * budget:
            raise TooLongError(
                f"this episode is too long to review: its playouts would take {costs @ (1, _FEWEST):,.0f} steps,"
                f" and the limit is {_MOST_BUDGETS * budget:,}"
            )
        first = int(np.clip(budget / 2 / max(costs[0], 1), 1, _MOST))
        return first, int(np.clip((budget - first * costs[0]) / costs[1], _FEWEST, _MOST))

    def _value(self, row: int) -> Valuation:
        taken, guided, rng = self._decisions[row].action, self._guided[row], np.random.default_rng(row)
        playouts = Playouts(self._copies, 0)

        def play(actions: list[int], count: int) -> dict[int, FloatArray]:
            returns = playouts.returns(row, np.array(actions), rng.integers(2**63, size=count), _DEPTH)
            return dict(zip(actions, returns, strict=True))

        others = [each for each in self._decisions[row].labels if each not in (taken, guided)]
        first = play([taken, *others], self._counts[0]) if len(others) > 1 else {}
        others.sort(key=lambda each: -first[each].mean() if first else 0)
        second = play(list(dict.fromkeys([taken, guided, *others[:1]])), self._counts[1])
        returns = np.concatenate([*first.values(), *second.values()])
        scale = max(np.ptp(returns) / 2, 1)
        estimates = {
            action: Estimate(
                float(each.mean()), _error(each, scale), _error(each - second[taken], 0 if action == taken else scale)
            )
            for action, each in second.items()
        }
        base, top = estimates[taken], max(each.value for each in estimates.values())
        for action in others[1:]:
            lead = first[action] - first[taken]
            error = _error(lead, scale)
            value = float(np.clip(base.value + lead.mean(), returns.min(), top))
            estimates[action] = Estimate(value, float(np.hypot(base.error, error)), error)
        return Valuation(dict(sorted(estimates.items())), guided)


def _error(samples: FloatArray, scale: float) -> float:
    """Of their mean, as if one more had strayed by `scale`. A few that agree do not show that all would."""
    return float(np.sqrt(samples.var() * len(samples) + scale**2) / len(samples))
