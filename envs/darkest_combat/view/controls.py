"""A person's choices on each hero's turn: a skill, then a target."""

from ...kit import Mask, Match, Menu, Option
from ..mechanics.turn_order import acting_unit
from ..scenario import AttackSkill, UtilitySkill
from ..state import MOVE_SLOT, PASS, Battle, Unit, action_of, rival_of
from ..tables import Tables
from .glossary import describe_skill, has_one_target, odds_of
from .roster import Roster, line_of


def play(match: Match, seed: int) -> None:
    match.begin(seed)
    roster = Roster(match.scenario, match.state)
    while not match.over:
        menu = Choices(roster, match.tables, match.state, match.mask).menu()
        match.step(match.screen.ask(menu, match.state))


class Choices:
    def __init__(self, roster: Roster, tables: Tables, battle: Battle, mask: Mask) -> None:
        self._roster, self._tables, self._battle, self._mask = roster, tables, battle, mask
        self._user = acting_unit(battle)

    def menu(self) -> Menu:
        options = [self._skill(slot, skill) for slot, skill in self._roster.class_of(self._user.id).slots.items()]
        if self._mask[PASS]:
            options.append(Option(MOVE_SLOT + 1, "Pass", "nothing else can be done", PASS))
        elif places := self._targets(MOVE_SLOT, self._user.team):
            options.append(Option(MOVE_SLOT + 1, "Move", "to another rank", Menu("Move to whose rank?", places)))
        return Menu(f"{self._roster.name(self._user.id)}: choose a skill", options)

    def _skill(self, slot: int, skill: AttackSkill | UtilitySkill) -> Option:
        attack = isinstance(skill, AttackSkill)
        targets = self._targets(slot, rival_of(self._user.team) if attack else self._user.team)
        if self._user.rank not in skill.from_ranks:
            return Option(slot + 1, skill.name, f"only from rank {' or '.join(map(str, skill.from_ranks))}")
        if not targets:
            return Option(slot + 1, skill.name, "no enemy in reach")
        if not has_one_target(skill):
            return Option(slot + 1, skill.name, describe_skill(skill), targets[0].value)
        return Option(slot + 1, skill.name, describe_skill(skill), Menu(f"{skill.name}: choose a target", targets))

    def _targets(self, slot: int, team: int) -> list[Option]:
        return [
            Option(int(unit.rank), self._roster.name(unit.id), self._prospect(slot, unit), int(action), unit.id)
            for unit in line_of(self._battle, team)
            if self._mask[action := action_of(slot, unit.rank)]
        ]

    def _prospect(self, slot: int, target: Unit) -> str:
        if target.team == self._user.team:
            return self._roster.health(target)
        return odds_of(self._tables, self._user, slot, target)
