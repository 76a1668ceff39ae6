"""The measures that give each item a score, and take the mean."""

from __future__ import annotations

from partiscore._measures.registry import measure
from partiscore._measures.tables import score
from partiscore._support.aliases import Data, Labels, LabelsOrTable


@measure
def bcubed_precision_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The mean share of an item's cluster that has the item's class, up to 1.

    `sum(n**2 / b) / N`.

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
    bcubed_recall_score : The same with the sides swapped.

    References
    ----------
    Bagga and Baldwin (1998). Algorithms for scoring coreference chains.

    Examples
    --------
    >>> ps.bcubed_precision_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("bcubed_precision_score", labels_true, labels_pred, data)


@measure
def bcubed_recall_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The mean share of an item's class that is in the item's cluster, up to 1.

    `sum(n**2 / a) / N`.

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
    bcubed_precision_score : The same with the sides swapped.

    References
    ----------
    Bagga and Baldwin (1998). Algorithms for scoring coreference chains.

    Examples
    --------
    >>> ps.bcubed_recall_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("bcubed_recall_score", labels_true, labels_pred, data)


@measure
def bcubed_f_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    beta: float = 1.0,
    data: Data = None,
) -> float:
    """The F-measure of B-cubed precision and recall, up to 1.

    `(1 + beta**2) P R / (beta**2 P + R)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours recall, and below 1 precision.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    pair_f_score : The F-measure of pairs.

    References
    ----------
    Bagga and Baldwin (1998). Algorithms for scoring coreference chains.

    Examples
    --------
    >>> ps.bcubed_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8571...
    """
    return score("bcubed_f_score", labels_true, labels_pred, data, beta=beta)


@measure
def element_centric_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The mean agreement of an item's class with its cluster, up to 1.

    `sum(n**2 / max(a, b)) / N`. Every item counts alike, whatever the size of its cluster.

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
    bcubed_f_score : Combines the two means, where this takes each item's worse share.

    References
    ----------
    Gates, Wood, Hetrick and Ahn (2019). Element-centric clustering comparison unifies overlaps and
    hierarchy. Scientific Reports 9. doi:10.1038/s41598-019-44892-y

    Examples
    --------
    >>> ps.element_centric_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.75
    """
    return score("element_centric_score", labels_true, labels_pred, data)
