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


EXTREMES = {
    "combat": [
        _combat(9999, 500, 999, 100, 1000, -500),
        _combat(1, -500, 0, -100, -100, 500, max_rounds=3),
        _combat(1, 500, 999, 0, 0, 0, heroes=["vestal"], monsters=["bone_soldier"]),
    ],
    "standoff": [{"rounds": 1}, {"rounds": 50}],
}

# A scenario in which nobody can win before time runs out, for the games that have a time limit.
ENDLESS = {
    "combat": {
        "extends": "classic",
        "classes": {"crusader": {"hp": 9999}, "vestal": {"hp": 9999}, "bone_defender": {"hp": 9999}},
    },
}
