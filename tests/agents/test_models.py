"""Another library's model scores as it plays in its own loop, behind the wrappers that it was trained with."""

import copy
import importlib
import json
import pickle
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, FrameStackObservation, NormalizeObservation
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from helpers import CHAMPION, CLASSIC, Page, every_two_player_id
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import compare, evaluate, load_agent, review
from questgym.agents.loading.sb3 import statistics_of
from questgym.agents.parallel.bundles import pack
from questgym.envs import MaskInObservation
from questgym.envs.core.registry import find
from questgym.train import make_sb3_env

SEEDS, STEPS = [3, 17, 5], 25
SHORT = {"n_steps": 16, "batch_size": 16}
OPTIONS = {DQN: {"buffer_size": 50}, QRDQN: {"buffer_size": 50}, A2C: {}, ARS: {"n_delta": 1, "zero_policy": False}}
QUICK = {"n_steps": 128, "batch_size": 128, "n_epochs": 1, "device": "cpu"}
NETS = "from stable_baselines3.common.torch_layers import FlattenExtractor\nclass Mine(FlattenExtractor): ..."


def plain(env):
    return env


def trained(algorithm, outer=plain, inner=plain, env_id=CHAMPION):
    """With weights large enough that every input sways the action."""
    env = outer(DummyVecEnv([lambda: inner(gym.make(env_id, max_episode_steps=STEPS))]))
    policy = {RecurrentPPO: "MlpLstmPolicy"}.get(
        algorithm, "MultiInputPolicy" if inner is MaskInObservation else "MlpPolicy"
    )
    model = algorithm(policy, env, seed=0, device="cpu", **OPTIONS.get(algorithm, SHORT)).learn(
        16 * (algorithm is not ARS)
    )
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    if normalizer := model.get_vec_normalize_env():
        normalizer.training = False
    return model


def own_loop(model):
    """How often it takes each action, as Stable-Baselines3's manual has a model play."""
    env, counts = model.get_env(), np.zeros(model.action_space.n, int)
    for seed in SEEDS:
        env.seed(seed)
        obs, state, done = env.reset(), None, np.ones(1, bool)
        while state is None or not done[0]:
            masks = {"action_masks": np.array(env.env_method("action_masks"))} if type(model) is MaskablePPO else {}
            action, state = model.predict(obs, state or None, done, deterministic=True, **masks)
            obs, _, done, _ = env.step(action)
            counts[action], state = counts[action] + 1, state or ()
    return counts.tolist()


def counts_of(agent, **options):
    return list(evaluate(agent, CHAMPION, seeds=SEEDS, max_episode_steps=STEPS, **options).action_counts.values())


def saved(model, folder):
    model.save(folder / "model.zip")
    if normalizer := model.get_vec_normalize_env():
        normalizer.save(folder / "model_vecnormalize.pkl")
    return folder / "model.zip"


@pytest.mark.parametrize(
    ("algorithm", "outer", "inner"),
    [
        *((each, plain, plain) for each in (PPO, MaskablePPO, RecurrentPPO, A2C, TRPO, DQN, QRDQN, ARS)),
        *((each, VecNormalize, plain) for each in (MaskablePPO, DQN)),
        (PPO, lambda env: VecFrameStack(env, 3), plain),
        (RecurrentPPO, lambda env: VecFrameStack(VecNormalize(env), 3), plain),
        (MaskablePPO, lambda env: VecNormalize(VecFrameStack(env, 2)), plain),
        (PPO, lambda env: VecNormalize(env, norm_obs=False), plain),
        (PPO, plain, lambda env: FrameStackObservation(env, 3)),
        (PPO, VecNormalize, lambda env: FlattenObservation(FrameStackObservation(env, 2))),
        (PPO, VecNormalize, MaskInObservation),
    ],
)
def test_a_model_plays_from_memory_and_from_its_file_as_in_its_own_loop(algorithm, outer, inner, tmp_path):
    model = trained(algorithm, outer, inner)
    expected = own_loop(model)
    assert counts_of(model) == counts_of(model, batch_size=1) == expected
    assert counts_of(copy.deepcopy(load_agent(saved(model, tmp_path), CHAMPION))) == expected


def test_only_a_model_that_takes_masks_is_given_them():
    illegal = [evaluate(trained(each), CHAMPION, 5).illegal_actions for each in (PPO, MaskablePPO)]
    assert illegal[0] > illegal[1] == 0


