"""How well do two sets of soft memberships agree?"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.items import check_in_memory, read_items
from partiscore._counting.labelled import KEEP
from partiscore._counting.tables import axis_of, treatments_of
from partiscore._inputs.columns import check_indexes
from partiscore._inputs.containers import check_shapes, is_array, naming, to_host
from partiscore._inputs.contract import check_labels, no_items_error
from partiscore._inputs.counts import read_scores
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array, is_missing
from partiscore._inputs.frames import Frame
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import RUNS, WITHOUT_OPTIONS, Request
from partiscore._inputs.runs import named_columns, read_runs
from partiscore._measures.naming import names_among
from partiscore._partiscore import MEMBERSHIP_MEASURES
from partiscore._results.reports import CoverReport
from partiscore._support.aliases import Data, LabelOrList
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_frame, is_pyarrow_column, is_sparse
from partiscore._support.options import invalid, one_of
from partiscore._support.progress import share_bar

_FUNCTION = "compare_memberships"


class _Sparse(NamedTuple):
    """A matrix by rows, as the core takes it."""

    width: int
    starts: Array
    cols: Array
    values: Array

    def take(self, is_kept: Array) -> _Sparse:
        lengths = np.diff(self.starts).astype(np.intp)
        entries, starts = is_kept.repeat(lengths), np.append(0, lengths[is_kept].cumsum())
        return _Sparse(
            self.width, starts.astype(np.uintp), self.cols[entries], self.values[entries]
        )


@checks_keywords()
def compare_memberships(
    memberships_true: Any,
    memberships_pred: Any,
    measures: str | Iterable[str] | None = None,
    *,
    noise: LabelOrList = None,
    missing: Literal["raise", "drop"] = "raise",
    data: Data = None,
    progress: bool | None = None,
) -> CoverReport:
    """Score probabilities, such as those of a mixture model or of HDBSCAN.

    Read more in [Were the probabilities right?](memberships.md)

    Parameters
    ----------
    memberships_true, memberships_pred : array, data frame, sparse matrix or labels
        A row for each item and a column for each cluster, a column of such rows, or one hard label
        for each item. A row may add up to 1.05, or to less than 1, and the rest is then noise.
    measures : list of str, optional
        Some of "fuzzy_ari" (are the memberships the same?), "expected_ari" (how good are labels
        drawn from them?) and "accuracy" (how much is in the right place?). By default, all.
    noise : label or list of labels, optional
        Among hard labels, each of these is a row of zeros.
    missing : {"raise", "drop"}
        What becomes of an item whose label is missing, or whose row is all NaN.
    data : data frame, optional
        A frame or an `AnnData`. Each side is then the name of a column of labels or of rows, or
        the names or a pattern of the columns of its clusters.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Returns
    -------
    CoverReport
        The scores, by name. Higher is better, up to 1.

    See Also
    --------
    compare_covers : For items that belong fully to several groups.

    References
    ----------
    Andrews, Browne and Hvingelby (2022). On assessments of agreement between fuzzy partitions.
    Journal of Classification 39.

    Examples
    --------
    >>> true = [[1, 0], [0.75, 0.25], [0.25, 0.75], [0, 1]]
    >>> ps.compare_memberships(true, [[0, 1], [0.5, 0.5], [1, 0], [0.5, 0]])
    fuzzy_ari               0.529056  higher is better
    expected_ari            0.224335  higher is better
    accuracy                    0.75  higher is better
    """
    names = names_among(measures, MEMBERSHIP_MEASURES, _FUNCTION)
    one_of("raise", "drop").check(_FUNCTION, "missing", missing)
    given = {"memberships_true": memberships_true, "memberships_pred": memberships_pred}
    if data is not None:
        given = {name: _named(source, name, Frame.of(data)) for name, source in given.items()}
    given = dict(computed(given))
    check_indexes(given, WITHOUT_OPTIONS)
    sides = {name: _read(source, name, noise) for name, source in given.items()}
    check_shapes({name: gaps.shape for name, (_, gaps) in sides.items()})
    for name, (matrix, gaps) in sides.items():
        if missing == "raise":
            _refuse_gaps(gaps, name)
        elif isinstance(matrix, np.ndarray):
            gaps |= _is_all_nan(matrix)
    (true, true_gaps), (pred, pred_gaps) = sides.values()
    if not (is_kept := ~(true_gaps | pred_gaps)).any():
        raise no_items_error()
    if not is_kept.all():
        true, pred = (
            x.take(is_kept) if isinstance(x, _Sparse) else x[is_kept] for x in (true, pred)
        )
    try:
        with share_bar(progress) as report:
            found = _partiscore.membership_scores(true, pred, report)
    except ValueError:
        # The core refuses any NaN, so good matrices need no pass that looks for them.
        for name, matrix in zip(sides, (true, pred), strict=True):
            if isinstance(matrix, np.ndarray):
                _refuse_gaps(_is_all_nan(matrix), name)
        raise
    scores = dict(zip(MEMBERSHIP_MEASURES, found, strict=True))
    return CoverReport({name: scores[name] for name in names})


def _is_all_nan(matrix: Array) -> Array:
    gaps: Array = np.isnan(matrix[:, 0])
    gaps[gaps] = np.isnan(matrix[gaps]).all(1)
    return gaps


def _refuse_gaps(gaps: Array, name: str) -> None:
    if gaps.any():
        problem = f"has a missing label, or only NaN, in row {gaps.argmax()}"
        raise ArgumentError.of(name, problem, "choose missing='drop'", "missing") from None


def _named(names: Any, argument: str, frame: Frame) -> Any:
    check_in_memory(frame)
    keys = read_runs(names, _FUNCTION, argument, frame).keys
    columns = computed({str(i): frame.column(key, argument) for i, key in enumerate(keys)})
    if len(keys) == 1 and not isinstance(names, list):
        return columns["0"]
    return np.array([read_scores(column, argument) for column in columns.values()]).T


def _read(source: Any, name: str, noise: LabelOrList) -> tuple[_Sparse | Array, Array]:
    """A matrix as the core takes it, and which of its rows lack a hard label."""
    refuse_engine(source, name)
    if is_sparse(source) and source.ndim == 2:
        _check_width(source.shape, name)
        matrix = source.tocsr(copy=True)
        matrix.sum_duplicates()
        found = _sparse(matrix.shape[1], matrix.indptr, matrix.indices, _numbers(matrix.data, name))
        return found, np.zeros(matrix.shape[0], bool)
    if is_frame(source):
        source = np.array([read_scores(x, name) for _, x in named_columns(source) or []]).T
    elif getattr(source, "ndim", 1) == 1:
        if (rows := _rows_of(source)) is None:
            return _of_labels(source, name, noise)
        source = rows
    with naming(name):
        array = _numbers(to_host(source), name)
    if array.ndim != 2:
        raise invalid(_FUNCTION, name, "a matrix of items by clusters, or flat labels", array.shape)
    _check_width(array.shape, name)
    gaps = np.zeros(len(array), bool)
    return np.require(array, requirements=["A"] if array.flags.forc else ["C", "A"]), gaps


def _check_width(shape: tuple[int, ...], name: str) -> None:
    if shape[1] < 2:
        way_out = "pass labels flat; for the chances p of one cluster, pass np.c_[p, 1 - p]"
        raise ArgumentError.of(name, f"has {shape[1]} column of memberships", way_out)


def _rows_of(source: Any) -> Any:
    """The rows of a column of vectors, with NaN for a null; or None if it holds labels."""
    kind = source.type if is_pyarrow_column(source) else getattr(source, "dtype", None)
    if re.search("(?i)list|array", str(kind)):
        source = source.to_pylist() if is_pyarrow_column(source) else source.to_list()
    elif str(kind) != "object" and not isinstance(source, (list, tuple)):
        return None
    first: Any = next((row for row in source if not is_missing(row)), None)
    if not (isinstance(first, (list, tuple)) or is_array(first)):
        return None
    return [np.full(len(first), np.nan) if is_missing(row) else row for row in source]


def _numbers(values: Array, name: str) -> Array:
    """As floats that the core reads in place, with NaN for a gap."""
    if values.dtype.kind == "O":
        values = read_scores(values.ravel().tolist(), name).reshape(values.shape)
    if values.dtype.kind not in "biuf":
        raise invalid(_FUNCTION, name, "a matrix of numbers, or flat labels", values.dtype)
    is_narrow = values.dtype.itemsize <= 4
    return np.asarray(np.ma.filled(values.astype("f4" if is_narrow else "f8", copy=False), np.nan))


def _of_labels(source: Any, name: str, noise: LabelOrList) -> tuple[_Sparse, Array]:
    options = {"noise": noise, "missing": "drop"}
    request = Request.of({name: source}, options, _FUNCTION, WITHOUT_OPTIONS, sides=RUNS)
    if request.align == "id":
        raise invalid(_FUNCTION, name, "in the order of the items, and not keyed by id", source)
    columns = read_items(request)
    codes, keys = columns.labels[name].column.encode()
    axis, policy = axis_of(columns, name, keys), request.policies[name]
    is_cluster = treatments_of(axis, policy) == KEEP
    check_labels(axis, is_cluster, name, policy)
    is_member = is_cluster[codes]
    starts, values = np.append(0, is_member.cumsum()), np.ones(is_member.sum())
    return _sparse(keys.size, starts, codes[is_member], values), axis.missing[codes]


def _sparse(width: int, starts: Array, cols: Array, values: Array) -> _Sparse:
    if width > cols.size:
        # Columns that are empty change no score, and would take memory.
        used, cols = np.unique(cols, return_inverse=True)
        width = used.size
    return _Sparse(
        width, starts.astype(np.uintp), cols.astype(np.uint32), values.astype(np.float64)
    )
