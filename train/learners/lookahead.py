"""Learning to win a game of turns, by trying every legal action on a copy of the game at each move.

A critic gives the chance of winning from the position just after an action, before the opponent replies. The actor is
fitted to those chances. So each move teaches it about all its actions, with none of the opponent's luck mixed in, where
PPO learns about one. The copies serve only in training: the result is a plain network that reads the observation.
"""

import numpy as np

from ...agents.network import FloatArray, Network, Tensors, dense
from ...agents.sampling import scratch_for, softmax
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.columns import Flags
from ...envs.core.batch.kernels import Command, Observations
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError
from ...envs.core.game import Mask
from ...envs.core.records import Records
from ...envs.core.task import Task
from ..games import Games, random_actions
from ..settings import LookaheadSettings
from ..spec import RunSpec
from .base import Update
from .design import SUMMARY, ActorCritic, dense_inputs, dense_layers
from .numerics.backprop import FUSED, dense_backward
from .numerics.kernels import Indices, kernel
from .numerics.learner import NumpyLearner
from .numerics.optimisers import Adam
from .numerics.parameters import Parameters


class Copies:
    """A copy of each game of a batch for each of its legal actions. They have no opponent, so nobody replies."""

    def __init__(self, batch: SingleAgentBatch) -> None:
        self._batch, self._copies = batch, Batch(Task(batch.task.entry, batch.scenario), batch.mask.size)
        self._seen = np.empty((self._copies.size, len(batch.game.features)), np.float32)

    def look_ahead(self) -> tuple[Observations, Records]:
        """The observations and the reports after each legal action, game by game. A copy has its game's own dice."""
        copies, seat, (rows, actions) = self._copies, self._batch.seat, np.nonzero(self._batch.mask)
        commands = copies.commands(Command.LEAVE)
        commands[: len(rows)] = actions
        copies.branch(self._batch, seat, rows)
        return copies.run(seat, commands, self._seen)[: len(rows)], copies.reports[seat][: len(rows)]


