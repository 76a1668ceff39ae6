"""Makes the table of a matrix of counts."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.tables import count_columns
from partiscore._inputs.axis import Axis
from partiscore._inputs.counts import blaming, read_counts
from partiscore._inputs.lazy import computed
from partiscore._inputs.matrix import is_half, read_matrix


def count_matrix(matrix: Any, name: str, is_like_sklearn: bool = False) -> LabelledTable:
    matrix = computed({name: matrix})[name]
    if type(matrix) is np.ndarray and matrix.ndim == 2 and matrix.size:
        with blaming(name):
            table, lines = _partiscore.count_matrix(read_counts(matrix, name)[0], matrix.shape)
        # One that may end in totals takes the way that checks it.
        if table.total and not any(is_half(table.sums(side)[-1], table.total) for side in (0, 1)):
            rows, cols = (
                Axis(x.astype(np.int64), np.zeros(x.size, bool), np.zeros(x.size, bool))
                for x in lines
            )
            return LabelledTable(table, (rows, cols))
    (batch,) = count_columns(read_matrix(matrix, name, is_like_sklearn))
    return batch.tables[0]
