"""The narration of a quest, and the board as text."""

from collections.abc import Sequence

from ...display.drawing.theme import BLUE, EMBER, GOLD, GREEN, MUTED, RED, VIOLET
from ...kit import Beat, Event, Line, plural
from ..player import Weapon, weapon_counts
from ..scenario import LETTERS, Scenario
from ..state import (
    NOTHING,
    RELIC,
    Alignment,
    Happened,
    Item,
    Outcome,
    Proof,
    Quest,
    WeaponType,
    in_battle,
    items_held,
    name_of,
)
from .names import SPACE_NAMES, enemy_name, ring_cells
from .rulebook import describe_rules

_SECONDS: dict[int, float] = {Happened.EXPLORED: 0.35, Happened.RODE: 0.95}
_PROOFS: dict[int, str] = {Proof.WORKS: "hurt by", Proof.IMMUNE: "immune to"}


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._rings = scenario, dict[int, str]()

    def beats(self, events: Sequence[Event[Quest]]) -> list[Beat]:
        return [Beat([event], [self._tell(event)], _SECONDS.get(event.kind, 0.75)) for event in events]

    def _place(self, quest: Quest) -> str:
        return SPACE_NAMES[LETTERS[self._scenario.board[quest.position]]]

    def _tell(self, event: Event[Quest]) -> Line:
        quest, target, amount = event.state, event.target, event.amount
        enemy, place, hp = enemy_name(quest.enemy.full_hp), self._place(quest), f"({quest.hp} HP)"
        alignment = Alignment(quest.alignment).name
        match Happened(event.kind):
            case Happened.BEGUN:
                goal = f"{self._scenario.spaces.exit_xp} XP and a Magic Relic"
                return Line(f"Yarra saddles up. To escape, he must land on the Exit with {goal}.", GOLD)
            case Happened.RODE:
                return Line(f"Yarra rolls {amount} and rides to space {quest.position}: {place}.")
            case Happened.EXPLORED:
                return Line(f"Yarra dismounts and explores space {quest.position}: {place}.")
            case Happened.DRANK:
                return Line(f"He drinks a {name_of(Item(target))} and gains {amount} HP {hp}.", GREEN)
            case Happened.ATTACKED:
                blow = f"He rolls {quest.attack_roll} with his {Weapon(WeaponType(target), quest.equipped_modifier)}"
                if amount == 0:
                    return Line(f"{blow}, but the {enemy} is immune to it!", VIOLET)
                return Line(f"{blow}: {amount} damage (the {enemy} has {quest.enemy.hp} HP).")
            case Happened.RAN:
                return Line(
                    f"He runs, and loses {'nothing' if target == NOTHING else 'a ' + name_of(Item(target))}.", EMBER
                )
            case Happened.FAILED_TO_RUN:
                return Line(f"He tries to run, but the {enemy} blocks the way.", EMBER)
            case Happened.WASTED:
                return Line("Yarra makes no legal move and wastes the step.", MUTED)
            case Happened.STRUCK:
                return Line(f"The {enemy} rolls {amount} and strikes him for {amount} {hp}.", RED)
            case Happened.MET_ENEMY:
                return Line(f"An enemy! A {enemy} with {quest.enemy.hp} HP bars the way.", EMBER)
            case Happened.SLEW_ENEMY:
                lesson = (
                    f"He gains {amount} XP ({quest.xp} XP)" if quest.xp else "With no XP to build on, he gains none"
                )
                return Line(f"The {enemy_name(target)} is slain. {lesson}.", GOLD)
            case Happened.FOUND_ITEM:
                growth = f" His bag grows to {plural(quest.bag_slots, 'slot')}." if amount else ""
                return Line(f"He finds a {name_of(Item(target))}.{growth}", GOLD if target == RELIC else BLUE)
            case Happened.LEFT_ITEM:
                return Line(f"He finds a {name_of(Item(target))}, but can carry no more of those.", MUTED)
            case Happened.FOUND_WEAPON:
                return Line(f"He finds a {Weapon(WeaponType(target), amount)}.", BLUE)
            case Happened.BLESSED:
                return Line(f"The {place} favours the {alignment}: he gains {amount} HP {hp}.", GREEN)
            case Happened.CURSED:
                return Line(f"The {place} punishes the {alignment}: he loses {amount} HP {hp}.", RED)
            case Happened.REFLECTED:
                return Line(f"He reflects, gains {amount} XP ({quest.xp} XP) and turns {alignment}.", VIOLET)
            case Happened.EXIT_STAYED_SHUT:
                return Line(f"The Exit stays shut: he still needs {missing(self._scenario, quest)}.", MUTED)
            case Happened.ENDED:
                return Line(". ".join(ending(quest)) + ".", RED if quest.outcome == Outcome.DEAD else GOLD)

    def status(self, state: Quest) -> str:
        scenario, quest = self._scenario, state
        bag = ", ".join(f"{count} x {name_of(Item(item))}" for item, count in enumerate(quest.bag) if count) or "empty"
        rolls = {"ride": quest.travel_roll, "attack": quest.attack_roll, "enemy": quest.strike_roll}
        alignment = Alignment(quest.alignment).name
        steps = f"   {plural(quest.steps, 'step')} taken" if quest.steps else ""  # The solver leaves them out.
        facts = [
            f"Yarra (@) is on space {quest.position}: {self._place(quest)}{', explored' if quest.explored else ''}",
            f"HP {quest.hp}/{scenario.player.hp}   XP {quest.xp}/{scenario.spaces.exit_xp}   {alignment}{steps}",
            f"Equipped: {Weapon(WeaponType(quest.equipped), quest.equipped_modifier)}",
            f"Weapons: {'; '.join(list_weapons(quest))}",
            f"Bag ({items_held(quest)}/{quest.bag_slots}): {bag}",
            f"Last rolls: {', '.join(f'{die} {roll}' for die, roll in rolls.items() if roll) or 'none'}",
        ]
        if in_battle(quest):
            proofs = (f", {_PROOFS[it]} the {name_of(WeaponType(i))}" for i, it in enumerate(quest.enemy.proofs) if it)
            facts.append(f"Enemy: {enemy_name(quest.enemy.full_hp)}, {quest.enemy.hp} HP{''.join(proofs)}")
        return "\n".join([self._ring(int(quest.position)), *facts])

    def help(self, state: Quest | None) -> str:
        return describe_rules(self._scenario)

    def _ring(self, position: int) -> str:
        if position not in self._rings:
            letters = dict(zip(cells := ring_cells(len(self._scenario.board)), self._scenario.board, strict=True))
            letters[cells[position]] = "@"
            width, height = (max(axis) + 1 for axis in zip(*cells, strict=True))
            rows = (" ".join(letters.get((x, y), " ") for x in range(width)) for y in range(height))
            self._rings[position] = "\n".join(map(str.rstrip, rows))
        return self._rings[position]


