import json
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import PPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import CHAMPION, every_game, legal_actions, python_environment, run_python
from questgym.agents import evaluate, load_agent
from questgym.agents.loading import runs
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.registry import REGISTRY
from questgym.train import make_sb3_env
from questgym.train.ppo import Run
from questgym.train.settings import PPOSettings, RunSpec

SMALL = PPOSettings(games=16, steps_per_update=16, batch_size=128, validations=2, validation_episodes=8)


def train(folder, env_id=CHAMPION, settings=SMALL, steps=1024, **job):
    entry = REGISTRY[env_id]
    folder.mkdir(exist_ok=True)
    run = Run(RunSpec(env_id, load_scenario(entry.game, entry.scenario), settings, steps=steps, **job))
    run.learn(folder)
    return run


def situations(env_id):
    envs, rng, seen = gym.make_vec(env_id, 64), np.random.default_rng(0), []
    envs.reset(seed=0)
    for _ in range(60):
        seen.append((envs.step(legal_actions(envs.action_masks(), rng))[0], envs.action_masks()))
    return tuple(np.concatenate(part) for part in zip(*seen, strict=True))


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    settings = PPOSettings.for_game(REGISTRY[CHAMPION].game, ["validations=2", "validation_episodes=200"])
    return folder, train(folder, settings=settings, steps=200_000)


def test_a_short_run_learns_far_past_random_and_leaves_a_whole_folder(learned):
    folder, run = learned
    assert evaluate(folder, CHAMPION, 500).win_rate > 0.4
    settings, curve = runs.read_settings(folder), runs.read_curve(folder)
    assert load_scenario(run.game, settings["scenario"]) == run.job.scenario
    assert {"python", "questgym", "torch", "stable-baselines3"} <= set(settings["versions"])
    assert np.all(np.diff([point.steps for point in curve]) > 0)
    assert 200_000 <= curve[-1].steps < 200_000 + curve[0].steps
    events = EventAccumulator(str(folder / runs.TENSORBOARD)).Reload()
    assert events.Scalars("curve/win_rate")[-1].value == pytest.approx(curve[-1].win_rate, abs=1e-4)
    assert events.Scalars("train/value_loss")


def test_the_neural_agent_picks_the_same_actions_as_the_policy_that_it_came_from(learned):
    folder, run = learned
    observations, masks = situations(CHAMPION)
    expected, _ = run.model.predict(observations, action_masks=masks, deterministic=True)
    assert np.array_equal(load_agent(folder / runs.LAST, CHAMPION).act(observations, masks), expected)
    assert len(set(expected)) > 5


def test_the_quick_policy_computes_what_sb3s_own_does(learned):
    policy = learned[1].model.policy
    observations, masks = (torch.as_tensor(part) for part in situations(CHAMPION))
    with torch.no_grad():
        actions, values, log_odds = policy(observations, action_masks=masks.numpy())
        expected = MaskableActorCriticPolicy.evaluate_actions(policy, observations, actions, masks)
        torch.testing.assert_close(policy.evaluate_actions(observations, actions, masks.float()), expected)
        torch.testing.assert_close((values, log_odds), expected[:2])
    assert masks[np.arange(len(masks)), actions].all()
    assert -log_odds.mean().item() == pytest.approx(expected[2].mean().item(), rel=0.08)  # It samples, and rightly.


def test_the_best_weights_are_those_of_the_best_validation(tmp_path):
    run = train(
        tmp_path, settings=PPOSettings(games=16, batch_size=128, validations=6, validation_episodes=8), steps=4096
    )
    scores = [point.validation_return for point in run.state.curve if point.validation_return is not None]
    assert len(set(scores)) > 1
    assert evaluate(tmp_path, CHAMPION, 8, run._validation_seed).mean_return == max(scores)


@every_game
def test_every_game_trains_and_the_same_seed_and_steps_give_the_same_weights(env_id, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 10**30)):
        train(tmp_path / name, env_id, seed=seed)
    a, b, c = ((tmp_path / name / runs.LAST).read_bytes() for name in "abc")
    assert a == b != c


def test_a_run_can_be_the_opponent_of_the_next(learned, tmp_path):
    train(tmp_path, opponent=str(learned[0]))
    assert runs.read_settings(tmp_path)["opponent"] == str(learned[0])


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_a_users_own_sb3_checkpoint_loads_as_an_agent(algorithm, tmp_path):
    model = algorithm("MlpPolicy", make_sb3_env(CHAMPION, 2), n_steps=32, seed=0, device="cpu").learn(64)
    model.save(tmp_path / "model.zip")
    observations, masks = situations(CHAMPION)
    actions = load_agent(tmp_path / "model.zip", CHAMPION).act(observations, np.ones_like(masks))
    assert np.array_equal(actions, model.predict(observations, deterministic=True)[0])


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    folder = tmp_path / "run"
    arguments = [sys.executable, "-m", "questgym", "train", "combat", "--seconds", "600", "--out", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, env=python_environment(), **pipes) as process:
        try:
            while not (folder / runs.CURVE).exists() and process.poll() is None:
                time.sleep(0.05)
            untrained = (folder / runs.LAST).read_bytes()
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, "")
    assert "Stopped after" in out
    assert (folder / runs.BEST).read_bytes() == (folder / runs.LAST).read_bytes() != untrained
    assert runs.read_curve(folder)[-1].validation_return is not None
    assert json.loads((folder / runs.SETTINGS).read_text())["seconds"] == 600


@pytest.mark.parametrize("command", [["train", "combat"], ["demo"]])
def test_without_the_extra_it_says_how_to_install_it_and_writes_nothing(tmp_path, command):
    code = "import sys; sys.modules['sb3_contrib'] = None; from questgym.scripts.main import main"
    done = run_python(f"{code}; assert main({command}) == 2", tmp_path)
    assert done.stderr.endswith('pip install ".[train]"\n')
    assert done.stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == []
