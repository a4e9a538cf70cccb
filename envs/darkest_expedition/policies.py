"""The built-in ways to lead an expedition. They read only the observation and the mask."""

from typing import NamedTuple

from ..darkest_combat import policies as combat
from ..darkest_combat.features import SeenUnit
from ..darkest_combat.policies import Weights, best_by
from ..darkest_combat.state import RANKS
from ..kit import Mask, Mind, large_rule, roll_weighted, rule, unscaled
from .features import Observation, SeenDoor
from .observation import PROVED
from .state import CAMP, CURIO_KINDS, DOORS, FIRST_BEARER, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH, UNTRIED


class Urge(NamedTuple):
    """A weighted sum of how the party stands."""

    base: float
    hurt: float
    stress: float
    depth: float
    fallen: float
    firewood: float


class Fit(NamedTuple):
    """How well a hero suits a trinket: a weighted sum of its figures."""

    rank: float
    damage: float
    max_hp: float
    prot: float
    speed: float
    stress: float


class Script(NamedTuple):
    fighting: Weights
    mending: Weights
    """With one monster left: until dread sets in, and after that if it would `linger`."""
    linger: Urge
    touch: tuple[Urge, Urge, Urge, Urge]
    """For each effect, best first."""
    curiosity: Urge
    camp: Urge
    caution: Urge
    greed: tuple[Urge, Urge, Urge, Urge]
    """For a prize's firewood, damage, prot and speed."""
    bearer: tuple[Fit, Fit, Fit]
    """For a trinket's damage, prot and speed."""


# A cross-entropy search on classic and forgetful chose these.
SCRIPT = Script(
    fighting=Weights(2.2, 0.89, 0.66, 5.1, 3.6, 27.0, 0.22, 0.19, 7.1, 5.1),
    mending=Weights(0.2, -0.021, 1.4, 24.0, 9.2, 25.0, -0.086, 0.15, 2.3, 22.0),
    linger=Urge(-0.77, 0.95, -1.4, -1.3, -0.87, 0.29),
    touch=(
        Urge(2.9, 0.22, -0.29, -0.46, 2.2, 0.15),
        Urge(0.48, 0.84, -0.098, 1.3, 0.54, -0.47),
        Urge(-0.65, -0.78, 0.13, -1.5, -0.52, -0.23),
        Urge(-3.0, -0.56, 0.062, -1.2, 0.1, -0.17),
    ),
    curiosity=Urge(1.3, 0.15, -0.21, -1.7, -0.56, 1.3),
    camp=Urge(-1.9, 3.4, 1.5, -0.2, 0.65, 0.85),
    caution=Urge(1.1, 0.74, 0.78, 0.75, 0.73, 1.1),
    greed=(
        Urge(1.7, 0.44, -0.49, 2.6, -0.54, -1.4),
        Urge(1.1, 0.16, -0.45, 0.52, -0.086, 1.2),
        Urge(0.41, 0.36, -0.86, -0.038, 0.6, 1.1),
        Urge(-0.48, 0.24, 1.2, -0.38, 1.2, -1.4),
    ),
    bearer=(
        Fit(-1.8, 0.62, -0.44, 0.42, -0.029, 0.022),
        Fit(-1.3, 0.38, 0.093, -0.59, -0.61, 0.78),
        Fit(1.1, -0.58, -0.37, 0.11, 1.2, 1.1),
    ),
)


@rule
def play_randomly(seen: Observation, mask: Mask, mind: Mind) -> int:
    for action in range(LEAVE, len(mask)):
        if mask[action]:
            return roll_weighted(mind.dice, mask)
    return combat.play_randomly(seen.battle, mask, mind)


@large_rule
def play_by_script(seen: Observation, mask: Mask, mind: Mind) -> int:
    return follow(seen, mask, mind, SCRIPT)


