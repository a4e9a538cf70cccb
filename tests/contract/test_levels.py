"""With levels, each episode is exactly the one that its scenario alone would give from that seed."""

import copy
import json
import pickle
from collections import Counter

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest

from helpers import GAUNTLET, IDS, SMALL, episode, legal_actions, same
from questgym import QuestGymError
from questgym.agents import TextAgent, compare, evaluate, make_text, review, solve, text_dataset
from questgym.envs import make_multi_vec, make_simulator, make_tabular
from questgym.envs.core.registry import REGISTRY
from questgym.envs.replays import load_replay
from questgym.train import exploit, load_run, make_sb3_env, train

DUEL = "questgym/DarkestCombatDuel-v0"
DUELS = [{"extends": "duel", "classes": {"crusader": {"hp": hp}, "bone_soldier": {"hp": 15 - hp}}} for hp in (4, 6, 9)]
LEVELS = {
    "questgym/DarkestCombat-v0": ["duel", "gauntlet", "champion"],
    "questgym/DungeonEscape-v0": ["small", "deadly"],
    "questgym/DarkestExpedition-v0": ["recall", "classic"],
    "questgym/CrashLoyal-v1": [{"extends": "classic", "seconds": seconds} for seconds in (5, 9)],
}
every_game = pytest.mark.parametrize(("env_id", "levels"), LEVELS.items(), ids=LEVELS)


def test_those_are_all_our_games():
    assert {REGISTRY[each].game.name for each in IDS if each.startswith("questgym/")} == {
        REGISTRY[each].game.name for each in LEVELS
    }


def without_level(results):
    return [(*each[:-1], {key: value for key, value in each[-1].items() if key != "level"}) for each in results]


@every_game
@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_an_episode_and_its_picture_are_its_scenarios_own(env_id, levels, render_mode):
    env, met = gym.make(env_id, levels=levels, render_mode=render_mode), set()
    for seed in range(6):
        played = episode(env, seed, 8)
        [level] = {each[-1]["level"] for each in played}
        alone = gym.make(env_id, scenario=levels[level], render_mode=render_mode)
        assert same(without_level(played), episode(alone, seed, 8))
        assert (same(env.render(), alone.render()), env.unwrapped.scenario) == (True, alone.unwrapped.scenario)
        met.add(level)
    assert len(met) > 1


@every_game
def test_and_so_is_its_text(env_id, levels):
    env = make_text(env_id, levels=levels)
    for level in (1, 0):
        alone = make_text(env_id, scenario=levels[level])
        (turn, info), (its_turn, _) = env.reset(seed=5, options={"level": level}), alone.reset(seed=5)
        assert (turn, info["level"], env.instructions) == (its_turn, level, alone.instructions)
        assert env.step("1")[:2] == alone.step("1")[:2]


@every_game
def test_a_batch_draws_a_level_for_each_episode_as_single_environments_do(env_id, levels):
    made = {"levels": levels, "max_episode_steps": 3}
    ours = gym.make_vec(env_id, 4, threads=2, **made)
    theirs = gym.make_vec(env_id, 4, vectorization_mode="sync", **made)
    rng, told = np.random.default_rng(0), ours.reset(seed=[0, 1, 2, 3])
    assert same(told, theirs.reset(seed=[0, 1, 2, 3]))
    for _ in range(20):
        actions = legal_actions(told[-1]["action_mask"], rng)
        told = ours.step(actions)
        assert same(told, theirs.step(actions))
        ours = pickle.loads(pickle.dumps(ours))


def test_levels_are_drawn_evenly_and_a_chosen_one_holds_for_one_episode():
    envs = gym.make_vec(DUEL, 3000, levels=DUELS)
    assert np.bincount(drawn := envs.reset(seed=0)[1]["level"]) == pytest.approx([1000] * 3, abs=90)
    assert same(make_simulator(DUEL, levels=DUELS).reset(envs.get_state()["seed"]).level, drawn)
    assert set(envs.reset(seed=0, options={"level": 2})[1]["level"]) == {2}
    assert set(envs.reset()[1]["level"]) == {0, 1, 2}


def test_every_form_takes_a_level():
    wanted, sb3 = [2, 0], make_sb3_env(DUEL, 2, levels=DUELS)
    assert gym.make_vec(DUEL, 2, levels=DUELS).reset(options={"level": wanted})[1]["level"].tolist() == wanted
    assert make_multi_vec(DUEL, 2, levels=DUELS).reset(options={"level": wanted})[1]["level"][:, 1].tolist() == wanted
    assert make_simulator(DUEL, levels=DUELS).reset([0, 0], level=wanted).level.tolist() == wanted
    sb3.set_options([{"level": each} for each in wanted])
    sb3.reset()
    assert [each["level"] for each in sb3.reset_infos] == wanted
    sb3.set_attr("levels", DUELS[:1])
    assert (sb3.step(np.zeros(2, int))[2].all(), [each["level"] for each in sb3.reset_infos]) == (True, [0, 0])
    (turns := pettingzoo.make("aec", DUEL, levels=DUELS)).reset(options={"level": 1})
    assert turns.last()[-1]["level"] == 1


