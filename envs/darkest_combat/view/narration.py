"""The narration of a battle: a line for every turn."""

from collections.abc import Sequence

from ...display.drawing.theme import BLUE, EMBER, GOLD, MUTED, TEXT, VIOLET, mix
from ...kit import Beat, Event, Line, plural
from ..scenario import AttackSkill, Scenario
from ..state import HEROES, MONSTERS, MOVE_SLOT, RANKS, Battle, Happened, Outcome, Unit, is_alive
from .glossary import describe_class
from .roster import Roster, line_of, order_of

Events = Sequence[Event[Battle]]

TEAM_COLOURS = (BLUE, EMBER)
TEAM_NAMES = ("Heroes", "Monsters")
_SECONDS = {Happened.SKILL_USED: 1.05, Happened.ROUND_ENDED: 0.28, Happened.BATTLE_BEGUN: 0.7}
_IDLE_TURNS = {
    Happened.TURN_LOST_TO_STUN: "is stunned and loses the turn",
    Happened.PASSED: "can do nothing and passes",
    Happened.TURN_WASTED: "tries an illegal action and loses the turn",
}


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def beats(self, events: Events) -> list[Beat]:
        return Teller(Roster(self._scenario, events[0].state)).beats(events) if events else []

    def status(self, state: Battle) -> str:
        return Teller(Roster(self._scenario, state)).status(state)

    def help(self, state: Battle | None) -> str:
        roster = None if state is None else Roster(self._scenario, state)
        classes = [roster.figures_of(unit_id) for unit_id in roster.mustered] if roster else []
        rows = dict.fromkeys("\n  ".join([each.name, *describe_class(each)]) for each in classes)
        return "\n".join(
            ["Kill every monster. Rank 1 is the front of a line. Prot is the share of damage that is stopped.", *rows]
        )


