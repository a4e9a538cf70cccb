"""The solver against known answers, and against play."""

import pickle
import sys
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings

from helpers import CHAMPION, ROOT, run_python
from questgym import QuestGymError
from questgym.agents import Agent, evaluate, load_agent, review, solve
from questgym.envs.core.compile.cache import cache_root
from questgym.envs.exact import model, outcomes, positions
from small_scenarios import DUEL, SHORT_DUEL, SHORT_RIDE, SMALL_RIDE, small_scenarios

solved = cache(solve)


def agrees(value, result):
    """Within four and a half standard errors. Where every episode is alike, a rare one may have been missed."""
    episodes = len(result.returns)
    return abs(value - result.mean_return) <= 4.5 * result.returns.std() / episodes**0.5 + 10 / episodes


def test_the_duel_has_the_values_that_an_independent_solver_finds():
    duel = solved(DUEL)
    assert (duel.states, round(duel.value, 6), round(duel.value_of("random"), 6)) == (5240, 0.379127, -0.399873)
    assert duel.value_of(duel.agent) == pytest.approx(duel.value, abs=1e-7)


def test_and_so_has_one_against_two():
    hp = {"crusader": {"hp": 16}, "bone_defender": {"hp": 12}}
    scenario = {"extends": "classic", "heroes": ["crusader"], "monsters": ["bone_soldier", "bone_defender"]}
    solution = solve(DUEL, scenario=scenario | {"classes": hp})
    assert (round(solution.value, 6), round(solution.value_of("random"), 6)) == (0.014122, -0.802941)


def test_pig_as_released_has_the_value_of_its_recurrence(tmp_path):
    @cache
    def best(needed, pot, turns):
        if pot >= needed or not turns:
            return float(pot >= needed)
        rolling = (best(needed, 0, turns - 1) + sum(best(needed, pot + die, turns) for die in range(2, 7))) / 6
        return max(rolling, best(needed - pot, 0, turns - 1))

    code = "from questgym.agents import *; print(solve('pig:Pig-v0').value, evaluate('optimal', 'Pig-v0').win_rate)"
    value, wins = map(float, run_python(code, tmp_path, PYTHONPATH=ROOT / "examples").stdout.split())
    assert value == pytest.approx(best(40, 0, 5), abs=1e-10)
    assert wins == pytest.approx(value, abs=0.06)


@pytest.mark.parametrize(
    ("env_id", "agent", "deterministic"),
    [(DUEL, "scripted", None), (DUEL, "pretrained", None), (DUEL, "pretrained", False), (SMALL_RIDE, "optimal", None)],
)
def test_an_exact_return_is_what_long_play_comes_to(env_id, agent, deterministic):
    value = solved(env_id).value_of(agent, deterministic=deterministic)
    assert agrees(value, evaluate(agent, env_id, 10_000, deterministic=deterministic))
    assert value <= solved(env_id).value + 1e-7


@settings(max_examples=8)
@given(small_scenarios)
def test_so_it_is_on_any_small_scenario(case):
    env_id, scenario = case
    solution = solve(env_id, scenario=scenario)
    for agent in ("random", "scripted", solution.agent):
        assert agrees(value := solution.value_of(agent), evaluate(agent, env_id, 3000, scenario=scenario))
        assert value <= solution.value + 1e-7
    assert value == pytest.approx(solution.value, abs=1e-7)


def test_and_against_another_opponent():
    options = {"scenario": SHORT_DUEL, "opponent": "scripted"}
    solution = solve(DUEL, **options)
    assert agrees(solution.value, evaluate("optimal", DUEL, 10_000, **options))


def test_an_agent_that_reads_the_clock_and_never_finishes_is_followed_to_the_limit():
    scenario = SHORT_RIDE | {"max_steps": 10}
    clock = gym.make(SMALL_RIDE).unwrapped.feature_names.index("time_used")

    def tires(obs, mask):
        return int(mask.argmax()) if obs[clock] < 0.35 else int(mask.argmin())

    solution = solve(SMALL_RIDE, scenario=scenario)
    assert solution.value_of(lambda obs, mask: 11) == pytest.approx(10 * -0.02)
    assert agrees(solution.value_of(tires), evaluate(tires, SMALL_RIDE, 3000, scenario=scenario))


def test_the_small_ride_is_small_and_each_of_its_parts_matters():
    ride = solved(SMALL_RIDE)
    assert ride.states < 50_000
    assert ride.value - ride.value_of("scripted") > 0.05
    for change in ({"player": {"run_chance": 0}}, {"spaces": {"shrine_percent": 0}}, {"weapons": {"types": 1}}):
        assert abs(solve(SMALL_RIDE, scenario={"extends": "small"} | change).value - ride.value) > 0.02


def test_optimal_does_not_know_a_hidden_immunity():
    envs, agent = gym.make_vec(SMALL_RIDE, 256), solved(SMALL_RIDE).agent
    (obs, info), redrawn = envs.reset(seed=0), 0
    for step in range(12):
        state = envs.get_state()
        envs.set_state(state, seed=step)
        other = envs.get_state()
        redrawn += (state["state"]["enemy"]["immunity"] != other["state"]["enemy"]["immunity"]).sum()
        actions = agent.act(obs, info["action_mask"], state)
        assert (actions == agent.act(obs, info["action_mask"], other)).all()
        obs, *_, info = envs.step(actions)
    assert redrawn > 50


