import shutil

import numpy as np
import pytest
import torch

from helpers import CHAMPION, DEADLY, ROOT, make_learner, open_batch
from questgym.agents.network import Ops, dense
from questgym.agents.sampling import scratch_for
from questgym.train import load_run
from questgym.train.learners.lookahead import Copies, actor_loss, critic_targets
from questgym.train.settings import LookaheadSettings


def test_each_copy_shows_what_its_action_leads_to():
    batch, rng = open_batch(DEADLY, 20), np.random.default_rng(0)
    copies, _ = Copies(batch), batch.begin(range(20))
    for _ in range(30):
        (rows, actions), (seen, reports) = np.nonzero(batch.mask), copies.look_ahead()
        chosen = [rng.choice(np.flatnonzero(rows == row)) for row in range(20)]
        step = batch.step_and_reset(actions[chosen])
        assert (seen[chosen] == step.observations)[~step.ended].all()
        assert reports["terminated"][chosen].tolist() == step.ended.tolist()
        assert reports["success"][chosen].tolist() == step.columns.success.tolist()
    assert len(rows) > 20


def test_in_a_copy_the_opponent_has_yet_to_reply():
    batch = open_batch(CHAMPION, 50)
    acting = [list(batch.game.features).index(f"enemy_{rank}_acting") for rank in (1, 2, 3, 4)]
    assert not batch.begin(range(50))[:, acting].any()
    assert Copies(batch).look_ahead()[0][:, acting].any()


def test_the_critics_targets_stop_at_an_ending_and_forgive_straying():
    played, favourite = np.array([0.5, 0.2, 0.6, 0.3, 0.4]), np.array([0.5, 0.7, 0.6, 0.3, 0.4])
    ended, won = np.array([0, 0, 1, 1, 0], bool), np.array([0, 0, 1, 0, 0], bool)
    second = 0.9 * (0.6 + 0.5 * (1 - 0.6))
    targets = critic_targets(played, favourite, ended, won, LookaheadSettings(discount=0.9, td_lambda=0.5))
    assert targets.tolist() == pytest.approx([0.9 * (0.7 + 0.5 * (second - 0.2)), second, 1, 0, 0.4])


@pytest.mark.parametrize(("logits", "loss"), [([7, 99, 9], 0), ([7, 99, 7], 1)])
def test_the_actor_need_only_match_the_differences_between_legal_actions(logits, loss):
    masks, wanted, d_logits = np.int8([[1, 0, 1]]), np.float32([[250, 0, 252]]), np.zeros((1, 3), np.float32)
    assert actor_loss(np.float32([logits]), masks, wanted, 0.02, 1.0, d_logits, *scratch_for(masks)) == pytest.approx(
        loss, abs=1e-4
    )


def test_the_gradient_is_that_of_torchs_autograd():
    with make_learner("lookahead", CHAMPION, threads=1, actor_layers=[9], critic_layers=[7]) as learner:
        learner.update(0.01, False)
        losses = learner.gradient(0, np.arange(256), 256)
    model = learner.model.map(lambda _, each: torch.tensor(each, requires_grad=True), lambda _, each: each)
    tensors, ops = model.tensors, Ops(torch, torch.relu)
    before, legal, chances, after, targets = (
        torch.tensor(each).flatten(0, 1)
        for each in (learner.before, learner.masks != 0, learner.chances, learner.after, learner.targets)
    )
    logits, win_logits = dense(model.policy.layers, before, ops)[-1], dense(model.critic, after, ops)[-1]
    weights = 0.98 * logits.detach().masked_fill(~legal, -1e9).softmax(1) + 0.02 * legal / legal.sum(1, keepdim=True)
    errors = logits - chances / 0.002
    parts = (
        (weights * (errors - (weights * errors).sum(1, keepdim=True)) ** 2).sum(1).mean(),
        torch.nn.functional.binary_cross_entropy_with_logits(win_logits[:, 0], targets),
    )
    sum(parts).backward()
    assert losses == pytest.approx([part.item() for part in parts], rel=1e-3)
    for name in (name for name in tensors if name.endswith(("weight", "bias"))):
        expected = tensors[name].grad.numpy()
        assert learner.gradients[0].model.tensors[name] == pytest.approx(
            expected, abs=2e-3 * float(np.abs(expected).max())
        ), name


def test_a_run_with_no_checkpoint_loads_and_can_be_started_from_but_not_resumed(command):
    shutil.copytree(ROOT / "agents" / "pretrained" / CHAMPION.partition("/")[2], "run")
    assert load_run("run").learner == "lookahead"
    status, _, err = command("train", "combat", "--resume", "--out", "run")
    assert (status, err.count("\n"), "--start" in err) == (2, 1, True)
    options = "--steps", 512, "--ppo", "games=16", "--ppo", "validation_episodes=8"
    assert command("train", "combat", *options, "--start", "run")[::2] == (0, "")
