"""Combat as an environment: rewards, limits, the observation, and the known answers."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fight import CRUSADER, DEFENDER, DEFENDER_2, SOLDIER, VESTAL, VESTAL_2, Fight
from helpers import CHAMPION, CLASSIC, episode, legal_actions
from questgym.agents import evaluate, load_agent
from questgym.envs.darkest_combat.state import PASS, Outcome

SUDDEN_DEATH = {
    "extends": "champion",
    "heroes": ["vestal"],
    "classes": {
        "vestal": {"hp": 1, "speed": -100, "dodge": -100, "death_blow_resist": -1},
    },
    "monsters": ["bone_soldier"] * 4,
}


def rounds_of(result):
    signs = (result.outcomes == "win").astype(int) - (result.outcomes == "loss")
    return (signs - result.returns) * 100


def test_known_answers_for_random_play_on_classic():
    """Each bound is about four standard errors of the difference between this sample and the reference's 25,000."""
    result = evaluate("random", CLASSIC, 25_000)
    assert result.win_rate == pytest.approx(0.9992, abs=0.0008)
    assert rounds_of(result).mean() == pytest.approx(18.46, abs=0.17)
    assert rounds_of(result).std() == pytest.approx(4.8, abs=0.2)
    assert result.mean_length == pytest.approx(67.4, abs=0.6)


def test_known_answers_for_random_play_on_champion():
    result = evaluate("random", CHAMPION, 25_000)
    assert result.win_rate == pytest.approx(0.024, abs=0.005)
    assert rounds_of(result).mean() == pytest.approx(19.89, abs=0.33)
    assert result.mean_length == pytest.approx(54.7, abs=1.0)


def test_scripted_clears_its_marks_without_an_illegal_action():
    assert evaluate("scripted", CLASSIC, 3000, strict=True).mean_return_ci[0] > 0.90
    assert evaluate("scripted", CHAMPION, 3000, strict=True).win_rate_ci[0] > 0.75


def test_scripted_also_plays_the_monsters_better_than_random():
    assert evaluate("scripted", CHAMPION, 500, opponent="scripted").win_rate < 0.7


@pytest.mark.parametrize(
    ("legal", "shares"),
    [
        ([0, 4, 5, 6, 17, 18], [0.45, 0.15, 0.15, 0.15, 0.05, 0.05]),
        ([0, 1, 15], [0.25, 0.25, 0.5]),
        ([16, 17, 19], [1 / 3] * 3),
        ([PASS], [1]),
    ],
)
def test_random_play_moves_one_time_in_ten_then_picks_a_slot_then_a_target(legal, shares):
    env, masks = gym.make(CLASSIC), np.zeros((40_000, 21), np.int8)
    masks[:, legal] = 1
    counts = Counter(load_agent("random", env, seed=0).act(np.zeros((40_000, *env.observation_space.shape)), masks))
    assert sorted(counts) == legal
    assert [counts[action] / 40_000 for action in legal] == pytest.approx(shares, abs=0.008)


@given(st.integers(0, 2**32), st.sampled_from([CLASSIC, CHAMPION]))
def test_rewards_are_the_outcome_less_a_hundredth_for_each_round_begun(seed, env_id):
    rounds = 0
    for _, reward, terminated, _, info in episode(gym.make(env_id), seed)[1:]:
        outcome = (1 if info["is_success"] else -1) * terminated
        assert reward == pytest.approx(outcome - 0.01 * (info["rounds"] - rounds))
        rounds = info["rounds"]


def test_the_episode_is_truncated_with_no_outcome_when_the_last_round_ends():
    steps = episode(gym.make(CLASSIC, scenario={"extends": "champion", "max_rounds": 2}), 0)[1:]
    assert (steps[-1][2:4], steps[-1][-1]["rounds"]) == ((False, True), 2)
    assert sum(step[1] for step in steps) == pytest.approx(-0.02)
    assert gym.make(CLASSIC).unwrapped.scenario.max_rounds == 200


def test_a_battle_lost_before_the_first_decision_is_reported_by_a_pass():
    env = gym.make(CLASSIC, scenario=SUDDEN_DEATH, opponent="scripted")
    _, info = env.reset(seed=0)
    assert np.flatnonzero(info["action_mask"]).tolist() == [PASS]
    _, reward, terminated, truncated, info = env.step(PASS)
    assert (reward, terminated, truncated, info["illegal_action"]) == (-1.01, True, False, False)
    assert evaluate("random", CLASSIC, 20, scenario=SUDDEN_DEATH, opponent="scripted").lengths.tolist() == [1] * 20


