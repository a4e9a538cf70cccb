"""A guess at how much more of the dungeon a party will clear, for reward shaping and for the planner."""

from ..darkest_combat.rules import strength
from ..darkest_combat.state import HEROES, MONSTERS, unit_at
from ..darkest_combat.tables import max_hp_of
from ..kit import POINT, large_rule
from .state import Expedition, Stage
from .tables import Tables

# Shares of the rooms that are left, in POINTs, after a fit to how the scripted player fares.
PER_HERO = 80_000
PER_FULL_HP = 22_000
PER_STRESS = -100
PER_AFFLICTION = -24_000
PER_DAMAGE = 10_000
PER_PROT = 900
PER_FIREWOOD = 60_000


@large_rule
def potential(it: Expedition, tables: Tables, seat: int) -> int:
    """A battle that is half won counts as half of its room."""
    share = PER_FIREWOOD * it.firewood
    for rank in range(1, it.battle.teams[HEROES].living + 1):
        hero = unit_at(it.battle, HEROES, rank)
        share += PER_HERO + PER_FULL_HP * hero.hp // max_hp_of(tables.combat, hero)
        share += PER_STRESS * hero.stress + PER_AFFLICTION * hero.afflicted
        share += PER_DAMAGE * hero.bonus.damage + PER_PROT * hero.bonus.prot
    won = POINT - strength(it.battle, tables.combat, MONSTERS) if it.stage == Stage.BATTLE else 0
    left = POINT * (tables.room_count - it.cleared) - won
    return (won + left * min(max(share, 0), POINT) // POINT) // tables.room_count
