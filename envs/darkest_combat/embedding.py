"""What a game needs, beside the rules, to hold battles of its own.

It keeps a `Battle` in its state and these `Tables`, marked `embedded`, in its own. It lends the battle its dice with
`swap_dice`, and passes its own log. A battle then starts from whatever party stands there: give the monsters their
classes and bonuses, and call `form_line` and `begin`.
"""

from ..kit import rule
from .features import MAX_CHANCE, MAX_DAMAGE, MAX_HP, MAX_SPEED
from .mechanics.turn_order import clear_order
from .mechanics.wounds import cure
from .state import UNITS, Battle, Outcome, Unit
from .tables import Stats, Tables, stats_of


@rule
def set_bonus(tables: Tables, unit: Unit, hp: int, damage: int, prot: int, speed: int) -> None:
    """As much of each as keeps the unit's figures within the limits on a class's."""
    stats, bonus = stats_of(tables, unit), unit.bonus
    bonus.hp, bonus.damage = within_limits(stats, hp, damage)
    bonus.prot = min(max(prot, -MAX_CHANCE - stats.prot), MAX_CHANCE - stats.prot)
    bonus.speed = min(max(speed, -MAX_SPEED - stats.speed), MAX_SPEED - stats.speed)
    unit.hp = min(unit.hp, stats.max_hp + bonus.hp)


@rule
def within_limits(stats: Stats, hp: int, damage: int) -> tuple[int, int]:
    """What `set_bonus` would keep of those two."""
    hp = min(max(hp, 1 - stats.max_hp), MAX_HP - stats.max_hp)
    return hp, min(max(damage, -stats.damage_min), MAX_DAMAGE - stats.damage_max)


@rule
def stand_down(battle: Battle) -> None:
    """Leave the heroes in possession of the field. Stuns, buffs, bleed and blight end, and all else stays."""
    battle.outcome, battle.rounds = Outcome.HEROES_WIN, 0
    clear_order(battle)
    for i in range(UNITS):
        unit = battle.units[i]
        unit.stunned = False
        unit.buff_prot = unit.buff_rounds = 0
        cure(unit)
