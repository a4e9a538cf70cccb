"""Scenarios that are solved in a moment, with each mechanic in some of them."""

from hypothesis import strategies as st

DUEL, SMALL_RIDE = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
SHORT_DUEL = {"extends": "duel", "classes": {"crusader": {"hp": 6}, "bone_soldier": {"hp": 9}}}
SHORT_RIDE = {"extends": "small", "board": "SWG*E", "player": {"hp": 3}, "enemies": {"hp_per_xp": 2}}


@st.composite
def battles(draw):
    from questgym.envs.core.scenario.loading import load_scenario
    from questgym.envs.darkest_combat.game import GAME

    classes = load_scenario(GAME, "gauntlet").classes
    heroes, monsters = ([key for key in classes if classes[key].kind == kind] for kind in ("hero", "monster"))
    teams = {
        "heroes": [draw(st.sampled_from(heroes))],
        "monsters": draw(st.lists(st.sampled_from(monsters), min_size=1, max_size=2)),
    }
    calm = {"skills": {}}
    changes = {key: calm | {"hp": draw(st.integers(1, 4))} for team in teams.values() for key in team}
    return DUEL, teams | {"extends": "duel", "classes": changes, "max_rounds": draw(st.sampled_from([2, 100]))}


@st.composite
def rides(draw):
    between = st.integers
    return SMALL_RIDE, {
        "extends": "small",
        "board": "S" + "".join(draw(st.permutations(["*", "E", draw(st.sampled_from("CGW*"))]))),
        "max_steps": draw(st.sampled_from([6, 40])),
        "player": {"hp": draw(between(1, 3)), "attack_die": draw(between(1, 2)), "run_chance": draw(between(0, 100))},
        "weapons": {"types": draw(between(1, 2))},
        "enemies": {"hp_per_xp": draw(between(1, 3)), "strike_die": draw(between(1, 2))},
    }


small_scenarios = st.one_of(battles(), rides())