class Teller:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster

    def beats(self, events: Events) -> list[Beat]:
        groups: list[list[Event[Battle]]] = []
        for event in events:
            if opens_a_beat(event.kind):
                groups.append([])
            groups[-1].append(event)
        return [self.beat(group) for group in groups]

    def beat(self, events: Events) -> Beat:
        """Of an event that opens one, and what came of it."""
        is_dread = events[0].kind == Happened.ROUND_ENDED and len(events) > 1
        return Beat(events, self._tell(events), 0.7 if is_dread else _SECONDS.get(Happened(events[0].kind), 0.7))

    def _tell(self, events: Events) -> list[Line]:
        first, battle = events[0], events[0].state
        match first.kind:
            case Happened.BATTLE_BEGUN:
                lines = [", ".join(self._roster.name(unit.id) for unit in line_of(battle, team)) for team in range(2)]
                return [Line(f"{TEAM_NAMES[team]}, front first: {lines[team]}", MUTED) for team in range(2)]
            case Happened.ROUND_ENDED:
                dread = [Line(f"Dread sets in: {self._results(events[1:])}.", VIOLET)] if events[1:] else []
                return [Line(f"End of Round {battle.rounds}", MUTED), *dread]
            case Happened.BATTLE_ENDED:
                living = [unit for team in range(2) for unit in line_of(battle, team)]
                names = ", ".join(f"{self._roster.name(unit.id)} ({self._roster.health(unit)})" for unit in living)
                return [Line(f"{verdict(battle)} after {plural(battle.rounds, 'round')}. Still alive: {names}.", GOLD)]
            case Happened.SUFFERED:
                deed = "; ".join(self.result(event, False) for event in events)
            case _:
                deed = _IDLE_TURNS.get(Happened(first.kind)) or self._skill(first, events[1:])
        return [Line(f"{self._roster.name(first.actor)} {deed}.", mix(TEAM_COLOURS[first.actor // RANKS], TEXT, 0.5))]

    def _skill(self, used: Event[Battle], results: Events) -> str:
        if used.amount == MOVE_SLOT:
            return f"moves from rank {used.state.units[used.actor].rank} to rank {results[0].amount}"
        skill = self._roster.class_of(used.actor).slots[used.amount]
        whole_team = skill.sweep if isinstance(skill, AttackSkill) else skill.target == "team"
        everyone = "all in its reach" if isinstance(skill, AttackSkill) else "the whole team"
        target = everyone if whole_team else self._roster.name(used.target)
        on = "" if used.target == used.actor and not whole_team else f" on {target}"
        return f"uses {skill.name}{on}: {'; '.join(self.result(event, whole_team) for event in results) or 'no effect'}"

    def _results(self, events: Events) -> str:
        return "; ".join(self.result(event, True) for event in events)

    def result(self, event: Event[Battle], name_everyone: bool) -> str:
        unit, name = event.state.units[event.target], self._roster.name(event.target)
        who = f"{name} " if name_everyone else ""
        on = f" on {name}" if name_everyone else ""
        left = f" ({self._roster.health(unit)})" if unit.hp > 0 and not name_everyone else ""
        return {
            Happened.MISSED: f"miss{on}",
            Happened.HIT: f"hit{on} for {event.amount} damage{left}",
            Happened.CRITICAL_HIT: f"critical hit{on} for {event.amount} damage{left}",
            Happened.REACHED_DEATHS_DOOR: f"{name} is at Death's Door",
            Happened.DEATH_BLOW_RESISTED: f"{name} resists the death blow",
            Happened.DIED: f"{name} dies",
            Happened.STUNNED: "stunned",
            Happened.STUN_RESISTED: "stun resisted",
            Happened.HEALED: f"{who}heals {event.amount}{left}",
            Happened.LEFT_DEATHS_DOOR: f"{name} leaves Death's Door",
            Happened.BUFFED: f"{who}{event.amount:+} prot for {plural(unit.buff_rounds, 'round')}",
            Happened.SUFFERED: f"takes {event.amount} damage from bleed or blight{left}",
            Happened.BLED: f"bleed {event.amount}",
            Happened.BLEED_RESISTED: "bleed resisted",
            Happened.BLIGHTED: f"blight {event.amount}",
            Happened.BLIGHT_RESISTED: "blight resisted",
            Happened.SHOVE_RESISTED: "shove resisted",
            Happened.CURED: f"{who}cured",
            Happened.STRESSED: f"{who}stress {event.amount:+} (now {unit.stress})",
            Happened.AFFLICTED: f"{name} is afflicted",
            Happened.HEART_FAILED: f"{name}'s heart fails",
            Happened.MOVED: f"{name} moves to rank {event.amount}",
        }[Happened(event.kind)]

    def status(self, state: Battle) -> str:
        width = max(len(self._roster.name(unit_id)) for unit_id in self._roster.mustered)
        rows = [f"Round {state.rounds}"] if state.rounds else []  # The solver's positions have no clock.
        for team in (HEROES, MONSTERS):
            for unit in line_of(state, team):
                title = TEAM_NAMES[team] if unit.rank == 1 else ""
                rows.append(f"  {title:8}  {unit.rank}  {self._roster.name(unit.id):{width}}  {self.condition(unit)}")
        if state.outcome == Outcome.UNDECIDED:
            waiting = [i for i in order_of(state)[state.turn :] if is_alive(state.units[i])]
            rows.append(f"  To act: {', '.join(self._roster.name(i) for i in waiting)}")
        return "\n".join(rows)

    def condition(self, unit: Unit) -> str:
        stun = ", stunned" if unit.stunned else ""
        buff = f", {unit.buff_prot:+} prot for {plural(unit.buff_rounds, 'round')}" if unit.buff_rounds else ""
        stats = {"bleed": unit.bleed[0], "blight": unit.blight[0], "stress": unit.stress}
        ills = "".join(f", {name} {amount}" for name, amount in stats.items() if amount)
        return self._roster.health(unit) + stun + buff + ills + (", afflicted" if unit.afflicted else "")


def opens_a_beat(kind: int) -> bool:
    return kind <= Happened.SUFFERED


def verdict(battle: Battle) -> str:
    return {
        Outcome.HEROES_WIN: "The heroes win",
        Outcome.MONSTERS_WIN: "The monsters win",
        Outcome.OUT_OF_ROUNDS: "No winner",
    }[Outcome(battle.outcome)]
