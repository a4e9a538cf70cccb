"""The native learner's masked PPO in torch. On a GPU the games are there too, and an iteration is one CUDA graph.

So every shape is fixed, and nothing here asks what a tensor holds. Forced moves stay in the rollout, with no weight.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch

from ...agents.network import Network, Ops, Tensors, dense
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.dtypes import EVERY_SEAT, REPORT
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError
from ...envs.core.game import Result
from ...envs.devices.torch_batch import checked_device, torch_batch
from ..games import Games
from ..network.actor_critic import SUMMARY, ActorCritic, for_ppo
from ..self_play import MAGNETS_PACE
from ..settings import SoapSettings
from ..spec import LEAGUE, RunSpec
from .base import Iteration, Learner, check_memory
from .optimisers import BETAS, FORGETTING, WIDEST, Parameters
from .ppo import LOSSES

Tensor = torch.Tensor
_TORCH, _FORBIDDEN = Ops(torch, torch.relu_), -1e4
_REFRESH = 100


class Rollout(NamedTuple):
    """By step and row."""

    inputs: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    ended: Tensor
    reports: Tensor


def estimate_advantages(rollout: Rollout, last_values: Tensor, gamma: float, gae_lambda: float) -> Tensor:
    """Generalised advantage estimation, from each choice to the next."""
    later, returns = last_values, []
    discounts, lambdas = gamma * ~rollout.ended, torch.where(rollout.masks.sum(2) > 1, gae_lambda, 1.0)
    for t in reversed(range(len(discounts))):
        returns.append(torch.addcmul(rollout.rewards[t], discounts[t], later))
        later = torch.lerp(rollout.values[t], returns[-1], lambdas[t])
    return torch.stack(returns[::-1]) - rollout.values


def normalised(advantages: Tensor, masks: Tensor) -> Tensor:
    """For each kind of choice on its own, as in the native learner. A forced move's is 0."""
    legal = masks.float()
    together = (legal.T @ legal > 0).float()
    for _ in range(len(together).bit_length()):
        together = (together @ together).clamp(max=1)
    kinds = together.argmax(1)[legal.argmax(1), None] == torch.arange(len(together), device=legal.device)
    members = (kinds & (legal.sum(1, keepdim=True) > 1)).float()
    shares = members / members.sum(0).clamp(min=1)
    centred = (advantages - members @ (advantages @ shares)) * members.sum(1)
    return centred / ((members @ (centred.square() @ shares)).sqrt() + 1e-3)


class TorchSoap:
    """`optimisers.Soap`, whose bases are found between iterations: a CUDA graph cannot hold an eigensolver."""

    def __init__(self, weights: Tensor, matrices_of: Callable[[Tensor], dict[str, Tensor]], settings: Any) -> None:
        self._weights, self._settings = weights.detach(), settings
        self._move, self._means, self._squares = flats = [torch.zeros_like(self._weights) for _ in range(3)]
        self._steps, self._refreshed = weights.new_zeros((2, 1)).detach()
        self.state = {
            "means": self._means,
            "squares": self._squares,
            "steps": self._steps,
            "refreshed": self._refreshed,
        }
        self._sides = []
        for name, matrices in ((name, [matrices_of(it)[name] for it in flats]) for name in matrices_of(self._move)):
            for axis in (axis for axis in (0, 1) if 1 < matrices[0].shape[axis] <= WIDEST):
                basis = torch.eye(matrices[0].shape[axis], device=weights.device)
                self._sides.append((*(each.swapaxes(0, axis) for each in matrices), torch.zeros_like(basis), basis))
                self.state |= {f"{name}.{axis}.covariance": self._sides[-1][3], f"{name}.{axis}.basis": basis}

    def step(self, gradient: Tensor, rates: Tensor) -> None:
        (first, second), move = BETAS, self._move
        torch.mul(gradient, (self._settings.max_grad_norm / (gradient.norm() + 1e-6)).clamp(max=1), out=move)
        for side, _, _, covariance, _ in self._sides:
            covariance.addmm_(side, side.T, beta=1 - FORGETTING, alpha=FORGETTING)
        for side, _, _, _, basis in self._sides:
            side.copy_(basis.T @ side)
        self._steps += 1
        self._means.lerp_(move.add_(1e-15), 1 - first)
        self._squares.lerp_(move.square(), 1 - second)
        spread = (self._squares / (1 - second**self._steps)).sqrt_().add_(1e-8)
        torch.div(self._means, spread * (1 - first**self._steps), out=move)
        for side, _, _, _, basis in self._sides:
            side.copy_(basis @ side)
        self._weights.addcmul_(move.add_(self._weights, alpha=self._settings.weight_decay), rates, value=-1)

    def refresh(self) -> None:
        """Often at first. The processor solves such small matrices sooner than a GPU."""
        steps, last = self._steps.item(), self._refreshed.item()
        if steps - last >= min(last, _REFRESH) and self._squares.isfinite().all():
            self._refreshed.fill_(steps)
            for _, means, squares, covariance, basis in self._sides:
                new = torch.linalg.eigh(covariance.cpu().double()).eigenvectors.to(basis)
                turn = new.T @ basis
                for tensor, value in (means, turn @ means), (squares, turn.square() @ squares), (basis, new):
                    tensor.copy_(value)


