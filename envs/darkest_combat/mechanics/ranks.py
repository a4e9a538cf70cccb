"""Changing places within a line."""

from ...kit import Log, large_rule, note, rule
from ..state import Battle, Happened, Unit, unit_at


@large_rule
def move(battle: Battle, unit: Unit, rank: int, log: Log) -> None:
    """To that rank, or as near as its line allows."""
    rank = min(max(rank, 1), battle.teams[unit.team].living)
    if rank != unit.rank:
        change_rank(battle, unit, rank)
        note(log, battle, Happened.MOVED, unit.id, unit.id, rank)


@rule
def change_rank(battle: Battle, unit: Unit, rank: int) -> None:
    """Those in between shift one rank to fill the gap."""
    line = battle.teams[unit.team].line
    direction = 1 if rank > unit.rank else -1
    while unit.rank != rank:
        neighbour = unit_at(battle, unit.team, unit.rank + direction)
        neighbour.rank, unit.rank = unit.rank, neighbour.rank
        line[neighbour.rank - 1] = neighbour.id
        line[unit.rank - 1] = unit.id


@rule
def line_now(battle: Battle, team: int) -> tuple[int, int, int, int]:
    """The id in each rank, which stays as it is while blows shift the line itself."""
    line = battle.teams[team].line
    return line[0], line[1], line[2], line[3]
