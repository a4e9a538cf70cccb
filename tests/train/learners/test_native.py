"""The native learner against torch and Stable-Baselines3, part by part and as a whole."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

from helpers import CHAMPION, DEADLY, GAUNTLET, make_learner, situations
from questgym import QuestGymError
from questgym.agents import Agent, evaluate, load_agent
from questgym.agents.network import Network, Ops, Past, dense
from questgym.agents.sampling import sample
from questgym.train import train
from questgym.train.learners.optimisers import Adam, Parameters, Soap
from questgym.train.learners.ppo import SKIPPED, estimate_advantages, normalised
from questgym.train.learners.sb3.policy import TorchActorCritic
from questgym.train.network.actor_critic import ActorCritic, dense_inputs, dense_layers
from questgym.train.network.backprop import forward
from questgym.train.self_play import thinned

DENSE, GROUPED = {"thing_width": 0, "inputs": "all"}, {"thing_width": 12, "scorer_width": 10, "inputs": "all"}
MEMORY, ARENA = {"memory": 6}, "questgym/CrashLoyal-v1"


@pytest.mark.parametrize(
    ("env_id", "shape"),
    [
        (DEADLY, {"hidden_layers": [9]}),
        (CHAMPION, DENSE | {"hidden_layers": [9, 8, 7]}),
        (GAUNTLET, GROUPED),
        (DEADLY, MEMORY),
        (GAUNTLET, GROUPED | MEMORY),
        (GAUNTLET, GROUPED | MEMORY | {"magnet": 0.4}),
        (ARENA, {"hidden_layers": [9, 8], "magnet": 0.4}),
    ],
    ids=["one layer", "three layers", "grouped", "memory", "grouped with memory", "magnet", "sparse"],
)
def test_the_gradient_and_the_losses_are_those_of_torchs_autograd(env_id, shape):
    settings = {"threads": 1, "clip_range": 0.15, "vf_coef": 0.7, "entropy": 0.05, "barrier": 0.03, **shape}
    settings["idle_logit"] = 2
    with make_learner("native", env_id, **settings) as learner:
        rng, (observations, masks) = np.random.default_rng(0), (part[-256:] for part in situations(env_id))
        learner.rollout.inputs[:], learner.rollout.masks[:] = learner.standardise(observations), masks
        learner.rollout.actions[:] = (rng.random(masks.shape) * masks).argmax(axis=1)
        learner.rollout.log_probs[:] = rng.normal(0, 0.2, 256) - np.log(masks.sum(axis=1))
        learner.rollout.advantages[:], learner.rollout.returns[:] = rng.normal(size=(2, 256))
        learner.rollout.states[:], learner.rollout.starts[:] = (
            rng.normal(size=learner.rollout.states.shape),
            rng.random(256) < 0.1,
        )
        learner.parameters.flat += rng.normal(0, 0.05, len(learner.parameters.flat)).astype(np.float32)
        assert learner.usual is not None or env_id != ARENA
        losses = learner.gradient(0, np.arange(256).reshape(32, 8).T, 256)

    model, ops = TorchActorCritic(learner.model).model(), Ops(torch, torch.relu)
    past = Past(torch.tensor(learner.rollout.states[:8]), torch.tensor(learner.rollout.starts.reshape(32, 8)))
    network, critic = model.folded()
    passed = network.forward(torch.tensor(observations), ops, past)
    values, legal = dense(critic, passed.dense[0], ops)[-1], torch.tensor(masks)
    policy = torch.distributions.Categorical(logits=passed.logits.masked_fill(~legal, -1e8))
    actions, old, advantages, returns = map(
        torch.tensor,
        (learner.rollout.actions, learner.rollout.log_probs, learner.rollout.advantages, learner.rollout.returns),
    )
    ratio = (policy.log_prob(actions) - old).exp()
    parts = (
        -torch.min(advantages * ratio, advantages * ratio.clamp(0.85, 1.15)).mean(),
        torch.nn.functional.mse_loss(values[:, 0], returns),
        -(policy.entropy() + 2 * policy.probs[:, learner.game.idle_action]).mean(),
    )
    barrier = -((policy.logits * legal).sum(axis=1) / legal.sum(axis=1)).mean()
    magnet = TorchActorCritic((learner.magnet.copy if learner.magnet else learner).model).model().folded()[0]
    magnets = magnet.forward(torch.tensor(observations), ops, past)
    from_magnet = (policy.probs * (policy.logits - magnets.logits.detach())).sum(axis=1).mean()
    (parts[0] + 0.7 * parts[1] + 0.05 * parts[2] + 0.03 * barrier + shape.get("magnet", 0) * from_magnet).backward()
    count = 2 if "magnet" in shape else 3
    assert losses[:count] == pytest.approx([part.item() for part in parts[:count]], abs=1e-4)
    assert 0.2 < losses[4] < 0.8  # Some ratios are clipped, and some are not.
    ours = learner.gradients[0].model.tensors
    assert ("memory.weight" in ours) == ("memory" in shape)
    for name, tensor in model.tensors.items():
        if tensor.requires_grad:
            assert (largest := tensor.grad.abs().max().item()) > 0
            assert ours[name] == pytest.approx(tensor.grad.numpy(), abs=1e-3 * largest), name


@pytest.mark.parametrize("shape", [{}, MEMORY])
def test_learning_sees_the_policy_that_played_and_threads_share_its_gradient(shape):
    with make_learner("native", DEADLY, {"max_episode_steps": 7}, threads=3, **shape) as learner:
        learner.iterate(0.01, False)
        learner.collect()
        estimate_advantages(learner.rollout, learner.settings.gamma, learner.settings.gae_lambda)
        rows = learner.rollout.places.T if shape else learner.rollout.rows
        assert learner.gradient(0, rows, rows.size)[3] == pytest.approx(0, abs=1e-7)  # The KL divergence.
        shared = []
        learner.settings = learner.settings.changed({"batch_size": 10**6}, "")
        learner.optimiser.step = lambda gradient, rate: shared.append(gradient.copy())
        learner.update(learner.settings.learning_rate, False)
        learner.gradient(0, rows, rows.size)
        whole = learner.gradients[0].flat
    assert shared[0] == pytest.approx(whole, abs=1e-5 * np.abs(whole).max().item())


def test_thinning_drops_only_likely_steps_and_leaves_the_mean_gradient_as_it_was():
    with make_learner("native", ARENA, thinning=0.8, threads=1) as learner:
        learner.collect()
        estimate_advantages(learner.rollout, learner.settings.gamma, learner.settings.gae_lambda)
        rows, gradients = learner.rollout.rows, []
        learner.rollout.weights[:] = 1
        learner.gradient(0, rows, len(rows))
        whole, odds = learner.gradients[0].flat.copy(), np.exp(learner.rollout.log_probs[rows])
        for kept in (
            draws := [
                thinned(rows, learner.rollout.log_probs, learner.rollout.weights, 0.8, learner.rng) for _ in range(300)
            ]
        ):
            learner.gradient(0, kept, len(kept))
            gradients.append(learner.gradients[0].flat.copy())
    shares = np.bincount(np.concatenate(draws))[rows] / len(draws)
    assert shares[odds < 0.02].min() > 0.95 > 0.5 > shares[odds > 0.8].max()
    assert np.linalg.norm(np.mean(gradients, axis=0) - whole) < 0.05 * np.linalg.norm(whole)


def test_a_memory_turns_off_a_presets_thinning_and_is_refused_with_the_users():
    with make_learner("native", ARENA, {"opponent": "self"}, **MEMORY) as learner:
        assert learner.iterate(0.01, False).steps == 256
    with pytest.raises(QuestGymError, match="leave thinning at 0"):
        train(DEADLY, steps=1, settings=MEMORY | {"thinning": 0.5})


def test_adam_is_torchs():
    rng = np.random.default_rng(0)
    weights = rng.normal(size=50).astype(np.float32)
    ours, parameter = Adam(weights), torch.nn.Parameter(torch.tensor(weights))
    theirs = torch.optim.Adam([parameter], 0.01)
    for size in np.geomspace(1e-5, 1, 30):
        gradient = rng.normal(0, size, 50).astype(np.float32)
        parameter.grad = torch.tensor(gradient)
        theirs.step()
        ours.step(gradient, 0.01)
    assert weights == pytest.approx(parameter.detach().numpy(), abs=1e-5)


def one_layer(inputs, outputs):
    return Parameters(ActorCritic(Network(dense_layers([inputs, outputs], np.random.default_rng(0))), (), {}))


def test_where_it_turns_nothing_soap_is_torchs_adamw_with_a_cap_on_the_gradient():
    parameters, rng = one_layer(600, 1), np.random.default_rng(0)
    ours, parameter = Soap(parameters, 0.1, 0.5), torch.nn.Parameter(torch.tensor(parameters.flat))
    theirs = torch.optim.AdamW([parameter], 0.01, betas=(0.85, 0.99), weight_decay=0.1)
    for size in np.geomspace(1e-4, 1, 30):
        gradient = rng.normal(0, size, 601).astype(np.float32)
        parameter.grad = torch.tensor(gradient)
        torch.nn.utils.clip_grad_norm_([parameter], 0.5)
        theirs.step()
        ours.step(gradient, 0.01)
    assert parameters.flat == pytest.approx(parameter.detach().numpy(), abs=1e-5)


def test_soap_fits_correlated_inputs_far_sooner_than_adam():
    def error(make):
        parameters, rng = one_layer(20, 8), np.random.default_rng(1)
        optimiser, [weight] = make(parameters), parameters.matrices.values()
        mixing = np.geomspace(0.01, 1, 20)[:, None] * np.linalg.qr(rng.normal(size=(20, 20)))[0]
        for left in np.linspace(1, 0, 200):
            inputs = rng.normal(size=(64, 20)) @ mixing
            optimiser.step(np.r_[(weight @ inputs.T @ inputs).ravel(), np.zeros(8)].astype(np.float32), 0.02 * left)
        return np.abs(weight).mean()

    assert error(lambda each: Soap(each, 0, 1e6)) < error(lambda each: Adam(each.flat, (0.85, 0.99))) / 2


def rollout_of(learner, monkeypatch):
    """Each step's values, mask and results."""
    [batch], steps = learner.batches, []

    def step(actions, seen, hook, real=batch.step_and_reset):
        steps.append((value_of(learner, seen), batch.mask.copy(), real(actions, seen, hook)))
        return steps[-1][-1]

    monkeypatch.setattr(batch, "step_and_reset", step)
    learner.collect()
    estimate_advantages(learner.rollout, learner.settings.gamma, learner.settings.gae_lambda)
    return steps


