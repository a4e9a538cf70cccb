"""The built-in ways to play a battle. Both read only the observation and the mask, and play either team."""

from typing import NamedTuple

import numpy as np

from ..core.compile.intrinsics import gather_bits
from ..kit import Dice, Mask, Mind, chance, large_rule, roll, rule, unscaled
from .features import DAMAGE_SCALE, HP_SCALE, Observation, SeenSkill, SeenUnit
from .state import ALL_RANKS, MOVE_SLOT, PASS, RANKS, SKILL_SLOTS, action_of, slot_and_rank

MOVE_ONE_TIME_IN = 10
# For any four bits: how many are set, and their places.
_COUNTS = np.array([bits.bit_count() for bits in range(16)])
_PLACES = np.array([np.argsort(~bits >> np.arange(4) & 1, kind="stable") for bits in range(16)])


class Weights(NamedTuple):
    """What the scripted player thinks each thing is worth, in HP of enemy damage prevented."""

    wound: float
    kill: float
    stun: float
    delay: float
    heal: float
    rescue: float
    buff: float
    move: float
    dose: float
    stress: float


# A search on classic and champion chose most of these.
WEIGHTS = Weights(
    wound=1.25, kill=0.35, stun=0.6, delay=15.0, heal=0.12, rescue=6.0, buff=0.5, move=0.06, dose=2.5, stress=10.0
)


@rule
def play_randomly(seen: Observation, mask: Mask, mind: Mind) -> int:
    return random_action(gather_bits(mask, PASS), mind.dice)


@rule
def random_action(legal: int, dice: Dice) -> int:
    """Move one time in ten; otherwise any skill that can be used. Then any legal target."""
    usable = 0  # A bit for each slot, as `legal` has for each action.
    for slot in range(SKILL_SLOTS):
        usable |= (targets_of(legal, slot) != 0) << slot
    if targets_of(legal, MOVE_SLOT) and (usable == 0 or chance(dice, 1, MOVE_ONE_TIME_IN)):
        slot = MOVE_SLOT
    elif usable:
        slot = any_of_four(usable, dice)
    else:
        return PASS
    return action_of(slot, 1 + any_of_four(targets_of(legal, slot), dice))


@rule
def targets_of(legal: int, slot: int) -> int:
    """A bit for each rank."""
    return legal >> action_of(slot, 1) & ALL_RANKS


@rule
def any_of_four(bits: int, dice: Dice) -> int:
    """The place of one of the bits that are set, each as likely."""
    return int(_PLACES[bits, roll(dice, int(_COUNTS[bits]))])


@large_rule
def play_by_script(seen: Observation, mask: Mask, mind: Mind) -> int:
    return best_by(seen, mask, WEIGHTS)


@rule
def best_by(seen: Observation, mask: Mask, weights: Weights) -> int:
    """The legal action that does the most good now, judged from the stats alone."""
    own_rank = 1
    for rank in range(1, RANKS + 1):
        if seen.allies[rank - 1].acting:
            own_rank = rank
    user = seen.allies[own_rank - 1]
    attacks = (
        best_attack(seen, weights, user, 0),
        best_attack(seen, weights, user, 1),
        best_attack(seen, weights, user, 2),
        best_attack(seen, weights, user, 3),
    )
    best_action, best_worth = PASS, 0.0
    for action in range(PASS):
        if mask[action]:
            slot, rank = slot_and_rank(action)
            if slot == MOVE_SLOT:
                worth = weights.move * (prospects(seen, attacks, rank) - prospects(seen, attacks, own_rank))
            else:
                worth = skill_worth(seen, weights, user, seen.skills.slots[slot], rank)
            if best_action == PASS or worth > best_worth:
                best_action, best_worth = action, worth
    return best_action


@rule
def best_attack(seen: Observation, weights: Weights, user: SeenUnit, slot: int) -> float:
    skill, best = seen.skills.slots[slot], 0.0
    for target in range(1, RANKS + 1):
        if skill.target_ranks[target - 1]:
            best = max(best, skill_worth(seen, weights, user, skill, target))
    return best


