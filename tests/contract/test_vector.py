"""What every registered id promises as a native vector environment."""

import copy
import pickle
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from helpers import every_game, every_id, every_two_player_id, legal_actions, same
from questgym import QuestGymError
from questgym.agents import load_agent
from questgym.envs.core.registry import REGISTRY

SEEDS = [11, 2**40, 0, 7, 10**30]


def synchronous(env_id, mode, **options):
    return gym.make_vec(env_id, len(SEEDS), "sync", {"autoreset_mode": mode}, **options)


def assert_in_step(native, reference, mode, steps):
    rng = np.random.default_rng(0)
    ours, theirs = native.reset(seed=SEEDS), reference.reset(seed=SEEDS)
    endings = 0
    for _ in range(steps):
        assert same(ours, theirs)
        actions = legal_actions(native.action_masks(), rng)
        actions[0] = rng.integers(native.single_action_space.n)
        ours, theirs = native.step(actions), reference.step(actions)
        ended = ours[2] | ours[3]
        if (endings := endings + ended.sum()) > 4 * len(SEEDS):
            break
        if mode == AutoresetMode.DISABLED and ended.any():
            assert same(ours, theirs)
            seeds = [None, 5, None, 6, None]
            ours, theirs = (envs.reset(seed=seeds, options={"reset_mask": ended}) for envs in (native, reference))
    assert endings >= len(SEEDS)


@every_id
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("threads", "options"), [(1, {"max_episode_steps": 9}), (8, {"shaping": 1, "shaping_discount": 0.9})]
)
def test_it_equals_sync_vector_env_step_for_step(env_id, mode, threads, options):
    native = gym.make_vec(env_id, len(SEEDS), autoreset_mode=mode, threads=threads, **options)
    assert type(native).__module__.startswith("questgym.")
    assert native.metadata["autoreset_mode"] is mode
    assert_in_step(native, synchronous(env_id, mode, **options), mode, 400)
    native.close()


@every_two_player_id
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_equals_sync_vector_env_against_an_agent(env_id, mode):
    native = gym.make_vec(env_id, len(SEEDS), autoreset_mode=mode, opponent=load_agent("random", env_id))
    makers = [lambda: gym.make(env_id, opponent=load_agent("random", env_id))] * len(SEEDS)
    assert_in_step(native, gym.vector.SyncVectorEnv(makers, autoreset_mode=mode), mode, 400)


@every_id
def test_results_are_fresh_objects(env_id):
    envs, rng = gym.make_vec(env_id, 4, max_episode_steps=3, autoreset_mode="SameStep"), np.random.default_rng(0)
    kept = [envs.reset(seed=0)]
    copies = copy.deepcopy(kept)
    for _ in range(8):
        kept.append(envs.step(legal_actions(envs.action_masks(), rng)))
        copies.append(copy.deepcopy(kept[-1]))
    assert same(kept, copies)


@every_id
def test_batches_with_neighbouring_seeds_share_no_game(env_id):
    envs, dice = gym.make_vec(env_id, 64), set()
    for seed in range(3):
        envs.reset(seed=seed)
        dice |= set(envs.get_state()["state"]["dice"].tolist())
    assert len(dice) == 3 * 64


@every_id
def test_the_action_that_an_autoreset_ignores_is_never_illegal(env_id):
    envs = gym.make_vec(env_id, 16, strict=True, max_episode_steps=1)
    envs.reset(seed=0)
    for action in range(envs.single_action_space.n):
        envs.step(envs.action_masks().argmax(axis=1))
        _, rewards, *_, info = envs.step([action] * 16)
        assert not info["illegal_action"].any()
        assert not rewards.any()


@every_game
def test_actions_may_be_a_list_or_any_integer_array(env_id):
    envs = gym.make_vec(env_id, 3)
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    expected = envs.step(actions)
    strided = np.repeat(actions, 2)[::2]
    for form in (actions.tolist(), tuple(actions), strided, *(actions.astype(t) for t in ("i1", "u1", ">i4", "u8"))):
        envs.reset(seed=0)
        assert same(envs.step(form), expected)


@every_game
def test_bad_actions_and_seeds_raise_and_change_nothing(env_id):
    envs = gym.make_vec(env_id, 2)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    envs.reset(seed=0)
    before, too_high = envs.get_state(), envs.single_action_space.n
    for actions in ([0], 0, [[0, 0]], [0, -2], [0, too_high], [0.0, 0.0], [0, [0]], np.array([0, 2**64 - 3], "u8")):
        with pytest.raises(QuestGymError, match="action"):
            envs.step(actions)
    for seed in ([1], [1, -1], [1, 1.5], -1):
        with pytest.raises(QuestGymError, match="seed"):
            envs.reset(seed=seed)
    assert (envs.get_state() == before).all()


@every_game
def test_without_autoreset_a_step_after_the_end_is_a_clear_error(env_id):
    envs = gym.make_vec(env_id, 2, autoreset_mode=AutoresetMode.DISABLED, max_episode_steps=1)
    envs.reset(seed=0)
    envs.step([0, 0])
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([0, 0])


@every_game
def test_copies_and_states_go_on_as_the_original(env_id):
    def rest(envs):
        rng = np.random.default_rng(1)
        return [envs.step(legal_actions(envs.action_masks(), rng)) for _ in range(150)]

    envs, other = gym.make_vec(env_id, 4, threads=2), gym.make_vec(env_id, 4)
    envs.reset(seed=0)
    rest(envs)
    other.set_state(envs.get_state())
    twins = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs)), other]
    expected = rest(envs)
    for twin in twins:
        assert same(rest(twin), expected)
        twin.close()
    envs.close()


@every_game
def test_memory_does_not_grow_with_steps(env_id):
    envs, actions = gym.make_vec(env_id, 64, autoreset_mode="SameStep"), np.zeros(64, int)
    envs.reset(seed=0)
    tracemalloc.start()
    try:
        held = []
        for _ in range(2):
            for _ in range(300):
                envs.step(actions)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 10_000


def test_a_large_batch_never_writes_over_an_observation_that_is_still_held_in_any_form():
    envs = gym.make_vec("questgym/DarkestCombat-v0", 1024)
    observations, held, places = envs.reset(seed=0)[0], [], []
    for keep in [
        lambda seen: seen,
        lambda seen: seen[3, 5:].T,
        memoryview,
        np.from_dlpack,
        *[lambda seen: seen.copy()] * 4,
    ]:
        held.append((keep(observations), np.array(keep(observations))))
        places.append(observations.ctypes.data)
        observations = envs.step(envs.action_masks().argmax(axis=1))[0]
    assert all(np.array_equal(kept, copy) for kept, copy in held)
    assert len(set(places)) == 6  # The four that are held, and two that take turns.


@every_game
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_without_copying_the_results_are_the_same_and_the_observations_one_array(env_id, mode):
    def make(copy):
        opponent = load_agent("random", env_id, seed=0) if len(REGISTRY[env_id].game.seats) > 1 else None
        return gym.make_vec(env_id, 5, copy=copy, autoreset_mode=mode, max_episode_steps=7, opponent=opponent)

    fresh, reusing, rng = make(True), make(False), np.random.default_rng(0)
    assert same(first := reusing.reset(seed=0), fresh.reset(seed=0))
    for _ in range(20):
        actions = legal_actions(fresh.action_masks(), rng)
        assert same(step := reusing.step(actions), fresh.step(actions))
        assert step[0] is first[0]
