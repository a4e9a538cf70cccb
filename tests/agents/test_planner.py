import gymnasium as gym
import numpy as np
import pettingzoo
import pytest

from helpers import CHAMPION, CLASSIC, IDS, every_game, every_two_player_id, legal_actions
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.playouts import Playouts

QUICK = "planner:8"


def positions(env_id, games=12, steps=20, **options):
    envs, rng = gym.make_vec(env_id, games, **options), np.random.default_rng(0)
    envs.reset(seed=0)
    for _ in range(steps):
        observations, *_, info = envs.step(legal_actions(envs.action_masks(), rng))
    for _ in range(12):  # Long enough for elixir to build up.
        observations, *_, info = envs.step(envs.action_masks().argmax(axis=1))
    return envs, observations, info["action_mask"]


@pytest.mark.parametrize("env_id", [each for each in IDS if "Gauntlet" not in each])
def test_it_cannot_read_the_future(env_id):
    """States that differ in their dice, hidden facts and opponents' minds, and in nothing else, are searched alike."""
    envs, observations, masks = positions(env_id)
    real, live = envs.get_state(), np.flatnonzero(masks.sum(axis=1) > 1)

    def search():
        (copies := Batch(envs.task, envs.num_envs)).load(envs.get_state(), None)
        values = [Playouts(copies, 0).returns(row, np.flatnonzero(masks[row])[:3], np.arange(4), 6) for row in live]
        return np.concatenate(values), load_agent(QUICK, envs, seed=0).act(observations, masks, envs.get_state())

    expected = search()
    assert np.ptp(expected[0]) > 0
    for seed in (1, 2, 3):
        envs.set_state(real, seed)
        assert not np.any(envs.get_state()["state"]["dice"] == real["state"]["dice"])
        for found, wanted in zip(search(), expected, strict=True):
            assert np.array_equal(found, wanted)


def test_it_finds_the_treasure_no_more_often_than_chance():
    envs = gym.make_vec("tests/Standoff-v0", 600)
    observations, info = envs.reset(seed=1)
    state = envs.get_state()
    actions = load_agent("planner:40", envs, seed=0).act(observations, info["action_mask"], state)
    assert 0.25 < np.mean((actions == state["state"]["treasure"])[actions > 0]) < 0.42


@every_game
def test_it_plays_legally_leaves_the_game_alone_and_is_the_same_in_any_batch(env_id):
    results = [evaluate(QUICK, env_id, 3, batch_size=size, strict=True, max_episode_steps=25) for size in (1, 3)]
    assert results[0].action_counts == results[1].action_counts
    assert np.array_equal(results[0].returns, results[1].returns)
    envs, observations, masks = positions(env_id)
    state = envs.get_state()
    before = state.tobytes()
    load_agent(QUICK, env_id).act(observations, masks, state)
    assert state.tobytes() == before


@every_two_player_id
def test_it_can_be_the_opponent(env_id):
    assert evaluate("random", env_id, 2, opponent=QUICK, strict=True, max_episode_steps=15).episodes == 2


def test_it_beats_its_guide_and_a_larger_budget_helps():
    guide, poor, rich = (evaluate(name, "tests/Standoff-v0", 150) for name in ("random", "planner:2", "planner:200"))
    assert rich.mean_return_ci[0] > max(guide.mean_return_ci[1], poor.mean_return)


def test_in_a_simultaneous_game_it_knows_its_seat_by_what_it_is_shown(monkeypatch):
    env, searched, real = pettingzoo.make("parallel", "questgym/CrashLoyal-v1"), [], Playouts.returns
    monkeypatch.setattr(Playouts, "returns", lambda self, *given: searched.append(self.seat) or real(self, *given))
    env.reset(seed=0)
    seen, planner = env.step({"south_0": 31, "north_0": 0})[0], load_agent(QUICK, env)
    for seat, name in enumerate(env.agents):
        searched.clear()
        assert seen[name]["action_mask"][planner.act(seen[name], seen[name]["action_mask"], env.unwrapped.get_state())]
        assert set(searched) == {seat}


def test_it_takes_up_the_scenario_of_the_state_that_it_is_handed():
    options = {"max_episode_steps": 10, "scenario": "champion"}
    made_for_another = evaluate(load_agent(QUICK, CLASSIC), CLASSIC, 3, **options)
    assert made_for_another.action_counts == evaluate(QUICK, CHAMPION, 3, **options).action_counts


def test_mistakes_are_named():
    envs, observations, masks = positions(CLASSIC)
    with pytest.raises(QuestGymError, match="get_state"):
        load_agent("planner", envs).act(observations, masks)
    for spec in ("planner:0", "planner:", "planner:1.5", "planner:" + "9" * 5000):
        with pytest.raises(QuestGymError, match="budget"):
            load_agent(spec, envs)


@pytest.mark.parametrize(
    ("opponent", "modelled"), [("random", "random"), ("scripted", "scripted"), ("pretrained", "scripted")]
)
def test_its_playouts_meet_the_opponent_that_is_playing_or_else_the_guide(monkeypatch, opponent, modelled):
    met, real = set(), Playouts.returns
    monkeypatch.setattr(Playouts, "returns", lambda self, *given: met.add(self.models[1]) or real(self, *given))
    for planner in (QUICK, load_agent(QUICK, CHAMPION)):
        evaluate(planner, CHAMPION, 1, opponent=opponent, max_episode_steps=5)
    assert met == {modelled}
