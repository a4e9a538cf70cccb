import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import PPO

from helpers import CHAMPION, make_learner, situations
from questgym.agents import load_agent
from questgym.agents.neural import NetworkActor
from questgym.train import make_sb3_env


@pytest.fixture(scope="module")
def learner():
    with make_learner("sb3", CHAMPION, clip_range=0.3, vf_coef=0.25, max_grad_norm=2) as learner:
        for _ in range(10):
            learner.iterate(3e-3, False)
        yield learner


def test_the_settings_reach_the_model(learner):
    assert (learner.model.clip_range(1), learner.model.vf_coef, learner.model.max_grad_norm) == (0.3, 0.25, 2)


def test_the_neural_agent_picks_the_same_actions_as_the_policy_that_it_came_from(learner):
    observations, masks = situations(CHAMPION)
    expected, _ = learner.model.predict(observations, action_masks=masks, deterministic=True)
    assert np.array_equal(load_agent(NetworkActor(learner.network()), CHAMPION).act(observations, masks), expected)
    assert len(set(expected)) > 3


def test_the_quick_policy_computes_what_sb3s_own_does(learner):
    policy = learner.model.policy
    observations, masks = (torch.as_tensor(part) for part in situations(CHAMPION))
    with torch.no_grad():
        actions, values, log_probs = policy(observations, action_masks=masks.numpy())
        expected = MaskableActorCriticPolicy.evaluate_actions(policy, observations, actions, masks)
        torch.testing.assert_close(policy.evaluate_actions(observations, actions, masks.float()), expected)
        torch.testing.assert_close((values, log_probs), expected[:2])
    assert masks[np.arange(len(masks)), actions].all()
    assert -log_probs.mean().item() == pytest.approx(expected[2].mean().item(), rel=0.08)  # It samples, and rightly.


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_a_users_own_sb3_checkpoint_loads_as_an_agent(algorithm, tmp_path):
    model = algorithm("MlpPolicy", make_sb3_env(CHAMPION, 2), n_steps=32, seed=0, device="cpu").learn(64)
    model.save(tmp_path / "model.zip")
    observations, masks = situations(CHAMPION)
    actions = load_agent(tmp_path / "model.zip", CHAMPION).act(observations, np.ones_like(masks))
    assert np.array_equal(actions, model.predict(observations, deterministic=True)[0])
