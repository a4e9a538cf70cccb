"""The built-in players. They read only the observation and the mask, so each plays either seat."""

from ..core.compile.decorators import large_rule
from ..kit import Mask, Mind, roll, rule, unscaled
from .features import GRID_COLUMNS, GRID_ROWS, Observation, SeenSide
from .state import ARCHER, COLUMNS, GIANT, PLACES, SWORDSMAN, UNIT_KINDS, WAIT, action_of

# Places in a mind's memory.
WANTED, LANE, ARCHERS_DUE, STYLE = range(4)

LEFT, RIGHT = 0, 1
BACK_EDGE, BEHIND_TOWER, BEFORE_TOWER, MIDFIELD, RIVERBANK = range(5)  # The rows of drop places.
OUTSIDE, BRIDGE, INSIDE = range(3)  # A lane's columns.
RIVER_ROW = GRID_ROWS // 2  # The first row of cells on the enemy's half.

# The scripted player's thresholds, which a search against the other players and against spam of each kind chose.
DEFENDERS_PER_SWORDSMAN = 1.25
DEFENDERS_PER_ARCHER = 0.7
DEFENDERS_PER_GIANT = 1.8
ARCHER_AS_DEFENDER = 0.65
ESCORT_FROM = 0.2
GIANTS_IN_FIVE = 3
HESITATES_ONE_IN = 3


@rule
def drop_at(kind: int, lane: int, row: int, column: int) -> int:
    return action_of(kind, row, column if lane == LEFT else COLUMNS - 1 - column)


@rule
def play_idly(seen: Observation, mask: Mask, mind: Mind) -> int:
    return WAIT


@rule
def play_randomly(seen: Observation, mask: Mask, mind: Mind) -> int:
    """Pick a unit and a place, then wait until it can be paid for."""
    if mind.memory[WANTED] == WAIT:
        mind.memory[WANTED] = 1 + roll(mind.dice, UNIT_KINDS * PLACES)
    action = mind.memory[WANTED]
    if mask[action] or is_brimming(seen):  # What it cannot pay for even then, it never will.
        mind.memory[WANTED] = WAIT
    return action if mask[action] else WAIT


@rule
def is_brimming(seen: Observation) -> bool:
    return seen.own.elixir >= seen.max_elixir


@rule
def play_rush(seen: Observation, mask: Mask, mind: Mind) -> int:
    """Save up, then send a giant over one bridge with two archers behind it. It keeps to its lane all match."""
    if mind.memory[LANE] == 0:
        mind.memory[LANE] = 1 + roll(mind.dice, 2)
    lane = mind.memory[LANE] - 1
    if mind.memory[ARCHERS_DUE] > 0:
        action = drop_at(ARCHER, lane, BACK_EDGE + roll(mind.dice, 2), OUTSIDE)
        mind.memory[ARCHERS_DUE] -= 1 if mask[action] or is_brimming(seen) else 0
    else:
        price = unscaled(seen.giant_cost, 1) + 2 * unscaled(seen.archer_cost, 1)
        action = drop_at(GIANT, lane, RIVERBANK, BRIDGE)
        if not (unscaled(seen.own.elixir, 1) >= price or is_brimming(seen)) or roll(mind.dice, 2) == 0:
            return WAIT
        mind.memory[ARCHERS_DUE] = 2
    return action if mask[action] else WAIT


@large_rule
def play_by_script(seen: Observation, mask: Mask, mind: Mind) -> int:
    """Meet what comes over the river; with nothing to meet, back up survivors, or attack once elixir is full."""
    if roll(mind.dice, HESITATES_ONE_IN) == 0:  # So that the same attack never meets quite the same defence.
        return WAIT
    first = roll(mind.dice, 2)
    action = defence(seen, first) or defence(seen, 1 - first) or offence(seen, first, mind)
    return action if mask[action] else WAIT


@rule
def defence(seen: Observation, lane: int) -> int:
    """A swordsman goes first, to draw the blows, and archers shoot from behind the tower once there is one."""
    swordsmen, archers, giants = forces(seen.enemy, lane, 0, RIVER_ROW)
    archers += forces(seen.enemy, lane, RIVER_ROW, RIVER_ROW + 1)[1]  # They shoot from the far bank.
    own_swordsmen, own_archers, _ = forces(seen.own, lane, 0, RIVER_ROW)
    needed = DEFENDERS_PER_SWORDSMAN * swordsmen + DEFENDERS_PER_ARCHER * archers
    if needed > own_swordsmen + ARCHER_AS_DEFENDER * own_archers:
        if own_swordsmen > 0:
            return drop_at(ARCHER, lane, BEHIND_TOWER, INSIDE)
        if swordsmen > archers:
            return drop_at(SWORDSMAN, lane, RIVERBANK, INSIDE)
        return drop_at(SWORDSMAN, lane, BEFORE_TOWER, OUTSIDE)
    if DEFENDERS_PER_GIANT * giants > own_archers + own_swordsmen:
        return drop_at(SWORDSMAN, lane, BEHIND_TOWER, BRIDGE)
    return WAIT


@rule
def offence(seen: Observation, lane: int, mind: Mind) -> int:
    for each in range(2):
        swordsmen, _, giants = forces(seen.own, each, RIVER_ROW, RIVER_ROW + 2)
        if swordsmen + 2 * giants >= ESCORT_FROM:
            return drop_at(ARCHER, each, RIVERBANK, BRIDGE)
    if not is_brimming(seen):
        return WAIT
    if seen.enemy.left_princess != seen.enemy.right_princess:
        lane = LEFT if seen.enemy.left_princess < seen.enemy.right_princess else RIGHT
    return drop_at(GIANT if roll(mind.dice, 5) < GIANTS_IN_FIVE else SWORDSMAN, lane, RIVERBANK, BRIDGE)


@rule
def forces(side: SeenSide, lane: int, first_row: int, end_row: int) -> tuple[float, float, float]:
    """The swordsmen, archers and giants in some rows of a lane."""
    swordsmen = archers = giants = 0.0
    for row in range(first_row, end_row):
        for column in range(lane * GRID_COLUMNS // 2, (lane + 1) * GRID_COLUMNS // 2):
            swordsmen += unscaled(side.rows[row].swordsmen[column], 1)
            archers += unscaled(side.rows[row].archers[column], 1)
            giants += unscaled(side.rows[row].giants[column], 1)
    return swordsmen, archers, giants


@rule
def play_a_mix(seen: Observation, mask: Mask, mind: Mind) -> int:
    """One of the other three for a whole match. An agent that trains on just one learns to beat only that one."""
    if mind.memory[STYLE] == 0:
        mind.memory[STYLE] = 1 + roll(mind.dice, 3)
    if mind.memory[STYLE] == 1:
        return play_randomly(seen, mask, mind)
    return play_rush(seen, mask, mind) if mind.memory[STYLE] == 2 else play_by_script(seen, mask, mind)
