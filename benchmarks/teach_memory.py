"""Teach a network with a memory to play the forgetful expedition as `pretrained` plays the one that tells all.

Reward alone teaches this too slowly, since about a hundred steps lie between one curio and the next of its kind. The
student plays, and learns the teacher's probabilities. In place of a value, its critic learns what the teacher is told.

Usage: python benchmarks/teach_memory.py FILE.safetensors [STEPS]
"""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from questgym.agents.loading.load import load_network
from questgym.agents.network import FloatArray, Linear, Past
from questgym.agents.weights import save_weights
from questgym.envs.core.task import Task
from questgym.train.games import Games
from questgym.train.learners.base import Iteration
from questgym.train.learners.optimisers import Parameters, Soap
from questgym.train.learners.ppo import NativePPO, estimate_advantages
from questgym.train.network.actor_critic import dense_layers
from questgym.train.network.backprop import backward, forward
from questgym.train.network.kernels import Indices
from questgym.train.spec import RunSpec

TASK = Task.of("DarkestExpeditionForgetful-v0", split="train")
TEACHER = load_network("pretrained", Task.of("DarkestExpedition-v0"))
SETTINGS = {
    "games": 128,
    "steps_per_update": 64,
    "learning_rate": 4e-3,
    "threads": 1,
}
FEATURES = list(TASK.game.features)
PROVED, KINDS = ([FEATURES.index(f"{name}_{i + 1}") for i in range(4)] for name in ("proved_kind", "curio_is_kind"))
CURIO_WEIGHT = 10


def softmax(logits: FloatArray, masks: FloatArray) -> FloatArray:
    legal = np.where(masks, logits, -np.inf)
    weights = np.exp(legal - legal.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


class Student(NativePPO):
    """It starts as the teacher, with a memory that nothing reads yet."""

    def __init__(self, spec: RunSpec) -> None:
        super().__init__(spec, Games(spec), 0, None)
        (weight, bias), *others = TEACHER.layers
        first = Linear(np.c_[np.zeros((len(weight), spec.settings.memory)), weight], bias)
        model = self.model.acting_as(replace(TEACHER, layers=(first, *others), memory=self.network().memory))
        critic = dense_layers([first.weight.shape[1], len(PROVED)], np.random.default_rng(0), 0.1)
        self.parameters, *self.gradients = (Parameters(replace(model, critic=critic)) for _ in range(2))
        self.model, self.optimiser = self.parameters.model, Soap(self.parameters, 0, np.inf)
        self.known = np.zeros((spec.settings.games, len(PROVED)), np.float32)
        zero, one = self.standardise(np.repeat(np.float32([[0], [1]]), len(FEATURES), axis=1))
        self.observations_of = lambda inputs: (inputs - zero) / (one - zero)

    def iterate(self, learning_rate: float, critic_only: bool) -> Iteration:
        finished, told = self.collect(), self.observations_of(self.rollout.inputs)
        for rows in self.rollout.places:
            shown = np.rint(2 * told[rows[:, None], PROVED]) / 2
            told[rows[:, None], PROVED] = self.known = np.where(
                shown, shown, self.known * ~self.rollout.starts[rows, None]
            )
        told[:, FEATURES.index("curio_proved")] = (told[:, PROVED] * told[:, KINDS]).sum(axis=1)
        self.wanted, self.proved = softmax(TEACHER.logits(told), self.rollout.masks), told[:, PROVED]
        self.weights = np.where(told[:, [FEATURES.index("at_curio")]] > 0.5, CURIO_WEIGHT, 1)
        estimate_advantages(self.rollout, 0, 0)  # `update` reads them, though this gradient does not.
        return Iteration(self.rollout.places.size, finished, {"error": self.update(learning_rate, False).item()})

    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        past, rows = Past(self.rollout.states[rows[:, 0]], self.rollout.starts.take(rows.T)), rows.T.ravel()
        policy, critic = forward(self.model, self.rollout.inputs[rows], self.rollout.masks[rows], past)
        d_logits = self.weights[rows] * (softmax(policy.logits, self.rollout.masks[rows]) - self.wanted[rows])
        errors = critic[-1] - self.proved[rows]
        gradients = (np.float32(each / count) for each in (d_logits, errors))
        backward(self.model, self.gradients[thread].model, policy, critic, past, *gradients)
        return np.square(errors).sum(keepdims=True) / count


if __name__ == "__main__":
    steps = int(float(sys.argv[2])) if sys.argv[2:] else 3_000_000
    each = SETTINGS["games"] * SETTINGS["steps_per_update"]
    with closing(Student(RunSpec.new(TASK, SETTINGS))) as student:
        student.begin(0)
        for done in range(0, steps, each):
            error = student.iterate(SETTINGS["learning_rate"] * (1 - done / steps), False).losses["error"]
            if done % (25 * each) == 0:
                print(f"{done + each:,} steps: its memory's squared error is {error:.3f}", flush=True)
        save_weights(Path(sys.argv[1]), TASK.game, replace(student.network(), task=TASK.record))
