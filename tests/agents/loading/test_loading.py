import copy
import json
import pickle
import shutil

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
import safetensors
import safetensors.numpy

from helpers import CHAMPION, CLASSIC, TESTS, every_id, run_python
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.agents.loading import runs
from questgym.agents.network import Linear, Network
from questgym.agents.neural import NetworkActor
from questgym.envs.core.registry import REGISTRY

SAMPLE_RUN = TESTS / "samples" / "run-1"
BOTS = """
import numpy as np
from questgym.agents import Agent

def last(obs, mask):
    return np.flatnonzero(mask)[-1]

class First(Agent):
    def act(self, obs, mask, state=None):
        return np.argmax(mask, axis=-1)
"""


@every_id
def test_builtin_agents_take_one_observation_or_a_batch_and_play_legally(env_id):
    observations, info = gym.make_vec(env_id, 6).reset(seed=0)
    masks = info["action_mask"]
    for name in REGISTRY[env_id].game.policies:
        agent = load_agent(name, env_id, seed=0)
        assert masks[np.arange(6), agent.act(observations, masks.astype(bool))].all()
        action = agent.act(observations[0].tolist(), masks[0])
        assert type(action) is int
        assert masks[0, action]
        with pytest.raises(QuestGymError, match="shapes"):
            agent.act(observations[:, :-1], masks)


def test_a_seed_fixes_an_agents_choices_and_a_copy_keeps_them():
    observation, info = gym.make(CLASSIC).reset(seed=0)

    def choices(agent):
        return [agent.act(observation, info["action_mask"]) for _ in range(30)]

    agent = load_agent("random", CLASSIC, seed=1)
    assert choices(agent) == choices(load_agent("Random", CLASSIC, seed=1))
    assert choices(load_agent("random", CLASSIC, seed=1)) != choices(load_agent("random", CLASSIC, seed=2))
    assert choices(pickle.loads(pickle.dumps(agent))) == choices(copy.deepcopy(agent)) == choices(agent)


def test_any_kind_of_environment_says_which_game_an_agent_is_for():
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    from questgym.train import make_sb3_env

    observation, info = gym.make(CLASSIC).reset(seed=0)
    envs = ["combat", gym.make(CLASSIC), gym.make_vec(CLASSIC), gym.make_vec(CLASSIC, 1, "sync")]
    envs += [pettingzoo.make("aec", CLASSIC), VecMonitor(make_sb3_env(CLASSIC)), DummyVecEnv([lambda: envs[1]])]
    assert len({load_agent("scripted", env).act(observation, info["action_mask"]) for env in envs}) == 1
    with pytest.raises(QuestGymError, match="QuestGym environment"):
        load_agent("random", gym.make("CartPole-v1"))


