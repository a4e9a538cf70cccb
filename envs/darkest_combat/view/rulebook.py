"""The rules in words, with a scenario's figures. A mechanic that none of its skills has is left out."""

from collections.abc import Iterable

from ..scenario import Hero, Monster, Scenario
from .glossary import describe_class

_BATTLE = (
    "Heroes fight monsters until one team is dead. Each team stands in ranks, and rank 1 is the front; when a unit"
    " dies, those behind step up. In each round the units act in order of speed + 1d8. A unit uses a skill that works"
    " from its rank, or moves to an ally's rank. Chances are in percent. A battle stops after {rounds} rounds.\n"
    "An attack hits by its accuracy less the target's dodge. It rolls the attacker's damage, or on a critical hit takes"
    " 1.5 times the most. That is scaled by the skill's share, less the percent that the target's prot stops, and"
    " rounded down.\n"
    "A monster dies at 0 HP. A hero is then at Death's Door until healed, and each further wound kills unless it"
    " resists the death blow."
)
_MECHANICS = {
    "stun": "A stun takes by its chance less the target's resist, + 20 after a critical hit, and costs the next turn.",
    "buff": "A prot buff counts the round in which it is cast, and replaces any earlier one.",
    "sweep": "A sweep attacks everyone in its reach.",
    "bleed blight shove": "Bleed, blight and a shove or pull take by 100 less the resist, + 20 after a critical hit.",
    "bleed blight": "Bleed and blight wound at the start of the next three turns, whatever the prot. Doses add up.",
}
_STRESS = (
    "At 100 stress a hero is afflicted, and loses 10 accuracy and 10 dodge. At 200 it falls to 0 HP and 150 stress, or"
    " dies if it was at Death's Door."
)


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
    described = ("\n  ".join([f"{each.name}, a {each.kind}", *describe_class(each, exact=True)]) for each in classes)
    return "\n".join([*rows, "", *dict.fromkeys(described)])