def test_a_state_goes_to_any_environment_that_has_its_scenario():
    env = gym.make(DUEL, levels=DUELS).unwrapped
    (obs, _), state = env.reset(seed=0, options={"level": 2}), env.get_state()
    for keywords, level in (({"scenario": DUELS[2]}, None), ({"levels": DUELS[::-1]}, 0)):
        again, info = gym.make(DUEL, **keywords).unwrapped.set_state(state)
        assert (same(again, obs), info.get("level")) == (True, level)
    with pytest.raises(QuestGymError, match="another scenario"):
        gym.make(DUEL, levels=DUELS[:2]).unwrapped.set_state(state)
    made = gym.make(DUEL, levels=DUELS)
    assert gym.make(gym.envs.registration.EnvSpec.from_json(made.spec.to_json())).unwrapped.levels == env.levels
    assert copy.deepcopy(env).scenario == env.levels[2]


def by_its_instructions(chats):
    return [str(1 + len(chat[0]["content"].split("9")) % 2) for chat in chats]


@pytest.mark.parametrize("agent", ["scripted", "planner:8", "optimal", TextAgent(by_its_instructions)])
def test_a_score_is_that_of_each_level_alone_on_its_seeds(agent):
    result = evaluate(agent, DUEL, 12, levels=DUELS)
    parts = [evaluate(agent, DUEL, seeds=result.seeds[result.levels == i], scenario=it) for i, it in enumerate(DUELS)]
    assert [result.returns[result.levels == i].tolist() for i in range(3)] == [it.returns.tolist() for it in parts]


@every_game
def test_habits_and_defeats_are_told_in_each_levels_own_words(env_id, levels):
    result = compare(["random"], env_id, 16, levels=levels, max_episode_steps=100).results["random"]
    seeds = [result.seeds[result.levels == i] for i in range(len(levels))]
    parts = [
        evaluate("random", env_id, seeds=own, scenario=it, max_episode_steps=100)
        for own, it in zip(seeds, levels, strict=True)
    ]
    for name in ("habits", "defeats", "action_counts"):
        assert +Counter(getattr(result, name)) == sum((Counter(getattr(it, name)) for it in parts), Counter())


def test_the_solver_reviews_and_grades_go_level_by_level(tmp_path):
    solution, parts = solve(DUEL, levels=DUELS), [solve(DUEL, scenario=each) for each in DUELS]
    assert solution.value == pytest.approx(np.mean([each.value for each in parts]))
    assert solution.value_of("scripted") == pytest.approx(np.mean([each.value_of("scripted") for each in parts]))
    env = make_text(DUEL, levels=DUELS, graded=True)
    for seed in range(4):
        level = env.reset(seed=seed)[1]["level"]
        values = solution.action_values(env.get_state())
        assert values == parts[level].action_values(env.get_state())
        assert env.step("Smite")[-1]["regret"] == pytest.approx(max(values.values()) - values[0])
    ours, alone = (
        review("random", DUEL, 3, exact=True, **each) for each in ({"levels": DUELS}, {"scenario": DUELS[level]})
    )
    assert (ours.lost, ours.expected) == (alone.lost, alone.expected)
    text_dataset(DUEL, tmp_path, episodes=12, levels=DUELS)
    rows = list(map(json.loads, (line for path in tmp_path.iterdir() for line in path.read_text().splitlines())))
    assert {(row["level"], row["prompt"][0]["content"]) for row in rows} == {
        (i, make_text(DUEL, scenario=each).instructions) for i, each in enumerate(DUELS)
    }


@pytest.mark.parametrize("learner", ["native", "sb3"])
def test_a_run_records_its_levels_and_goes_on_only_with_them(tmp_path, learner):
    levels = [*DUELS, "gauntlet"]
    run = train(DUEL, steps=256, settings=SMALL, learner=learner, levels=levels, out=tmp_path)
    assert load_run(tmp_path).task.levels == gym.make(DUEL, levels=levels, split="train").unwrapped.levels
    assert run.settings.get("inputs", "all") == "all"
    assert "(4 levels)" in evaluate(tmp_path, DUEL, 2).notes[0]
    assert train(DUEL, steps=512, resume=True, out=tmp_path).task == run.task
    for other in ({"levels": DUELS}, {"scenario": "duel"}):
        with pytest.raises(QuestGymError, match="another scenario"):
            train(DUEL, steps=768, resume=True, out=tmp_path, **other)


def test_an_exploits_replay_holds_its_level(tmp_path):
    levels = LEVELS["questgym/CrashLoyal-v1"]
    found = exploit("idle", "arena", steps=1, runs=1, episodes=4, levels=levels, out=tmp_path)
    replay, worst = load_replay(tmp_path / "replay.json"), found.worst_case
    assert replay.task.scenario.seconds == levels[worst.levels[worst.seeds == replay.seed].item()]["seconds"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gym.make(DUEL, levels=[]), "1 to 20,000 scenarios"),
        (lambda: gym.make(DUEL, levels=iter(int, 1)), "1 to 20,000 scenarios"),
        (lambda: gym.make(DUEL, levels="duel"), "a list of scenarios"),
        (lambda: gym.make(DUEL, levels=["duel", "duell"]), "level 1: unknown scenario"),
        (lambda: gym.make(GAUNTLET, levels=DUELS, scenario="duel"), "not both"),
        (lambda: gym.make(DUEL, levels=DUELS).reset(options={"level": 3}), "level must be a whole number, 0 to 2"),
        (lambda: gym.make_vec(DUEL, 2, levels=DUELS).reset(options={"level": [1]}), "one level for each of 2"),
        (lambda: gym.make(DUEL).reset(options={"level": 0}), "made with levels="),
        (lambda: make_tabular(DUEL, levels=DUELS), "give a scenario in place of levels"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(QuestGymError, match=message):
        call()
