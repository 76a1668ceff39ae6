"""The two matrices that replace scikit-learn's."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from partiscore._inputs.forms import Array
from partiscore._measures.drop_in import labelled_like_sklearn, table_like_sklearn
from partiscore._measures.tables import given_table
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import BOOLEAN, NON_NEGATIVE, invalid
from partiscore._table.contingency import layout_of
from partiscore._table.layout import Layout


@checks_keywords()
def contingency_matrix(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    eps: float | None = None,
    sparse: bool = False,
    dtype: DTypeLike = np.int64,
) -> Any:
    """The number of items in each class (row) and cluster (column), both in sorted order.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    eps : float, optional
        Added to every cell of a dense matrix.
    sparse : bool
        Return a SciPy CSR matrix.
    dtype : data type
        The type of the counts. A count that it cannot hold is an error.

    Returns
    -------
    ndarray or sparse matrix
        The counts, of shape (classes, clusters).

    See Also
    --------
    Contingency : The same counts with their labels, for any number of clusters.

    Examples
    --------
    >>> ps.contingency_matrix(["a", "a", "b"], [1, 2, 2])
    array([[1, 1],
           [0, 1]])
    """
    NON_NEGATIVE.or_none().check("contingency_matrix", "eps", eps)
    BOOLEAN.check("contingency_matrix", "sparse", sparse)
    if eps is not None and sparse:
        raise ArgumentError.of("eps", "when sparse=True", wording="Cannot set {!r} {}")
    dtype = _numeric(dtype)
    table = given_table(labels_true, labels_pred)
    layout = layout_of(table) if table else Layout(labelled_like_sklearn(labels_true, labels_pred))
    if sparse:
        return layout.sparse(_csr_type(), dtype)
    matrix = _dispatched(layout.dense(dtype, "sparse=True"), labels_true)
    return matrix if eps is None else matrix + eps


@checks_keywords()
def pair_confusion_matrix(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None
) -> NDArray[Any]:
    """The ordered pairs of items, as `[[TN, FP], [FN, TP]]`: twice the `pair_counts`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Returns
    -------
    ndarray of shape (2, 2)
        Of int64; of Python integers where those would overflow; of floats for fractions.

    See Also
    --------
    pair_counts : The unordered pairs, by name.

    Examples
    --------
    >>> ps.pair_confusion_matrix([0, 0, 1, 1], [0, 0, 1, 2])
    array([[8, 0],
           [2, 2]])
    """
    table = table_like_sklearn(labels_true, labels_pred)
    tp, fp, fn, tn = (2 * count for count in table.pair_counts())
    whole_type = np.int64 if tp + fp + fn + tn < 2**63 else object
    return np.array([[tn, fp], [fn, tp]], np.float64 if table.fractional else whole_type)


def _numeric(dtype: Any) -> np.dtype[Any]:
    try:
        resolved: np.dtype[Any] = np.dtype(dtype)
    except TypeError:
        resolved = np.dtype("V")
    if resolved.kind not in "biufcO":
        raise invalid("contingency_matrix", "dtype", "a numeric data type", dtype)
    return resolved


def _dispatched(matrix: Array, labels: Any) -> Any:
    """In the labels' own kind of array, where scikit-learn would give that."""
    sklearn = sys.modules.get("sklearn")
    if sklearn is None or not sklearn.get_config().get("array_api_dispatch"):
        return matrix
    if tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 10):
        return matrix
    library, _, device = sklearn.utils._array_api.get_namespace_and_device(labels)
    return library.asarray(matrix, device=device)


def _csr_type() -> Any:
    """Matrix or array, as scikit-learn is configured."""
    scipy_sparse = require("scipy.sparse", "sparse", "sparse=True")
    sklearn = sys.modules.get("sklearn")
    arrays = sklearn is not None and sklearn.get_config().get("sparse_interface") == "sparray"
    return scipy_sparse.csr_array if arrays else scipy_sparse.csr_matrix
