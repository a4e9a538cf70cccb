"""The learner's past versions, as one opponent."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..agents.agent import Actions, Flags, RowAgent
from ..agents.network import Network
from ..agents.neural import NeuralAgent
from ..envs.core.batch.kernels import Observations
from ..envs.core.game import Game, Mask


class Pool(RowAgent):
    """Each version plays an equal block of the batch, and explores as it did when it was the learner."""

    def __init__(self, game: Game, size: int, seed: int) -> None:
        super().__init__(game, seed)
        self.versions: list[Network] = []
        self._game, self._size = game, size
        self._dice = np.random.default_rng(seed)
        self._players: list[NeuralAgent] = []

    def add(self, network: Network) -> None:
        """A full pool drops any one version, so that it holds mostly recent ones and the odd old one."""
        place = len(self.versions) if len(self.versions) < self._size else int(self._dice.integers(self._size))
        player = NeuralAgent(self._game, network, int(self._dice.integers(2**63)), False, np.float32)
        self.versions[place : place + 1], self._players[place : place + 1] = [network], [player]

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        edges: NDArray[np.int64] = np.linspace(0, len(masks), len(self._players) + 1, dtype=np.int64)
        for player, (low, high) in zip(self._players, pairwise(edges), strict=True):
            actions[low:high] = player.act_where(where[low:high], observations[low:high], masks[low:high])
