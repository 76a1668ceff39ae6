"""The measures that match clusters with classes, and those that score each item."""

from __future__ import annotations

from math import inf
from typing import Any

from partiscore._inputs.values import as_objects
from partiscore._measures.registry import measure
from partiscore._measures.tables import contingency_of, score
from partiscore._support.options import BOOLEAN, NON_NEGATIVE
from partiscore._table.contingency import layout_of, scorable


@measure("matching", "higher", symmetric=False)
def purity_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of items in the majority class of their cluster, up to 1.

    `sum(max n) / N`, with a maximum for each cluster.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.purity_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("purity_score", labels_true, labels_pred)


@measure("matching", "higher", symmetric=False)
def inverse_purity_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of items in the majority cluster of their class, up to 1.

    `sum(max n) / N`, with a maximum for each class.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.inverse_purity_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("inverse_purity_score", labels_true, labels_pred)


@measure("matching", "lower", symmetric=False)
def misclassification_index(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of items that are wrong when each cluster takes its majority class.

    One less the purity.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.misclassification_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.25
    """
    return score("misclassification_index", labels_true, labels_pred)


@measure("matching", "higher", symmetric=False)
def set_f_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The F-measure of each class's best cluster, weighted by the size of the class, up to 1.

    `sum((a / N) max(2 n / (a + b)))`, with a maximum for each class.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.set_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score("set_f_score", labels_true, labels_pred)


@measure("matching", "higher", symmetric=False)
def larsen_aone_score(labels_true: Any, labels_pred: Any = None) -> float:
    """Larsen and Aone's L: the mean F-measure of each class's best cluster, up to 1.

    `sum(max(2 n / (a + b))) / R`, with a maximum for each class.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.larsen_aone_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score("larsen_aone_score", labels_true, labels_pred)


@measure("matching", "lower", symmetric=True, bounds=(0, inf), normalize=BOOLEAN)
def van_dongen_distance(
    labels_true: Any, labels_pred: Any = None, *, normalize: bool = False
) -> float:
    """Van Dongen's D: the items outside the largest cell of their row, plus those of their column.

    An exact integer unless it is normalised or the table has fractions.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : bool
        Divide by `2 N`.

    Examples
    --------
    >>> ps.van_dongen_distance([0, 0, 1, 1], [0, 0, 1, 2])
    1
    """
    return score("van_dongen_distance", labels_true, labels_pred, normalize=normalize)


@measure("matching", "higher", symmetric=True)
def clustering_accuracy_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of items that the best one-to-one matching of clusters to classes gets right.

    The matching is optimal, and is found on the sparse table.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.clustering_accuracy_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("clustering_accuracy_score", labels_true, labels_pred)


def best_matching(labels_true: Any, labels_pred: Any = None) -> dict[Any, Any]:
    """The matching behind `clustering_accuracy_score`, as `{predicted label: true label}`.

    Clusters without a partner that shares an item are absent. So are the singletons made by
    `noise_pred` or `missing`, since they have no label of their own.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.best_matching(["a", "a", "b", "b", "b"], [7, 7, 7, 8, 8])
    {7: 'a', 8: 'b'}
    """
    table = contingency_of(labels_true, labels_pred)
    scorable(table)
    layout = layout_of(table)
    matched = layout.table.best_matching()
    rows, cols = layout.cells[0][matched], layout.cells[1][matched]
    order = cols.argsort()[: (cols < layout.plain_lines(1)).sum()]
    pred, true = layout.labels[1][cols[order]], layout.labels[0][rows[order]]
    return dict(zip(as_objects(pred), as_objects(true), strict=True))


@measure("items", "higher", symmetric=False)
def bcubed_precision_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The mean share of an item's cluster that has the item's class, up to 1.

    `sum(n**2 / b) / N`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.bcubed_precision_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("bcubed_precision_score", labels_true, labels_pred)


@measure("items", "higher", symmetric=False)
def bcubed_recall_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The mean share of an item's class that is in the item's cluster, up to 1.

    `sum(n**2 / a) / N`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.bcubed_recall_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("bcubed_recall_score", labels_true, labels_pred)


@measure("items", "higher", symmetric=True, beta=NON_NEGATIVE)
def bcubed_f_score(labels_true: Any, labels_pred: Any = None, *, beta: float = 1.0) -> float:
    """The F-measure of B-cubed precision and recall, up to 1.

    `(1 + beta**2) P R / (beta**2 P + R)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours recall, and below 1 precision.

    Examples
    --------
    >>> ps.bcubed_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8571...
    """
    return score("bcubed_f_score", labels_true, labels_pred, beta=beta)
