"""What things are called and where spaces lie, in the narration, the view and the menus."""

from functools import cache

from ..state import Space

SPACE_NAMES = {
    Space.PLAIN: "Dark Passage",
    Space.START: "Start",
    Space.CATHEDRAL: "Cathedral",
    Space.GRAVEYARD: "Graveyard",
    Space.WELL: "Well of Reflection",
    Space.EXIT: "Dungeon Exit",
}
_ENEMIES = {"rat": 8, "slime": 25, "wraith": 60}


@cache
def enemy_name(full_hp: int) -> str:
    """Only for show: all enemies follow the same rules."""
    return next((name for name, most in _ENEMIES.items() if full_hp <= most), "troll")


def ring_cells(spaces: int) -> list[tuple[int, int]]:
    """The (column, row) of each space, clockwise from the top left of a ring that is as square as it can be."""
    width, height = ((spaces + 1) // 2 + 1) // 2, (spaces + 1) // 4
    top, right = [(x, 0) for x in range(width)], [(width, y) for y in range(height)]
    return (top + right + [(width - x, height - y) for x, y in top + right])[:spaces]