def list_weapons(quest: Quest) -> list[str]:
    """Every one that he has: a row for each type, with its best first."""
    modifiers: dict[WeaponType, list[str]] = {}
    for weapon, count in weapon_counts(quest).items():
        copies = f" ({count} of them)" if count > 1 else ""
        modifiers.setdefault(weapon.type, []).insert(0, f"+{weapon.modifier}{copies}")
    return [f"{name_of(each)} {', '.join(listed)}" for each, listed in modifiers.items()]


def missing(scenario: Scenario, quest: Quest) -> str:
    """What the Exit asks that he does not have."""
    short = scenario.spaces.exit_xp - quest.xp
    needs = [f"{short} more XP"] if short > 0 else []
    if not quest.bag[RELIC]:
        needs.append("a Magic Relic")
    return " and ".join(needs)


def ending(quest: Quest) -> tuple[str, str]:
    """A headline and what follows it."""
    steps = plural(quest.steps, "step")
    if quest.outcome == Outcome.ESCAPED:
        return "Yarra escapes the dungeon", f"The relic opens the gate, and he rides into daylight after {steps}"
    if quest.outcome == Outcome.DEAD:
        return "Yarra dies", f"The dungeon keeps him after {steps}, with {quest.xp} XP"
    return "Time runs out", f"Yarra is still in the dungeon after {steps}"