def value_of(learner, observations):
    return forward(learner.model, learner.standardise(observations), None, None)[1][-1][:, 0]


@pytest.mark.parametrize(("skips", "gae_lambda"), [(False, 0.6), (True, 1.0)])
def test_the_advantages_are_sb3s_also_where_time_runs_out(monkeypatch, skips, gae_lambda):
    """A lambda under 1 applies once for each step that is read, so SB3 is then matched only with none skipped."""
    if not skips:
        monkeypatch.setattr("questgym.train.learners.ppo.has_a_choice", lambda masks: np.ones(len(masks), bool))
    with make_learner(
        "native", DEADLY, {"max_episode_steps": 5}, threads=1, gae_lambda=gae_lambda, gamma=0.9
    ) as learner:
        steps, starts, zeros = rollout_of(learner, monkeypatch), np.ones(16), np.zeros((16, 1))
        buffer = RolloutBuffer(16, spaces.Box(0, 1, (1,)), spaces.Discrete(1), "cpu", gae_lambda, 0.9, 16)
        for values, _, each in steps:
            rewards = each.columns.rewards.copy()
            rewards[each.ended] += 0.9 * value_of(learner, each.final_observations) * ~each.final_reports["terminated"]
            buffer.add(zeros, zeros, rewards, starts, torch.tensor(values), torch.zeros(16))
            starts = each.ended
        buffer.compute_returns_and_advantage(torch.tensor(value_of(learner, learner.observations[0])), starts)
    read, has_choice = learner.rollout.places != SKIPPED, np.array([masks.sum(axis=1) > 1 for _, masks, _ in steps])
    assert sum(each.columns.truncated.sum() for *_, each in steps) > 30
    assert (read[0].all(), has_choice.all(), np.array_equal(read[1:], has_choice[1:])) == (True, False, skips)
    assert learner.rollout.advantages[learner.rollout.places[read]] == pytest.approx(buffer.advantages[read], abs=1e-5)
    assert learner.rollout.returns[learner.rollout.places[read]] == pytest.approx(buffer.returns[read], abs=1e-5)


