"""A person's match: dropping units with the mouse, the sandbox, and menus for a prompt."""

import math
from dataclasses import dataclass, field

from ...display.drawing.theme import GOLD, RED
from ...kit import Click, Line, Match, Menu, Option, QuestGymError
from .. import rules
from ..state import (
    ARCHER,
    COLUMNS,
    DROP_XS,
    DROP_YS,
    GIANT,
    KIND_KEYS,
    MAX_UNITS,
    NORTH,
    PLACES,
    ROWS,
    SOUTH,
    SWORDSMAN,
    TICKS_PER_SECOND,
    TICKS_PER_STEP,
    UNIT_KINDS,
    WAIT,
    action_of,
    is_full,
)
from .places import COLUMN_NAMES, ROW_NAMES, SIDE_NAMES, Drop, Spot, own_frame, spot_of

DROP_SPOTS = [spot_of(SOUTH, x, y) for y in DROP_YS for x in DROP_XS]


def nearest_place(spot: Spot) -> int:
    return min(range(PLACES), key=lambda place: math.dist(DROP_SPOTS[place], spot))


@dataclass
class Hand:
    """What the person has chosen. The window hands it their input, and the view draws it."""

    sandbox: bool
    kind: int = SWORDSMAN
    order: int = WAIT
    """In a match, the drop that will be made as soon as it can be paid for."""
    drops: list[Drop] = field(default_factory=list)
    landing: list[Drop] = field(default_factory=list)
    """The last drops that were made, which are in the game after `landing_tick`."""
    landing_tick: int = 0

    def press(self, digit: int) -> None:
        if 1 <= digit <= UNIT_KINDS:
            self.kind = digit - 1

    def click(self, click: Click) -> None:
        if isinstance(click.on, int):
            self.kind = click.on
        elif click.on is not None:
            spot, kind = click.on(click.point), GIANT if click.control else ARCHER if click.shift else self.kind
            if self.sandbox:
                self.drops.append((NORTH if click.right else SOUTH, kind, spot))
            else:
                self.order = WAIT if click.right else action_of(kind, 0, 0) + nearest_place(spot)


def play(match: Match, seed: int, sandbox: bool = False) -> None:
    hand = Hand(sandbox)
    has_mouse = match.screen.listen(hand)
    if sandbox and not has_mouse:
        raise QuestGymError("the sandbox is played with the mouse; leave out --text")
    match.screen.attach(hand)
    if sandbox:
        _play_in_the_sandbox(match, hand)
        return
    match.begin(seed)
    if has_mouse:
        match.screen.offer(
            Menu("You are South. Bring down the far king tower.", [Option(1, "Start the clock", value=True)])
        )
    while not match.over:
        if has_mouse:
            action = hand.order if match.mask[hand.order] else WAIT
            hand.order -= action
            match.step(action)
        else:
            for action in match.screen.ask(_menu(match), match.state):
                if not match.over:
                    match.step(action)


def _play_in_the_sandbox(match: Match, hand: Hand) -> None:
    match.set_up(opponent="idle")
    match.state.sandbox = True
    match.screen.tell(Line("The sandbox has no elixir and no clock. Drop units anywhere, for both sides.", GOLD))
    while not match.over:
        hand.landing, hand.landing_tick = [], int(match.state.tick)
        for seat, kind, spot in hand.drops:
            if is_full(match.state.sides[seat]):
                match.screen.tell(Line(f"{SIDE_NAMES[seat]} is full: a side holds {MAX_UNITS} units.", RED))
            else:
                rules.drop(match.state, match.tables, seat, kind, *own_frame(seat, spot))
                hand.landing.append((seat, kind, spot))
        hand.drops.clear()
        match.step(WAIT)


def _menu(match: Match) -> Menu:
    """Each choice is a list of actions, so that one can wait for several steps."""
    tables, options = match.tables, []
    for kind in range(UNIT_KINDS):
        cost = f"{tables.kinds[kind].cost // tables.ticks_per_elixir} elixir"
        rows = [
            Option(row + 1, ROW_NAMES[row], f"y {DROP_SPOTS[row * COLUMNS][1]:g}", _columns(kind, row))
            for row in range(ROWS)
        ]
        choice = Menu("How far forward?", rows) if match.mask[action_of(kind, 0, 0)] else None
        options.append(Option(kind + 1, KIND_KEYS[kind].title(), cost, choice))
    for number, seconds in enumerate((1, 3, 10), UNIT_KINDS + 1):
        options.append(
            Option(number, f"Wait {seconds} s", value=[WAIT] * (seconds * TICKS_PER_SECOND // TICKS_PER_STEP))
        )
    return Menu("You are South. Drop a unit, or wait:", options)


def _columns(kind: int, row: int) -> Menu:
    options = [
        Option(i + 1, COLUMN_NAMES[i], f"x {DROP_SPOTS[i][0]:g}", [action_of(kind, row, i)]) for i in range(COLUMNS)
    ]
    return Menu("Where across?", options)
