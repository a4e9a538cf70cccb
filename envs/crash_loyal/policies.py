"""The built-in players. They read only the observation and the mask, so each plays either seat."""

import numpy as np

from ..kit import BlindBot, Mask, Mind, large_rule, roll, rule, unscaled
from .features import ELIXIR_SCALE, GRID_COLUMNS, GRID_ROWS, Observation, SeenSide
from .state import ARCHER, COLUMNS, GIANT, PLACES, ROWS, SWORDSMAN, UNIT_KINDS, WAIT, action_of

# Places in a mind's memory.
WANTED, LANE, ARCHERS_DUE, STYLE = range(4)
LONGEST_CYCLE = SAVING = 3  # A blind bot's cycle; then twice its place among the savings, and 1 while it spends.
SAVINGS = (0, 7, 10)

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

# The veteran's, which a search against blind bots and the scripted player chose.
AT_A_DISTANCE, ARCHERS_ON_THE_BANK, ARCHERS_AT_A_DISTANCE = 0.25, 0.7, 0.1
DEFENDERS_PER_ATTACKER, MORE_PER_ELIXIR = 1.3, 0.2
VETERANS_ARCHER, VETERANS_NERVE, VETERANS_SHIELD, VETERANS_ESCORT = 0.9, 0.6, 0.45, 0.5
VETERAN_HESITATES_ONE_IN = 6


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
    kind = GIANT if roll(mind.dice, 5) < GIANTS_IN_FIVE else SWORDSMAN
    return drop_at(kind, weaker_lane(seen.enemy, lane), RIVERBANK, BRIDGE)


@rule
def weaker_lane(side: SeenSide, otherwise: int) -> int:
    if side.left_princess == side.right_princess:
        return otherwise
    return LEFT if side.left_princess < side.right_princess else RIGHT


@large_rule
def play_as_a_veteran(seen: Observation, mask: Mask, mind: Mind) -> int:
    """Keep elixir in hand, and drop at the back, so that defenders arrive together and fight beside their towers."""
    if roll(mind.dice, VETERAN_HESITATES_ONE_IN) == 0:
        return WAIT
    first, worst, action = roll(mind.dice, 2), VETERANS_NERVE, WAIT
    if not (mask[action_of(SWORDSMAN, 0, 0)] or mask[action_of(ARCHER, 0, 0)]):  # That is all that it drops.
        return WAIT
    for lane in (first, 1 - first):
        shortfall, answer = threat_in(seen, lane)
        if shortfall > worst:
            worst, action = shortfall, answer
    for lane in (first, 1 - first):
        if action == WAIT and forces(seen.own, lane, RIVER_ROW - 1, RIVER_ROW + 2)[0] > VETERANS_ESCORT:
            action = drop_at(ARCHER, lane, BEFORE_TOWER, INSIDE)
    if action == WAIT and is_brimming(seen):
        action = drop_at(ARCHER, weaker_lane(seen.enemy, first), BACK_EDGE, INSIDE)
    return action if mask[action] else WAIT


@rule
def threat_in(seen: Observation, lane: int) -> tuple[float, int]:
    """How many defenders a lane lacks, and what to drop. An attacker with elixir behind it is the start of a burst."""
    near = forces(seen.enemy, lane, 0, RIVER_ROW)
    bank, far = forces(seen.enemy, lane, RIVER_ROW, RIVER_ROW + 1), forces(seen.enemy, lane, RIVER_ROW + 1, GRID_ROWS)
    swordsmen, giants = near[0] + AT_A_DISTANCE * (bank[0] + far[0]), near[2] + AT_A_DISTANCE * (bank[2] + far[2])
    archers = near[1] + ARCHERS_ON_THE_BANK * bank[1] + ARCHERS_AT_A_DISTANCE * far[1]
    burst = 1 + MORE_PER_ELIXIR * unscaled(seen.enemy.elixir, ELIXIR_SCALE)
    own_swordsmen, own_archers, _ = forces(seen.own, lane, 0, RIVER_ROW + 1)
    needed = DEFENDERS_PER_ATTACKER * (swordsmen + archers + giants) * burst
    shortfall = needed - own_swordsmen - VETERANS_ARCHER * own_archers
    if own_swordsmen < VETERANS_SHIELD or giants > swordsmen + archers:
        return shortfall, drop_at(SWORDSMAN, lane, BACK_EDGE, BRIDGE)
    return shortfall, drop_at(ARCHER, lane, BACK_EDGE, INSIDE if archers > swordsmen else BRIDGE)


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


@rule
def play_blindly(seen: Observation, mask: Mask, mind: Mind) -> int:
    """Wait for some elixir, then drop a fixed cycle in one lane for as long as it can pay. It never reads the board."""
    if mind.memory[0] == WAIT:
        lane, length = roll(mind.dice, 2), 1 + roll(mind.dice, LONGEST_CYCLE)
        for i in range(length):
            kind, row = roll(mind.dice, UNIT_KINDS), roll(mind.dice, ROWS)
            mind.memory[i] = drop_at(kind, lane, row, roll(mind.dice, COLUMNS // 2))
        mind.memory[SAVING] = 2 * roll(mind.dice, len(SAVINGS))
    wanted, is_spending = SAVINGS[mind.memory[SAVING] // 2 % len(SAVINGS)], mind.memory[SAVING] % 2
    action, has_saved = mind.memory[0], unscaled(seen.own.elixir, ELIXIR_SCALE) >= wanted - 0.001 or is_brimming(seen)
    drops = mask[action] != 0 and (is_spending == 1 or has_saved)
    mind.memory[SAVING] = 2 * (mind.memory[SAVING] // 2 % len(SAVINGS)) + drops
    for i in range(1, LONGEST_CYCLE if drops else 0):  # The cycle turns.
        if mind.memory[i] != WAIT:
            mind.memory[i - 1], mind.memory[i] = mind.memory[i], action
    return action if drops else WAIT


def draw_blind_bot(rng: np.random.Generator) -> BlindBot:
    """Half are of the kind that `play_blindly` draws. The rest have any savings, and longer cycles over both lanes."""
    is_wider, lane, half = rng.integers(2), rng.integers(2), COLUMNS // 2
    length = 1 + rng.integers(2 * LONGEST_CYCLE if is_wider else LONGEST_CYCLE)
    columns = rng.integers(COLUMNS, size=length) if is_wider else rng.integers(half, size=length) + half * lane
    cycle = (action_of(int(rng.integers(UNIT_KINDS)), int(rng.integers(ROWS)), int(each)) for each in columns)
    savings = rng.integers(max(SAVINGS) + 1) if is_wider else rng.choice(SAVINGS)
    return BlindBot(tuple(cycle), "own_elixir", float(savings) / ELIXIR_SCALE)
