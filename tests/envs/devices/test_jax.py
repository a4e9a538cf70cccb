"""`make_jax` is the simulator, as JAX functions. `make gpu` runs this on a real card."""

import os

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from helpers import CHAMPION, CLASSIC, DEADLY, IDS
from questgym import QuestGymError
from questgym.envs import make_jax, make_simulator

ON_A_CARD, STANDOFF, SEEDS = bool(os.environ.get("QUESTGYM_GPU")), "tests/Standoff-v0", np.arange(3, 40)
# Each takes ten seconds or more to compile, and the rule that they share is tested on every id with torch.
SOME_IDS = IDS if ON_A_CARD else [CHAMPION, DEADLY, STANDOFF]
FIELDS = "observation", "action_mask", "reward", "terminated", "truncated", "is_success", "to_move", "level"


def assert_same(ours, theirs):
    for name in FIELDS:
        got = np.asarray(getattr(ours, name))
        np.testing.assert_array_equal(got, getattr(theirs, name).astype(got.dtype), name, strict=True)


def rollout(env, state, steps):
    """Of nearly always legal actions. Gives them, and each state that they led to."""

    def play(state, key):
        actions = jax.random.categorical(key, 5.0 * state.action_mask)
        state = jax.vmap(env.step)(state, actions)
        return state, (actions, state)

    return jax.jit(lambda state: jax.lax.scan(play, state, jax.random.split(jax.random.key(0), steps))[1])(state)


def at(states, index):
    return jax.tree.map(lambda each: np.asarray(each)[index], states)


def test_it_runs_where_it_is_meant_to():
    assert jax.default_backend() == "gpu" or not ON_A_CARD
    assert {each.platform for each in make_jax(DEADLY).init(0).observation.devices()} == {jax.default_backend()}


@pytest.mark.parametrize(
    ("env_id", "keywords"),
    [
        *((each, {}) for each in SOME_IDS),
        (STANDOFF, {"all_seats": True}),
        (CLASSIC, {"levels": ["classic", "duel"], "shaping": 1, "shaping_discount": 0.9, "max_episode_steps": 9}),
    ],
)
def test_it_equals_the_simulator_under_jit_vmap_and_scan(env_id, keywords):
    env, simulator = make_jax(env_id, **keywords), make_simulator(env_id, **keywords)
    first, state = jax.vmap(env.init)(SEEDS), simulator.reset(SEEDS)
    actions, states = jax.device_get(rollout(env, first, 100))
    assert_same(first, state)  # Which the rollout has left as it was.
    for step, each in enumerate(actions):
        assert_same(at(states, step), state := simulator.step(state, each))
    assert_same(simulator.state_of(states.games[-1].view(state.games.dtype)[:, 0]), simulator.state_of(state))
    assert_same(jax.vmap(env.redraw)(at(states, -1), SEEDS + 1), simulator.redraw(state, SEEDS + 1))


def test_autoreset_equals_make_vec_in_the_same_step():
    env, envs = make_jax(CHAMPION, autoreset=True), gym.make_vec(CHAMPION, 3000, autoreset_mode="SameStep")
    envs.reset(seed=range(3000))
    actions, states = jax.device_get(rollout(env, jax.vmap(env.init)(jnp.arange(3000)), 50))
    for step, each in enumerate(actions):
        obs, rewards, terminated, _, info = envs.step(each)
        ours = at(states, step)
        for got, expected in zip(ours[1:5], (obs, info["action_mask"], rewards, terminated), strict=True):
            np.testing.assert_array_equal(got, expected.astype(got.dtype))
    assert states.terminated.sum() > 100


def test_one_game_one_state_for_many_actions_and_a_batch_of_batches_agree():
    env = make_jax(DEADLY)
    state, actions = env.init(2**70), jnp.arange(12)
    assert_same(jax.tree.map(lambda each: each[None], state), make_simulator(DEADLY).reset([2**70]))
    each = jax.vmap(env.step, (None, 0))(state, actions)
    nested = jax.vmap(jax.vmap(env.step, (None, 0)), (None, 1), 1)(state, actions.reshape(3, 4))
    assert_same(env.step(state, 1), at(each, 1))
    assert_same(at(nested, (0, 1)), at(each, 1))
    assert jax.vmap(env.init)(jnp.arange(0)).observation.shape == (0, 96)


def test_a_redraw_from_a_key_keeps_what_is_seen_and_changes_what_comes():
    env, keys = make_jax(DEADLY), jax.random.split(jax.random.key(0), 50)
    state = env.init(jax.random.PRNGKey(1))
    copies = jax.vmap(env.redraw, (None, 0))(state, keys)
    assert (copies.observation == state.observation).all()
    assert len(np.unique(jax.vmap(env.step, (0, None))(copies, 0).observation, axis=0)) > 3


@pytest.mark.parametrize("env_id", SOME_IDS)
@pytest.mark.parametrize("autoreset", [False, True])
def test_any_bytes_as_a_state_are_harmless(env_id, autoreset):
    env, rng = make_jax(env_id, autoreset=autoreset), np.random.default_rng(0)
    state = at(rollout(env, jax.vmap(env.init)(jnp.arange(4000)), 8)[1], -1)
    games, noise = state.games.copy(), rng.integers(2**32, size=state.games.shape, dtype=np.uint32)
    games[:10], games[10:20], games[20:30] = 0, noise[:10], 2**32 - 1
    for _ in range(3):
        games[np.arange(30, 4000), rng.integers(games.shape[1], size=3970)] = noise[30:, 0] >> rng.integers(
            32, size=3970
        )
    states = jax.device_get(rollout(env, state._replace(games=games), 20)[1])
    assert (states.terminated[0, :30].all(), states.reward[0, :30].any()) == (True, False)
    assert states.observation[0, :30].any() == autoreset
    assert 0 < states.terminated[0, 30:].mean() < 1 or env_id == STANDOFF
    assert states.action_mask.any(axis=-1).all()


@pytest.mark.parametrize("action", [-1, -3, 12, np.uint32(2**32 - 3)])
def test_an_action_outside_the_space_leaves_the_game_be(action):
    env = make_jax(DEADLY)
    after = env.step(before := env.step(env.init(0), 0), action)
    assert ((after.games == before.games).all(), after.reward) == (True, 0)


def test_a_mistake_is_one_line():
    env = make_jax(DEADLY)
    state, batch = env.init(0), jax.vmap(env.init)(SEEDS)
    for call, message in [
        (lambda: env.step(batch, 0), "for a batch, use jax.vmap"),
        (lambda: env.step(state, 0.0), "as an integer"),
        (lambda: env.redraw(make_jax(STANDOFF).init(0), 0), "one game of Dungeon Escape"),
        (lambda: make_jax(CHAMPION, opponent="planner"), "in JAX the opponent is one of"),
        (lambda: make_jax(DEADLY, strict=True), "takes no strict"),
    ]:
        with pytest.raises(QuestGymError, match=message):
            call()
