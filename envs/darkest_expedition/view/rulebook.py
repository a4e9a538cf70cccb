"""The rules between battles in words, with a scenario's figures."""

from ...kit import plural
from ..scenario import Scenario
from .glossary import describe, titled


def describe_rules(scenario: Scenario) -> str:
    doors = (
        f"  Door {i}, at {door.strength}%: {' or '.join(titled(scenario.prizes[key]) for key in door.prizes)}"
        for i, door in enumerate(scenario.doors.each.values(), 1)
    )
    reminder = "You are told that once, and never reminded." if scenario.forgetful else "You are then reminded of it."
    rows = [
        f"A party must clear {plural(len(scenario.rooms), 'room')}, each by winning a battle. HP, stress, ranks and"
        " deaths last from one to the next; stuns, buffs, bleed and blight do not. Before each room it chooses:",
        "1. To touch a curio or leave it. Each kind has a different one of these effects on the whole party, for the"
        f" whole expedition, which only a touch tells. {reminder}",
        *(f"  {titled(effect)}" for effect in scenario.curios.effects),
        f"2. After the first room, to camp or press on. Camping burns one firewood: {describe(scenario.camp)}.",
        "3. A door. Its monsters' HP and damage are scaled by the door's strength and by the room's, and they play at"
        " random. A prize that is a trinket goes to one hero, for good.",
        *doors,
        f"  The rooms' strengths: {', '.join(f'{each}%' for each in scenario.rooms)}",
        f"From round {scenario.dread.from_round} of a battle, each round's end gives every hero"
        f" {scenario.dread.stress} stress.",
    ]
    return "\n".join(rows)
