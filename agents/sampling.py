"""The one masked sampler, for every network that plays or learns."""

import numpy as np

from ..envs.core.batch.actor import Actions
from ..envs.core.compile.cache import lazy_kernel
from ..envs.core.compile.decorators import inlined_rule
from ..envs.core.game import Mask
from .network import FloatArray


def sample(logits: FloatArray, masks: Mask, uniforms: FloatArray) -> tuple[Actions, FloatArray]:
    """An action from each row's softmax over its legal ones, and its log-probability."""
    actions, log_probs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    logits, uniforms = np.ascontiguousarray(logits, np.float32), np.ascontiguousarray(uniforms, np.float32)
    _sample(logits, uniforms, np.ascontiguousarray(masks, np.int8), actions, log_probs, *scratch_for(masks))
    return actions, log_probs


@lazy_kernel("the sampler")
def _sample(
    logits: FloatArray, uniforms: FloatArray, masks: Mask, actions: Actions, log_probs: FloatArray,
    legal: Actions, probs: FloatArray,
) -> None:  # fmt: skip
    for i in range(len(logits)):
        count, log_total = softmax(logits[i], masks[i], legal, probs)
        chosen, left = 0, uniforms[i]
        for k in range(count - 1):
            left -= probs[k]
            chosen += left >= 0
        actions[i] = legal[chosen]
        log_probs[i] = logits[i, legal[chosen]] - log_total


@inlined_rule
def softmax(logits: FloatArray, mask: Mask, legal: Actions, probs: FloatArray) -> tuple[int, np.float32]:
    """List the legal actions and their probabilities. Returns how many, and the log of the partition function."""
    count = 0
    for action in range(len(mask)):
        legal[count] = action
        count += mask[action] != 0
    top = logits[legal[0]]
    for k in range(count):
        top = max(top, logits[legal[k]])
    total = np.float32(0)
    for k in range(count):
        probs[k] = np.exp(max(logits[legal[k]] - top, np.float32(-30)))
        total += probs[k]
    for k in range(count):
        probs[k] /= total
    return count, top + np.log(total)


def scratch_for(masks: Mask) -> tuple[Actions, FloatArray]:
    """The two arrays that `softmax` writes."""
    return np.empty(masks.shape[1], np.int64), np.empty(masks.shape[1], np.float32)
