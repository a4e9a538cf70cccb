"""Inputs that are mostly the same in every row, as those of a nearly empty board are. A product skips all those."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...agents.network import FloatArray, Linear
from .kernels import Indices, kernel

Columns = NDArray[np.uint32]
_DENSEST = 0.125
"""The share of unusual entries above which BLAS is the quicker."""


def usual_row(sample: FloatArray) -> FloatArray | None:
    """If the rows differ little from it."""
    usual: FloatArray = np.median(sample, axis=0)
    return usual if np.mean(sample != usual) < _DENSEST else None


@dataclass(frozen=True)
class SparseRows:
    """The `usual` row, plus differences from it that are kept as compressed sparse rows."""

    usual: FloatArray
    starts: Indices
    columns: Columns
    values: FloatArray

    @classmethod
    def of(cls, rows: FloatArray, usual: FloatArray) -> "SparseRows":
        parts = np.zeros(len(rows) + 1, np.int64), np.empty(rows.size, np.uint32), np.empty(rows.size, np.float32)
        _compress(rows, usual, *parts)
        return cls(usual, *parts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def linear(self, layer: Linear, floor: np.float32) -> FloatArray:
        outputs, bias = np.empty((len(self), len(layer.weight)), np.float32), layer.bias + layer.weight @ self.usual
        _linear(self.starts, self.columns, self.values, layer.weight.T.copy(), bias, floor, outputs)
        return outputs

    def weight_gradient(self, d_outputs: FloatArray, d_bias: FloatArray) -> FloatArray:
        by_column = np.outer(self.usual, d_bias)
        _add_gradient(self.starts, self.columns, self.values, d_outputs, by_column)
        return by_column.T


@kernel
def _compress(rows: FloatArray, usual: FloatArray, starts: Indices, columns: Columns, values: FloatArray) -> None:
    count = 0
    for i in range(len(rows)):
        row = rows[i]
        for j in range(len(usual)):
            if row[j] != usual[j]:
                columns[count], values[count] = j, row[j] - usual[j]
                count += 1
        starts[i + 1] = count


@kernel
def _linear(
    starts: Indices, columns: Columns, values: FloatArray, by_column: FloatArray, bias: FloatArray, floor: np.float32,
    outputs: FloatArray,
) -> None:  # fmt: skip
    for i in range(len(outputs)):
        output = outputs[i]
        for j in range(len(bias)):
            output[j] = bias[j]
        for k in range(starts[i], starts[i + 1]):
            value, weights = values[k], by_column[columns[k]]
            for j in range(len(bias)):
                output[j] += value * weights[j]
        for j in range(len(bias)):
            output[j] = floor if output[j] < floor else output[j]


@kernel
def _add_gradient(
    starts: Indices, columns: Columns, values: FloatArray, d_outputs: FloatArray, by_column: FloatArray
) -> None:
    for i in range(len(d_outputs)):
        d_output = d_outputs[i]
        for k in range(starts[i], starts[i + 1]):
            value, sums = values[k], by_column[columns[k]]
            for j in range(len(d_output)):
                sums[j] += value * d_output[j]
