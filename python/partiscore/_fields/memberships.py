"""How well do two sets of soft memberships agree?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import KEEP
from partiscore._counting.tables import axis_of, treatments_of
from partiscore._fields.covers import CoverReport
from partiscore._inputs.columns import check_indexes, read_columns
from partiscore._inputs.containers import check_shapes, is_array, naming, to_host
from partiscore._inputs.counts import read_scores
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array
from partiscore._inputs.lazy import computed
from partiscore._inputs.lookalikes import check_measurements
from partiscore._inputs.request import WITHOUT_OPTIONS, Request
from partiscore._inputs.runs import read_runs
from partiscore._measures.naming import names_among
from partiscore._partiscore import MEMBERSHIP_MEASURES
from partiscore._support.aliases import LabelOrList, Labels
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_frame, is_sparse
from partiscore._support.options import invalid
from partiscore._support.progress import share_bar
from partiscore._support.warn import LabelWarning, warn

_FUNCTION = "compare_memberships"


@checks_keywords()
def compare_memberships(
    memberships_true: Any,
    memberships_pred: Any,
    measures: str | Iterable[str] | None = None,
    *,
    noise: LabelOrList = None,
    progress: bool | None = None,
) -> CoverReport:
    """Score probabilities, such as those of a mixture model or of HDBSCAN.

    Read more in [Were the probabilities right?](memberships.md)

    Parameters
    ----------
    memberships_true, memberships_pred : array, data frame, sparse matrix or labels
        A row for each item and a column for each cluster, or one hard label for each item. A row
        may add up to less than 1, and the rest is noise.
    measures : list of str, optional
        Some of "fuzzy_ari" (are the memberships the same?), "expected_ari" (how good are labels
        drawn from them?) and "accuracy" (how much is in the right place?). By default, all.
    noise : label or list of labels, optional
        Among hard labels, each of these is a row of zeros.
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
    given = computed({"memberships_true": memberships_true, "memberships_pred": memberships_pred})
    check_indexes(given, WITHOUT_OPTIONS)
    (true, n_true), (pred, n_pred) = (_read(source, name, noise) for name, source in given.items())
    check_shapes({"memberships_true": (n_true,), "memberships_pred": (n_pred,)})
    if not n_true:
        raise ValueError("memberships_true and memberships_pred have no items, so nothing to score")
    with share_bar(progress) as report:
        scores = dict(
            zip(MEMBERSHIP_MEASURES, _partiscore.membership_scores(true, pred, report), strict=True)
        )
    return CoverReport({name: scores[name] for name in names})


def _read(source: Any, name: str, noise: LabelOrList) -> tuple[Any, int]:
    """A matrix as the core takes it, and its number of rows."""
    refuse_engine(source, name)
    if is_sparse(source) and source.ndim == 2:
        matrix = source.tocsr(copy=True)
        matrix.sum_duplicates()
        return _sparse(matrix.shape[1], matrix.indptr, matrix.indices, _numbers(matrix.data, name))
    if is_frame(source):
        columns = read_runs(source, _FUNCTION, name).sources.values()
        source = np.array([read_scores(column, name) for column in columns]).T
    first = source[0] if isinstance(source, (list, tuple)) and source else None
    if getattr(source, "ndim", 1) == 1 and not (
        isinstance(first, (list, tuple)) or is_array(first)
    ):
        return _of_labels(source, name, noise)
    with naming(name):
        array = _numbers(to_host(source), name)
    if array.ndim != 2:
        raise invalid(_FUNCTION, name, "a matrix of items by clusters, or flat labels", array.shape)
    if array.shape[1] == 1 and len(array) > 1 and not (array % 1).any():
        warn(
            f"{name} has one column of whole numbers, which is read as the memberships of one "
            "cluster; pass it flat if it holds labels",
            LabelWarning,
        )
    return np.require(array, requirements=["A"] if array.flags.forc else ["C", "A"]), len(array)


def _numbers(values: Array, name: str) -> Array:
    """As floats that the core reads in place, with NaN for a gap."""
    if values.dtype.kind == "O":
        values = read_scores(values.ravel().tolist(), name).reshape(values.shape)
    if values.dtype.kind not in "biuf":
        raise invalid(_FUNCTION, name, "a matrix of numbers, or flat labels", values.dtype)
    is_narrow = values.dtype.itemsize <= 4
    return np.asarray(np.ma.filled(values.astype("f4" if is_narrow else "f8", copy=False), np.nan))


def _of_labels(source: Labels, name: str, noise: LabelOrList) -> tuple[Any, int]:
    request = Request.of(
        {name: source}, {"noise": noise}, _FUNCTION, WITHOUT_OPTIONS, sides=("", "")
    )
    if request.align == "id":
        raise invalid(_FUNCTION, name, "in the order of the items, and not keyed by id", source)
    columns = read_columns(request)
    codes, keys = columns.labels[name].column.encode()
    axis = axis_of(columns, name, keys)
    if axis.missing.any():
        problem = f"has a missing label in row {axis.missing[codes].argmax()}"
        raise ArgumentError.of(name, problem, "leave that item out, or give it a label in noise=")
    treatments, pending = treatments_of(axis, request.policies[name])
    if axis.may_be_real:
        pending |= check_measurements(axis.values, codes.size, name)
    pending.warn()
    is_member = (treatments == KEEP)[codes]
    return _sparse(
        keys.size, np.append(0, is_member.cumsum()), codes[is_member], np.ones(is_member.sum())
    )


def _sparse(width: int, starts: Array, cols: Array, values: Array) -> tuple[Any, int]:
    if width > cols.size:
        # Columns that are empty change no score, and would take memory.
        used, cols = np.unique(cols, return_inverse=True)
        width = used.size
    arrays = starts.astype(np.uintp), cols.astype(np.uint32), values.astype(np.float64)
    return (width, *arrays), starts.size - 1
