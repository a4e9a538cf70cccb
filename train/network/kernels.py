"""The loops between the matrix products. Each makes one pass, in place and without the GIL."""

import numpy as np
from numpy.typing import NDArray

from ...agents.network import FloatArray
from ...envs.core.batch.columns import Flags
from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.compile.decorators import inlined_rule
from ...envs.core.game import Mask

Indices = NDArray[np.int64]
kernel = lazy_kernel("the learner")
ZERO = np.float32(0)


@kernel
def standardise(
    observations: FloatArray,
    columns: NDArray[np.uint32],
    mean: FloatArray,
    gain: FloatArray,
    inputs: FloatArray,
) -> None:
    for i in range(len(observations)):
        row, out = observations[i], inputs[i]
        for j in range(len(columns)):
            out[j] = row[columns[j]]
        for j in range(len(columns)):
            out[j] = (out[j] - mean[j]) * gain[j]


@kernel
def add_bias(values: FloatArray, bias: FloatArray, floor: np.float32) -> None:
    """With a floor of 0 it is also the ReLU. `values` are (entities, rows, width), and each entity has a bias."""
    for entity in range(values.shape[0]):
        for i in range(values.shape[1]):
            for j in range(values.shape[2]):
                total = values[entity, i, j] + bias[entity, j]
                values[entity, i, j] = floor if total < floor else total


@kernel
def add_bias_backward(gradients: FloatArray, values: FloatArray, bias_gradient: FloatArray, floor: np.float32) -> None:
    for entity in range(values.shape[0]):
        bias_gradient[entity, :] = 0
        for i in range(values.shape[1]):
            for j in range(values.shape[2]):
                gradient = gradients[entity, i, j] * np.float32(values[entity, i, j] > floor)
                gradients[entity, i, j] = gradient
                bias_gradient[entity, j] += gradient


@kernel
def remember(proposals: FloatArray, tanhs: FloatArray, first: FloatArray, starts: Flags, states: FloatArray) -> None:
    """`tanhs` are of half the gates' logits, since NumPy's is far faster than a loop's."""
    games, width = first.shape
    for i in range(len(states)):
        before, kept = first[i] if i < games else states[i - games], np.float32(not starts[i // games, i % games])
        for j in range(width):
            proposals[i, j] = gate = np.float32(0.5) * (np.float32(1) + tanhs[i, j])
            states[i, j] = kept * before[j] + gate * (proposals[i, width + j] - kept * before[j])


@kernel
def remember_backward(
    proposals: FloatArray, first: FloatArray, starts: Flags, states: FloatArray, d_states: FloatArray,
    d_proposals: FloatArray,
) -> None:  # fmt: skip
    """`d_states` gains what flows back through time."""
    games, width = first.shape
    for i in range(len(states) - 1, -1, -1):
        before, kept = first[i] if i < games else states[i - games], np.float32(not starts[i // games, i % games])
        for j in range(width):
            gate, d_state = proposals[i, j], d_states[i, j]
            d_proposals[i, j] = d_state * (proposals[i, width + j] - kept * before[j]) * gate * (np.float32(1) - gate)
            d_proposals[i, width + j] = d_state * gate
        if i >= games:
            for j in range(width):
                d_states[i - games, j] += kept * d_states[i, j] * (np.float32(1) - proposals[i, j])


@inlined_rule
def _tally(votes: FloatArray, subjects: FloatArray, bias: FloatArray, i: int, action: int, tally: FloatArray) -> None:
    for j in range(len(tally)):
        tally[j] = bias[action, j]
    for entity in range(len(votes)):
        share = subjects[action, entity]
        if share != 0:
            for j in range(len(tally)):
                tally[j] += share * votes[entity, i, j]


@kernel
def score(
    votes: FloatArray,
    subjects: FloatArray,
    bias: FloatArray,
    weight: FloatArray,
    masks: Mask,
    logits: FloatArray,
    tally: FloatArray,
) -> None:
    """Add to each legal action's logit the score of its subjects' votes. `tally` is scratch space."""
    for i in range(len(masks)):
        for action in range(masks.shape[1]):
            if masks[i, action]:
                _tally(votes, subjects, bias, i, action, tally)
                total = ZERO
                for j in range(len(tally)):
                    total += max(tally[j], ZERO) * weight[j]
                logits[i, action] += total


@kernel
def score_backward(
    votes: FloatArray, subjects: FloatArray, bias: FloatArray, weight: FloatArray, d_logits: FloatArray,
    tally: FloatArray, d_votes: FloatArray, d_bias: FloatArray, d_weight: FloatArray,
) -> None:  # fmt: skip
    """The three gradients start at zero."""
    for i in range(len(d_logits)):
        for action in range(d_logits.shape[1]):
            d_logit = d_logits[i, action]
            if d_logit == 0:
                continue
            _tally(votes, subjects, bias, i, action, tally)
            for j in range(len(tally)):
                d_weight[j] += d_logit * max(tally[j], ZERO)
            for j in range(len(tally)):
                tally[j] = d_logit * weight[j] * np.float32(tally[j] > 0)
                d_bias[action, j] += tally[j]
            for entity in range(len(votes)):
                share = subjects[action, entity]
                if share != 0:
                    for j in range(len(tally)):
                        d_votes[entity, i, j] += share * tally[j]