@rule
def prospects(seen: Observation, attacks: tuple[float, ...], rank: int) -> float:
    """The worth of the best attack that the user could make from a rank."""
    best = 0.0
    for slot in range(SKILL_SLOTS):
        if seen.skills.slots[slot].from_ranks[rank - 1]:
            best = max(best, attacks[slot])
    return best


@rule
def skill_worth(seen: Observation, weights: Weights, user: SeenUnit, skill: SeenSkill, rank: int) -> float:
    total, wide = 0.0, skill.sweep or skill.on_team
    for each in range(1 if wide else rank, RANKS + 1 if wide else rank + 1):
        if skill.target_ranks[each - 1] and (skill.sweep or each == rank):
            total += attack_worth(seen, weights, user, skill, each)
        elif seen.allies[each - 1].stats.present and (skill.on_team or each == rank):
            total += help_worth(seen, weights, skill, seen.allies[each - 1])
    return total


@rule
def attack_worth(seen: Observation, weights: Weights, user: SeenUnit, skill: SeenSkill, rank: int) -> float:
    target = seen.enemies[rank - 1]
    if not target.stats.present:
        return 0.0
    hit = odds(unscaled(skill.accuracy, 1) + unscaled(user.stats.accuracy_mod, 1) - unscaled(target.stats.dodge, 1))
    share = (1 + unscaled(skill.damage_mod, 1)) * (1 - unscaled(target.prot, 1))
    least = unscaled(user.stats.damage_min, DAMAGE_SCALE) * share
    most = unscaled(user.stats.damage_max, DAMAGE_SCALE) * share
    hp = max(unscaled(target.hp, HP_SCALE), 1.0)
    doses = unscaled(skill.bleed, DAMAGE_SCALE) * odds(1 - unscaled(target.stats.bleed_resist, 1))
    doses += unscaled(skill.blight, DAMAGE_SCALE) * odds(1 - unscaled(target.stats.blight_resist, 1))
    blow = max((least + most - 1) / 2, 0.0)  # Rounding down costs about half a point.
    wound = min(blow + weights.dose * doses, max(hp - due(target), 0.5)) / hp
    kill = min(max((most - hp + 0.5) / (most - least + 0.5), 0.0), 1.0)
    danger = threat(seen, rank)
    worth = (danger + weights.delay) * (weights.wound * wound + weights.kill * kill)
    if skill.stun and not target.stunned:
        stun = odds(unscaled(skill.stun, 1) - unscaled(target.stats.stun_resist, 1))
        worth += (1 - kill) * stun * danger * weights.stun
    return hit * (worth + weights.stress * unscaled(skill.stress, 1))


@rule
def help_worth(seen: Observation, weights: Weights, skill: SeenSkill, ally: SeenUnit) -> float:
    danger = 0.0
    for rank in range(1, RANKS + 1):
        danger += threat(seen, rank) / RANKS
    hurt = 1 - unscaled(ally.health, 1)
    heal = (unscaled(skill.heal_min, DAMAGE_SCALE) + unscaled(skill.heal_max, DAMAGE_SCALE)) / 2
    worth = weights.heal * hurt * min(heal, hurt * unscaled(ally.stats.max_hp, HP_SCALE))
    if ally.deaths_door and skill.heal_max:
        worth += weights.rescue * danger
    if skill.cure:
        worth += weights.heal * due(ally) + (weights.rescue * danger if ally.deaths_door and ally.due[0] else 0.0)
    worth -= weights.stress * max(unscaled(skill.stress, 1), -unscaled(ally.stress, 1)) * unscaled(ally.stress, 1)
    if not ally.buff_rounds:
        worth += weights.buff * unscaled(skill.buff_prot, 1) * danger
    return worth


@rule
def due(unit: SeenUnit) -> float:
    total = 0.0
    for amount in unit.due:
        total += unscaled(amount, DAMAGE_SCALE)
    return total


@rule
def threat(seen: Observation, rank: int) -> float:
    """An enemy's mean damage roll; its skills cannot be seen."""
    stats = seen.enemies[rank - 1].stats
    return (unscaled(stats.damage_min, DAMAGE_SCALE) + unscaled(stats.damage_max, DAMAGE_SCALE)) / 2


@rule
def odds(share: float) -> float:
    return min(max(share, 0.0), 1.0)
