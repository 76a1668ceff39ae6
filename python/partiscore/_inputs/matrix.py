"""A matrix of counts, as the items of its non-zero cells."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.columns import Columns
from partiscore._inputs.containers import read
from partiscore._inputs.counts import read_counts
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import LabelColumn, from_array
from partiscore._inputs.request import Request
from partiscore._support.errors import InvalidParameterError
from partiscore._support.kinds import is_pandas_frame, is_sparse
from partiscore._support.warn import PendingWarnings


def read_matrix(matrix: Any, name: str) -> Columns:
    """Rows and columns are labelled by position, or by a pandas frame's own labels."""
    if is_sparse(matrix):
        _check_2d(matrix.shape, name)
        entries = matrix.tocoo()
        rows, cols, (counts, _) = entries.row, entries.col, read_counts(entries.data, name)
    else:
        flat, shape = read_counts(matrix, name)
        _check_2d(shape, name)
        filled = np.flatnonzero(flat)
        (rows, cols), counts = np.divmod(filled, max(shape[1], 1)), flat[filled]
    pending = PendingWarnings()
    if is_pandas_frame(matrix):
        pending = _of_margins(matrix, flat.reshape(shape), name)
        true, pred = _named(rows, matrix.index, name), _named(cols, matrix.columns, name)
    else:
        true, pred = (from_array(lines.astype(np.int64, copy=False)) for lines in (rows, cols))
    labels = {name: true, f"the columns of {name}": pred}
    request = Request.of(dict.fromkeys(labels), {"missing": "label"})._replace(weights_name=name)
    return Columns(request, labels, counts, pending)


def _check_2d(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise InvalidParameterError(
            f"Expected 2D array for {name}, got shape {shape}; "
            "give classes as rows and clusters as columns"
        )


def _named(lines: Array, index: Any, name: str) -> LabelColumn:
    return read(index, f"the labels of {name}")[0].take(lines)


def _of_margins(frame: Any, counts: Array, name: str) -> PendingWarnings:
    if min(counts.shape) < 2:
        return PendingWarnings()
    # pandas gives both margins one name, "All" by default, in the first level of an index.
    names = [x[0] if isinstance(x, tuple) else x for x in (frame.index[-1], frame.columns[-1])]
    is_total = [
        isinstance(label, str)
        and np.allclose(lines[:-1].sum(0, float), lines[-1], rtol=1e-9, atol=0)
        for label, lines in zip(names, (counts, counts.T), strict=True)
    ]
    # With two lines, or under a class's own name, a total can come about by chance.
    is_named = [
        label == "All" or (all(is_total) and names[0] == names[1] and min(counts.shape) > 2)
        for label in names
    ]
    if not any(total and named for total, named in zip(is_total, is_named, strict=True)):
        return PendingWarnings()
    return PendingWarnings({
        "margins": f"the last row or column of {name} holds the totals of the others, and is "
        "scored as a label; make the crosstab with margins=False"
    })  # fmt: skip