@rule
def follow(seen: Observation, mask: Mask, mind: Mind, script: Script) -> int:
    """The mind remembers each kind of curio's effect."""
    for kind in range(CURIO_KINDS):
        for effect in range(1, CURIO_KINDS + 1):
            if seen.proved[kind] == PROVED[effect]:
                mind.memory[kind] = effect
    if seen.at_curio:
        return TOUCH if worth_of_touching(seen, mind, script) > 0 else LEAVE
    if seen.at_camp:
        return CAMP if felt(script.camp, seen) > 0 else PRESS_ON
    if seen.at_doors:
        return FIRST_DOOR + best_door(seen, script)
    if seen.at_trinket:
        return FIRST_BEARER + best_bearer(seen, script)
    is_mending = not seen.battle.enemies[1].stats.present and (seen.calm > 0 or felt(script.linger, seen) > 0)
    return best_by(seen.battle, mask, script.mending if is_mending else script.fighting)


@large_rule
def felt(urge: Urge, seen: Observation) -> float:
    living = hurt = stress = 0.0
    for hero in seen.battle.allies:
        if hero.stats.present:
            living, hurt, stress = living + 1, hurt + 1 - unscaled(hero.health, 1), stress + unscaled(hero.stress, 1)
    party = (urge.hurt * hurt + urge.stress * stress) / max(living, 1.0) + urge.fallen * (1 - living / RANKS)
    return urge.base + party + urge.depth * unscaled(seen.depth, 1) + urge.firewood * unscaled(seen.firewood, 1)


@rule
def worth_of_touching(seen: Observation, mind: Mind, script: Script) -> float:
    """An untried kind may have any effect that no other has proved to have."""
    taken = 0
    for kind in range(CURIO_KINDS):
        if seen.curio[kind] and mind.memory[kind] != UNTRIED:
            return felt(script.touch[mind.memory[kind] - 1], seen)
        taken |= 1 << mind.memory[kind]
    total, best, count = 0.0, 0.0, 0
    for effect in range(1, CURIO_KINDS + 1):
        if not taken >> effect & 1:
            worth = felt(script.touch[effect - 1], seen)
            total, best, count = total + worth, max(best, worth), count + 1
    return (total + best * felt(script.curiosity, seen)) / max(count, 1)


@rule
def best_door(seen: Observation, script: Script) -> int:
    best, best_worth = 0, 0.0
    for i in range(DOORS):
        door, worth = seen.doors.each[i], 0.0
        for gift, amount in enumerate((door.prize.firewood, door.prize.damage, door.prize.prot, door.prize.speed)):
            worth += felt(script.greed[gift], seen) * unscaled(amount, 1)
        worth -= felt(script.caution, seen) * danger(door)
        if i == 0 or worth > best_worth:
            best, best_worth = i, worth
    return best


@rule
def danger(door: SeenDoor) -> float:
    """What its monsters deal while they are killed from the front."""
    toughness = harm = 0.0
    for monster in door.monsters:
        toughness += unscaled(monster.hp, 1) / max(1 - unscaled(monster.prot, 1), 0.1)
        harm += toughness * unscaled(monster.damage, 1)
    return harm


@rule
def best_bearer(seen: Observation, script: Script) -> int:
    best, best_worth = 0, 0.0
    for place in range(RANKS):
        hero, worth = seen.battle.allies[place], 0.0
        for gift, amount in enumerate((seen.prize.damage, seen.prize.prot, seen.prize.speed)):
            worth += suits(script.bearer[gift], hero, place) * unscaled(amount, 1)
        if place == 0 or (hero.stats.present and worth > best_worth):
            best, best_worth = place, worth
    return best


@rule
def suits(fit: Fit, hero: SeenUnit, place: int) -> float:
    worth = fit.rank * place / RANKS + fit.damage * unscaled(hero.stats.damage_max, 1)
    worth += fit.max_hp * unscaled(hero.stats.max_hp, 1) + fit.speed * unscaled(hero.stats.speed, 1)
    return worth + fit.prot * unscaled(hero.prot, 1) + fit.stress * unscaled(hero.stress, 1)