@pytest.mark.parametrize("algorithm", [MaskablePPO, RecurrentPPO, DQN])
def test_a_sampling_model_follows_each_episodes_seed_and_leaves_the_callers_generators_alone(algorithm):
    model = trained(algorithm)
    model.exploration_rate, before = 0.5, (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist())
    assert (
        counts_of(model, deterministic=False) == counts_of(model, deterministic=False, batch_size=2) != counts_of(model)
    )
    assert (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()) == before


class Counter:
    """Recurrent: it keeps what count of its moves it has been handed."""

    def __init__(self):
        self.seen = []

    def predict(self, obs, state=None, episode_start=None, deterministic=False, action_masks=None):
        moves = np.zeros((1, len(obs))) if state is None else state[0] * ~episode_start
        self.seen += moves[0].tolist()
        return action_masks.argmax(axis=1), (moves + 1,)


@every_two_player_id
@pytest.mark.parametrize("make", [gym.make, lambda *given, **more: gym.make_vec(*given, 1, **more), make_sb3_env])
def test_an_opponents_memory_is_reset_with_each_episode(env_id, make):
    model = Counter()
    env = make(env_id, opponent=model, max_episode_steps=9)
    env.reset()
    for _ in range(40):
        result = env.step(np.argmax(env.unwrapped.action_masks(), axis=-1))
        if make is gym.make and any(result[2:4]):
            env.reset()
    assert model.seen.count(0) >= 4
    assert 0 < max(model.seen) < 20


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_without_its_statistics_a_model_is_refused_with_the_way_to_hand_them_over(algorithm, tmp_path):
    model = trained(algorithm, VecNormalize)
    model.save(tmp_path / "model.zip")
    (tmp_path / "vec_normalize.pkl").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    with pytest.raises(QuestGymError, match=r"model_vecnormalize\.pkl"):
        evaluate(tmp_path / "model.zip", CHAMPION, 2)
    assert not (tmp_path / "sprung").exists()
    model.get_env().save(tmp_path / "model_vecnormalize.pkl")
    assert counts_of(pack(tmp_path / "model.zip", find(CHAMPION).game)) == own_loop(model)
    loaded = algorithm.load(tmp_path / "model.zip", device="cpu")
    with pytest.raises(QuestGymError, match="set_env"):
        compare([loaded], CHAMPION, 2)
    loaded.set_env(VecNormalize.load(tmp_path / "model_vecnormalize.pkl", make_sb3_env(CHAMPION)))
    assert counts_of(loaded) == own_loop(model)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_statistics_must_be_shown_to_be_its_own_as_those_of_a_checkpoint_are(tmp_path):
    for seed in (0, 1):
        model = MaskablePPO("MlpPolicy", VecNormalize(make_sb3_env(CHAMPION, 8, seed=seed)), seed=seed, **QUICK)
        model.learn(2048, CheckpointCallback(200, tmp_path, f"run{seed}", save_vecnormalize=True))
    assert evaluate(tmp_path / "run0_1600_steps.zip", CHAMPION, 2).warnings == ()
    shutil.copy(tmp_path / "run1_vecnormalize_1600_steps.pkl", tmp_path / "run0_vecnormalize_1600_steps.pkl")
    with pytest.raises(QuestGymError, match="does not hold the statistics that run0_1600_steps"):
        evaluate(tmp_path / "run0_1600_steps.zip", CHAMPION, 2)


def test_one_that_scaled_only_its_rewards_needs_none(tmp_path):
    model = trained(PPO, lambda env: VecNormalize(env, norm_obs=False))
    model.save(tmp_path / "model.zip")
    assert counts_of(tmp_path / "model.zip") == own_loop(model)


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO, RecurrentPPO])
def test_a_wrapper_that_hands_on_any_arguments_plays_as_its_model(algorithm):
    model = trained(algorithm)
    wrapper = SimpleNamespace(predict=lambda *args, **kwargs: model.predict(*args, **kwargs))
    assert counts_of(wrapper) == own_loop(model)


