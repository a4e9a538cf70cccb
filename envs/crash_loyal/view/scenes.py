"""Small set pieces that show the collision rules at work. Each is also a test."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...display.drawing.theme import GOLD
from ...kit import Line, Match
from .. import rules
from ..state import ARCHER, GIANT, LEFT_TOWER, NORTH, RIGHT_TOWER, SOUTH, SWORDSMAN, TICKS_PER_SECOND, WAIT, Arena
from ..tables import Tables
from .places import Drop, Spot, own_frame


@dataclass(frozen=True)
class SetPiece:
    shows: str
    seconds: float
    drops: Sequence[Drop]
    focus: Spot = (4.5, 14)
    """The middle of what the view shows."""
    zoom: float = 2
    fallen: Sequence[tuple[int, int]] = ()

    def __call__(self, match: Match) -> None:
        match.set_up(opponent="idle")
        self.arrange(match.state, match.tables)
        match.screen.attach(self, overlay=True)
        match.screen.tell(Line(self.shows, GOLD))
        while not match.over and match.state.tick < self.seconds * TICKS_PER_SECOND:
            match.step(WAIT)

    def arrange(self, arena: Arena, tables: Tables) -> None:
        """Make a new match a sandbox, in which a step is one tick, with the units in place."""
        arena.sandbox = True
        for seat, tower in self.fallen:
            rules.remove(arena, tables, seat, tower)
        for seat, kind, spot in self.drops:
            rules.drop(arena, tables, seat, kind, *own_frame(seat, spot))


SCENES = {
    "push": SetPiece(
        "A giant meets three swordsmen, and walks on as if they were not there.",
        6,
        [(SOUTH, GIANT, (3.5, 13.5)), *((NORTH, SWORDSMAN, (x, 19)) for x in (2.9, 3.5, 4.1))],
        focus=(4.5, 18),
    ),
    "follow": SetPiece(
        "Of two swordsmen in file, the one behind gives way and the leader keeps its pace.",
        5.5,
        [(SOUTH, SWORDSMAN, (3.5, 9)), (SOUTH, SWORDSMAN, (3.5, 9.3))],
        focus=(5.3, 17),
        zoom=1.75,
    ),
    "head-on": SetPiece(
        "Two giants meet head-on. Both give way, and they pass.",
        4.5,
        [(SOUTH, GIANT, (3.5, 9)), (NORTH, GIANT, (3.5, 13))],
        focus=(4.5, 12),
    ),
    "overtake": SetPiece(
        "An archer right behind a giant works its way round it.",
        3.5,
        [(SOUTH, GIANT, (3.5, 9.5)), (SOUTH, ARCHER, (3.5, 8.4))],
    ),
    "bridge-queue": SetPiece(
        "Swordsmen queue behind their giant on the bridge, and pass it on the far side.",
        8,
        [(SOUTH, GIANT, (3.5, 14.5)), *((SOUTH, SWORDSMAN, spot) for spot in ((3.2, 13), (3.8, 13), (3.5, 12.3)))],
        focus=(5.5, 19.5),
        fallen=[(NORTH, LEFT_TOWER), (NORTH, RIGHT_TOWER)],
    ),
    "across": SetPiece(
        "Shoved off its path by a giant, a swordsman still takes the bridge to its target.",
        7,
        [(SOUTH, SWORDSMAN, (7.4, 14.6)), (SOUTH, GIANT, (6.2, 14.1)), (NORTH, ARCHER, (6.5, 17.4))],
        focus=(5, 16),
    ),
    "tower": SetPiece(
        "Units dropped behind their own towers walk round them.",
        8,
        [
            (SOUTH, SWORDSMAN, (3.5, 4.5)),
            (SOUTH, ARCHER, (9, 0.5)),
            (SOUTH, GIANT, (14.5, 4)),
            (NORTH, GIANT, (9, 31.5)),
            (NORTH, SWORDSMAN, (14.5, 27.5)),
        ],
        focus=(9, 9),
        zoom=1.65,
    ),
    "giants": SetPiece(
        "Six giants crowd a bridge. The one in front keeps its pace, and the rest fall in behind.",
        9,
        [
            (SOUTH, GIANT, spot)
            for spot in ((14.3, 11.1), (16.4, 11.6), (13.3, 11.7), (15.4, 13.1), (12.9, 13.8), (15.2, 10.2))
        ],
        focus=(13, 16),
        zoom=1.75,
    ),
    "pile": SetPiece(
        "Thirty swordsmen dropped on one point spread out, and all cross the bridge.",
        8,
        [(SOUTH, SWORDSMAN, (5.5, 11))] * 30,
        focus=(5.3, 17),
        zoom=1.75,
    ),
}
