"""With a `device`, the vector forms give the same games in tensors. `make gpu` runs this on a real card."""

import copy
import os

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded

import stand_in_driver
from helpers import CHAMPION, CLASSIC, DEADLY, every_aec_id, every_id, legal_actions
from questgym import QuestGymError
from questgym.envs import make_multi_vec

ON_A_CARD = bool(os.environ.get("QUESTGYM_GPU"))
GAMES, STANDOFF = 35, "tests/Standoff-v0"
SHAPED = {"shaping": 2, "shaping_discount": 0.9, "max_episode_steps": 9}
on_a_card = pytest.mark.skipif(not ON_A_CARD, reason="for make gpu")


@pytest.fixture
def gpu(monkeypatch):
    if ON_A_CARD:
        return "cuda"
    stand_in_driver.install(monkeypatch)
    return "cpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


def assert_same(tensors, arrays):
    """Tensors have the keys of final values in every step, and zeros for `None`."""
    if isinstance(arrays, dict):
        for key in tensors.keys() - arrays.keys():
            assert "final" in key
            assert not (tensors[key]["action_mask"] if key == "final_info" else tensors[key]).any()
        for key, each in arrays.items():
            assert_same(tensors[key], each)
    elif isinstance(arrays, tuple):
        for pair in zip(tensors, arrays, strict=True):
            assert_same(*pair)
    else:
        got = tensors.numpy(force=True)
        if arrays.dtype == object:
            arrays = np.stack([np.zeros_like(got[0]) if each is None else each for each in arrays])
        assert (got.dtype, got.shape, got.tobytes()) == (arrays.dtype, arrays.shape, arrays.tobytes())


def play_both(ours, theirs, steps=40, seed=5):
    rng, results, endings = np.random.default_rng(0), theirs.reset(seed=seed), 0
    assert_same(ours.reset(seed=seed), results)
    for _ in range(steps):
        masks = results[-1]["action_mask"]
        actions = np.where(rng.random(masks.shape[:-1]) < 0.1, rng.integers(masks.shape[-1]), legal_actions(masks, rng))
        assert_same(ours.step(torch.tensor(actions, device=ours.device)), results := theirs.step(actions))
        endings += (ended := results[2] | results[3]).sum()
        if theirs.metadata["autoreset_mode"].value == "Disabled" and ended.any():
            results = theirs.reset(options={"reset_mask": ended})
            assert_same(ours.reset(options={"reset_mask": torch.tensor(ended, device=ours.device)}), results)
    assert ours.get_state().tobytes() == theirs.get_state().tobytes()
    return endings


def pair(device, env_id, make=gym.make_vec, **keywords):
    return make(env_id, GAMES, device=device, **keywords), make(env_id, GAMES, **keywords)


@every_id
def test_every_id_plays_as_make_vec_does(device, env_id):
    assert play_both(*pair(device, env_id), steps=400 if "Crash" in env_id else 130) > 0


@every_aec_id
def test_all_seats_play_as_make_multi_vec_does(request, device, env_id):
    if "gpu" in request.node.name and env_id != STANDOFF and not ON_A_CARD:
        pytest.skip("each takes half a minute to compile, for rules that the last test has covered")
    assert play_both(*pair(device, env_id, make_multi_vec, **SHAPED)) > 0


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_each_autoreset_mode_with_levels_shaping_and_an_opponent(device, mode):
    keywords = {"levels": ["classic", "champion", "duel"], "opponent": "scripted", **SHAPED}
    assert play_both(*pair(device, CLASSIC, autoreset_mode=mode, **keywords)) > GAMES


def test_levels_states_and_settings_can_be_set(device):
    ours, theirs = pair(device, CLASSIC, levels=["classic", "duel"])
    levels = np.arange(1, GAMES + 1) % 2
    options = {"level": torch.tensor(levels, device=ours.device)}
    assert_same(ours.reset(seed=1, options=options), theirs.reset(seed=1, options={"level": levels}))
    assert ours.scenario == theirs.scenario == ours.levels[1]
    state = theirs.get_state()[::-1]
    assert_same(ours.set_state(state), theirs.set_state(state))
    assert_same(ours.set_state(state[3], seed=4), theirs.set_state(state[3], seed=4))
    assert_same(ours.action_masks(), theirs.action_masks())
    ours.opponent, theirs.opponent, ours.max_episode_steps, theirs.max_episode_steps = "scripted", "scripted", 3, 3
    assert play_both(ours, theirs, steps=5, seed=None) >= GAMES
    state = state.copy()
    state["state"]["turn"] = 99
    with pytest.raises(QuestGymError, match="no game of"):
        ours.set_state(state)


@pytest.mark.parametrize("copies", [True, False])
def test_only_without_copy_does_a_step_write_over_the_last_ones_tensors(device, copies):
    envs = gym.make_vec(DEADLY, GAMES, device=device, copy=copies)
    first, info = envs.reset(seed=0)
    before, after = first.clone(), envs.step(info["action_mask"].argmax(1))[0]
    assert not torch.equal(before, after)
    assert torch.equal(first, before if copies else after)
    assert envs.metadata["torch"]


