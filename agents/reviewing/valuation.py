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

    def judge(self, decision: Decision) -> Decision:
        """By this decision's values alone."""
        taken = self.estimates[decision.action].value
        legal = {action: each for action, each in self.estimates.items() if action != WASTED}
        values = {action: taken if abs(each.value - taken) < _TIE else each.value for action, each in legal.items()}
        decision = replace(decision, values=values, errors={action: each.error for action, each in legal.items()})
        loss, error = max(values[decision.best] - taken, 0.0), legal[decision.best].lead_error
        is_mistake = decision.is_wasted or (loss >= LEAST_MISTAKE and loss > CLEAR * error)
        return replace(decision, value=taken, loss=loss, loss_error=error, is_mistake=is_mistake)

    def lead(self, action: int) -> float:
        """Over the reference, or 0 if that is not clear."""
        own, reference = self.estimates[action], self.estimates[self.reference]
        gap = own.value - reference.value
        return gap if abs(gap) > CLEAR * max(own.lead_error, reference.lead_error) else 0.0


def judged(valuations: Sequence[Valuation], decisions: Sequence[Decision]) -> tuple[Decision, ...]:
    """A guide may miss a chance that the agent still has. Without that, one chance would be lost at every step."""
    verdicts = list(map(Valuation.judge, valuations, decisions))
    for i, each in enumerate(verdicts):
        is_in_doubt = each.is_mistake and each.loss_error and not each.is_wasted
        if is_in_doubt and (step := _offered_again_at(valuations[i:], verdicts[i:])):
            verdicts[i] = replace(each, is_mistake=False, offered_again_at=step)
    return tuple(verdicts)


def _offered_again_at(valuations: Sequence[Valuation], verdicts: Sequence[Decision]) -> int | None:
    """The step by which choices, and not luck, can bring back the first decision's best value.

    An action that is clearly worse than the guide's own is excused only by what the agent goes on to do.
    """
    first, gained = verdicts[0], 0.0
    needed, is_a_fall = first.loss - CLEAR * first.loss_error, valuations[0].lead(first.action) < 0
    for valuation, later in zip(valuations[1:], verdicts[1:], strict=True):
        action = later.action if is_a_fall else later.best
        if min(gained + valuation.lead(action), valuation.estimates[action].value - first.value) >= needed:
            return later.step
        gained += valuation.lead(later.action)
    return None
