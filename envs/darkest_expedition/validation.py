"""Whether a state from outside is one that the rules can safely go on from."""

from ..darkest_combat import validation as combat
from ..darkest_combat.mechanics.turn_order import acting_unit
from ..darkest_combat.state import HEROES, MONSTERS, Outcome
from ..kit import large_rule, rule
from .features import MAX_FIREWOOD
from .state import CURIO_KINDS, DOORS, UNTRIED, Expedition, Stage
from .tables import Tables


@large_rule
def is_sound(it: Expedition, tables: Tables) -> bool:
    if not (0 <= it.stage <= Stage.VICTORY and 0 <= it.cleared <= tables.room_count):
        return False
    if (it.stage == Stage.VICTORY) != (it.cleared == tables.room_count):
        return False
    if not (0 <= it.firewood <= MAX_FIREWOOD and 0 <= it.just_touched <= 1):
        return False
    if it.stage == Stage.CAMP and it.firewood == 0 and it.battle.outcome != Outcome.MONSTERS_WIN:
        return False
    return are_sound_curios(it) and are_sound_doors(it, tables) and is_sound_battle(it, tables)


@rule
def are_sound_curios(it: Expedition) -> bool:
    dealt = 0
    for effect in it.effects:
        if not 0 <= effect <= CURIO_KINDS or (effect != UNTRIED and dealt >> effect & 1):
            return False
        dealt |= 1 << effect
    return 0 <= it.curio < CURIO_KINDS


@rule
def are_sound_doors(it: Expedition, tables: Tables) -> bool:
    for door in range(DOORS):
        for kind in it.doors[door].kinds:
            if not 0 <= kind < tables.combat.class_count:
                return False
        if not 0 <= it.doors[door].prize < tables.prize_count:
            return False
    return 0 <= it.opened < DOORS


@rule
def is_sound_battle(it: Expedition, tables: Tables) -> bool:
    battle = it.battle
    if it.stage == Stage.BATTLE:
        if battle.outcome == Outcome.HEROES_WIN or not combat.is_sound(battle, tables.combat):
            return False
        return battle.outcome != Outcome.UNDECIDED or acting_unit(battle).team == HEROES
    if battle.rounds != 0 or battle.order_length != 0 or not combat.are_sound_lines(battle, tables.combat):
        return False
    outcome = Outcome.HEROES_WIN if battle.teams[HEROES].living > 0 else Outcome.MONSTERS_WIN
    return battle.outcome == outcome and battle.teams[MONSTERS].living == 0