def test_actions_may_be_arrays_narrow_integers_or_any_part_of_a_tensor(device):
    ours, theirs = pair(device, STANDOFF, make_multi_vec)
    ours.reset(seed=0), theirs.reset(seed=0)
    flat = torch.arange(2 * GAMES + 1, device=ours.device) % 4
    for actions in flat[1:].view(-1, 2), flat[1:].view(2, -1).T.to(torch.uint8), flat[1:].view(-1, 2).tolist():
        assert_same(ours.step(actions), theirs.step(torch.as_tensor(actions).numpy(force=True)))
    for actions in flat[:GAMES], flat[1:].view(-1, 2).float(), flat[1:].view(-1, 2).bool(), None:
        with pytest.raises(QuestGymError, match="action"):
            ours.step(actions)


@pytest.mark.parametrize("action", [-1, -3, 12, 2**32, -(2**63)])
def test_an_action_outside_the_space_leaves_its_game_be_and_is_reported_once(gpu, action):
    envs = gym.make_vec(DEADLY, GAMES, device=gpu)
    envs.reset(seed=0)
    obs, *_ = envs.step(actions := torch.zeros(GAMES, dtype=torch.int64, device=gpu))
    before, actions[7] = envs.get_state(), action
    after, rewards, _, _, info = envs.step(actions)
    with pytest.raises(QuestGymError, match="game 7 stood still, since its action was not a whole number from 0 to 11"):
        envs.get_state()
    assert [a.tobytes() == b.tobytes() for a, b in zip(before, envs.get_state(), strict=True)] == [
        game == 7 for game in range(GAMES)
    ]
    assert (torch.equal(after[7], obs[7]), rewards[7], info["illegal_action"][7]) == (True, 0, True)


def test_strict_and_a_missing_reset_are_reported(device):
    envs = gym.make_vec(DEADLY, 2, device=device, strict=True)
    envs.reset(seed=0)
    with pytest.raises(QuestGymError, match="masked"):
        envs.step(torch.tensor([0, 2], device=device)), envs.close()
    envs = gym.make_vec(DEADLY, 2, device=device, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset(seed=0), envs.step(actions := torch.tensor([0, 0], device=device))
    with pytest.raises(ResetNeeded, match="is over"):
        envs.step(actions), envs.close()


def test_what_cannot_run_on_a_gpu_is_one_line(gpu):
    with pytest.raises(QuestGymError, match="on a GPU the opponent is one of random, "):
        gym.make_vec(CHAMPION, 2, device=gpu, opponent=lambda obs, mask: mask.argmax())
    with pytest.raises(QuestGymError, match="cannot be rendered"):
        gym.make_vec(CHAMPION, 2, device=gpu, render_mode="ansi")
    envs = gym.make_vec(CHAMPION, 2, device=gpu)
    with pytest.raises(QuestGymError, match="on a GPU the opponent"):
        envs.opponent = lambda obs, mask: mask.argmax()
    with pytest.raises(QuestGymError, match="use get_state"):
        copy.deepcopy(envs)


def test_the_processor_takes_any_opponent_renders_and_can_be_copied():
    ours, theirs = pair("cpu", CHAMPION, opponent=lambda obs, mask: mask.argmax(), render_mode="ansi")
    play_both(ours, theirs, steps=2)
    assert ours.render() == theirs.render()
    play_both(*map(copy.deepcopy, pair("cpu", CHAMPION)), steps=2)
    assert '"device": "cpu"' in gym.make_vec(CHAMPION, 2, device=torch.device("cpu")).spec.to_json()


@pytest.mark.parametrize(
    ("name", "message"), [("cuda:99", "there is no cuda:99 here"), ("gpu", "a device is"), ("mps", "a device is")]
)
def test_a_missing_device_is_one_line(name, message):
    with pytest.raises(QuestGymError, match=message):
        gym.make_vec(DEADLY, 2, device=name)


@on_a_card
def test_too_little_memory_is_one_line():
    torch.cuda.set_per_process_memory_fraction(0.002)
    try:
        with pytest.raises(QuestGymError, match=r"1,000,000 games need 2\.2 GB"):
            gym.make_vec(CHAMPION, 10**6, device="cuda")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@on_a_card
@pytest.mark.filterwarnings("ignore:Synchronization debug mode")
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_step_never_waits_and_can_be_captured_in_a_graph_on_another_stream(mode):
    ours, theirs = pair("cuda", CHAMPION, autoreset_mode=mode, copy=False, max_episode_steps=9)
    masks, graph = ours.reset(seed=0)[1]["action_mask"], torch.cuda.CUDAGraph()
    torch.cuda.set_sync_debug_mode("error")
    try:
        ours.step(masks.argmax(1))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    with torch.cuda.graph(graph):
        results = ours.step(masks.argmax(1))
    expected = theirs.step(theirs.reset(seed=0)[1]["action_mask"].argmax(1))
    for _ in range(30):
        graph.replay()
        assert_same(results, expected := theirs.step(expected[-1]["action_mask"].argmax(1)))
