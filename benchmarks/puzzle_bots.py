"""How far fixed replies, one-line rules and `scripted` get on the puzzles: exactly, from `random` to the optimum.

Usage: python benchmarks/puzzle_bots.py [SPLIT]
"""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from questgym.agents import Agent, solve

ENV_ID = "questgym/DarkestCombatPuzzles-v0"
SLOTS, RANKS = np.arange(4), 4


class Sight:
    """What a rule may go by. A skill's figures have a column for each slot."""

    def __init__(self, features: dict[str, Any]) -> None:
        def skills(name: str) -> Any:
            return np.stack([features[f"skill_{slot + 1}_{name}"] for slot in SLOTS], axis=1)

        def one(name: str) -> Any:
            return features[name][:, None]

        self.monster_hp, self.own_hp = 50 * one("enemy_1_hp"), 50 * one("ally_1_hp")
        self.is_bleeding, self.is_guarded = one("enemy_1_due_1") > 0, one("ally_1_buff_rounds") > 0
        self.bash, self.gash, self.mend = skills("stun") > 0, skills("bleed") > 0, skills("heal_max") > 0
        self.gamble, self.guard = skills("damage_mod") > 0, skills("buff_prot") > 0
        self.strike = (skills("damage_mod") == 0) & (skills("accuracy") > 0)
        self.hit = np.clip(skills("accuracy") - one("enemy_1_dodge"), 0, 1)
        roll = 10 * (one("ally_1_damage_min") + one("ally_1_damage_max"))
        self.blow = self.hit * roll * (1 + skills("damage_mod")) * (1 - one("enemy_1_prot"))
        self.harm = self.blow + self.hit * 3 * 20 * skills("bleed") * (1 - one("enemy_1_bleed_resist"))


FIRST = 1000
RULES = {
    **{f"always reply {slot + 1}": lambda it, slot=slot: 0 * it.hit + (slot == SLOTS) for slot in SLOTS},
    **{
        f"always {name}, or else strike": lambda it, name=name: 2 * getattr(it, name) + it.strike
        for name in ("strike", "gamble", "bash", "gash", "mend", "guard")
    },
    "the hardest blow on average": lambda it: it.blow,
    "the most harm on average, bleed included": lambda it: it.harm,
    "strike at 8 HP or less, else bash": lambda it: 2 * it.bash * (it.monster_hp > 8) + it.strike,
    "bash, or else the most harm": lambda it: FIRST * it.bash + it.harm,
    "gash unless it bleeds, else the hardest blow": lambda it: FIRST * it.gash * ~it.is_bleeding + it.blow,
    "guard unless guarded, else the most harm": lambda it: FIRST * it.guard * ~it.is_guarded + it.harm,
    "mend at 0 HP, else the most harm": lambda it: FIRST * it.mend * (it.own_hp == 0) + it.harm,
}


class Rule(Agent):
    """It uses the skill that its rule rates highest, on the front monster."""

    def __init__(self, rate: Callable[[Sight], Any]) -> None:
        self.rate, self.features = rate, gymnasium.make("questgym/DarkestCombat-v0").unwrapped.features

    def act(self, obs: Any, mask: Any) -> Any:
        return RANKS * self.rate(Sight(self.features(obs))).argmax(axis=1)


if __name__ == "__main__":
    solution = solve(ENV_ID, split=sys.argv[1] if sys.argv[1:] else "test")
    at_random = solution.value_of("random")
    print(f"random {at_random:.3f}, the optimum {solution.value:.3f}")
    for name, agent in {"scripted": "scripted", **{name: Rule(rate) for name, rate in RULES.items()}}.items():
        value = solution.value_of(agent)
        print(f"{name}: {value:.3f}, {(value - at_random) / (solution.value - at_random):.0%} of the way", flush=True)