def test_agents_load_from_files_and_modules(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_bots.py").write_text("\ufeff" + BOTS.replace("\n", "\r\n"))
    (tmp_path / "random.py").write_text("from my_bots import last as act")
    observation, info = gym.make(CLASSIC).reset(seed=0)
    first, *_, last = np.flatnonzero(info["action_mask"])
    specs = {tmp_path / "my_bots.py": first, f"{tmp_path}/my_bots.py:last": last, tmp_path / "random.py": last}
    specs |= {"my_bots:First": first, "my_bots:last": last}
    assert {spec: load_agent(spec, CLASSIC).act(observation, info["action_mask"]) for spec in specs} == specs


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1", "neither a function act"),
        ("def act(:", "SyntaxError"),
        ("\nimport not_there", "line 2: ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def act(obs): return 0", r"act\(obs, mask\)"),
        ("def act(obs, mask): return 99", "returned 99"),
        ("def act(obs, mask): pass", "returned None"),
        (BOTS + "class Second(First): pass", "several agents"),
        (BOTS + "    def __init__(self, size): pass", "no arguments"),
        (BOTS.replace("np.argmax(mask, axis=-1)", "0"), "one action for each of 2 games"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_faulty_agent_file_is_explained(tmp_path, code, message):
    (tmp_path / "bot.py").write_text(code)
    with pytest.raises(QuestGymError, match=message):
        evaluate(tmp_path / "bot.py", CLASSIC, 2)


def test_the_sample_run_of_format_1_opens_whole_and_plays_any_scenario_without_torch():
    assert runs.read_settings(SAMPLE_RUN)["env"] == CHAMPION
    assert runs.read_curve(SAMPLE_RUN)[-1].validation_win_rate > 0.8
    run_python(f"""
import sys
sys.modules["torch"] = None
from questgym.agents import evaluate
assert evaluate({str(SAMPLE_RUN)!r}, {CHAMPION!r}, 500).win_rate > 0.8
assert evaluate({str(SAMPLE_RUN / "last.safetensors")!r}, {CLASSIC!r}, 100).win_rate > 0.8
""")


def test_a_curve_that_a_spreadsheet_saved_reads_the_same(tmp_path):
    text = (SAMPLE_RUN / runs.CURVE).read_text()
    (tmp_path / runs.CURVE).write_text("\ufeff" + text.replace(",", ";").replace(".", ",").upper() + ";;;\r\n")
    assert runs.read_curve(tmp_path) == runs.read_curve(SAMPLE_RUN)


@pytest.mark.parametrize(
    ("about", "tensors", "message"),
    [
        ({"format": 4}, {}, "format 4.*upgrade"),
        ({"game": "chess"}, {}, "trained on 'chess'"),
        ({"features": ["x"]}, {}, "other features"),
        ({"activation": "sine"}, {}, "activation"),
        ({"groups": ["enemy"]}, {}, "do not fit"),
        ({}, {"layers.1.weight": np.zeros((64, 3), np.float32)}, "do not fit"),
        ({}, {"layers.2.bias": np.full(21, np.nan, np.float32)}, "not finite"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, about, tensors, message):
    source, path = SAMPLE_RUN / runs.BEST, tmp_path / "edited.safetensors"
    with safetensors.safe_open(source, "numpy") as file:
        metadata = {"questgym": json.dumps(json.loads(file.metadata()["questgym"]) | about)}
    safetensors.numpy.save_file(safetensors.numpy.load_file(source) | tensors, path, metadata)
    with pytest.raises(QuestGymError, match=message):
        load_agent(path, CLASSIC)


@pytest.mark.parametrize("name", [runs.BEST, runs.SETTINGS])
@pytest.mark.parametrize("length", [0, 5, 100, -9])
def test_a_cut_off_file_in_a_run_is_named(tmp_path, name, length):
    run = shutil.copytree(SAMPLE_RUN, tmp_path / "run")
    (run / name).write_bytes((run / name).read_bytes()[:length])
    with pytest.raises(QuestGymError, match=f"{name}.*damaged"):
        load_agent(run, CLASSIC)


def test_a_network_that_is_not_deterministic_samples_its_softmax_among_legal_actions():
    game = REGISTRY[CLASSIC].game
    bias, masks = np.zeros(21), np.zeros((20_000, 21))
    bias[[2, 5, 9]], masks[:, [1, 2, 5]] = np.log([3, 6, 50]), 1
    network, observations = (
        NetworkActor(Network((Linear(np.zeros((21, len(game.features))), bias),))),
        np.zeros((20_000, len(game.features))),
    )
    actions = load_agent(network, CLASSIC, seed=0, deterministic=False).act(observations, masks)
    assert np.bincount(actions) / 20_000 == pytest.approx([0, 0.1, 0.3, 0, 0, 0.6], abs=0.012)
    assert set(load_agent(network, CLASSIC).act(observations, masks)) == {5}


@pytest.mark.parametrize(
    ("fields", "row", "cause"),
    [
        (8, "16.384;0,5;3", "steps has '16.384'"),
        (8, "16384;nan;3", "seconds has 'nan'"),
        (8, "16384;0.5;", "episodes has ''"),
        (7, "16384;0.5;3", "no column validation_win_rate"),
    ],
)
def test_a_curve_that_could_be_misread_is_refused(tmp_path, fields, row, cause):
    (tmp_path / runs.CURVE).write_text(";".join(runs.CurvePoint._fields[:fields]) + "\n" + row)
    with pytest.raises(QuestGymError, match=cause):
        runs.read_curve(tmp_path)
