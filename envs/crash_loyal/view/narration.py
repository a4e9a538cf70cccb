"""The narration of a match: drops, sieges, deaths and the result."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from ...display.drawing.theme import BLUE, EMBER, GOLD, MUTED, TEXT, mix
from ...kit import Beat, Event, Line
from ..mechanics.ground import BRIDGE_X
from ..rules import tower_hp, towers_standing
from ..scenario import Scenario
from ..state import KIND_KEYS, KING, KING_TOWER, TICKS_PER_SECOND, TILE, TOWERS, Arena, Body, Happened, Outcome, Side
from .places import SIDE_NAMES, in_words, spot_of
from .rulebook import describe_rules

SIDE_COLOURS = (BLUE, EMBER)
_INKS = [mix(colour, TEXT, 0.4) for colour in SIDE_COLOURS]
_WIDTH, _ROWS = 18, 17
_MAP_LEGEND = "On the map, each is its first letter, and yours are capitals. ~ is the river and = a bridge."
_BEAT_SECONDS: dict[int, float] = {Happened.TICKED: 1 / TICKS_PER_SECOND, Happened.BEGUN: 0.3, Happened.ENDED: 0.8}


def clock(ticks: float) -> str:
    minutes, seconds = divmod(int(ticks) // TICKS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"


def name_of(seat: int, body: Body) -> str:
    if body.serial:
        return f"{SIDE_NAMES[seat]}'s {KIND_KEYS[body.kind]} #{body.serial}"
    where = "" if body.kind == KING else "west " if spot_of(seat, body.x, 0)[0] < 9 else "east "
    return f"{SIDE_NAMES[seat]}'s {where}{KIND_KEYS[body.kind]} tower"


def verdict(arena: Arena) -> tuple[str, str]:
    """A headline, and why."""
    kings = sum(side.bodies[KING_TOWER].hp > 0 for side in arena.sides)
    if arena.outcome == Outcome.DRAW:
        return "A draw", "the towers are level" if kings else "both king towers fell at once"
    seat = 0 if arena.outcome == Outcome.SOUTH_WINS else 1
    winner, loser = arena.sides[seat], arena.sides[1 - seat]
    if kings == 1:
        why = "the king tower has fallen"
    elif towers_standing(winner) != towers_standing(loser):
        why = f"{towers_standing(winner)} towers stand against {towers_standing(loser)}"
    else:
        why = f"{tower_hp(winner)} tower HP against {tower_hp(loser)}"
    return f"{SIDE_NAMES[seat]} wins", why


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def beats(self, events: Sequence[Event[Arena]]) -> list[Beat]:
        """A beat for each tick."""
        beats, lines = [], []
        for event in events:
            if event.kind != Happened.TICKED:
                lines.append(self._tell(event))
            if event.kind in _BEAT_SECONDS:
                beats.append(Beat([event], lines, _BEAT_SECONDS[event.kind]))
                lines = []
        return beats

    def _tell(self, event: Event[Arena]) -> Line:
        arena, seat = event.state, event.actor
        body, colour = arena.sides[seat].bodies[event.target], _INKS[seat]
        match event.kind:
            case Happened.BEGUN:
                text, colour = "The match begins", MUTED
            case Happened.DROPPED:
                text = f"{SIDE_NAMES[seat]} drops {KIND_KEYS[body.kind]} #{body.serial}"
            case Happened.WASTED:
                text = f"{SIDE_NAMES[seat]} cannot drop that, and waits"
            case Happened.BESIEGED:
                text = f"{name_of(seat, body)} attacks {name_of(1 - seat, arena.sides[1 - seat].bodies[event.amount])}"
            case Happened.FELL if event.target < TOWERS:
                text, colour = f"{name_of(seat, body)} falls", GOLD
            case Happened.FELL:
                text, colour = f"{name_of(seat, body)} dies", MUTED
            case _:
                text, colour = "{}: {}".format(*verdict(arena)), GOLD
        text, spot = f"{clock(arena.tick)} {text}", spot_of(seat, body.x, body.y)
        if event.kind in (Happened.DROPPED, Happened.FELL) and event.target >= TOWERS:
            return Line(f"{text} at ({spot[0]:.1f}, {spot[1]:.1f}).", colour, f"{text} {in_words(seat, spot)}.")
        return Line(f"{text}.", colour)

    def status(self, state: Arena) -> str:
        rows = [self._time(state)]
        for seat, side in enumerate(state.sides):
            rows.append(f"  {self._purse(seat, side)}")
            for body in side.bodies[: side.count]:
                name = name_of(seat, body).partition(" ")[2]
                rows.append(f"    {name:19} {_place(seat, body):12} {f'{body.hp} HP' if body.hp else 'fallen'}")
        return "\n".join(
            f"{strip:{_WIDTH}}  {row}".rstrip() for strip, row in zip_longest(_map(state), rows, fillvalue="")
        )

    def summary(self, state: Arena) -> str:
        """With no map, and without the towers' places, which are in the rules."""
        rows = [self._time(state)]
        for seat, side in enumerate(state.sides):
            towers = (f"{name_of(seat, body).split()[1]} {body.hp}" for body in side.bodies[:TOWERS])
            rows.append(f"{self._purse(seat, side)}. Tower HP: {', '.join(towers)}")
            for body in side.bodies[TOWERS : side.count]:
                name, place = name_of(seat, body).partition(" ")[2], _place(seat, body).replace(" ", "")
                rows.append(f" {name} {place} {body.hp} HP")
        return "\n".join(rows)

    def _time(self, state: Arena) -> str:
        tenths = 10 * state.tick // TICKS_PER_SECOND % 10
        return f"Time {clock(state.tick)}.{tenths} of {clock(self._scenario.seconds * TICKS_PER_SECOND)}"

    def _purse(self, seat: int, side: Side) -> str:
        ticks_each = round(self._scenario.elixir.seconds_each * TICKS_PER_SECOND)
        return f"{SIDE_NAMES[seat]} has {_rounded_down(side.elixir, ticks_each, len(str(ticks_each))):g} elixir"

    def help(self, state: Arena | None) -> str:
        rules = describe_rules(self._scenario)
        return rules if state is None else f"{rules}\n{_MAP_LEGEND}"


def swap_seats(arena: Any) -> None:
    arena["sides"] = arena["sides"][::-1].copy()


def _place(seat: int, body: Body) -> str:
    x, y = (_rounded_down(round(each * TILE), TILE, 1) for each in spot_of(seat, body.x, body.y))
    return f"({x}, {y})"


def _rounded_down(count: int, each: int, digits: int) -> float:
    """So it never reaches a cost, or a cell of the observation, before the true figure does."""
    return float(int(count) * 10**digits // each / 10**digits)


def _map(arena: Arena) -> list[str]:
    """A letter is a tile wide and two high. South's are capitals."""
    cells = [["."] * _WIDTH for _ in range(_ROWS)]
    for column in range(_WIDTH):
        cells[_ROWS // 2][column] = "=" if abs(abs(column + 0.5 - _WIDTH / 2) - BRIDGE_X / TILE) < 1 else "~"
    for seat, side in enumerate(arena.sides):
        for body in (each for each in side.bodies[: side.count] if each.hp):
            (x, y), letter = spot_of(seat, body.x, body.y), KIND_KEYS[body.kind][0]
            cells[round(y / 2)][min(int(x), _WIDTH - 1)] = letter if seat else letter.upper()
    return ["".join(row) for row in reversed(cells)]
