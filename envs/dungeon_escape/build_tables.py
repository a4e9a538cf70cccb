"""From the content model to the tables that the rules read."""

from itertools import product

from ..kit import POINT, blank
from .features import DAMAGE_SCALE, HP_SCALE, SPACES_SCALE, XP_SCALE, SeenPlace, SeenRules
from .scenario import LETTERS, Scenario
from .state import FOUND_TYPES, MODIFIERS, NOTHING, Alignment, Proof, Space
from .tables import Tables, weapon_view


def build_tables(scenario: Scenario) -> Tables:
    tables: Tables = blank(Tables)
    player, items, board = scenario.player, scenario.items, [LETTERS[letter] for letter in scenario.board]
    tables.spaces, tables.start = len(board), board.index(Space.START)
    tables.board[: len(board)] = board
    tables.max_hp, tables.first_xp, tables.max_xp = player.hp, player.xp, player.max_xp
    tables.first_alignment, tables.knife_modifier = Alignment[player.alignment.upper()], player.knife_modifier
    tables.travel_die, tables.attack_die, tables.run_chance = player.travel_die, player.attack_die, player.run_chance
    tables.shrine_percent = scenario.spaces.shrine_percent
    tables.well_xp, tables.exit_xp = scenario.spaces.well_xp, scenario.spaces.exit_xp
    tables.event_weights = [scenario.events.enemy, scenario.events.item, scenario.events.weapon]
    tables.item_weights = [items.small_potion.weight, items.large_potion.weight, items.magic_relic.weight]
    tables.potion_hp = [items.small_potion.hp, items.large_potion.hp]
    tables.bag_slots, tables.bag_growth = items.bag_slots, items.bag_growth
    tables.most_of_each = items.most_of_each or NOTHING
    tables.last_type = scenario.weapons.types or FOUND_TYPES
    tables.least_modifier, tables.most_modifier = scenario.weapons.modifier
    tables.enemy_hp_per_xp, tables.strike_die = scenario.enemies.hp_per_xp, scenario.enemies.strike_die
    tables.kill_xp_percent = scenario.enemies.kill_xp_percent
    tables.step_cost, tables.max_steps = round(scenario.step_cost * POINT), scenario.max_steps
    for position in range(len(board)):
        _show_place(tables.places[position], board, position)
    _show_rules(tables.seen, tables)
    for best, proof in product(range(NOTHING, MODIFIERS), Proof):
        weapon = tables.weapons[weapon_view(best, proof)]
        weapon.held, weapon.modifier = best != NOTHING, max(best, 0) / DAMAGE_SCALE
        weapon.works, weapon.immune = proof == Proof.WORKS, proof == Proof.IMMUNE
    return tables


def _show_place(seen: SeenPlace, board: list[Space], position: int) -> None:
    onward = [board[(position + i) % len(board)] for i in range(len(board) + len(seen.ahead))]
    seen.position = position / SPACES_SCALE
    for space in (Space.CATHEDRAL, Space.GRAVEYARD, Space.WELL, Space.EXIT):
        name = space.name.lower()
        setattr(seen, f"to_{name}", onward.index(space, 1) / SPACES_SCALE if space in board else 0)
        for sight, there in zip([seen.here, *seen.ahead], onward, strict=False):
            setattr(sight, name, there == space)


def _show_rules(seen: SeenRules, tables: Tables) -> None:
    seen.max_hp = tables.max_hp / HP_SCALE
    seen.exit_xp = tables.exit_xp / XP_SCALE
    seen.attack_die = tables.attack_die / DAMAGE_SCALE
    seen.strike_die = tables.strike_die / DAMAGE_SCALE
    seen.run_chance = tables.run_chance / 100
    seen.small_potion_hp, seen.large_potion_hp = (hp / HP_SCALE for hp in tables.potion_hp)
