"""The narration of a battle: a line for every turn."""

from collections.abc import Sequence
from typing import TypeVar

from ...display.drawing.theme import BLUE, EMBER, GOLD, MUTED, TEXT, VIOLET, mix
from ...kit import Beat, Event, Line, plural
from ..scenario import AttackSkill, Scenario
from ..state import HEROES, MONSTERS, MOVE_SLOT, RANKS, Battle, Happened, Outcome, has_bonus, is_alive
from .roster import Roster, line_of, order_of
from .rulebook import classes_in, describe_rules

Events = Sequence[Event[Battle]]
State = TypeVar("State")

TEAM_COLOURS = (BLUE, EMBER)
_INKS = [mix(colour, TEXT, 0.5) for colour in TEAM_COLOURS]
TEAM_NAMES = ("Heroes", "Monsters")
_RESULTS = range(Happened.MISSED, len(Happened))
_SECONDS: dict[int, float] = {Happened.SKILL_USED: 1.05, Happened.ROUND_ENDED: 0.28, Happened.BATTLE_BEGUN: 0.7}
_IDLE_TURNS: dict[int, str] = {
    Happened.TURN_LOST_TO_STUN: "is stunned and loses the turn",
    Happened.PASSED: "can do nothing and passes",
    Happened.TURN_WASTED: "makes no legal move and loses the turn",
}

_OUTCOMES: dict[int, str] = {
    Happened.MISSED: "miss{on}",
    Happened.HIT: "hit{on} for {amount} damage{left}",
    Happened.CRITICAL_HIT: "critical hit{on} for {amount} damage{left}",
    Happened.REACHED_DEATHS_DOOR: "{name} is at Death's Door",
    Happened.DEATH_BLOW_RESISTED: "{name} resists the death blow",
    Happened.DIED: "{name} dies",
    Happened.STUNNED: "stunned",
    Happened.STUN_RESISTED: "stun resisted",
    Happened.HEALED: "{who}heals {amount}{left}",
    Happened.LEFT_DEATHS_DOOR: "{name} leaves Death's Door",
    Happened.BUFFED: "{who}{amount:+} prot for {rounds}",
    Happened.SUFFERED: "takes {amount} damage from bleed or blight{left}",
    Happened.BLED: "bleed {amount}",
    Happened.BLEED_RESISTED: "bleed resisted",
    Happened.BLIGHTED: "blight {amount}",
    Happened.BLIGHT_RESISTED: "blight resisted",
    Happened.SHOVE_RESISTED: "shove resisted",
    Happened.CURED: "{who}cured",
    Happened.STRESSED: "{who}stress {amount:+} (now {stress})",
    Happened.AFFLICTED: "{name} is afflicted",
    Happened.HEART_FAILED: "{name}'s heart fails",
    Happened.MOVED: "{name} moves to rank {amount}",
}


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def beats(self, events: Events) -> list[Beat]:
        if not events:
            return []
        roster = Roster(self._scenario, events[0].state)
        return [self.beat(group, roster) for group in split_into_beats(events)]

    def beat(self, events: Events, roster: Roster) -> Beat:
        """Of an event that opens one, and what came of it."""
        is_dread = events[0].kind == Happened.ROUND_ENDED and len(events) > 1
        seconds = 0.7 if is_dread else _SECONDS.get(events[0].kind, 0.7)
        return Beat(events, _tell(roster, events), seconds)

    def status(self, state: Battle, is_aligned: bool = True) -> str:
        roster = Roster(self._scenario, state)
        width = max(len(roster.name(unit_id)) for unit_id in roster.mustered) if is_aligned else 0
        rows = [f"Round {state.rounds}"] if state.rounds else []  # The solver's positions have no clock.
        for team in (HEROES, MONSTERS):
            for unit in line_of(state, team):
                title, name = TEAM_NAMES[team] if unit.rank == 1 else "", roster.name(unit.id)
                start = f"  {title:8}  {unit.rank}  {name:{width}} " if is_aligned else f"{unit.rank} {name}:"
                rows += [f"{title}:"] if title and not is_aligned else []
                rows.append(f"{start} {roster.condition(unit)}{f'; {roster.figures(unit)}' if has_bonus(unit) else ''}")
        if state.outcome == Outcome.UNDECIDED:
            waiting = [i for i in order_of(state)[state.turn :] if is_alive(state.units[i])]
            rows.append(f"{'  ' * is_aligned}To act: {', '.join(roster.name(i) for i in waiting)}")
        return "\n".join(rows)

    def summary(self, state: Battle) -> str:
        return self.status(state, is_aligned=False)

    def help(self, state: Battle | None, has_stress: bool = False) -> str:
        """With the units of that battle, or else every class that one may have."""
        if state is None:
            return describe_rules(self._scenario, classes_in(self._scenario), has_stress)
        roster = Roster(self._scenario, state)
        return describe_rules(self._scenario, map(roster.figures_of, roster.mustered), has_stress)


