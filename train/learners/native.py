"""Masked PPO in NumPy and numba, with the same network, loss and optimiser as Stable-Baselines3's MaskablePPO."""

import numpy as np

from ...agents.network import FloatArray, Network
from ...agents.sampling import sample, scratch_for, softmax
from ...envs.core.game import Mask
from ...envs.core.records import Records
from ..games import Games
from ..settings import NativeSettings
from ..spec import RunSpec
from .base import Update
from .design import for_ppo
from .numerics.backprop import backward, forward
from .numerics.kernels import ZERO, Indices, kernel
from .numerics.learner import NumpyLearner

LOSSES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")


class NativePPO(NumpyLearner):
    settings: NativeSettings

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings = settings = spec.settings
        seen = games.sample(seed, guided=settings.inputs != "all")
        self.batches = games.open(settings.threads, shaping=settings.shaping, shaping_discount=settings.gamma)
        self.set_up(games, for_ppo(games.game, settings, seen, seed, settings.inputs).acting_as(start))

        shape = settings.steps_per_update, self.rows[-1].stop
        self.inputs = np.empty((*shape, self.standardise.width), np.float32)
        self.masks = np.empty((*shape, len(games.game.action_names)), np.int8)
        self.actions = np.empty(shape, np.int64)
        self.log_probs, self.advantages, self.returns = np.empty((3, *shape), np.float32)

    def update(self, learning_rate: float, critic_only: bool) -> Update:
        finished, settings = self.collect(), self.settings
        self.advantages -= self.advantages.mean()
        self.advantages /= self.advantages.std() + 1e-8
        held = [(tensor, tensor.copy()) for tensor in self.model.policy.tensors.values()] if critic_only else []
        losses = self.descend(self.actions.size, settings.epochs, learning_rate, settings.max_grad_norm)
        for tensor, before in held:
            tensor[...] = before
        return Update(self.actions.size, finished, dict(zip(LOSSES, losses.tolist(), strict=True)))

    def play(self, part: int) -> list[Records]:
        batch, rows, seen, settings = self.batches[part], self.rows[part], self.observations[part], self.settings
        steps, finished = settings.steps_per_update, []
        values = np.empty((steps + 1, batch.size), np.float32)
        rewards, not_done = np.empty((2, steps, batch.size), np.float32)
        uniforms = self.batch_rngs[part].random((steps, batch.size), np.float32)
        for t in range(steps):
            self.masks[t, rows] = batch.mask
            logits, values[t] = self._predict(self.standardise(seen, self.inputs[t, rows]), batch.mask)
            self.actions[t, rows], self.log_probs[t, rows] = sample(logits, batch.mask, uniforms[t])
            step = batch.step_and_reset(self.actions[t, rows], seen)
            rewards[t], not_done[t] = step.columns.rewards + settings.win_bonus * step.columns.success, ~step.ended
            finished.append(step.final_reports)
            if (cut_short := ~step.final_reports["terminated"]).any():  # These would have earned more.
                where = np.flatnonzero(step.ended)[cut_short]
                last = self.standardise(step.final_observations[cut_short])
                rewards[t, where] += settings.gamma * self._predict(last, batch.mask[where])[1]
        values[steps] = self._predict(self.standardise(seen), batch.mask)[1]

        # Generalised advantage estimation.
        advantages = rewards + settings.gamma * not_done * values[1:] - values[:-1]
        for t in reversed(range(steps - 1)):
            advantages[t] += settings.gamma * settings.gae_lambda * not_done[t] * advantages[t + 1]
        self.advantages[:, rows], self.returns[:, rows] = advantages, advantages + values[:-1]
        return finished

    def _predict(self, inputs: FloatArray, masks: Mask) -> tuple[FloatArray, FloatArray]:
        policy, critic = forward(self.model, inputs, masks)
        return policy.logits, critic[-1][:, 0]

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        inputs, masks = (each.reshape(self.actions.size, -1).take(rows, axis=0) for each in (self.inputs, self.masks))
        policy, critic = forward(self.model, inputs, masks)
        logits, values = policy.logits, critic[-1][:, 0]
        played = self.actions.take(rows), self.log_probs.take(rows), self.advantages.take(rows), self.returns.take(rows)
        weights = self.settings.clip_range, self.settings.vf_coef, self.settings.entropy, 1 / count
        d_logits, d_values, losses = np.zeros_like(logits), np.empty_like(values), np.zeros(len(LOSSES), np.float32)
        ppo_loss(logits, values, masks, *played, weights, d_logits, d_values, losses, *scratch_for(masks))
        backward(self.model, self.gradients[thread].model, policy, critic, d_logits, d_values[:, None])
        return losses


@kernel
def ppo_loss(
    logits: FloatArray, values: FloatArray, masks: Mask, actions: Indices, old_log_probs: FloatArray,
    advantages: FloatArray, returns: FloatArray, weights: tuple[float, float, float, float],
    d_logits: FloatArray, d_values: FloatArray, losses: FloatArray, legal: Indices, probs: FloatArray,
) -> None:  # fmt: skip
    """The clipped objective, the value's squared error and the entropy, with the gradient of their weighted sum."""
    clip_range, vf_coef, entropy_coef, share = weights
    for i in range(len(logits)):
        count, log_total = softmax(logits[i], masks[i], legal, probs)
        log_ratio = logits[i, actions[i]] - log_total - old_log_probs[i]
        ratio, advantage, error = np.exp(log_ratio), advantages[i], values[i] - returns[i]
        clipped = min(max(ratio, 1 - clip_range), 1 + clip_range)
        pull = ratio * advantage if (ratio - clipped) * advantage <= 0 else ZERO
        entropy = ZERO
        for k in range(count):
            entropy -= probs[k] * (logits[i, legal[k]] - log_total)
        for k in range(count):
            spread = entropy_coef * (logits[i, legal[k]] - log_total + entropy)
            d_logits[i, legal[k]] = share * probs[k] * (pull + spread)
        d_logits[i, actions[i]] -= share * pull
        d_values[i] = share * vf_coef * 2 * error
        losses[0] -= share * min(ratio * advantage, clipped * advantage)
        losses[1] += share * error * error
        losses[2] -= share * entropy
        losses[3] += share * (ratio - 1 - log_ratio)
        losses[4] += share * (clipped != ratio)
