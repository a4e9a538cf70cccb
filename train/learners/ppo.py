"""Masked PPO in NumPy and numba: `collect` a rollout, `estimate_advantages`, and `update` the weights.

Threads each play some of the games, and each take a part of every minibatch. Sums are taken in a fixed order, so a seed
and a number of threads always give the same weights. The training page says how it differs from Stable-Baselines3's.
"""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ...agents.network import FloatArray, Network, Pass, Past, Tensors
from ...agents.neural import has_a_choice
from ...agents.sampling import sample, scratch_for, softmax
from ...envs.core.batch.columns import Flags
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.game import Mask
from ...envs.core.records import Records
from .. import self_play
from ..games import Games, rows_of
from ..network.actor_critic import for_ppo
from ..network.backprop import Standardiser, backward, forward
from ..network.kernels import ZERO, Indices, kernel
from ..network.sparse import SparseRows, usual_row
from ..settings import NativeSettings
from ..spec import RunSpec
from .base import Iteration, Learner
from .optimisers import Parameters, Soap

T = TypeVar("T")
LOSSES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")
SKIPPED = -1
_ENOUGH_ROWS = 512


class Rollout:
    """A step with one legal action is skipped, so there are two layouts: by step and game, and by row."""

    def __init__(self, steps: int, games: int, inputs: int, actions: int, memory: int) -> None:
        self.places = np.empty((steps, games), np.int64)
        """The row of each step of each game, or `SKIPPED`."""
        self.values, self.rewards, self.not_done = np.zeros((3, steps, games), np.float32)
        self.last_values = np.zeros(games, np.float32)
        """Of where each game stands after the last step."""
        rows = steps * games
        self.inputs, self.masks = np.empty((rows, inputs), np.float32), np.empty((rows, actions), np.int8)
        self.states, self.starts = np.empty((rows, memory), np.float32), np.empty(rows, bool)
        self.actions = np.empty(rows, np.int64)
        self.log_probs, self.advantages, self.returns, self.weights = np.empty((4, rows), np.float32)

    @property
    def rows(self) -> Indices:
        rows: Indices = self.places[self.places != SKIPPED]
        return rows


def estimate_advantages(rollout: Rollout, gamma: float, gae_lambda: float) -> None:
    """Generalised advantage estimation, from each step that was not skipped to the next."""
    values, later, was_read = rollout.values, rollout.last_values, rollout.places != SKIPPED
    returns = np.empty_like(values)
    for t in reversed(range(len(values))):
        returns[t] = rollout.rewards[t] + gamma * rollout.not_done[t] * later
        later = np.where(was_read[t], values[t] + gae_lambda * (returns[t] - values[t]), returns[t])
    rows = rollout.places[was_read]
    rollout.returns[rows], rollout.advantages[rows] = returns[was_read], (returns - values)[was_read]


