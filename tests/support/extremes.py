"""For each game, scenarios at the ends of the accepted ranges, and how to stall in it."""


def _combat(hp, chance, damage, speed, modifier, prot, **top):
    figures = {"hp": hp, "dodge": -chance, "prot": prot, "speed": speed, "accuracy_mod": chance, "crit": chance}
    figures |= {"damage": [damage, damage], "stun_resist": -chance}
    skills = {
        "stunning_blow": {"damage_mod": modifier, "accuracy": chance, "crit_mod": chance, "stun": {"base": 500}},
        "bulwark_of_faith": {"buff": {"prot": modifier // 10, "rounds": 100}, "heal": [0, damage], "advance": -3},
    }
    crusader = {**figures, "death_blow_resist": chance, "skills": skills}
    return {"extends": "classic", "classes": {"crusader": crusader, "bone_soldier": figures}, **top}


def _expedition(strength, change, firewood, battle):
    effect = {"heal": change, "stress": -2 * change, "damage": change, "prot": change, "speed": change}
    curios = dict.fromkeys(("strong_good", "mild_good", "mild_bad", "strong_bad"), effect)
    doors = {name: {"strength": strength, "prizes": ["all"]} for name in ("easy", "middle", "hard")}
    prizes = {"all": {"firewood": firewood, "damage": 100, "prot": 100, "speed": 100}}
    dungeon = {"rooms": [strength] * 4, "firewood": firewood, "dread": {"from_round": 1, "stress": 100 - change}}
    return battle | dungeon | {"camp": effect, "curios": curios, "doors": doors, "prizes": prizes}


def _escape(board, hp, xp, die, percent, modifier, **top):
    player = {"hp": hp, "xp": xp, "knife_modifier": modifier, "travel_die": die, "attack_die": die}
    potion = {"hp": hp}
    return {
        "extends": "classic",
        "board": board,
        "player": {**player, "run_chance": percent},
        "spaces": {"shrine_percent": percent // 10, "well_xp": max(xp, 1), "exit_xp": 1_000_000},
        "weapons": {"modifier": [modifier, modifier]},
        "items": {"bag_slots": 0, "bag_growth": min(die, 99), "small_potion": potion, "large_potion": potion},
        "enemies": {"hp_per_xp": die, "strike_die": die, "kill_xp_percent": 10 * percent},
        **top,
    }


def _arena(size, speed, reach, blow, damage, hp, cost, tower_size, seconds):
    shared = {"hp": hp, "damage": damage, "range": reach, "seconds_per_blow": blow}
    unit = {**shared, "elixir": cost, "size": size, "speed": speed, "sight": reach, "attacks": "anything"}
    return {
        "extends": "classic",
        "seconds": seconds,
        "elixir": {"start": 100, "max": 100, "seconds_each": blow},
        "units": dict.fromkeys(("swordsman", "archer", "giant"), unit),
        "towers": {tower: {**shared, "size": tower_size} for tower in ("princess", "king")},
    }


EXTREMES = {
    "arena": [
        _arena(1.9, 8, 0, 0.05, 0, 100_000, 0, 4, 25),
        _arena(0.3, 0.2, 40, 0.05, 100_000, 1, 100, 1, 5),
        _arena(0.3, 8, 0, 60, 1, 1, 0, 1, 25),
    ],
    "escape": [
        _escape("SW" + "*" * 59 + "CGE", 9999, 999_999, 100, 100, 99),
        _escape("*WES*", 1, 0, 1, 0, 0, max_steps=5),
        _escape("SWCE", 1, 1_000_000, 100, 100, 0, step_cost=1),
    ],
    "combat": [
        _combat(9999, 500, 999, 100, 1000, -500),
        _combat(1, -500, 0, -100, -100, 500, max_rounds=3),
        _combat(1, 500, 999, 0, 0, 0, heroes=["vestal"], monsters=["bone_soldier"]),
    ],
    "expedition": [
        _expedition(1000, 100, 99, _combat(9999, 500, 999, 100, 1000, -500)),
        _expedition(1, 100, 99, _combat(1, -500, 0, -100, -100, 500, max_rounds=3)),
        _expedition(1, -100, 0, _combat(1, 500, 999, 0, 0, 0, heroes=["vestal"], monsters=["bone_soldier"])),
    ],
    "standoff": [{"rounds": 1}, {"rounds": 50}],
}

# A scenario in which nobody can win before time runs out, for the games that have a time limit.
ENDLESS = {
    "expedition": {
        "extends": "classic",
        "heroes": ["vestal"],
        "monsters": ["bone_defender"],
        "dread": {"stress": 0},
        "classes": {"vestal": {"hp": 9999}, "bone_defender": {"hp": 9999}},
    },
    "escape": {"extends": "classic", "board": "SWWE", "events": {"enemy": 0}, "spaces": {"exit_xp": 1_000_000}},
    "combat": {
        "extends": "classic",
        "classes": {"crusader": {"hp": 9999}, "vestal": {"hp": 9999}, "bone_defender": {"hp": 9999}},
    },
}

# Games whose rules roll no dice, so that only a built-in opponent makes one seed differ from another.
NO_CHANCE = {"arena"}
