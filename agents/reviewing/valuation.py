"""The values of one decision's actions, however they were found, and the verdict on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...envs.core.game import WASTED
from ...envs.display.decision import Decision

LEAST_MISTAKE = 0.01
"""Of return."""
CLEAR = 3
"""A loss is clear when it is more than so many standard errors."""
_TIE = 1e-9


class Estimate(NamedTuple):
    value: float
    error: float = 0.0
    lead_error: float = 0.0
    """The standard error of its lead over the action that was taken."""


class Valuation(NamedTuple):
    estimates: dict[int, Estimate]
    """For the legal actions and the one that was taken."""
    reference: int
    """The action of the player who is taken to play on: the optimal one, or the guide."""

    def judge(self, decision: Decision, offered_later: float) -> Decision:
        taken = self.estimates[decision.action].value
        legal = {action: each for action, each in self.estimates.items() if action != WASTED}
        values = {action: taken if abs(each.value - taken) < _TIE else each.value for action, each in legal.items()}
        decision = replace(decision, values=values, errors={action: each.error for action, each in legal.items()})
        loss, error = max(values[decision.best] - taken - offered_later, 0.0), legal[decision.best].lead_error
        is_mistake = loss >= LEAST_MISTAKE and loss > CLEAR * error
        return replace(decision, value=taken, loss=loss, loss_error=error, is_mistake=is_mistake)

    def offer(self, taken: int, offered_later: float) -> float:
        """The most that is clearly to be had over the reference, by this choice or by the later ones."""
        own, reference = self.estimates[taken], self.estimates[self.reference]

        def lead(it: Estimate) -> float:
            gap = it.value - reference.value
            return gap if abs(gap) > CLEAR * max(it.lead_error, reference.lead_error) else 0.0

        return max(*map(lead, self.estimates.values()), lead(own) + offered_later)


def judged(valuations: Sequence[Valuation], decisions: Sequence[Decision]) -> tuple[Decision, ...]:
    """A guide may miss a chance that the agent still has. Without that, one chance would be lost at every step."""
    verdicts, offered = [], 0.0
    for valuation, decision in zip(valuations[::-1], decisions[::-1], strict=True):
        verdicts.append(valuation.judge(decision, offered))
        offered = valuation.offer(decision.action, offered)
    return tuple(verdicts[::-1])
