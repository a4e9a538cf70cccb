"""A game's presentation at work on a batch, with a default for each part that it lacks."""

from collections.abc import Sequence
from typing import Any

from ..core.batch.batch import Batch
from ..core.events import Event
from .defaults import DefaultNarrator, DefaultView
from .presentation import Beat, Narrator, View, presentation_of


class Presenter:
    def __init__(self, batch: Batch, game: int = 0, seat: int = 0) -> None:
        """For the level that this one of its games now has. The default narrator's status is that seat's."""
        own, scenario = presentation_of(batch.game), batch.scenario_of(game)
        self._has_narrator = own.narrator is not None
        self.narrator: Narrator = own.narrator(scenario) if own.narrator else DefaultNarrator(batch, game, seat)
        self.view: View = own.view(scenario) if own.view else DefaultView(batch, game, self.narrator)

    def beats(self, events: Sequence[Event[Any]]) -> list[Beat]:
        """A game's narrator hears the game's events, and the default one the core's."""
        return self.narrator.beats([event for event in events if (event.kind >= 0) == self._has_narrator])