class Lookahead(NumpyLearner):
    settings: LookaheadSettings
    batches: list[SingleAgentBatch]

    @classmethod
    def check(cls, spec: RunSpec) -> None:
        if "parallel" in spec.task.entry.pettingzoo_apis:
            raise QuestGymError(f"{spec.task.game.title} is not played in turns, so an action alone leads nowhere")
        super().check(spec)

    def __init__(self, spec: RunSpec, games: Games, seed: int, start: Network | None) -> None:
        self.settings = settings = spec.settings
        rng, actions = np.random.default_rng(seed), len(games.game.action_names)
        scalings, columns = dense_inputs(games.sample(seed, guided=True, view=_after_each_action), settings.inputs)
        width = len(scalings[SUMMARY].mean)
        policy = Network(dense_layers([width, *settings.actor_layers, actions], rng, 0.1))
        model = ActorCritic(policy, dense_layers([width, *settings.critic_layers, 1], rng, 0.1), scalings, columns)
        self.batches = games.open(settings.threads)
        self.set_up(games, model)
        self.optimiser = Adam(self.parameters.flat, betas=(0.9, 0.99))
        self.copies = [Copies(batch) for batch in self.batches]
        self.playing = Parameters(model)
        """An average of the weights that learn."""
        self.pace = np.ones(1, np.float32)

        shape = settings.steps_per_update, self.rows[-1].stop
        self.before, self.after = np.empty((2, *shape, width), np.float32)
        self.masks, self.chances = np.empty((*shape, actions), np.int8), np.zeros((*shape, actions), np.float32)
        self.targets = np.empty(shape, np.float32)

    def update(self, learning_rate: float, critic_only: bool) -> Update:
        finished = self.collect()
        actor_loss, critic_loss = self.descend(np.arange(self.targets.size), 1, learning_rate).tolist()
        self.pace[:] = max(self.settings.averaging, 0.99 * self.pace[0])  # At first the average keeps up.
        self.playing.flat += self.pace * (self.parameters.flat - self.playing.flat)
        return Update(self.targets.size, finished, {"actor_loss": actor_loss, "critic_loss": critic_loss})

    def play(self, part: int) -> list[Records]:
        batch, rows, seen, rng = self.batches[part], self.rows[part], self.observations[part], self.batch_rngs[part]
        player, games, steps, finished = self.playing.model, np.arange(batch.size), self.settings.steps_per_update, []
        straying = np.linspace(0, self.settings.most_straying, batch.size)
        played_chance, favourite_chance = np.empty((2, steps, batch.size), np.float32)
        ended, won = np.empty((2, steps, batch.size), bool)
        for t in range(steps):
            legal, chances = batch.mask != 0, self.chances[t, rows]
            logits = player.policy.forward(self.standardise(seen, self.before[t, rows]), FUSED).logits
            favourites = np.where(legal, logits, -np.inf).argmax(axis=1)
            played = np.where(rng.random(batch.size) < straying, random_actions(batch.mask, rng), favourites)

            ahead, reports = self.copies[part].look_ahead()
            afters, decided = self.standardise(ahead), reports["terminated"] | reports["truncated"]
            expected = _sigmoid(dense(player.critic, afters, FUSED)[-1][:, 0])
            chances[legal] = np.where(decided, reports["success"], expected)
            self.masks[t, rows] = legal
            self.after[t, rows] = afters[legal.cumsum().reshape(legal.shape)[games, played] - 1]
            played_chance[t], favourite_chance[t] = chances[games, played], chances[games, favourites]

            step = batch.step_and_reset(played, seen)
            ended[t], won[t] = step.ended, step.columns.success
            finished.append(step.final_reports)
        self.targets[:, rows] = critic_targets(played_chance, favourite_chance, ended, won, self.settings)
        return finished

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        parts = self.before, self.masks, self.chances, self.after, self.targets
        before, masks, chances, after, targets = (
            each.reshape(self.targets.size, -1).take(rows, axis=0) for each in parts
        )
        model, gradient, settings = self.model, self.gradients[thread].model, self.settings
        actor, critic = dense(model.policy.layers, before, FUSED), dense(model.critic, after, FUSED)
        logits, win_logits = actor[-1], critic[-1]
        d_logits, wanted = np.zeros_like(logits), np.divide(chances, settings.temperature, dtype=np.float32)
        spread = actor_loss(logits, masks, wanted, settings.attention_floor, 1 / count, d_logits, *scratch_for(masks))
        dense_backward(model.policy.layers, gradient.policy.layers, actor, d_logits)
        dense_backward(model.critic, gradient.critic, critic, (_sigmoid(win_logits) - targets) / np.float32(count))
        return np.array([spread, (np.logaddexp(0, win_logits) - targets * win_logits).sum() / count], np.float32)

    def network(self) -> Network:
        return self.playing.model.network(self.games.game)

    def state(self) -> dict[str, Tensors]:
        return super().state() | {"playing": self.playing.model.tensors | {"pace": self.pace}}


def _after_each_action(batch: SingleAgentBatch) -> Observations:
    return Copies(batch).look_ahead()[0].copy()


def _sigmoid(logits: FloatArray) -> FloatArray:
    chances: FloatArray = (np.tanh(logits / 2) + 1) / 2
    return chances


def critic_targets(
    played: FloatArray, favourite: FloatArray, ended: Flags, won: Flags, settings: LookaheadSettings
) -> FloatArray:
    """TD(lambda) returns from the chances of those actions, as if the actor had never strayed from its favourite."""
    targets = np.where(ended, won, played)
    for t in reversed(range(len(targets) - 1)):
        later = favourite[t + 1] + settings.td_lambda * (targets[t + 1] - played[t + 1])
        targets[t] = np.where(ended[t], targets[t], settings.discount * later)
    return targets


@kernel
def actor_loss(
    logits: FloatArray, masks: Mask, wanted: FloatArray, floor: float, share: float, d_logits: FloatArray,
    legal: Indices, weights: FloatArray,
) -> float:  # fmt: skip
    """The variance of the errors, mostly among the likely actions, since only differences between logits matter."""
    loss = 0.0
    for i in range(len(logits)):
        count, mean = softmax(logits[i], masks[i], legal, weights)[0], 0.0
        for k in range(count):
            weights[k] = (1 - floor) * weights[k] + floor / count
            mean += weights[k] * (logits[i, legal[k]] - wanted[i, legal[k]])
        for k in range(count):
            error = logits[i, legal[k]] - wanted[i, legal[k]] - mean
            d_logits[i, legal[k]] = share * 2 * weights[k] * error
            loss += share * weights[k] * error * error
    return loss
