"""What a player sees, from their own end."""

from typing import Annotated

from ..kit import Feature, Length, Prefix, Record
from .state import MAX_UNITS

MAX_ELIXIR = 100
ELIXIR_SCALE = 10
GRID_COLUMNS, GRID_ROWS = 6, 8


def _elixir(meaning: str) -> Feature:
    return Feature(meaning, 0, MAX_ELIXIR, ELIXIR_SCALE)


def _cells(kind: str) -> Feature:
    return Feature(f"The HP of the {kind} in that cell, counting 1 for each unhurt one", 0, MAX_UNITS)


class SeenRow(Record):
    swordsmen: Annotated[list[float], Length(GRID_COLUMNS), _cells("swordsmen")]
    archers: Annotated[list[float], Length(GRID_COLUMNS), _cells("archers")]
    giants: Annotated[list[float], Length(GRID_COLUMNS), _cells("giants")]


class SeenSide(Record):
    elixir: Annotated[float, _elixir("Elixir")]
    king: Annotated[float, Feature("The king tower's share of its HP")]
    left_princess: Annotated[float, Feature("The same for the princess tower on the player's left")]
    right_princess: Annotated[float, Feature("And on the player's right")]
    rows: Annotated[list[SeenRow], Length(GRID_ROWS, "row")]


class Observation(Record):
    time_left: Annotated[float, Feature("The share of the match that is left")]
    max_elixir: Annotated[float, _elixir("Where elixir stops")]
    swordsman_cost: Annotated[float, _elixir("A swordsman's cost")]
    archer_cost: Annotated[float, _elixir("An archer's cost")]
    giant_cost: Annotated[float, _elixir("A giant's cost")]
    own: Annotated[SeenSide, Prefix("own")]
    enemy: Annotated[SeenSide, Prefix("enemy")]
