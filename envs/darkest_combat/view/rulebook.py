"""The rules in words, with a scenario's figures. A mechanic that none of its skills has is left out."""

from collections.abc import Iterable

from ..scenario import AttackSkill, Hero, Monster, Scenario
from .glossary import describe_skill, resists_of
from .roster import span

_BATTLE = (
    "Heroes fight monsters to the death, for up to {rounds} rounds. Rank 1 is the front, and survivors close up. Each"
    " round, units act in order of speed + 1d8, and use a skill or move to an ally's rank.\n"
    "An attack hits by accuracy less dodge, in percent. It rolls damage, or on a crit 1.5 times the most, scaled by any"
    " share, less prot percent, rounded down.\n"
    "At 0 HP a monster dies, and a hero is at Death's Door: until healed, a wound kills unless it resists the death"
    " blow."
)
_MECHANICS = {
    "stun": "A stun takes by its chance less resist, +20 on a crit, and costs a turn.",
    "buff": "A prot buff counts its first round, and replaces any other.",
    "sweep": "A sweep attacks all in its reach.",
    "bleed blight shove": "Bleed, blight, shoves and pulls take by 100 less resist, +20 on a crit.",
    "bleed blight": "Bleed and blight wound at the start of the next three turns, whatever the prot. Doses add up.",
}
_STRESS = (
    "At 100 stress a hero is afflicted, and loses 10 accuracy and 10 dodge. At 200 it falls to 0 HP and 150 stress, or"
    " dies if it was at Death's Door."
)
_LEGEND = "Missing figures are 0. Resists: stun/bleed/blight/shove/death blow. Skills: from ranks>at ranks@accuracy."


def classes_in(scenario: Scenario) -> list[Hero | Monster]:
    """That a battle may have."""
    keys = (key for team in ("heroes", "monsters") for pool in scenario.pools(team) for key in pool)
    return [scenario.classes[key] for key in dict.fromkeys(keys)]


def describe_rules(scenario: Scenario, classes: Iterable[Hero | Monster], has_stress: bool = False) -> str:
    skills = [skill for each in classes_in(scenario) for skill in each.slots.values()]
    rows = [_BATTLE.format(rounds=scenario.max_rounds)]
    for names, rule in _MECHANICS.items():
        if any(getattr(skill, name, None) for skill in skills for name in names.split()):
            rows.append(rule)
    if has_stress or any(skill.stress for skill in skills):
        rows.append(_STRESS)
    rows, classes = [*rows, "", _LEGEND], list(classes)
    for kind, title in (Hero, "Heroes"), (Monster, "Monsters"):
        rows += [f"{title}:", *dict.fromkeys(_entry_of(each) for each in classes if isinstance(each, kind))]
    return "\n".join(rows)


def _entry_of(it: Hero | Monster) -> str:
    """It is in every request to a language model, so it is short."""
    figures = {"prot": it.prot, "dodge": it.dodge, "speed": it.speed, "crit": it.crit, "accuracy": it.accuracy_mod}
    given = "".join(f" {name} {figure:g}" for name, figure in figures.items() if figure)
    resists = "/".join(f"{chance:g}" for chance in resists_of(it).values())
    rows = [f"{it.name}: HP {it.hp} damage {span(*it.damage)}{given} resists {resists}"]
    for skill in it.slots.values():
        reach = f">{_ranks(skill.target_ranks)}@{skill.accuracy:g}" if isinstance(skill, AttackSkill) else ""
        rows.append(f" {skill.name} {_ranks(skill.from_ranks)}{reach} {describe_skill(skill, exact=True)}".rstrip())
    return "\n".join(rows)


def _ranks(ranks: tuple[int, ...]) -> str:
    return span(ranks[0], ranks[-1]) if ranks == tuple(range(ranks[0], ranks[-1] + 1)) else ",".join(map(str, ranks))