@pytest.mark.parametrize("margin", [0, 0.25])
def test_a_matchs_return_is_its_result_and_the_margins_share_of_the_lead_in_tower_hp(monkeypatch, margin):
    settings = {"steps_per_update": 360, "gamma": 1, "gae_lambda": 1, "shaping": 4, "margin": margin, "threads": 1}
    with make_learner("native", ARENA, {"opponent": "random"}, **settings) as learner:
        steps, names = [step for *_, step in rollout_of(learner, monkeypatch)], list(learner.game.features)
    hp, weights = {"king": 4008, "left_princess": 2534, "right_princess": 2534}, np.zeros(len(names))
    for tower, full in hp.items():
        weights[[names.index(f"own_{tower}"), names.index(f"enemy_{tower}")]] = full, -full
    results, leads = np.zeros((2, 16))
    for step in steps[::-1]:  # So that each game's first match is the one kept.
        results[step.ended] = np.sign(step.final_reports["score"])
        leads[step.ended] = step.final_observations @ weights / sum(hp.values())
    assert np.abs(leads).min() > 0.001
    assert learner.rollout.returns[learner.rollout.places[0]] == pytest.approx(results + 4 * margin * leads, abs=1e-4)


def test_advantages_are_normalised_for_each_kind_of_choice():
    chained, apart, forced = [[1, 1, 0, 0, 0], [0, 1, 1, 0, 0]], [[0, 0, 0, 1, 1]] * 2, [[1, 0, 0, 0, 0]]
    masks = np.array(chained + apart + forced, np.int8)
    assert normalised(np.array([10, 30, 0.5, 0.1, 99]), masks) == pytest.approx([-1, 1, 1, -1, 0], abs=0.01)