def split_into_beats(events: Sequence[Event[State]]) -> list[list[Event[State]]]:
    """An event opens a beat unless it is a result. So do those of a game that holds the battle, numbered higher."""
    groups: list[list[Event[State]]] = []
    for event in events:
        if event.kind not in _RESULTS:
            groups.append([])
        groups[-1].append(event)
    return groups


def _tell(roster: Roster, events: Events) -> list[Line]:
    first, battle = events[0], events[0].state
    match first.kind:
        case Happened.BATTLE_BEGUN:
            lines = [", ".join(roster.name(unit.id) for unit in line_of(battle, team)) for team in range(2)]
            return [Line(f"{TEAM_NAMES[team]}, front first: {lines[team]}", MUTED) for team in range(2)]
        case Happened.ROUND_ENDED:
            stress = _results(roster, events[1:], name_everyone=True)
            dread = [Line(f"Dread sets in: {stress}.", VIOLET)] if stress else []
            return [Line(f"End of Round {battle.rounds}", MUTED), *dread]
        case Happened.BATTLE_ENDED:
            living = [unit for team in range(2) for unit in line_of(battle, team)]
            names = ", ".join(f"{roster.name(unit.id)} ({roster.health(unit)})" for unit in living)
            return [Line(f"{verdict(battle)} after {plural(battle.rounds, 'round')}. Still alive: {names}.", GOLD)]
        case Happened.SUFFERED:
            deed = _results(roster, events, name_everyone=False)
        case _:
            deed = _IDLE_TURNS.get(first.kind) or _skill(roster, first, events[1:])
    return [Line(f"{roster.name(first.actor)} {deed}.", _INKS[first.actor // RANKS])]


def _skill(roster: Roster, used: Event[Battle], results: Events) -> str:
    if used.amount == MOVE_SLOT:
        return f"moves from rank {used.state.units[used.actor].rank} to rank {results[0].amount}"
    skill = roster.class_of(used.actor).slots[used.amount]
    whole_team = skill.sweep if isinstance(skill, AttackSkill) else skill.target == "team"
    everyone = "all in its reach" if isinstance(skill, AttackSkill) else "the whole team"
    target = everyone if whole_team else roster.name(used.target)
    on = "" if used.target == used.actor and not whole_team else f" on {target}"
    return f"uses {skill.name}{on}: {_results(roster, results, whole_team) or 'no effect'}"


def _results(roster: Roster, events: Events, name_everyone: bool) -> str:
    return "; ".join(_result(roster, event, name_everyone) for event in events)


def _result(roster: Roster, event: Event[Battle], name_everyone: bool) -> str:
    unit, name = event.state.units[event.target], roster.name(event.target)
    who, on = (f"{name} ", f" on {name}") if name_everyone else ("", "")
    left = f" ({roster.health(unit)})" if unit.hp > 0 and not name_everyone else ""
    words = {"name": name, "who": who, "on": on, "left": left, "rounds": plural(unit.buff_rounds, "round")}
    return _OUTCOMES[event.kind].format(**words, amount=event.amount, stress=unit.stress)


def verdict(battle: Battle) -> str:
    return {
        Outcome.HEROES_WIN: "The heroes win",
        Outcome.MONSTERS_WIN: "The monsters win",
        Outcome.OUT_OF_ROUNDS: "No winner",
    }[Outcome(battle.outcome)]
