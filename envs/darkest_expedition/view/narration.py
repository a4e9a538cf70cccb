"""The narration of an expedition: a line for each stop on the way, and combat's own for each turn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...darkest_combat.state import HEROES, Battle, Happened, Outcome, is_alive
from ...darkest_combat.view import narration as combat
from ...darkest_combat.view.roster import Roster, line_of
from ...display.drawing.theme import BLUE, EMBER, GOLD, GREEN, MUTED, RED
from ...kit import Beat, Event, Line, plural
from ..scenario import Scenario
from ..state import DOORS, Befell, Expedition, Stage
from .glossary import describe, describe_curio, describe_room, is_good, known_effect, prize_at_stake, titled
from .rulebook import describe_rules

Events = Sequence[Event[Expedition]]

_SECONDS = {Befell.TOUCHED_CURIO: 1.8, Befell.CAMPED: 1.8, Befell.REACHED_DOORS: 2.2, Befell.WORE_TRINKET: 1.2}
_SECONDS |= {Befell.LEFT_CURIO: 0.4, Befell.PRESSED_ON: 0.4, Befell.OPENED_DOOR: 0.7}


class _BattleEvent(NamedTuple):
    kind: int
    actor: int
    target: int
    amount: int
    state: Battle


def in_battle(events: Events) -> list[Event[Battle]]:
    """The same events as combat's view reads them."""
    seen: list[Any] = [_BattleEvent(it.kind, it.actor, it.target, it.amount, it.state.battle) for it in events]
    return seen


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._combat = scenario, combat.Narrator(scenario)

    def beats(self, events: Events) -> list[Beat]:
        groups = combat.split_into_beats(events)
        return [self._beat(group) for group in groups if group[0].kind != Happened.BATTLE_ENDED]

    def _beat(self, events: Events) -> Beat:
        roster = Roster(self._scenario, events[0].state.battle)
        if events[0].kind < Befell.SET_OUT:
            return replace(self._combat.beat(in_battle(events), roster), events=events)
        lines = self._tell(events[0], roster)
        if events[1:]:
            lines.append(Line(_party_after(events, roster), MUTED))
        return Beat(events, lines, _SECONDS.get(Befell(events[0].kind), 1.0))

    def _tell(self, event: Event[Expedition], roster: Roster) -> list[Line]:
        scenario, it = self._scenario, event.state
        curio, prize = scenario.curios.kinds[it.curio], prize_at_stake(scenario, it)
        match Befell(event.kind):
            case Befell.SET_OUT:
                party = ", ".join(roster.name(hero.id) for hero in line_of(it.battle, HEROES))
                return [Line(f"The party sets out, front first: {party}.", BLUE)]
            case Befell.FOUND_CURIO:
                return [Line(f"In the corridor stands the {curio}: {describe_curio(scenario, it, it.curio)}.")]
            case Befell.LEFT_CURIO:
                return [Line(f"They leave the {curio} alone.", MUTED)]
            case Befell.TOUCHED_CURIO:
                effect = scenario.curios.effects[event.amount - 1]
                return [Line(f"They touch the {curio}: {titled(effect)}.", GREEN if is_good(it, it.curio) else RED)]
            case Befell.REACHED_CAMP:
                return [Line(f"Here they could camp. Firewood: {it.firewood}.")]
            case Befell.PRESSED_ON:
                return [Line("They press on.", MUTED)]
            case Befell.CAMPED:
                return [Line(f"They camp: {describe(scenario.camp)}.", EMBER)]
            case Befell.REACHED_DOORS:
                return [Line(f"Door {door + 1}: {describe_room(scenario, it, door)}.") for door in range(DOORS)]
            case Befell.OPENED_DOOR:
                return [Line(f"They open door {it.opened + 1}, to room {it.cleared + 1}.", GOLD)]
            case Befell.CLEARED_ROOM:
                return [Line(f"Room {it.cleared} is cleared. Its prize: {titled(prize)}.", GOLD)]
            case Befell.WORE_TRINKET:
                return [Line(f"{roster.name(event.target)} wears the {prize.name}.", BLUE)]
            case Befell.EXPEDITION_ENDED:
                return [Line(f"{verdict(it)}, {progress(scenario, it)}.", GOLD)]

    def status(self, state: Expedition) -> str:
        scenario, has_a_prize = self._scenario, state.stage in (Stage.BATTLE, Stage.TRINKET)
        room = min(state.cleared + 1, len(scenario.rooms))
        prize = f" The prize: {titled(prize_at_stake(scenario, state))}." if has_a_prize else ""
        rows = [f"Room {room} of {len(scenario.rooms)}. Firewood: {state.firewood}.{prize}"]
        for kind, name in enumerate(scenario.curios.kinds):
            if effect := known_effect(scenario, state, kind):
                rows.append(f"  {name}: {titled(effect)}")
        return "\n".join([*rows, self._combat.status(state.battle)]).rstrip()

    def help(self, state: Expedition | None) -> str:
        battles = self._combat.help(None if state is None else state.battle, has_stress=True)
        return f"{describe_rules(self._scenario)}\n\n{battles}"


def _party_after(events: Events, roster: Roster) -> str:
    heroes = [events[-1].state.battle.units[hero.id] for hero in line_of(events[0].state.battle, HEROES)]
    conditions = [roster.condition(hero) if is_alive(hero) else "dead" for hero in heroes]
    return " ".join(f"{roster.name(hero.id)}: {each}." for hero, each in zip(heroes, conditions, strict=True))


def verdict(it: Expedition) -> str:
    if it.stage == Stage.VICTORY:
        return "The dungeon is won"
    return "The party is lost" if it.battle.outcome == Outcome.MONSTERS_WIN else "The battle drags on for ever"


def progress(scenario: Scenario, it: Expedition) -> str:
    return f"with {it.cleared} of {plural(len(scenario.rooms), 'room')} cleared"
