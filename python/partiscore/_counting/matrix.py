"""Makes the table of a matrix of counts."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.tables import count_columns
from partiscore._inputs.axis import Axis
from partiscore._inputs.counts import blaming, read_counts
from partiscore._inputs.forms import Array
from partiscore._inputs.lazy import computed
from partiscore._inputs.matrix import is_half, read_matrix


def count_matrix(matrix: Any, name: str, is_like_sklearn: bool = False) -> LabelledTable:
    matrix = computed({name: matrix})[name]
    if (
        type(matrix) is np.ndarray
        and matrix.ndim == 2
        and (counted := _of_small_counts(matrix, name))
    ):
        return counted
    (batch,) = count_columns(read_matrix(matrix, name, is_like_sklearn))
    return batch.tables[0]


def _of_small_counts(matrix: Array, name: str) -> LabelledTable | None:
    with blaming(name):
        found = _partiscore.count_matrix(read_counts(matrix, name)[0], matrix.shape)
    if found is None or not (table := found[0]).total:
        return None
    if any(is_half(table.sums(side)[-1], table.total) for side in (0, 1)):
        return None  # it may end in totals, and takes the way that checks that
    rows, cols = (
        Axis(x.astype(np.int64), np.zeros(x.size, bool), np.zeros(x.size, bool)) for x in found[1]
    )
    return LabelledTable(table, (rows, cols))
