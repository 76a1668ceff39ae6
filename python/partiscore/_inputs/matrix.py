"""A matrix of counts, as the items of its non-zero cells."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.containers import read
from partiscore._inputs.counts import read_counts
from partiscore._inputs.items import Items
from partiscore._inputs.labels import Labels, from_array, from_codes
from partiscore._inputs.values import Array
from partiscore._support.extras import is_instance
from partiscore._support.options import InvalidParameterError


def items_of_matrix(matrix: Any, name: str) -> Items:
    """Rows and columns are labelled by position, or by a pandas frame's own labels."""
    if is_instance(matrix, "scipy.sparse", "spmatrix", "sparray"):
        _check_2d(matrix.shape, name)
        entries = matrix.tocoo()
        rows, cols, (counts, _) = entries.row, entries.col, read_counts(entries.data, name)
    else:
        flat, shape = read_counts(matrix, name)
        _check_2d(shape, name)
        filled = np.flatnonzero(flat)
        (rows, cols), counts = np.divmod(filled, max(shape[1], 1)), flat[filled]
    if is_instance(matrix, "pandas", "DataFrame"):
        true, pred = _named(rows, matrix.index, name), _named(cols, matrix.columns, name)
    else:
        true, pred = (from_array(lines.astype(np.int64, copy=False)) for lines in (rows, cols))
    return Items(true, pred, counts, (name, name, name))


def _check_2d(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise InvalidParameterError(
            f"Expected 2D array for {name}, got shape {shape}; "
            "give classes as rows and clusters as columns"
        )


def _named(lines: Array, index: Any, name: str) -> Labels:
    codes, values, missing = read(index, f"the labels of {name}")[0].factorize()
    return from_codes(codes[lines], values, missing)