class NativePPO(Learner):
    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings: NativeSettings = spec.settings
        settings, self.game, self._stack = self.settings, games.game, ExitStack()
        seen = games.sample(seed, guided=settings.inputs != "all")
        self.batches = games.open_with_self_play(settings)
        self._games, actions = rows_of(self.batches), len(self.game.action_names)

        model = for_ppo(self.game, settings, seen, seed, settings.inputs, settings.memory).acting_as(start)
        self.parameters, self.gradients = Parameters(model), [Parameters(model) for _ in range(settings.threads)]
        self.model, self.standardise = self.parameters.model, Standardiser(self.game, model)
        self.optimiser = Soap(self.parameters, settings.weight_decay, settings.max_grad_norm)
        self._tensors = self.model.tensors
        is_dense = not (settings.memory or model.policy.encoders)
        self.usual = usual_row(self.standardise(seen[:: len(seen) // _ENOUGH_ROWS + 1].copy())) if is_dense else None

        self.prior = np.zeros((1, actions), np.float32)
        """The logits that entropy is relative to."""
        self.prior[0, self.game.idle_action] = settings.idle_logit
        self.exploration = 1.0
        """What is left of the entropy's and the barrier's weights."""
        self.magnet = self_play.Magnet(self.parameters, settings.magnet) if settings.magnet else None

        count = self._games[-1].stop
        self.rollout = Rollout(settings.steps_per_update, count, self.standardise.width, actions, settings.memory)
        self._memory, self._is_starting = np.zeros((count, settings.memory), np.float32), np.ones(count, bool)

    def begin(self, seed: int) -> None:
        self._stack.enter_context(threadpool_limits(1, "blas"))  # Our threads also share what lies between products.
        self._pool = self._stack.enter_context(ThreadPoolExecutor(self.settings.threads, "questgym-learner"))
        seeds = expand_seed(seed, self._games[-1].stop)
        self.observations = [batch.begin(seeds[games]) for batch, games in zip(self.batches, self._games, strict=True)]
        self.rng, *self._batch_rngs = np.random.default_rng(seed).spawn(1 + len(self.batches))

    def iterate(self, learning_rate: float, critic_only: bool) -> Iteration:
        finished = self.collect()
        estimate_advantages(self.rollout, self.settings.gamma, self.settings.gae_lambda)
        losses = self.update(learning_rate, critic_only)
        return Iteration(self.rollout.places.size, finished, dict(zip(LOSSES, losses.tolist(), strict=True)))

    def collect(self) -> Records:
        """Fill the rollout. Returns the first seat's reports of the episodes that ended."""
        threads, parts = self.settings.threads, range(len(self.batches))
        shares = self._in_parallel(lambda first: [self._play(part) for part in parts[first::threads]], parts[:threads])
        kept = [reports for share in shares for finished in share for reports in finished]
        return np.frombuffer(b"".join(map(bytes, kept)), kept[0].dtype)  # Far sooner than `concatenate` joins records.

    def _play(self, part: int) -> list[Records]:
        """One batch's share of the rollout."""
        batch, games, seen, out = self.batches[part], self._games[part], self.observations[part], self.rollout
        settings, memory, is_starting, finished = self.settings, self._memory[games], self._is_starting[games], []
        places, values, rewards = out.places[:, games], out.values[:, games], out.rewards[:, games]
        places[:], end, pay_margin = SKIPPED, len(places) * games.start, self_play.margin_payer(batch, settings.margin)
        for t in range(len(places)):
            # A first step is read in any case, so that the critic can value wherever a rollout stops.
            is_read, actions = has_a_choice(batch.mask) | (t == 0 or settings.memory > 0), batch.mask.argmax(axis=1)
            if count := np.count_nonzero(is_read):
                read, rows = is_read if count < len(seen) else slice(None), slice(end, end := end + count)
                out.masks[rows], out.states[rows], out.starts[rows] = batch.mask[read], memory[read], is_starting[read]
                inputs, uniforms = self.standardise(seen[read], out.inputs[rows]), self._batch_rngs[part].random(count)
                policy, values[t, read] = self._predict(inputs, out.masks[rows], out.states[rows], out.starts[rows])
                out.actions[rows], out.log_probs[rows] = sample(policy.logits, out.masks[rows], uniforms)
                actions[read], places[t, read] = out.actions[rows], np.arange(rows.start, end)
                if settings.memory:
                    memory[:] = policy.states
            step = batch.step_and_reset(actions, seen, pay_margin)
            rewards[t] = step.columns.rewards + settings.win_bonus * step.columns.success
            out.not_done[t, games], is_starting[:] = ~step.ended, step.ended
            if (cut_short := step.cut_short).any():
                where, last = np.flatnonzero(step.ended)[cut_short], step.final_observations[cut_short]
                later = self._predict(self.standardise(last), batch.mask[where], memory[where], where < 0)[1]
                rewards[t, where] += settings.gamma * later
            finished.append(step.final_reports[:: batch.width])
        out.last_values[games] = self._predict(self.standardise(seen), batch.mask, memory, is_starting)[1]
        return finished if batch.seat < 1 else []

    def _predict(self, inputs: FloatArray, masks: Mask, states: FloatArray, starts: Flags) -> tuple[Pass, FloatArray]:
        policy, critic = forward(self.model, self._packed(inputs), masks, Past(states, starts[None]))
        return policy, critic[-1][:, 0]

    def _packed(self, inputs: FloatArray) -> FloatArray | SparseRows:
        return inputs if self.usual is None else SparseRows.of(inputs, self.usual)

    def update(self, learning_rate: float, critic_only: bool) -> FloatArray:
        """The optimiser's steps over shuffled minibatches of the rollout. Returns the mean of each loss."""
        settings, rollout, rows, losses = self.settings, self.rollout, self.rollout.rows, []
        self.exploration = 1 - settings.entropy_decay * (1 - learning_rate / (settings.learning_rate or 1))
        if settings.thinning:
            rows = self_play.thinned(rows, rollout.log_probs, rollout.weights, settings.thinning, self.rng)
        rollout.advantages[rows] = normalised(rollout.advantages[rows], rollout.masks[rows])
        held = [(tensor, tensor.copy()) for tensor in self.model.policy.tensors.values()] if critic_only else []
        samples = rollout.places.T if settings.memory else rows  # A memory learns from each game's steps in order.
        count = min(max(round(samples.size / settings.batch_size), 1), len(samples))
        for _ in range(settings.epochs):
            for minibatch in np.array_split(self.rng.permutation(samples), count):
                losses.append(self._sum_gradients(minibatch))
                with np.errstate(all="ignore"):
                    self.optimiser.step(self.gradients[0].flat, learning_rate)
        for tensor, before in held:
            tensor[...] = before
        if self.magnet:
            self.magnet.follow()
        return np.mean(losses, axis=0)  # type: ignore[no-any-return]

    def _sum_gradients(self, minibatch: Indices) -> Any:
        """Into the first of `gradients`. Returns the losses."""
        threads = min(self.settings.threads, len(minibatch))
        losses = self._in_parallel(lambda i: self.gradient(i, minibatch[i::threads], minibatch.size), range(threads))
        for other in self.gradients[1:threads]:
            self.gradients[0].flat += other.flat
        return sum(losses)

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        """Write `gradients[thread]`: these rows' share of the mean over `count`. Returns their share of each loss."""
        settings, rollout, rows, by_step = self.settings, self.rollout, rows.T.ravel(), rows.T
        past = Past(rollout.states[by_step[0]], rollout.starts.take(by_step)) if settings.memory else None
        inputs, masks = self._packed(rollout.inputs.take(rows, axis=0)), rollout.masks.take(rows, axis=0)
        policy, critic = forward(self.model, inputs, masks, past)
        logits, values = policy.logits, critic[-1][:, 0]
        played = rollout.actions[rows], rollout.log_probs[rows], rollout.advantages[rows], rollout.returns[rows]
        prior, entropy = self.prior, self.exploration * settings.entropy
        if self.magnet:
            prior, entropy = self.magnet.combined_with(prior, entropy, inputs, masks, past)
        weights = settings.clip_range, settings.vf_coef, entropy, self.exploration * settings.barrier, 1 / count
        d_logits, d_values, losses = np.zeros_like(logits), np.empty_like(values), np.zeros(len(LOSSES), np.float32)
        ppo_loss(logits, values, masks, *played, prior, weights, d_logits, d_values, losses, *scratch_for(masks))
        if settings.thinning:
            d_logits *= rollout.weights.take(rows)[:, None]
            d_values *= rollout.weights.take(rows)
        backward(self.model, self.gradients[thread].model, policy, critic, past, d_logits, d_values[:, None])
        return losses

    def _in_parallel(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        quiet = np.errstate(all="ignore")(function)  # The run's loop reports divergence.
        first, *rest = items
        futures = [self._pool.submit(quiet, item) for item in rest]
        return [quiet(first), *(future.result() for future in futures)]

    def network(self) -> Network:
        return self.model.network(self.game)

    def state(self) -> dict[str, Tensors]:
        magnet: dict[str, Tensors] = {"magnet": {"weights": self.magnet.copy.flat}} if self.magnet else {}
        return {"policy": self._tensors, "adam": self.optimiser.state, "soap": self.optimiser.bases, **magnet}

    def restore(self, state: Mapping[str, Tensors]) -> None:
        state = {"soap": self.optimiser.bases, **state}  # Before format 3 there was only Adam.
        for part, tensors in self.state().items():
            for name, tensor in tensors.items():
                tensor[...] = state[part][name].reshape(tensor.shape)
        self.standardise = Standardiser(self.game, self.model)

    def close(self) -> None:
        self._stack.close()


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
