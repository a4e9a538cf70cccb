"""Masked PPO in NumPy and numba. The training page says how it differs from Stable-Baselines3's."""

from collections.abc import Mapping

import numpy as np

from ...agents.network import FloatArray, Network, Pass, Past, Tensors
from ...agents.neural import has_a_choice
from ...agents.sampling import sample, scratch_for, softmax
from ...envs.core.batch.columns import Flags
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, Mask
from ...envs.core.records import Records
from ..games import Games
from ..settings import NativeSettings
from ..spec import RunSpec
from .base import Update
from .design import SUM_GAIN, for_ppo
from .numerics.backprop import FUSED, backward, forward
from .numerics.kernels import ZERO, Indices, kernel
from .numerics.learner import NumpyLearner
from .numerics.optimisers import Soap
from .numerics.parameters import Parameters
from .numerics.sparse import SparseRows, usual_row

LOSSES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")
SKIPPED = -1
_MAGNETS_PACE = 0.01
_ENOUGH_ROWS = 512


class NativePPO(NumpyLearner):
    """The rollout has a row for each step that the network read. `places` gives that row, by step and game."""

    settings: NativeSettings
    optimiser: Soap

    @classmethod
    def check(cls, spec: RunSpec) -> None:
        super().check(spec)
        if spec.settings.self_play and not (spec.has_league and spec.task.game.is_simultaneous):
            raise QuestGymError("self_play needs the opponent self or league, in a game whose seats move at once")

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings = settings = spec.settings
        seen = games.sample(seed, guided=settings.inputs != "all")
        self.batches = games.open_with_self_play(settings)
        self.set_up(games, for_ppo(games.game, settings, seen, seed, settings.inputs, settings.memory).acting_as(start))
        self.optimiser = Soap(self.parameters, settings.weight_decay, settings.max_grad_norm)
        self.exploration = 1.0
        """What is left of the entropy's and the barrier's weights."""
        self.prior = np.zeros((1, len(games.game.action_names)), np.float32)
        self.prior[0, games.game.idle_action] = settings.idle_logit
        self.magnet = Parameters(self.model) if settings.magnet else None
        """A copy that follows the weights slowly."""
        is_dense = not (settings.memory or self.model.policy.encoders)
        self.usual = usual_row(self.standardise(seen[:: len(seen) // _ENOUGH_ROWS + 1].copy())) if is_dense else None

        count = self.rows[-1].stop
        self.memory, self.is_starting = np.zeros((count, settings.memory), np.float32), np.ones(count, bool)
        self.places = np.empty((settings.steps_per_update, count), np.int64)
        size = self.places.size
        self.inputs = np.empty((size, self.standardise.width), np.float32)
        self.masks = np.empty((size, len(games.game.action_names)), np.int8)
        self.states, self.starts = np.empty((size, settings.memory), np.float32), np.empty(size, bool)
        self.actions = np.empty(size, np.int64)
        self.log_probs, self.advantages, self.returns, self.weights = np.empty((4, size), np.float32)

    def update(self, learning_rate: float, critic_only: bool) -> Update:
        finished, settings, rows = self.collect(), self.settings, self.places[self.places != SKIPPED]
        self.exploration = 1 - settings.entropy_decay * (1 - learning_rate / (settings.learning_rate or 1))
        if settings.thinning:
            rows = self.thinned(rows)
        self.advantages[rows] = normalised(self.advantages[rows], self.masks[rows])
        held = [(tensor, tensor.copy()) for tensor in self.model.policy.tensors.values()] if critic_only else []
        losses = self.descend(self.places.T if settings.memory else rows, settings.epochs, learning_rate)
        for tensor, before in held:
            tensor[...] = before
        if self.magnet:
            self.magnet.flat += _MAGNETS_PACE * (self.parameters.flat - self.magnet.flat)
        return Update(self.places.size, finished, dict(zip(LOSSES, losses.tolist(), strict=True)))

    def thinned(self, rows: Indices) -> Indices:
        """The likelier an action was, the less its step teaches. Those that are kept count for those that are not."""
        chances = 1 - self.settings.thinning * np.exp(self.log_probs[rows])
        self.weights[rows] = chances.mean() / chances
        kept = rows[self.rng.random(len(rows)) < chances]
        return kept if len(kept) else rows

    def play(self, part: int) -> list[Records]:
        batch, games, seen, settings = self.batches[part], self.rows[part], self.observations[part], self.settings
        places, memory, is_starting = self.places[:, games], self.memory[games], self.is_starting[games]
        values, rewards, not_done = np.zeros((3, *places.shape), np.float32)
        places[:], end, finished = SKIPPED, len(places) * games.start, []
        for t in range(len(places)):
            # A first step is read in any case, so that the critic can value wherever a rollout stops.
            is_read, actions = has_a_choice(batch.mask) | (t == 0 or settings.memory > 0), batch.mask.argmax(axis=1)
            if count := np.count_nonzero(is_read):
                read, rows = is_read if count < batch.size else slice(None), slice(end, end := end + count)
                self.masks[rows], self.states[rows], self.starts[rows] = (
                    batch.mask[read],
                    memory[read],
                    is_starting[read],
                )
                inputs, uniforms = self.standardise(seen[read], self.inputs[rows]), self.batch_rngs[part].random(count)
                policy, values[t, read] = self._predict(inputs, self.masks[rows], self.states[rows], self.starts[rows])
                self.actions[rows], self.log_probs[rows] = sample(policy.logits, self.masks[rows], uniforms)
                actions[read], places[t, read] = self.actions[rows], np.arange(rows.start, end)
                if settings.memory:
                    memory[:] = policy.states
            step = batch.step_and_reset(actions, seen)
            rewards[t], not_done[t] = step.columns.rewards + settings.win_bonus * step.columns.success, ~step.ended
            if settings.margin:
                rewards[t, step.ended] += settings.margin * step.final_reports["margin"] / POINT
            is_starting[:] = step.ended
            finished.append(step.final_reports)
            if (cut_short := step.cut_short).any():
                where, last = (
                    np.flatnonzero(step.ended)[cut_short],
                    self.standardise(step.final_observations[cut_short]),
                )
                rewards[t, where] += (
                    settings.gamma * self._predict(last, batch.mask[where], memory[where], where < 0)[1]
                )

        # Generalised advantage estimation, from each step that was read to the next.
        later = self._predict(self.standardise(seen), batch.mask, memory, is_starting)[1]
        returns, was_read = np.empty_like(values), places != SKIPPED
        for t in reversed(range(len(places))):
            returns[t] = rewards[t] + settings.gamma * not_done[t] * later
            later = np.where(was_read[t], values[t] + settings.gae_lambda * (returns[t] - values[t]), returns[t])
        self.returns[places[was_read]], self.advantages[places[was_read]] = (
            returns[was_read],
            (returns - values)[was_read],
        )
        return finished

    def _predict(self, inputs: FloatArray, masks: Mask, states: FloatArray, starts: Flags) -> tuple[Pass, FloatArray]:
        policy, critic = forward(self.model, self._packed(inputs), masks, Past(states, starts[None]))
        return policy, critic[-1][:, 0]

    def _packed(self, inputs: FloatArray) -> FloatArray | SparseRows:
        return inputs if self.usual is None else SparseRows.of(inputs, self.usual)

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        """With a memory, `rows` has each game's steps in order."""
        settings, rows, by_step = self.settings, rows.T.ravel(), rows.T
        past = Past(self.states[by_step[0]], self.starts.take(by_step)) if settings.memory else None
        inputs, masks = self._packed(self.inputs.take(rows, axis=0)), self.masks.take(rows, axis=0)
        policy, critic = forward(self.model, inputs, masks, past)
        logits, values = policy.logits, critic[-1][:, 0]
        played = self.actions.take(rows), self.log_probs.take(rows), self.advantages.take(rows), self.returns.take(rows)
        prior, pull = self.prior, self.exploration * settings.entropy + settings.magnet
        if self.magnet:  # Two pulls are as one, towards the weighted mean of their logits.
            magnets = self.magnet.model.policy.forward(inputs, FUSED, past, masks, SUM_GAIN).logits
            prior = prior + settings.magnet / pull * (magnets - prior)
        weights = settings.clip_range, settings.vf_coef, pull, self.exploration * settings.barrier, 1 / count
        d_logits, d_values, losses = np.zeros_like(logits), np.empty_like(values), np.zeros(len(LOSSES), np.float32)
        ppo_loss(logits, values, masks, *played, prior, weights, d_logits, d_values, losses, *scratch_for(masks))
        if settings.thinning:
            d_logits *= self.weights.take(rows)[:, None]
            d_values *= self.weights.take(rows)
        backward(self.model, self.gradients[thread].model, policy, critic, past, d_logits, d_values[:, None])
        return losses

    def state(self) -> dict[str, Tensors]:
        magnet = {"magnet": {"weights": self.magnet.flat}} if self.magnet else {}
        return super().state() | {"soap": self.optimiser.bases} | magnet

    def restore(self, state: Mapping[str, Tensors]) -> None:
        super().restore({"soap": self.optimiser.bases, **state})  # Before format 3 there was only Adam.


def normalised(advantages: FloatArray, masks: Mask) -> FloatArray:
    """For each kind of choice on its own, or a rare kind with little luck in it would hardly count.

    Actions are of one kind if they are legal together, or each together with a third. Forced moves are a kind too.
    """
    legal, labels = masks.astype(np.float32), np.arange(masks.shape[1])
    together = legal.T @ legal > 0
    while (labels != (lowest := np.where(together, labels, labels[:, None]).min(axis=1))).any():
        labels = lowest
    kinds = np.where(has_a_choice(masks), labels[masks.argmax(axis=1)], len(labels))
    counts = np.bincount(kinds)[kinds]
    centred: FloatArray = advantages - np.bincount(kinds, advantages)[kinds] / counts
    return centred / (np.sqrt(np.bincount(kinds, centred**2)[kinds] / counts) + 1e-3)


@kernel
def ppo_loss(
    logits: FloatArray, values: FloatArray, masks: Mask, actions: Indices, old_log_probs: FloatArray,
    advantages: FloatArray, returns: FloatArray, priors: FloatArray, weights: tuple[float, float, float, float, float],
    d_logits: FloatArray, d_values: FloatArray, losses: FloatArray, legal: Indices, probs: FloatArray,
) -> None:  # fmt: skip
    """The clipped objective, the value's squared error and the entropy, with the gradient of their weighted sum.

    The entropy is relative to the logits in `priors`, which has one row or one for each. The log barrier adds the mean
    of the legal actions' negative log-probabilities.
    """
    clip_range, vf_coef, entropy_coef, barrier, share = weights
    for i in range(len(logits)):
        count, log_total = softmax(logits[i], masks[i], legal, probs)
        log_ratio = logits[i, actions[i]] - log_total - old_log_probs[i]
        ratio, advantage, error = np.exp(log_ratio), advantages[i], values[i] - returns[i]
        clipped = min(max(ratio, 1 - clip_range), 1 + clip_range)
        pull = ratio * advantage if (ratio - clipped) * advantage <= 0 else ZERO
        entropy, prior = ZERO, priors[min(i, len(priors) - 1)]
        for k in range(count):
            entropy -= probs[k] * (logits[i, legal[k]] - log_total - prior[legal[k]])
        for k in range(count):
            spread = entropy_coef * (logits[i, legal[k]] - log_total - prior[legal[k]] + entropy)
            d_logits[i, legal[k]] = share * (probs[k] * (pull + spread + barrier) - barrier / count)
        d_logits[i, actions[i]] -= share * pull
        d_values[i] = share * vf_coef * 2 * error
        losses[0] -= share * min(ratio * advantage, clipped * advantage)
        losses[1] += share * error * error
        losses[2] -= share * entropy
        losses[3] += share * (ratio - 1 - log_ratio)
        losses[4] += share * (clipped != ratio)
