"""The rules in words, with a scenario's figures."""

from ..scenario import LETTERS, Scenario
from ..state import FOUND_TYPES, WeaponType, name_of
from .glossary import describe_spaces
from .names import SPACE_NAMES


def describe_rules(scenario: Scenario) -> str:
    player, items, enemies, events = scenario.player, scenario.items, scenario.enemies, scenario.events
    effects, (least, most) = describe_spaces(scenario), scenario.weapons.modifier
    types = ", ".join(map(name_of, list(WeaponType)[1 : 1 + (scenario.weapons.types or FOUND_TYPES)]))
    limit = f" He carries at most {items.most_of_each} of each." if items.most_of_each else ""
    spaces = [
        f"  {letter}  {SPACE_NAMES[space]}: {effects.get(space, 'As a Dark Passage.')}"
        for letter, space in LETTERS.items()
        if letter in scenario.board
    ]
    rows = [
        f"Yarra (@) rides clockwise round a ring of {len(scenario.board)} spaces. He has at most {player.hp} HP and"
        f" {player.max_xp} XP, dies at 0 HP, and has {scenario.max_steps} steps to escape.",
        f"Travel takes him 1d{player.travel_die} spaces on, and the space where he lands acts. Explore makes it act"
        " again, once for each landing, but not at the Exit.",
        "The spaces: " + " ".join(f"{i}={letter}" for i, letter in enumerate(scenario.board)),
        *spaces,
        "A healing or a hurt there is a share of his present HP, rounded up.",
        f"A Dark Passage has an enemy, an item or a weapon, by odds of {events.enemy}:{events.item}:{events.weapon}.",
        f"An item is a Small Potion (+{items.small_potion.hp} HP), a Large Potion (+{items.large_potion.hp} HP) or a"
        f" Magic Relic, by odds of {items.small_potion.weight}:{items.large_potion.weight}:{items.magic_relic.weight}."
        f" A full bag grows by {items.bag_growth}.{limit}",
        f"A weapon is one of {types}, with a modifier from {least} to {most}. He keeps them all.",
        f"An enemy has 1 to {enemies.hp_per_xp} HP for each of his XP, counting 0 XP as 1. It is immune to one of those"
        " types, never the Knife, which only a failed attack shows.",
        f"An attack deals 1d{player.attack_die} + the weapon's modifier, and a kill adds {enemies.kill_xp_percent}% to"
        f" his XP, rounded up. Running works {player.run_chance}% of the time, and then loses a random item, perhaps a"
        f" relic. After each of his moves that leaves the battle on, the enemy strikes for 1d{enemies.strike_die}.",
    ]
    return "\n".join(rows)
