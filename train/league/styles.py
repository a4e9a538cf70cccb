"""Likes and dislikes that a network keeps for a whole match, which make many opponents of one."""

from functools import cache

import numpy as np

from ...agents.network import FloatArray
from ...envs.core.game import Game


def style_of(seed: int, game: Game, strength: float) -> FloatArray:
    """What to add to the logits: for each action, a draw for its name and one for each word of that.

    So like actions are liked together. The draws' deviation is itself drawn, up to `strength`.
    """
    rng, words = np.random.default_rng(seed), _words(game.action_names)
    return np.asarray(rng.normal(0, rng.uniform(0, strength), len(words)) @ words, np.float32)


@cache
def _words(names: tuple[str, ...]) -> FloatArray:
    """A row for each, which marks the actions that have it. Words that always go together count as one."""
    words = [{name, *enumerate(name.split("_"))} for name in names]
    return np.unique([[word in each for each in words] for word in set().union(*words)], axis=0).astype(np.float32)
