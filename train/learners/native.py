"""Masked PPO in NumPy and numba, with the same network, loss and optimiser as Stable-Baselines3's MaskablePPO."""

import numpy as np

from ...agents.network import Network
from ...envs.core.game import Mask
from ...envs.core.records import Records
from ..games import Games
from ..settings import NativeSettings, RunSpec
from .base import Update
from .design import actor_critic, groups_in, take_over
from .numerics.kernels import ZERO, Floats, Indices, kernel, softmax
from .numerics.layers import ActorCritic, GroupedActorCritic
from .numerics.learner import NumpyLearner, scratch_for

LOSSES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")


class NativePPO(NumpyLearner):
    settings: NativeSettings

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings = settings = spec.settings
        sample = games.sample(seed, guided=settings.inputs != "all")
        tensors = take_over(actor_critic(games.game, settings, sample, seed, settings.inputs), start)
        self.batches = games.open(settings.threads, shaping=settings.shaping, shaping_discount=settings.gamma)
        self.set_up(games, tensors)
        model = GroupedActorCritic if groups_in(tensors) else ActorCritic
        self.models = [model(games.game, self.weights.tensors, each.tensors) for each in self.gradients]

        shape = settings.steps_per_update, self.rows[-1].stop
        self.inputs = np.empty((*shape, self.standardise.width), np.float32)
        self.masks = np.empty((*shape, len(games.game.action_names)), np.int8)
        self.actions = np.empty(shape, np.int64)
        self.log_odds, self.advantages, self.returns = np.empty((3, *shape), np.float32)

    def update(self, learning_rate: float, critic_only: bool) -> Update:
        finished, settings = self.collect(), self.settings
        self.advantages -= self.advantages.mean()
        self.advantages /= self.advantages.std() + 1e-8
        held = [name for name in self.weights.tensors if critic_only and not name.startswith("critic")]
        before = {name: self.weights.tensors[name].copy() for name in held}
        losses = self.descend(self.actions.size, settings.epochs, learning_rate, settings.max_grad_norm)
        for name, tensor in before.items():
            self.weights.tensors[name][...] = tensor
        return Update(self.actions.size, finished, dict(zip(LOSSES, losses.tolist(), strict=True)))

    def play(self, part: int) -> list[Records]:
        batch, rows, seen, settings = self.batches[part], self.rows[part], self.observations[part], self.settings
        model, steps, finished = self.models[part % len(self.models)], settings.steps_per_update, []
        values = np.empty((steps + 1, batch.size), np.float32)
        rewards, goes_on = np.empty((2, steps, batch.size), np.float32)
        shares, scratch = self.batch_dice[part].random((steps, batch.size), np.float32), scratch_for(batch.mask)
        for t in range(steps):
            self.masks[t, rows] = batch.mask
            logits, values[t] = model.forward(self.standardise(seen, self.inputs[t, rows]), batch.mask)
            sample_actions(logits, batch.mask, shares[t], self.actions[t, rows], self.log_odds[t, rows], *scratch)
            step = batch.step(self.actions[t, rows], seen)
            rewards[t], goes_on[t] = step.columns.rewards + settings.win_bonus * step.columns.success, ~step.ended
            finished.append(step.final_reports)
            if (cut_short := ~step.final_reports["terminated"]).any():  # These would have earned more.
                where = np.flatnonzero(step.ended)[cut_short]
                last = self.standardise(step.final_observations[cut_short])
                rewards[t, where] += settings.gamma * model.forward(last, batch.mask[where])[1]
        values[steps] = model.forward(self.standardise(seen), batch.mask)[1]

        # Generalised advantage estimation.
        advantages = rewards + settings.gamma * goes_on * values[1:] - values[:-1]
        for t in reversed(range(steps - 1)):
            advantages[t] += settings.gamma * settings.gae_lambda * goes_on[t] * advantages[t + 1]
        self.advantages[:, rows], self.returns[:, rows] = advantages, advantages + values[:-1]
        return finished

    def gradient(self, thread: int, rows: Indices, count: int) -> Floats:
        inputs, masks = (each.reshape(self.actions.size, -1).take(rows, axis=0) for each in (self.inputs, self.masks))
        logits, values = self.models[thread].forward(inputs, masks)
        played = self.actions.take(rows), self.log_odds.take(rows), self.advantages.take(rows), self.returns.take(rows)
        weights = self.settings.clip_range, self.settings.vf_coef, self.settings.entropy, 1 / count
        d_logits, d_values, losses = np.zeros_like(logits), np.empty_like(values), np.zeros(len(LOSSES), np.float32)
        ppo_loss(logits, values, masks, *played, weights, d_logits, d_values, losses, *scratch_for(masks))
        self.models[thread].backward(d_logits, d_values)
        return losses


@kernel
def sample_actions(
    logits: Floats, masks: Mask, shares: Floats, actions: Indices, log_odds: Floats, legal: Indices, odds: Floats
) -> None:
    """By the inverse of each row's distribution, at its uniform share."""
    for i in range(len(logits)):
        count, log_total = softmax(logits[i], masks[i], legal, odds)
        chosen, left = 0, shares[i]
        for k in range(count - 1):
            left -= odds[k]
            chosen += left >= 0
        actions[i] = legal[chosen]
        log_odds[i] = logits[i, legal[chosen]] - log_total


@kernel
def ppo_loss(
    logits: Floats, values: Floats, masks: Mask, actions: Indices, old_log_odds: Floats, advantages: Floats,
    returns: Floats, weights: tuple[float, float, float, float], d_logits: Floats, d_values: Floats, losses: Floats,
    legal: Indices, odds: Floats,
) -> None:  # fmt: skip
    """The clipped objective, the value's squared error and the entropy, with the gradient of their weighted sum."""
    clip_range, vf_coef, entropy_coef, share = weights
    for i in range(len(logits)):
        count, log_total = softmax(logits[i], masks[i], legal, odds)
        log_ratio = logits[i, actions[i]] - log_total - old_log_odds[i]
        ratio, advantage, error = np.exp(log_ratio), advantages[i], values[i] - returns[i]
        clipped = min(max(ratio, 1 - clip_range), 1 + clip_range)
        pull = ratio * advantage if (ratio - clipped) * advantage <= 0 else ZERO
        entropy = ZERO
        for k in range(count):
            entropy -= odds[k] * (logits[i, legal[k]] - log_total)
        for k in range(count):
            spread = entropy_coef * (logits[i, legal[k]] - log_total + entropy)
            d_logits[i, legal[k]] = share * odds[k] * (pull + spread)
        d_logits[i, actions[i]] -= share * pull
        d_values[i] = share * vf_coef * 2 * error
        losses[0] -= share * min(ratio * advantage, clipped * advantage)
        losses[1] += share * error * error
        losses[2] -= share * entropy
        losses[3] += share * (ratio - 1 - log_ratio)
        losses[4] += share * (clipped != ratio)
