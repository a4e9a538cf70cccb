"""What the learners on NumPy share: threads that each play some games and each take a part of every minibatch."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ....agents.network import FloatArray, Network, Tensors
from ....envs.core.batch.seeds import expand_seed
from ....envs.core.records import Records
from ...games import Games, TrainingBatch, rows_of
from ...settings import Settings
from ..base import Learner
from ..design import ActorCritic
from .backprop import Standardiser
from .kernels import Indices
from .optimisers import Adam
from .parameters import Parameters

T = TypeVar("T")


class NumpyLearner(Learner):
    """Sums are taken in a fixed order, so a seed and a number of threads always give the same weights."""

    settings: Settings
    batches: Sequence[TrainingBatch]
    optimiser: Adam

    def set_up(self, games: Games, model: ActorCritic) -> None:
        self.games, self.parameters = games, Parameters(model)
        self.model = self.parameters.model
        self.standardise = Standardiser(games.game, model)
        self.gradients = [Parameters(model) for _ in range(self.settings.threads)]
        self.rows, self._tensors = rows_of(self.batches), self.model.tensors
        self._stack = ExitStack()

    def begin(self, seed: int) -> None:
        self._stack.enter_context(threadpool_limits(1, "blas"))  # Our threads also share what lies between products.
        self._pool = self._stack.enter_context(ThreadPoolExecutor(self.settings.threads, "questgym-learner"))
        seeds = expand_seed(seed, self.rows[-1].stop)
        self.observations = [batch.begin(seeds[rows]) for batch, rows in zip(self.batches, self.rows, strict=True)]
        self.rng, *self.batch_rngs = np.random.default_rng(seed).spawn(1 + len(self.batches))

    @abstractmethod
    def play(self, part: int) -> list[Records]:
        """Fill one batch's share of the rollout. Returns the reports of the episodes that ended."""

    @abstractmethod
    def gradient(self, thread: int, rows: Indices, count: int) -> FloatArray:
        """Write `gradients[thread]`: these rows' share of the mean over `count`. Returns their share of each loss."""

    def collect(self) -> Records:
        """Play a rollout. Returns the first seat's reports."""

        def play_share(thread: int) -> list[Records]:
            kept = []
            for part in range(thread, len(self.batches), self.settings.threads):
                finished, seat = self.play(part), self.batches[part].seat
                if seat is None:  # Its rows are each game's two seats in turn.
                    kept += [reports[::2] for reports in finished]
                elif seat == 0:
                    kept += finished
            return kept

        shares = self._in_parallel(play_share, range(min(self.settings.threads, len(self.batches))))
        kept = [reports for share in shares for reports in share]
        return np.frombuffer(b"".join(map(bytes, kept)), kept[0].dtype)  # Far sooner than `concatenate` joins records.

    def descend(self, rows: Indices, epochs: int, rate: float) -> FloatArray:
        """The optimiser's steps over shuffled minibatches. Returns the mean of each loss.

        If `rows` has two axes, each of its entries is a sequence, which stays whole.
        """
        losses, count = list[Any](), min(max(round(rows.size / self.settings.batch_size), 1), len(rows))
        step = np.errstate(all="ignore")(self.optimiser.step)
        for order in (self.rng.permutation(rows) for _ in range(epochs)):
            for minibatch in np.array_split(order, count):
                threads = min(self.settings.threads, len(minibatch))
                shares = [(i, minibatch[i::threads], minibatch.size) for i in range(threads)]
                losses.append(sum(self._in_parallel(lambda share: self.gradient(*share), shares)))
                total = self.gradients[0].flat
                for other in self.gradients[1:threads]:
                    total += other.flat
                step(total, rate)
        return np.mean(losses, axis=0)  # type: ignore[no-any-return]

    def _in_parallel(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        quiet = np.errstate(all="ignore")(function)  # The run's loop reports divergence.
        first, *rest = items
        futures = [self._pool.submit(quiet, item) for item in rest]
        return [quiet(first), *(future.result() for future in futures)]

    def network(self) -> Network:
        return self.model.network(self.games.game)

    def state(self) -> dict[str, Tensors]:
        return {"policy": self._tensors, "adam": self.optimiser.state}

    def restore(self, state: Mapping[str, Tensors]) -> None:
        for part, tensors in self.state().items():
            for name, tensor in tensors.items():
                tensor[...] = state[part][name].reshape(tensor.shape)
        self.standardise = Standardiser(self.games.game, self.model)

    def close(self) -> None:
        self._stack.close()
