"""The measures that also charge for describing the table."""

from __future__ import annotations

from partiscore._measures.registry import measure
from partiscore._measures.tables import score
from partiscore._support.aliases import Data, Labels, LabelsOrTable


@measure
def dom_q0(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    base: float | None = None,
    data: Data = None,
) -> float:
    """Dom's Q0: the length of the classes' description, given the clusters. Lower is better.

    `H(T|P) + sum(log C(b + R - 1, R - 1)) / N` over the cluster sizes `b`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        At least 0, in the unit of `base`; lower is better.

    See Also
    --------
    dom_q2_score : The same as a score up to 1.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.dom_q0([0, 0, 1, 1], [0, 0, 1, 2])
    0.6212...
    """
    return score("dom_q0", labels_true, labels_pred, data, base=base)


@measure
def dom_q2_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """Dom's Q2: the Q0 of a perfect clustering over this one's, up to 1.

    `sum(log C(a + R - 1, R - 1)) / (N Q0)` over the class sizes `a`.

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
    normalized_reduced_mutual_info_score : A tighter code for the table.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.dom_q2_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8842...
    """
    return score("dom_q2_score", labels_true, labels_pred, data)


@measure
def reduced_mutual_info_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    base: float | None = None,
    data: Data = None,
) -> float:
    """Mutual information, less the cost of describing the table itself.

    The information that the prediction saves in describing the truth, with a Dirichlet-multinomial
    code for each cluster. It needs whole counts.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        In the unit of `base`, for each item; negative if the prediction is no help.

    See Also
    --------
    normalized_reduced_mutual_info_score : The same as a score up to 1.

    References
    ----------
    Jerdee, Kirkley and Newman (2024). Mutual information and the encoding of contingency tables.
    arXiv:2405.05393

    Examples
    --------
    >>> ps.reduced_mutual_info_score([0] * 6 + [1] * 6, [0] * 6 + [1] * 3 + [2] * 3)
    0.5198...
    """
    return score("reduced_mutual_info_score", labels_true, labels_pred, data, base=base)


@measure
def normalized_reduced_mutual_info_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    symmetric: bool = False,
    data: Data = None,
) -> float:
    """Reduced mutual information over that of the truth with itself, up to 1.

    `RMI(T, P) / RMI(T, T)`, and 0 if the truth is one cluster or all singletons. It needs whole
    counts.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    symmetric : bool
        Add the other direction, above and below the line.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        At most 1, and negative if the prediction is no help.

    See Also
    --------
    adjusted_mutual_info_score : Another cure for the bias towards many clusters.

    References
    ----------
    Jerdee, Kirkley and Newman (2024). Mutual information and the encoding of contingency tables.
    arXiv:2405.05393

    Examples
    --------
    >>> ps.normalized_reduced_mutual_info_score([0] * 6 + [1] * 6, [0] * 6 + [1] * 3 + [2] * 3)
    0.9...
    """
    return score(
        "normalized_reduced_mutual_info_score", labels_true, labels_pred, data, symmetric=symmetric
    )