@pytest.mark.parametrize("env_id", [DUEL, SMALL_RIDE])
def test_optimal_plays_from_the_observation_alone_and_after_pickling(env_id):
    env = gym.make(env_id, scenario=SHORT_DUEL if env_id == DUEL else SHORT_RIDE)
    agent = pickle.loads(pickle.dumps(load_agent("optimal", env)))
    for seed in range(10):
        (obs, info), over = env.reset(seed=seed), False
        while not over:
            action = agent.act(obs, info["action_mask"])
            assert action == agent.act(obs, info["action_mask"], env.unwrapped.get_state())
            obs, _, over, _, info = env.step(action)


def test_optimal_refuses_another_scenario_and_the_other_seat():
    with pytest.raises(QuestGymError, match="solved for another scenario"):
        evaluate(solved(DUEL).agent, DUEL, 5, scenario=SHORT_DUEL)
    with pytest.raises(QuestGymError, match="only the first seat"):
        evaluate("random", DUEL, 5, opponent="optimal")


def test_a_solution_is_kept_and_a_damaged_one_is_made_again():
    scenario, shares = SHORT_DUEL | {"max_rounds": 77}, []
    first = solve(DUEL, scenario=scenario)
    assert (solve(DUEL, scenario=scenario, progress=shares.append).value, shares) == (first.value, [])
    for path in cache_root().rglob("solution-*.npz"):
        if np.float64(first.value).tobytes() in path.read_bytes():
            path.write_bytes(path.read_bytes()[:-40])
    assert (solve(DUEL, scenario=scenario, progress=shares.append).value, bool(shares)) == (first.value, True)


class Remembers(Agent):
    turn = 0

    def act(self, obs, mask, state=None):
        self.turn += 1
        return mask.argmax(axis=-1) if self.turn % 2 else mask.argmin(axis=-1)


class TiresAfterTwoMoves(Agent):
    def reset(self, seeds):
        self.moves, self.script = 0, load_agent("scripted", DUEL)

    def act(self, obs, mask, state=None):
        self.moves += 1
        return self.script.act(obs, mask) if self.moves <= 2 else mask.shape[-1] - 1 - mask[..., ::-1].argmax(axis=-1)


def rarely_random(obs, mask):
    return np.random.choice(np.flatnonzero(mask)) if np.random.random() < 0.01 else mask.argmax()


@pytest.mark.parametrize("agent", [Remembers(), TiresAfterTwoMoves(), rarely_random])
def test_an_agent_with_a_memory_or_chance_of_its_own_gets_a_sampled_grade(agent):
    grade = solved(DUEL).grade(agent)
    assert grade.interval[0] < grade.mean_return < grade.interval[1]
    assert agrees(grade.mean_return, evaluate(agent, DUEL, 300, seed=1))


def test_and_no_exact_value():
    with pytest.raises(QuestGymError, match="memory or chance of its own"):
        solved(DUEL).value_of(TiresAfterTwoMoves())


@pytest.mark.parametrize(
    ("changes", "best"),
    [({"max_rounds": 6}, 0.184665), ({"max_rounds": 2, "classes": {"crusader": {"hp": 5}}}, -0.063362)],
)
def test_the_limit_is_part_of_the_game(changes, best):
    scenario = {"extends": "duel"} | changes
    solution = solve(DUEL, scenario=scenario)
    assert solution.value == pytest.approx(solution.value_of("optimal"), abs=1e-8) == pytest.approx(best, abs=1e-6)
    assert agrees(solution.value, evaluate("optimal", DUEL, 20_000, scenario=scenario))
    assert all(review("optimal", DUEL, seed, exact=True, scenario=scenario).lost < 1e-8 for seed in range(10))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_under_a_cap_on_memory_many_solutions_fit_and_too_large_a_rollout_is_refused(tmp_path):
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
from questgym import QuestGymError
from questgym.agents import solve
from questgym.train import train
kept = [solve({DUEL!r}, scenario={SHORT_DUEL!r}) for _ in range(6)]
print(len({{each.value_of("random") for each in kept}}))
try:
    train("combat", settings={{"games": 65536, "steps_per_update": 4096}})
except QuestGymError as error:
    print(error)
"""
    assert run_python(code, tmp_path).stdout.startswith("1\na rollout of 268,435,456 steps does not fit in memory")


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [(positions, "_MAX_CHANGES", "its positions fill"), (model, "MAX_RUNS", "listing it runs the rules over")],
)
def test_past_a_limit_it_says_how_far_it_got_and_what_to_shrink(module, limit, words, monkeypatch):
    monkeypatch.setattr(module, limit, 2000)
    with pytest.raises(QuestGymError, match=rf"too large to solve: {words}.*positions found: \d.*lower their hp"):
        solve(DUEL, scenario={"extends": "duel", "max_rounds": 78})


@pytest.mark.parametrize(
    ("env_id", "options", "words"),
    [
        (CHAMPION, {}, f"the dice of one step can fall in over {outcomes.MAX_SCRIPTS:,} ways"),
        (DUEL, {"opponent": "pretrained"}, "only against random or scripted"),
        (SMALL_RIDE, {"opponent": "random"}, "takes no opponent"),
        (DUEL, {"max_episode_steps": 5}, "takes no max_episode_steps"),
    ],
)
def test_what_cannot_be_solved_is_refused(env_id, options, words):
    with pytest.raises(QuestGymError, match=words):
        solve(env_id, **options)


def test_a_long_solve_tells_its_progress():
    shares = []
    solve(DUEL, scenario={"extends": "duel", "max_rounds": 79}, progress=shares.append).value_of("random")
    assert len(shares) > 3
    assert 0 <= min(shares) < max(shares) <= 1