@pytest.mark.parametrize("logits", [[0, 9, 1, -2, 5], [np.nan] * 5, [np.inf, 0, -np.inf, 0, 0]])
def test_sampling_follows_the_legal_actions_odds_and_is_legal_whatever_the_logits(logits):
    rows, legal = 10_000, np.array([1, 0, 1, 1, 0], np.int8)
    actions, log_probs = sample(np.tile(logits, (rows, 1)), np.tile(legal, (rows, 1)), np.linspace(0, 1, rows))
    assert legal[actions].all()
    if np.isfinite(logits).all():
        probs = np.exp(logits) * legal / (np.exp(logits) @ legal)
        assert np.bincount(actions, minlength=5) / rows == pytest.approx(probs, abs=1e-3)
        assert np.exp(log_probs) == pytest.approx(probs[actions], rel=1e-5)


@pytest.mark.parametrize(
    "shape",
    [
        DENSE,
        GROUPED,
        DENSE | {"inputs": "varying"},
        DENSE | {"inputs": "independent"},
        GROUPED | MEMORY,
        DENSE | MEMORY | {"inputs": "varying"},
    ],
)
def test_the_saved_network_gives_the_learners_own_logits(shape):
    with make_learner("native", CHAMPION, **shape) as learner:
        learner.iterate(0.01, False)
        observations, masks = situations(CHAMPION)
        states = np.random.default_rng(0).normal(size=(len(masks), shape.get("memory", 0))).astype(np.float32)
        past = Past(states, np.zeros((1, len(masks)), bool))
        logits = forward(learner.model, learner.standardise(observations), masks.view(np.int8), past)[0].logits
    saved = learner.network().logits(observations, states)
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


def test_on_each_of_several_seeds_a_short_run_gets_near_the_script():
    runs = train(CHAMPION, steps=400_000, settings={"validations": 1, "threads": 1}, runs=3).runs
    assert min(run.curve[-1].validation_return for run in runs) > evaluate("scripted", CHAMPION).mean_return - 0.15