def test_a_hero_who_is_stunned_for_ever_runs_out_of_rounds_inside_reset_and_all_of_it_is_told():
    stunner = {"speed": 100, "damage": [0, 0], "accuracy_mod": 500, "skills": {"axeblade": False}}
    classes = {"vestal": {"stun_resist": -100}, "bone_defender": stunner}
    scenario = {"extends": "classic", "heroes": ["vestal"], "monsters": ["bone_defender"], "classes": classes}
    env = gym.make(CLASSIC, scenario=scenario, render_mode="ansi")
    env.reset(seed=0)
    assert env.step(PASS)[1:4] == (-2.0, False, True)
    assert env.render().count("Vestal is stunned and loses the turn") == 200


def test_an_illegal_action_loses_the_turn_and_does_nothing_else():
    env = pettingzoo.make("aec", CLASSIC)
    env.reset(seed=0)
    before = env.get_state().state
    env.step(PASS)
    after = env.get_state().state
    assert (after.turn, after.dice) == (before.turn + 1, before.dice)
    assert (after.units == before.units).all()
    assert env.possible_agents == ["heroes_0", "monsters_0"]


@given(st.integers(0, 2**32), st.sampled_from([CLASSIC, CHAMPION]))
def test_lines_stay_closed_up_and_hp_in_range_under_any_actions(seed, env_id):
    env, rng, over = gym.make(env_id).unwrapped, np.random.default_rng(seed), False
    env.reset(seed=seed)
    full = [env.scenario.classes[key].hp for key in env.scenario.heroes + env.scenario.monsters]
    while not over:
        action = rng.integers(21) if rng.random() < 0.2 else legal_actions(env.action_masks(), rng)
        over = any(env.step(action)[2:4])
        battle = env.get_state().state
        units = battle.units
        assert ((units["hp"] >= 0) & (units["hp"] <= full)).all()
        assert ((units["hp"][4:] > 0) == (units["rank"][4:] > 0)).all()
        for side, team in enumerate(battle.teams):
            assert units["rank"][team.line[: team.living]].tolist() == list(range(1, team.living + 1))
            assert np.count_nonzero(units["rank"][units["team"] == side]) == team.living
        assert (battle.outcome != Outcome.UNDECIDED) == over


def part(seen, prefix):
    return {name.removeprefix(prefix): value for name, value in seen.items() if name.startswith(prefix) and value}


def test_a_unit_is_seen_by_its_figures_and_its_condition():
    fight = Fight()
    fight.order(VESTAL, SOLDIER, CRUSADER)
    fight.use(CRUSADER, 3, 1)
    fight[CRUSADER].hp, fight[CRUSADER].stunned = 0, True
    assert part(fight.seen(), "ally_1_") == {
        **{"present": 1, "max_hp": 0.66, "dodge": 0.05, "speed": 0.1, "crit": 0.03, "damage_min": 0.3},
        **{"damage_max": 0.6, "death_blow_resist": 0.67, "stun_resist": 0.4, "prot": 0.2, "buff_rounds": 0.75},
        **{"bleed_resist": 0.3, "blight_resist": 0.3, "shove_resist": 0.4},
        **{"stunned": 1, "deaths_door": 1, "waiting": 1, "queue": 0.25},
    }
    fight[DEFENDER].hp = 11
    assert [fight.seen()[f"enemy_2_{name}"] for name in ("hp", "health", "prot", "waiting")] == [0.22, 0.5, 0.45, 0]


def test_the_acting_units_skills_are_seen_by_what_they_do():
    fight = Fight()
    fight.order(VESTAL_2, CRUSADER)
    seen = fight.seen()
    assert [seen[f"ally_{rank}_acting"] for rank in range(1, 5)] == [0, 0, 0, 1]
    assert part(seen, "skill_2_") == {
        **{"from_2": 1, "from_3": 1, "from_4": 1, "strikes_1": 1, "strikes_2": 1, "strikes_3": 1},
        **{"damage_mod": -0.75, "accuracy": 0.9, "crit_mod": 0.05, "stun": 1},
    }
    assert part(seen, "skill_3_") == {"from_3": 1, "from_4": 1, "heal_min": 0.2, "heal_max": 0.25, "on_ally": 1}
    fight.step()
    assert part(fight.seen(), "skill_4_") == {"from_1": 1, "from_2": 1, "buff_prot": 0.2, "buff_rounds": 0.75}


def test_each_team_sees_itself_first_by_rank_and_the_dead_not_at_all():
    fight = Fight()
    fight.order(CRUSADER, SOLDIER, DEFENDER_2)
    fight.kill(SOLDIER)
    heroes, monsters = fight.seen(0), fight.seen(1)
    assert not np.isnan(list(heroes.values())).any()
    assert (part(heroes, "ally_"), part(heroes, "enemy_")) == (part(monsters, "enemy_"), part(monsters, "ally_"))
    assert (heroes["enemy_1_max_hp"], heroes["enemy_3_queue"], part(heroes, "enemy_4_")) == (0.44, 0.125, {})
