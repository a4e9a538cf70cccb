"""The native learner against torch and Stable-Baselines3, part by part and as a whole."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

from helpers import CHAMPION, DEADLY, make_learner, situations
from questgym.agents import Agent, evaluate, load_agent
from questgym.agents.sampling import sample
from questgym.train import train
from questgym.train.learners.design import dense_inputs
from questgym.train.learners.numerics.backprop import forward
from questgym.train.learners.numerics.parameters import Adam
from questgym.train.learners.sb3.policy import TorchActorCritic

GAUNTLET = "questgym/DarkestCombatGauntlet-v0"
DENSE, GROUPED = {"thing_width": 0, "inputs": "all"}, {"thing_width": 12, "scorer_width": 10, "inputs": "all"}


@pytest.mark.parametrize(
    ("env_id", "shape"),
    [(DEADLY, {"hidden_layers": [9]}), (CHAMPION, DENSE | {"hidden_layers": [9, 8, 7]}), (GAUNTLET, GROUPED)],
    ids=["one layer", "three layers", "grouped"],
)
def test_the_gradient_and_the_losses_are_those_of_torchs_autograd(env_id, shape):
    settings = {"threads": 1, "clip_range": 0.15, "vf_coef": 0.7, "entropy": 0.05, **shape}
    with make_learner("native", env_id, **settings) as learner:
        rng, (observations, masks) = np.random.default_rng(0), (part[-256:] for part in situations(env_id))
        learner.collect()
        learner.inputs[:] = learner.standardise(observations).reshape(learner.inputs.shape)
        learner.masks[:] = masks.reshape(learner.masks.shape)
        learner.actions[:] = (rng.random(masks.shape) * masks).argmax(axis=1).reshape(16, 16)
        learner.log_probs[:] = (rng.normal(0, 0.2, 256) - np.log(masks.sum(axis=1))).reshape(16, 16)
        learner.advantages[:], learner.returns[:] = rng.normal(size=(2, 16, 16))
        learner.parameters.flat += rng.normal(0, 0.05, len(learner.parameters.flat)).astype(np.float32)
        losses = learner.gradient(0, np.arange(256), 256)

    model = TorchActorCritic(learner.model)
    logits, values = model(torch.tensor(observations))
    policy = torch.distributions.Categorical(logits=logits.masked_fill(torch.tensor(~masks), -1e8))
    actions, old, advantages, returns = (
        torch.tensor(each.ravel()) for each in (learner.actions, learner.log_probs, learner.advantages, learner.returns)
    )
    ratio = (policy.log_prob(actions) - old).exp()
    parts = (
        -torch.min(advantages * ratio, advantages * ratio.clamp(0.85, 1.15)).mean(),
        torch.nn.functional.mse_loss(values[:, 0], returns),
        -policy.entropy().mean(),
    )
    (parts[0] + 0.7 * parts[1] + 0.05 * parts[2]).backward()
    assert losses[:3] == pytest.approx([part.item() for part in parts], abs=1e-4)
    assert 0.2 < losses[4] < 0.8  # Some ratios are clipped, and some are not.
    for name, tensor in model.model().tensors.items():
        if tensor.requires_grad:
            largest = tensor.grad.abs().max().item()
            assert largest > 0
            assert learner.gradients[0].model.tensors[name] == pytest.approx(tensor.grad.numpy(), abs=1e-3 * largest), (
                name
            )


def test_threads_share_a_minibatch_without_changing_its_step():
    moves = []
    with make_learner("native", DEADLY, threads=1) as one, make_learner("native", DEADLY, threads=3) as three:
        one.collect()
        for name in ("inputs", "masks", "actions", "log_probs", "advantages", "returns"):
            getattr(three, name)[:] = getattr(one, name)
        for learner in (one, three):
            before, learner.rng = learner.parameters.flat.copy(), np.random.default_rng(0)
            learner.descend(257 - 128, 1, 1e-3)  # The last minibatch has fewer rows than threads.
            moves.append(learner.parameters.flat - before)
    assert np.abs(moves[0]).max() > 1e-3
    assert moves[1] == pytest.approx(moves[0], abs=1e-5)


def test_adam_and_the_gradients_cap_are_torchs():
    rng = np.random.default_rng(0)
    weights = rng.normal(size=50).astype(np.float32)
    ours, parameter = Adam(weights), torch.nn.Parameter(torch.tensor(weights))
    theirs = torch.optim.Adam([parameter], 0.01, eps=1e-5)
    for size in np.geomspace(1e-5, 1, 30):
        gradient = rng.normal(0, size, 50).astype(np.float32)
        parameter.grad = torch.tensor(gradient)
        torch.nn.utils.clip_grad_norm_([parameter], 0.5)
        theirs.step()
        ours.step(gradient, 0.01, 0.5)
    assert weights == pytest.approx(parameter.detach().numpy(), abs=1e-5)


def test_the_advantages_are_sb3s_also_where_time_runs_out(monkeypatch):
    with make_learner("native", DEADLY, {"max_episode_steps": 5}, threads=1, win_bonus=0) as learner:
        [batch], steps, gamma = learner.batches, [], learner.settings.gamma

        def value(observations):
            return forward(learner.model, learner.standardise(observations), None)[1][-1][:, 0]

        def step(actions, seen, real=batch.step_and_reset):
            steps.append((value(seen), real(actions, seen)))
            return steps[-1][1]

        monkeypatch.setattr(batch, "step_and_reset", step)
        learner.collect()
        buffer = RolloutBuffer(
            16, spaces.Box(0, 1, (1,)), spaces.Discrete(1), "cpu", learner.settings.gae_lambda, gamma, 16
        )
        starts, zeros = np.ones(16), np.zeros((16, 1))
        for values, each in steps:
            rewards = each.columns.rewards.copy()
            rewards[each.ended] += gamma * value(each.final_observations) * ~each.final_reports["terminated"]
            buffer.add(zeros, zeros, rewards, starts, torch.tensor(values), torch.zeros(16))
            starts = each.ended
        buffer.compute_returns_and_advantage(torch.tensor(value(learner.observations[0])), starts)
    assert sum(each.columns.truncated.sum() for _, each in steps) > 30
    assert learner.advantages == pytest.approx(buffer.advantages, abs=1e-5)
    assert learner.returns == pytest.approx(buffer.returns, abs=1e-5)


@pytest.mark.parametrize("logits", [[0, 9, 1, -2, 5], [np.nan] * 5, [np.inf, 0, -np.inf, 0, 0]])
def test_sampling_follows_the_legal_actions_odds_and_is_legal_whatever_the_logits(logits):
    rows, legal = 10_000, np.array([1, 0, 1, 1, 0], np.int8)
    actions, log_probs = sample(np.tile(logits, (rows, 1)), np.tile(legal, (rows, 1)), np.linspace(0, 1, rows))
    assert legal[actions].all()
    if np.isfinite(logits).all():
        probs = np.exp(logits) * legal / (np.exp(logits) @ legal)
        assert np.bincount(actions, minlength=5) / rows == pytest.approx(probs, abs=1e-3)
        assert np.exp(log_probs) == pytest.approx(probs[actions], rel=1e-5)


@pytest.mark.parametrize("shape", [DENSE, GROUPED, DENSE | {"inputs": "varying"}, DENSE | {"inputs": "independent"}])
def test_the_saved_network_gives_the_learners_own_logits(shape):
    with make_learner("native", CHAMPION, **shape) as learner:
        learner.update(0.01, False)
        observations, masks = situations(CHAMPION)
        logits = forward(learner.model, learner.standardise(observations), masks.view(np.int8))[0].logits
    saved = learner.network().logits(observations)
    assert saved[masks] == pytest.approx(logits[masks], abs=1e-4)


def test_features_that_never_vary_or_follow_from_others_can_be_left_out():
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    seen = np.stack([a * 0 + 7, a, b, 2 * a - b + 1, a * b], axis=1).astype(np.float32)
    assert dense_inputs(seen, "varying")[1].tolist() == [1, 2, 3, 4]
    kept = dense_inputs(seen, "independent")[1].tolist()
    assert (len(kept), 4 in kept, 0 in kept) == (3, True, False)
    assert len(dense_inputs(seen[:, :1], "independent")[1]) == 1


def test_on_champion_the_independent_features_tell_all_that_a_strong_agent_meets():
    with make_learner("native", CHAMPION, inputs="independent", thing_width=0) as learner:
        seen, expert = [], load_agent("pretrained", CHAMPION)

        class Noting(Agent):
            def act(self, obs, mask, state=None):
                seen.append(obs[mask[:, -1] == 0])  # A game that is over can only pass.
                return expert.act(obs, mask)

        evaluate(Noting(), CHAMPION, 100)
        observations = np.concatenate(seen)
        inputs = np.c_[learner.standardise(observations), np.ones(len(observations))]
    assert inputs.shape[1] < 100
    assert np.abs(inputs @ np.linalg.lstsq(inputs, observations)[0] - observations).max() < 1e-3


def test_over_several_seeds_it_learns_as_maskable_ppo_does():
    same = {"games": 256, "steps_per_update": 8, "batch_size": 512, "epochs": 2, "learning_rate": 3e-3, "entropy": 0.01}
    same |= {"gae_lambda": 0.7, "thing_width": 0, "validations": 1, "validation_episodes": 400, "threads": 1}

    def scores(learner, **more):
        runs = train(CHAMPION, steps=120_000, learner=learner, settings=same | more, runs=3).runs
        return [run.curve[-1].validation_return for run in runs]

    native, sb3 = scores("native", inputs="all"), scores("sb3")
    assert min(*native, *sb3) > evaluate("random", CHAMPION, 400).mean_return + 0.5
    assert np.median(native) == pytest.approx(np.median(sb3), abs=0.15)
