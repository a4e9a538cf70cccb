"""The arena in words: its units and towers, and each move and defeat."""

from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kit import Glossary
from ..build_tables import kinds_of
from ..scenario import Scenario, Unit
from ..state import KIND_KEYS, KING_TOWER, NORTH, SOUTH, TICKS_PER_SECOND, TOWERS, WAIT, Arena, kind_row_column
from .places import COLUMN_NAMES, ROW_NAMES


class ArenaGlossary(Glossary):
    def reward(self) -> str:
        return "The return is 1 for a win, -1 for a loss and 0 for a draw."

    def move(self, state: Arena, action: int) -> str:
        return _name_of(action)

    def heading(self, action: int) -> str:
        return "" if action == WAIT else f"{KIND_KEYS[kind_row_column(action)[0]].title()}: ROW, COLUMN"

    def watched(self, state: Arena) -> Hashable:
        """What it can pay for, whether its elixir is full, and what has been dropped or has fallen."""
        elixir, prices = (
            self.scenario.elixir,
            (each.elixir for each in kinds_of(self.scenario) if isinstance(each, Unit)),
        )
        ticks_each = round(elixir.seconds_each * TICKS_PER_SECOND)
        affordable = sum(state.sides[SOUTH].elixir >= price * ticks_each for price in (*prices, elixir.max))
        return affordable, state.sides[NORTH].dropped, *(side.buried for side in state.sides)

    def habit(self, actor: int, action: int) -> str:
        return _kind_and_row(action)

    def defeats(self, states: Any, seat: int) -> Mapping[str, NDArray[np.bool_]]:
        stands = states["sides"]["bodies"]["hp"][:, :, :TOWERS] > 0
        has_king, is_level = stands[:, seat, KING_TOWER], stands[:, 0].sum(axis=1) == stands[:, 1].sum(axis=1)
        return {
            "Its king tower fell": ~has_king,
            "Fewer towers when time ran out": has_king & ~is_level,
            "Less tower HP when time ran out": has_king & is_level,
        }


@cache
def _kind_and_row(action: int) -> str:
    kind, row, _ = kind_row_column(action)
    return "Wait" if action == WAIT else f"{KIND_KEYS[kind].title()}: {ROW_NAMES[row]}"


@cache
def _name_of(action: int) -> str:
    name, (_, _, column) = _kind_and_row(action), kind_row_column(action)
    return name if action == WAIT else f"{name}, {COLUMN_NAMES[column]}"


def describe_kind(scenario: Scenario, kind: int) -> tuple[str, list[str]]:
    """A title, and rows of facts."""
    it = kinds_of(scenario)[kind]
    rows = [f"{it.hp} HP", f"{it.damage} damage every {it.seconds_per_blow:g} s, at a range of {it.range:g}"]
    if not isinstance(it, Unit):
        return f"{KIND_KEYS[kind].title()} tower", rows
    rows[0] += f", speed {it.speed:g}, mass {it.mass}"
    rows.append("Attacks only towers" if it.attacks == "towers" else f"Attacks towers, and units within {it.sight:g}")
    return f"{KIND_KEYS[kind].title()}, for {it.elixir} elixir", rows