class TorchPPO(Learner):
    @classmethod
    def check(cls, spec: RunSpec) -> None:
        check_memory(spec)
        is_compiled = spec.task.opponent is None or spec.task.compiled_opponent or spec.has_league
        if spec.task.opponent == LEAGUE or not (is_compiled or _device_of(spec).type == "cpu"):
            raise QuestGymError(f"the torch learner cannot play {spec.task.opponent_name} there; use --learner sb3")
        _device_of(spec)

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings: SoapSettings = spec.settings
        settings, self.game, self.device = self.settings, games.game, _device_of(spec)
        task = replace(games.task, shaping=settings.shaping, shaping_discount=settings.gamma)
        if games.league:
            batch = Batch(task, settings.games // 2, threads=settings.threads, seat=EVERY_SEAT)
        else:
            batch = SingleAgentBatch(task, settings.games, threads=settings.threads)
        self.games = torch_batch(batch, self.device, copy=False)

        seen = games.sample(seed, guided=settings.inputs != "all")
        self._on_host = Parameters(for_ppo(self.game, settings, seen, seed, settings.inputs).acting_as(start))
        model, learned, matrices = self._on_host.model, self._on_host.learned, self._on_host.matrices
        self._sizes = [each.size for name, each in model.tensors.items() if name in learned]
        self._fixed = {name: self._tensor(each) for name, each in model.tensors.items() if name not in learned}
        self._others = self._tensor(model.policy.others) if model.policy.encoders else None
        self.weights = self._tensor(self._on_host.flat).requires_grad_()
        self.magnet, self._learns = self._tensor(self._on_host.flat), torch.ones_like(self.weights)
        self.optimiser = TorchSoap(self.weights, lambda flat: self._named(flat, matrices), settings)
        self._carried = {"magnet": self.magnet, **self.optimiser.state}

        self.prior = self._tensor(np.eye(len(self.game.action_names), dtype=np.float32)[self.game.idle_action])
        self.prior *= settings.idle_logit
        self.rate, self.exploration = torch.zeros(2, device=self.device)
        self.rng = torch.Generator(self.device)
        self._graph: Any = None
        self._threads_before = torch.get_num_threads()
        torch.set_num_threads(settings.threads)  # The count changes the order of sums, and so the weights.

    def _tensor(self, array: Any) -> Tensor:
        return torch.tensor(array, device=self.device)

    def _model(self, flat: Tensor) -> ActorCritic:
        """Whose tensors are views of those weights."""
        parts = iter(flat.split(self._sizes))
        model = self._on_host.model.map(lambda _, like: next(parts).view(like.shape), lambda name, _: self._fixed[name])
        return replace(model, policy=replace(model.policy, others=self._others))

    def _named(self, flat: Tensor, names: Any) -> dict[str, Tensor]:
        return {name: each for name, each in self._model(flat).tensors.items() if name in names}

    def _predict(self, model: Any, inputs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Each action's log probability, and the value, from a folded model."""
        passed = model[0].forward(inputs, _TORCH)
        values = dense(model[1], passed.dense[0], _TORCH)[-1][:, 0]
        return torch.where(masks, passed.logits, _FORBIDDEN).log_softmax(1), values

    def begin(self, seed: int) -> None:
        """On a GPU it rehearses an iteration, learning nothing, and then captures one."""
        seeds = expand_seed(seed, self.games.batch.size)
        if self.device.type == "cuda":
            with torch.cuda.device(self.device):
                self.games.begin(seeds)
                before, self._graph = self.state(), torch.cuda.CUDAGraph()
                self._play_and_learn()
                self._graph.register_generator_state(self.rng)
                with torch.cuda.graph(self._graph, stream=torch.cuda.Stream()):
                    self._results = self._play_and_learn()
                self.restore(before)
        self.rng.manual_seed(seed)
        self.games.begin(seeds)

    def iterate(self, learning_rate: float, critic_only: bool) -> Iteration:
        settings = self.settings
        self.rate.fill_(learning_rate)
        self.exploration.fill_(1 - settings.entropy_decay * (1 - learning_rate / (settings.learning_rate or 1)))
        if critic_only or self._learns.min() == 0:
            for name, part in self._named(self._learns, self._on_host.learned).items():
                part.fill_(not critic_only or name.startswith("critic"))
        if self._graph:
            self._graph.replay()
        ended, reports, losses = self._results if self._graph else self._play_and_learn()
        self.optimiser.refresh()
        seats = self.games.batch.width
        finished = reports[:, ::seats][ended[:, ::seats]].numpy(force=True).view(REPORT)[:, 0]
        return Iteration(ended.numel(), finished, dict(zip(LOSSES, losses.tolist(), strict=True)))

    def _play_and_learn(self) -> tuple[Tensor, Tensor, Tensor]:
        with torch.no_grad():
            rollout, last_values = self.collect()
            advantages = estimate_advantages(rollout, last_values, self.settings.gamma, self.settings.gae_lambda)
        return rollout.ended, rollout.reports, self.update(rollout, advantages)

    def collect(self) -> tuple[Rollout, Tensor]:
        """Also returns the value of where each game then stands."""
        games, settings, model, steps = self.games, self.settings, self._model(self.weights).folded(), []
        (observations, columns), batch = games.outputs, games.batch
        read = self._fixed.get(f"{SUMMARY}.columns", torch.arange(observations.shape[1], device=self.device)).long()
        for _ in range(settings.steps_per_update):
            inputs, masks = observations[:, read], columns.masks != 0
            log_probs, values = self._predict(model, inputs, masks)
            noise = torch.empty_like(log_probs).exponential_(generator=self.rng).clamp_(min=1e-20).log_()
            actions = (log_probs - noise).argmax(1)
            games.act(actions.view(-1, batch.width) if batch.width > 1 else actions)
            rewards, reports = columns.rewards.float() + settings.win_bonus * columns.success, games.reports.clone()
            if batch.task.max_episode_steps:  # What it cuts short would have earned more.
                goes_on = reports[:, REPORT.fields["result"][1]] == Result.PLAYING.value  # type: ignore[index]
                later = self._predict(model, observations[:, read], masks)[1]
                rewards += settings.gamma * later * (columns.truncated & goes_on)
            chosen, ended = log_probs.gather(1, actions[:, None])[:, 0], columns.terminated | columns.truncated
            steps.append(Rollout(inputs, masks, actions, chosen, values, rewards, ended, reports))
            games.restart()
        last_values = self._predict(model, observations[:, read], columns.masks != 0)[1]
        return Rollout(*map(torch.stack, zip(*steps, strict=True))), last_values

    def update(self, rollout: Rollout, advantages: Tensor) -> Tensor:
        """The optimiser's steps over shuffled minibatches of the rollout. Returns the mean of each loss."""
        settings, losses = self.settings, []
        inputs, masks, actions, log_probs, values = (each.flatten(0, 1) for each in rollout[:5])
        targets = torch.stack([log_probs, normalised(advantages.flatten(), masks), values + advantages.flatten()], 1)
        for _ in range(settings.epochs):
            order = torch.rand(len(actions), device=self.device, generator=self.rng).argsort()
            for rows in order.tensor_split(max(round(len(order) / settings.batch_size), 1)):
                loss, parts = self.loss(inputs[rows], masks[rows], actions[rows], *targets[rows].unbind(1))
                self.optimiser.step(torch.autograd.grad(loss, self.weights)[0], self.rate * self._learns)
                losses.append(parts)
        self.magnet.lerp_(self.weights.detach(), MAGNETS_PACE)
        return torch.stack(losses).mean(0)

    def loss(
        self, inputs: Tensor, masks: Tensor, actions: Tensor, old_log_probs: Tensor, advantages: Tensor, returns: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The clipped objective, the value's squared error, the entropy relative to a prior, and the log barrier."""
        settings, legal = self.settings, masks.float()
        log_probs, values = self._predict(self._model(self.weights).folded(), inputs, masks)
        log_ratio = log_probs.gather(1, actions[:, None])[:, 0] - old_log_probs
        ratio, probs = log_ratio.exp(), log_probs.clamp(min=-30).exp() * legal  # exp() is slow far below zero.
        clipped = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
        policy_loss, value_loss = -torch.minimum(ratio * advantages, clipped * advantages), (values - returns).square()
        entropy_loss = (probs * (log_probs - self.prior)).sum(1)
        barrier = -(log_probs * legal).sum(1) / legal.sum(1)
        losses = policy_loss + settings.vf_coef * value_loss
        losses = losses + self.exploration * (settings.entropy * entropy_loss + settings.barrier * barrier)
        if settings.magnet:
            held = self._predict(self._model(self.magnet).folded(), inputs, masks)[0]
            losses = losses + settings.magnet * (probs * (log_probs - held)).sum(1)
        parts = torch.stack([policy_loss, value_loss, entropy_loss, ratio - 1 - log_ratio, clipped != ratio])
        return losses.mean(), parts.detach().mean(1)

    def network(self) -> Network:
        self.policy_state()
        return self._on_host.model.network(self.game)

    def policy_state(self) -> Tensors:
        self._on_host.flat[:] = self.weights.numpy(force=True)
        return self._on_host.model.tensors

    def state(self) -> dict[str, Tensors]:
        carried = {name: each.numpy(force=True).copy() for name, each in self._carried.items()}
        return {"policy": {name: each.copy() for name, each in self.policy_state().items()}, "torch": carried}

    def restore(self, state: Mapping[str, Tensors]) -> None:
        for name, tensor in self._on_host.model.tensors.items():
            tensor[...] = state["policy"][name].reshape(tensor.shape)
        self.weights.detach().copy_(self._tensor(self._on_host.flat))
        for name, tensor in self._carried.items():
            tensor.copy_(self._tensor(state["torch"][name].reshape(tensor.shape)))
        for name, tensor in self._fixed.items():
            tensor.copy_(self._tensor(state["policy"][name]))

    def close(self) -> None:
        torch.set_num_threads(self._threads_before)
        self.games.batch.close()


def _device_of(spec: RunSpec) -> torch.device:
    return checked_device("cpu" if spec.device == "auto" else spec.device)
