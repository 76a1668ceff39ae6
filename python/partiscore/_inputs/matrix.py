"""A matrix of counts, as the items of its non-zero cells."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from partiscore._inputs.columns import Columns
from partiscore._inputs.containers import Shape, read
from partiscore._inputs.counts import read_counts
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Categories, LabelColumn, from_array
from partiscore._inputs.request import Request
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_pandas_frame, is_sparse


def read_matrix(matrix: Any, name: str, is_like_sklearn: bool) -> Columns:
    """Rows and columns are labelled by position, or by a pandas frame's own labels."""
    if is_sparse(matrix):
        _check_2d(matrix.shape, name)
        entries, shape = matrix.tocoo(), matrix.shape
        rows, cols, (counts, _) = entries.row, entries.col, read_counts(entries.data, name)
    else:
        flat, shape = read_counts(matrix, name)
        _check_2d(shape, name)
        filled = np.flatnonzero(flat)
        (rows, cols), counts = np.divmod(filled, max(shape[1], 1)), flat[filled]
    if not is_like_sklearn and counts.size:
        _check_totals(matrix, shape, (rows, cols), counts, name)
    if is_pandas_frame(matrix):
        true, pred = _named(rows, matrix.index, name), _named(cols, matrix.columns, name)
    else:
        true, pred = (from_array(lines.astype(np.int64, copy=False)) for lines in (rows, cols))
    labels = {name: true, f"the columns of {name}": pred}
    request = Request.of(dict.fromkeys(labels), {"missing": "label"})._replace(weights_name=name)
    return Columns(request, labels, counts)


def is_half(part: float, total: float) -> bool:
    """As a row of totals is of its matrix."""
    return bool(abs(2 * part - total) <= 1e-9 * total)


def _check_2d(shape: Shape, name: str) -> None:
    if len(shape) != 2:
        way_out = "give classes as rows and clusters as columns"
        wording = "Expected 2D array for {}, {}; {}"
        raise InvalidParameterError.of(name, f"got shape {shape}", way_out, wording=wording)


def _named(lines: Array, index: Any, name: str) -> LabelColumn:
    labels = read(index, f"the labels of {name}")[0]
    return replace(labels.take(lines), categories=labels.categories or Categories())


def _check_totals(
    matrix: Any, shape: Shape, lines: tuple[Array, Array], counts: Array, name: str
) -> None:
    are_totals = []
    for side, (own, across) in enumerate([lines, lines[::-1]]):
        is_last = own == shape[side] - 1
        last, total = counts[is_last].sum(dtype=float), counts.sum(dtype=float)
        is_total = shape[side] > 2 and is_half(last, total)
        if is_total:
            _, places = np.unique(across, return_inverse=True)
            sums = np.bincount(places, counts * is_last), np.bincount(places, counts * ~is_last)
            is_total = np.allclose(*sums, rtol=1e-9, atol=0)
        are_totals.append(is_total)
    # pandas names a margin in the first level of an index.
    axes = (matrix.index, matrix.columns) if is_pandas_frame(matrix) else ()
    are_named = [str(x.get_level_values(0)[-1]).lower() in ("all", "total") for x in axes]
    if all(are_totals) or any(map(all, zip(are_totals, are_named, strict=False))):
        way_out = (
            "cut them off, or make the crosstab with margins=False; if they are counts, pass the "
            "cells to Contingency.from_counts"
        )
        raise ArgumentError.of(name, "ends in a row or a column of totals", way_out)
