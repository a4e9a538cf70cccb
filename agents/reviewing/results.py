"""A review, and how it shows itself as text and as a page."""

from dataclasses import dataclass, field

from ...envs.display.decision import Decision
from ...envs.display.player.page import pack, player_element, player_page, player_script
from ...envs.display.player.reel import Reel
from ...envs.display.presentation import plural
from ..evaluation.intervals import Z
from ..evaluation.tables import Table
from ..parallel.progress import ProgressOption, progress_bar

_MISTAKES_IN_VIEW = 10


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """`episode_return` is `expected`, less `lost`, plus `luck`."""

    decisions: tuple[Decision, ...]
    episode_return: float
    expected: float
    """At the first decision: of perfect play if the values are `exact`, and otherwise of the game's guiding policy."""
    lost: float
    """By the choices, against that player's own. Below 0, they were better than the guide's."""
    lost_error: float
    exact: bool
    _method: str = field(kw_only=True)
    _guide: str | None = field(kw_only=True)
    _seat: str | None = field(kw_only=True)
    _reel: Reel = field(kw_only=True)

    @property
    def luck(self) -> float:
        return self.episode_return - self.expected + self.lost

    @property
    def mistakes(self) -> list[Decision]:
        """The worst first."""
        return sorted((each for each in self.decisions if each.is_mistake), key=lambda each: -each.loss)

    def as_html(self, progress: ProgressOption = True) -> str:
        """A whole page with a player, which needs nothing beside it."""
        return player_page(self._reel, self.packed(progress))

    def _repr_html_(self) -> str:
        return player_element(self.packed(False)) + player_script()

    def __repr__(self) -> str:
        lines = [f"{self._reel.title}: {self._reel.caption}", *self._summary()]
        return "\n".join([*lines, "", self._table().as_text()] if self.mistakes else lines)

    def packed(self, progress: ProgressOption) -> str:
        with progress_bar("Drawing", progress) as advance:
            return pack(self._reel, self.decisions, self._summary(), advance)

    def _summary(self) -> list[str]:
        """The answer comes first."""
        seat, count = f" as {self._seat}" if self._seat else "", plural(len(self.decisions), "decision")
        answer = f"It made no clear mistake in {count}{seat}."
        if mistakes := self.mistakes:
            worst = f"at step {mistakes[0].step}, lost {mistakes[0].loss:.3f}"
            answer = f"It made {plural(len(mistakes), 'mistake')} in {count}{seat}: the worst, {worst}."
        if wasted := [each for each in mistakes if each.is_wasted]:
            turns = sum(each.is_wasted or len(each.labels) > 1 for each in self.decisions)
            why = "no move could be read from its replies" if wasted[0].is_unread else "its actions were illegal"
            if len(wasted) == turns:
                start = f"A return of {self.episode_return:z.3f}: {self.expected:z.3f} was expected at the start."
                return [f"It wasted every turn{seat}, {turns} in all, because {why}.", start, self._method]
            answer = f"It wasted {len(wasted)} of its {turns} turns, because {why}. {answer}"
        choices = f"the choices {'gained' if self.lost < -5e-4 else 'lost'} {abs(self.lost):.3f}"
        if self._guide:
            noise = ", which is within noise" if abs(self.lost) < Z * self.lost_error and not wasted else ""
            choices += f" +/- {self.lost_error:.3f} against {self._guide}'s own{noise}"
        split = (
            f"A return of {self.episode_return:z.3f}: {self.expected:z.3f} was expected at the start; {choices}; and"
            f" luck {'cost' if self.luck < 0 else 'added'} {abs(self.luck):.3f}."
        )
        return [answer, split, self._method]

    def _table(self) -> Table:
        worst = self.mistakes[:_MISTAKES_IN_VIEW]
        columns = {
            "Step": [str(each.step) for each in worst],
            "Chosen": [each.label for each in worst],
            "Better": [each.labels[each.best] for each in worst],
            "Loss": [f"{each.loss:.3f}" + ("" if self.exact else f" +/- {each.loss_error:.3f}") for each in worst],
        }
        return Table("The worst mistakes" if len(worst) < len(self.mistakes) else "The mistakes", columns, 3)
