"""`make_simulator` is the vector forms, as pure functions."""

import copy
import pickle
from dataclasses import fields, replace

import gymnasium as gym
import numpy as np
import pytest

from helpers import CHAMPION, CLASSIC, DEADLY, every_aec_id, every_id, legal_actions, same
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.envs import make_multi_vec, make_simulator
from search import Search

SEEDS = [3, 4, 2**70]
with_options = pytest.mark.parametrize("options", [{}, {"shaping": 2, "shaping_discount": 0.9, "max_episode_steps": 9}])


def contents(state):
    return [state.games.tobytes(), *(getattr(state, each.name).copy() for each in fields(state)[1:])]


def some_actions(masks, rng):
    actions = legal_actions(masks, rng)
    return np.where(rng.random(actions.shape) < 0.1, rng.integers(masks.shape[-1]), actions)


def hold_to(envs, simulator):
    """Each game to the end of its first episode, after which the simulator's stays put."""
    (obs, info), state, rng = envs.reset(seed=SEEDS), simulator.reset(SEEDS), np.random.default_rng(0)
    going, to_move = np.ones(len(SEEDS), bool), True
    assert not np.any([state.reward, state.terminated, state.truncated])
    while going.any():
        assert same([obs[going], info["action_mask"][going]], [state.observation[going], state.action_mask[going]])
        assert (state.to_move == info.get("to_move", to_move))[going].all()
        actions, before, kept = some_actions(state.action_mask, rng), state, contents(state)
        state, (obs, *outcome, info) = simulator.step(state, actions), envs.step(actions)
        assert same(contents(before), kept)
        ours = state.reward, state.terminated, state.truncated
        assert same([each[going] for each in ours], [each[going] for each in outcome])
        assert same(contents(state.take(~going)), contents(replace(before, reward=0 * before.reward + 0).take(~going)))
        for game in np.flatnonzero(going & info.get("_final_obs", False)):
            assert same(state.observation[game], info["final_obs"][game])
            assert same(state.is_success[game], info["final_info"]["is_success"][game])
            going[game] = False


@every_id
@with_options
def test_one_seat_equals_make_vec(env_id, options):
    hold_to(gym.make_vec(env_id, len(SEEDS), autoreset_mode="SameStep", **options), make_simulator(env_id, **options))


@every_aec_id
@with_options
def test_all_seats_equal_make_multi_vec(env_id, options):
    hold_to(make_multi_vec(env_id, len(SEEDS), **options), make_simulator(env_id, all_seats=True, **options))


@every_id
def test_rows_are_picked_and_a_redraw_changes_only_what_is_not_seen(env_id):
    simulator, rng = make_simulator(env_id), np.random.default_rng(0)
    state = simulator.reset(range(10, 14))
    state = simulator.step(state, legal_actions(state.action_mask, rng))
    picked, actions = state.take([2, 0, 2]), legal_actions(state.action_mask, rng)
    assert same(
        contents(simulator.step(picked, actions[[2, 0, 2]])), contents(simulator.step(state, actions).take([2, 0, 2]))
    )
    redrawn = simulator.redraw(picked, [1, 2, 3])
    assert same(contents(redrawn)[1:], contents(picked)[1:])
    assert len({each.tobytes() for each in (*redrawn.games["state"]["dice"], picked.games["state"]["dice"][0])}) == 4
    envs = gym.make_vec(env_id, 3)
    envs.set_state(picked, [1, 2, 3])
    assert envs.get_state().tobytes() == redrawn.games.tobytes()
    assert same(simulator.state_of(envs.get_state()).observation, redrawn.observation)


@every_aec_id
def test_make_multi_vec_goes_on_from_a_state(env_id):
    envs, other, rng = make_multi_vec(env_id, 3), make_multi_vec(env_id, 3), np.random.default_rng(0)
    info = envs.reset(seed=0)[1]
    for _ in range(3):
        obs, *_, info = envs.step(legal_actions(info["action_mask"], rng))
    again, its_info = other.set_state(envs.get_state())
    assert same([again, its_info["action_mask"], its_info["to_move"]], [obs, info["action_mask"], info["to_move"]])
    actions = legal_actions(info["action_mask"], rng)
    assert same(other.step(actions)[:4], envs.step(actions)[:4])


@every_id
def test_a_tampered_state_is_refused_or_plays_and_never_crashes(env_id):
    simulator, rng, refused = make_simulator(env_id), np.random.default_rng(0), 0
    state = simulator.reset([0])
    with pytest.raises(ValueError, match="WRITEABLE"):
        state.games.setflags(write=True)
    for word in rng.integers(min(state.games.itemsize // 8, 110), size=250):
        games = np.frombuffer(bytearray(state.games.tobytes()), state.games.dtype)
        games.view(np.int64)[word] = rng.choice([-1, 10**9, -(10**15), 2**62])
        try:
            after = simulator.step(replace(state, games=games, action_mask=1 - state.action_mask), [0]).take([0] * 4)
            for _ in range(8):
                after = simulator.step(after, legal_actions(after.action_mask, rng))
        except QuestGymError:
            refused += 1
    assert refused > 10


def test_a_copy_plays_on_and_a_state_of_another_scenario_or_game_is_refused():
    simulator = make_simulator(CHAMPION)
    state = simulator.reset([0, 1])
    for each in (copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        assert same(
            pickle.loads(pickle.dumps(simulator)).step(each, [0, 0]).observation,
            simulator.step(state, [0, 0]).observation,
        )
    for env_id, message in ((CLASSIC, "of another scenario"), (DEADLY, "takes what get_state of Dungeon Escape")):
        with pytest.raises(QuestGymError, match=message):
            make_simulator(env_id).step(state, [0, 0])
    assert len(simulator.step(state.take([]), [])) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda simulator, state: simulator.reset(7), "a list with a seed for each game"),
        (lambda simulator, state: simulator.reset([-1]), "a seed must be"),
        (lambda simulator, state: simulator.step(state, [0]), "one action for each of 2 games"),
        (lambda simulator, state: simulator.step(state, [0, 99]), "from 0 to 20"),
        (lambda simulator, state: simulator.step(state.games, [0, 0]), "takes a state from reset"),
        (lambda simulator, state: simulator.step(state, state.action_mask.argmin(axis=1)), "strict=True"),
        (lambda simulator, state: simulator.redraw(state, [1]), "one seed for each of 2 games"),
        (lambda simulator, state: simulator.redraw(state, None), "a seed must be"),
        (lambda simulator, state: state.take([2]), "rows below 2"),
        (lambda simulator, state: make_simulator(CHAMPION, opponent="pretrained"), "all_seats=True"),
        (lambda simulator, state: make_simulator(CHAMPION, all_seats=True, opponent="random"), "takes no opponent"),
    ],
)
def test_mistakes_are_named(call, message):
    simulator = make_simulator(CHAMPION, strict=True)
    with pytest.raises(QuestGymError, match=message):
        call(simulator, simulator.reset([0, 1]))


def test_the_example_of_search_improves_on_its_guide(monkeypatch):
    monkeypatch.setattr("search.PLAYOUTS", 30)
    env_id = "questgym/DarkestCombatDuel-v0"
    searched = evaluate(Search(load_agent("random", env_id, seed=0), env_id), env_id, 60)
    assert searched.mean_return > evaluate("random", env_id).mean_return + 0.3
