"""The measures that match clusters with classes."""

from __future__ import annotations

from typing import Any

from partiscore._inputs.forms import as_objects
from partiscore._measures.registry import measure
from partiscore._measures.tables import contingency_of, score
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords
from partiscore._table.contingency import layout_of, scorable


@measure
def purity_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of items in the majority class of their cluster, up to 1.

    `sum(max n) / N`, with a maximum for each cluster.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    inverse_purity_score : The same with the sides swapped.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.purity_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("purity_score", labels_true, labels_pred, data)


@measure
def inverse_purity_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of items in the majority cluster of their class, up to 1.

    `sum(max n) / N`, with a maximum for each class.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    purity_score : The same with the sides swapped.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.inverse_purity_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("inverse_purity_score", labels_true, labels_pred, data)


@measure
def misclassification_index(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of items that are wrong when each cluster takes its majority class.

    One less the purity.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    clustering_accuracy_score : With one cluster for each class.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.misclassification_index([0, 0, 1, 1], [0, 0, 0, 1])
    0.25
    """
    return score("misclassification_index", labels_true, labels_pred, data)


@measure
def set_f_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The F-measure of each class's best cluster, weighted by the size of the class, up to 1.

    `sum((a / N) max(2 n / (a + b)))`, with a maximum for each class.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    larsen_aone_score : The same, with every class counting alike.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.set_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score("set_f_score", labels_true, labels_pred, data)


@measure
def larsen_aone_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """Larsen and Aone's L: the mean F-measure of each class's best cluster, up to 1.

    `sum(max(2 n / (a + b))) / R`, with a maximum for each class.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    set_f_score : The same, weighted by size.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.larsen_aone_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score("larsen_aone_score", labels_true, labels_pred, data)


@measure
def van_dongen_distance(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    normalize: bool = False,
    data: Data = None,
) -> float:
    """Van Dongen's D: the items outside the largest cell of their row, plus those of their column.

    An exact integer unless it is normalised or the table has fractions.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : bool
        Divide by `2 N`.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    int or float
        At least 0; lower is better.

    See Also
    --------
    purity_score : Its part for the columns, as a score.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.van_dongen_distance([0, 0, 1, 1], [0, 0, 1, 2])
    1
    """
    return score("van_dongen_distance", labels_true, labels_pred, data, normalize=normalize)


@measure
def clustering_accuracy_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of items that the best one-to-one matching of clusters to classes gets right.

    The matching is optimal, and is found on the sparse table.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    best_matching : The matching itself.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.clustering_accuracy_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("clustering_accuracy_score", labels_true, labels_pred, data)


@measure
def normalized_clustering_accuracy_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The mean recall of the classes under the best one-to-one matching, rescaled.

    `(S - 1) / (R - 1)`, where S is the heaviest matching by `n / a`. A small class counts as much
    as a large one.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        At most 1; negative only if there are more clusters than classes.

    See Also
    --------
    clustering_accuracy_score : With every item counting alike.

    References
    ----------
    Gagolewski (2025). Normalised clustering accuracy: an asymmetric external cluster validity
    measure. Journal of Classification 42. doi:10.1007/s00357-024-09482-2

    Examples
    --------
    >>> ps.normalized_clustering_accuracy_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5
    """
    return score("normalized_clustering_accuracy_score", labels_true, labels_pred, data)


@measure
def pair_sets_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The pair sets index: a one-to-one matching in which every cluster counts alike.

    `(S - E) / (max(R, C) - E)`, where S is the heaviest matching by `n / max(a, b)` and E its value
    by chance.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    normalized_clustering_accuracy_score : An asymmetric score of the same kind.

    References
    ----------
    Rezaei and Fränti (2016). Set matching measures for external cluster validity. IEEE TKDE 28.
    doi:10.1109/TKDE.2016.2551240

    Examples
    --------
    >>> ps.pair_sets_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.3333...
    """
    return score("pair_sets_score", labels_true, labels_pred, data)


@checks_keywords()
def best_matching(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> dict[Any, Any]:
    """The matching behind `clustering_accuracy_score`, as `{predicted label: true label}`.

    Clusters without a partner that shares an item are absent. So are the singletons made by
    `noise_pred` or `missing`, since they have no label of their own.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    dict
        The true label of each matched cluster.

    See Also
    --------
    clustering_accuracy_score : The share of items that it gets right.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.best_matching(["a", "a", "b", "b", "b"], [7, 7, 7, 8, 8])
    {7: 'a', 8: 'b'}
    """
    table = contingency_of(labels_true, labels_pred, data)
    scorable(table)
    layout = layout_of(table)
    matched = layout.table.best_matching()
    rows, cols = layout.cells[0][matched], layout.cells[1][matched]
    order = cols.argsort()[: (cols < layout.plain_lines(1)).sum()]
    pred, true = layout.labels[1][cols[order]], layout.labels[0][rows[order]]
    return dict(zip(as_objects(pred), as_objects(true), strict=True))