def test_a_model_finds_its_own_classes_beside_it_from_any_folder_or_machine(tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    (project / "nets.py").write_text(NETS)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(project)
        design = {"features_extractor_class": importlib.import_module("nets").Mine}
        PPO("MlpPolicy", gym.make(CHAMPION), policy_kwargs=design, **QUICK).save(project / "model.zip")
    del sys.modules["nets"]
    assert counts_of(project / "model.zip") == counts_of(pack(project / "model.zip", find(CHAMPION).game))
    (project / "nets.py").unlink()
    with pytest.raises(QuestGymError, match=r"needs code that is not beside it.*nets"):
        load_agent(project / "model.zip", CHAMPION)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_another_models_statistics_are_not_used(algorithm, tmp_path):
    model = trained(algorithm)
    saved(trained(PPO, VecNormalize), tmp_path)
    assert counts_of(saved(model, tmp_path)) == own_loop(model)


@pytest.mark.parametrize(
    ("model", "files"),
    [
        ("m.zip", ["m_VecNormalize.pkl", "vecnormalize.pkl"]),
        ("rl_model_20_steps.zip", [f"rl_model_vecnormalize_{n}_steps.pkl" for n in (20, 10, 200)]),
        ("m.zip", [None, "vec_normalize.pkl", "n_vecnormalize.pkl", "m/vecnormalize.pkl", "m.pkl"]),
    ],
)
def test_only_statistics_that_are_named_for_the_model_are_opened(model, files, tmp_path):
    for name in filter(None, files):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert statistics_of(tmp_path / model) == (files[0] and tmp_path / files[0])


def test_the_commands_take_models_and_show_their_warnings(command):
    Path("models").mkdir()
    trained(PPO, inner=NormalizeObservation).save("models/scaled.zip")
    status, out, err = command("evaluate", CHAMPION, "models/scaled.zip", "--episodes", 3, "--json", "e.json")
    [warning] = json.loads(Path("e.json").read_text())["results"][0]["warnings"]
    assert (status, err, f"(!) Warning: {warning}" in out) == (0, f"questgym: warning: {warning}\n", True)
    assert warning in command("evaluate", "combat", "random", "--opponent", "models/scaled.zip", "--episodes", 1)[1]
    assert warning in command("watch", "combat", "models/scaled.zip", "--text", "--sample")[2]
    command("tournament", CHAMPION, "models", "--episodes", 3, "--json", "t.json", "--report", "t.html")
    [ranked], [scored] = (json.loads(Path(name).read_text())["results"] for name in ("t.json", "e.json"))
    assert (ranked["mean_return"], warning in Page("t.html").text) == (scored["mean_return"], True)


def test_what_cannot_be_played_truly_is_refused_or_warned_of(tmp_path):
    with pytest.warns(QuestGymWarning, match="other bounds"):
        load_agent(trained(PPO, inner=NormalizeObservation), CHAMPION)
    path = saved(trained(PPO, VecNormalize), tmp_path)
    with pytest.raises(QuestGymError, match="acts in Discrete"):
        load_agent(path, "escape")
    with pytest.raises(QuestGymError, match="nor a stack of them"):
        load_agent(trained(PPO, inner=lambda env: gym.wrappers.TimeAwareObservation(env)), CLASSIC)
    VecNormalize(make_sb3_env("escape")).save(tmp_path / "model_vecnormalize.pkl")
    with pytest.raises(QuestGymError, match="for other observations"):
        load_agent(path, CHAMPION)
    for damaged in (b"cut", pickle.dumps({})):
        (tmp_path / "model_vecnormalize.pkl").write_bytes(damaged)
        with pytest.raises(QuestGymError, match="pkl does not hold"):
            load_agent(path, CHAMPION)


@pytest.mark.parametrize(
    ("algorithm", "has_them"), [(PPO, True), (MaskablePPO, True), (DQN, False), (RecurrentPPO, False)]
)
def test_a_review_shows_an_actor_critics_probabilities_and_changes_no_action(algorithm, has_them):
    duel = "questgym/DarkestCombatDuel-v0"
    model = trained(algorithm, env_id=duel)
    story = review(model, duel, 3)
    assert story.episode_return == evaluate(model, duel, seeds=[3]).mean_return
    for each in story.decisions:
        assert (each.probabilities is not None) == has_them
        assert not has_them or each.action in (-1, max(each.probabilities, key=each.probabilities.get))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_a_tensor_that_is_no_whole_number_is_no_action(dtype):
    for env, action in ((gym.make(CHAMPION), 0), (gym.make_vec(CHAMPION, 2), [0, 0])):
        env.reset(seed=0)
        with pytest.raises(QuestGymError, match="action"):
            env.unwrapped.step(torch.tensor(action, dtype=dtype))
