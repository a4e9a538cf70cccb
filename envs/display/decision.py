"""One choice of the first seat's, as a window, a page and a review tell of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.game import WASTED


@dataclass(frozen=True)
class Decision:
    """A value is the episode's expected return, with what has been earned so far. Only a review has values."""

    step: int
    """From 1."""
    action: int
    """-1 if it was illegal."""
    labels: Mapping[int, str] = field(repr=False)
    """Each legal action, in words."""
    probabilities: Mapping[int, float] | None
    """How the agent leaned among the legal actions, if it can tell."""
    reward_so_far: float
    state: Any = field(repr=False, compare=False)
    values: Mapping[int, float] = field(default_factory=dict)
    """Of each legal action."""
    errors: Mapping[int, float] = field(default_factory=dict, repr=False)
    """Their standard errors."""
    value: float = 0.0
    """Of the action that was taken."""
    loss: float = 0.0
    """How far that is below the best."""
    loss_error: float = 0.0
    is_mistake: bool = False
    """Whether the turn was wasted, or the loss is clear and not offered again."""
    offered_again_at: int | None = None
    """The later step that offers a clear loss back."""
    reply: str | None = field(default=None, repr=False)
    """What a language model wrote. If it was asked again, the last."""
    is_unread: bool = False
    """Whether that reply named no legal move."""

    @property
    def is_wasted(self) -> bool:
        return self.is_unread or self.action == WASTED

    @property
    def label(self) -> str:
        if self.is_unread:
            return "an unread reply"
        return "an illegal action" if self.action == WASTED else self.labels[self.action]

    @property
    def best(self) -> int:
        """Among equal values, the action taken, or else the surest."""
        return max(self.values, key=lambda each: (self.values[each], each == self.action, -self.errors[each]))
