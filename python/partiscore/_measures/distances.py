"""The distances made of entropies."""

from __future__ import annotations

from typing import Literal

from partiscore._measures.registry import measure
from partiscore._measures.tables import score
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.keywords import Bound, Mean


@measure
def information_distance(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    average_method: Bound = "max",
    base: float | None = None,
    data: Data = None,
) -> float:
    """The information that the clusterings do not share.

    `B - I`. It is a metric with "max", "arithmetic" or "joint".

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.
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
    normalized_information_distance : The same on a scale from 0 to 1.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.3465...
    """
    return score(
        "information_distance",
        labels_true,
        labels_pred,
        data,
        average_method=average_method,
        base=base,
    )


@measure
def normalized_information_distance(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    average_method: Bound = "max",
    data: Data = None,
) -> float:
    """The normalised information distance (NID), from 0 to 1: the best general choice.

    `1 - I / B`. It is a metric only with "max" or "joint".

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    adjusted_information_distance : The same, corrected for chance.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.normalized_information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.3333...
    """
    return score(
        "normalized_information_distance",
        labels_true,
        labels_pred,
        data,
        average_method=average_method,
    )


@measure
def adjusted_information_distance(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    average_method: Mean = "max",
    data: Data = None,
) -> float:
    """One less the adjusted mutual information. It is no metric, and can exceed 1.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max"}
        The mean of the two entropies that serves as the bound B.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        At least 0, and 1 on average by chance; lower is better.

    See Also
    --------
    adjusted_mutual_info_score : One less this, by default with another bound.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.adjusted_information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.6000...
    """
    return score(
        "adjusted_information_distance",
        labels_true,
        labels_pred,
        data,
        average_method=average_method,
    )


@measure
def variation_of_information(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    normalize: Literal["log_n", "log_k"] | None = None,
    base: float | None = None,
    data: Data = None,
) -> float:
    """The variation of information (VI), a metric.

    `H(T|P) + H(P|T)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : {"log_n", "log_k"}, optional
        Divide by `log N`, or by `2 log max(R, C)`. The result then has no unit.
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
    entropies : Its two parts, for splits and for merges.

    References
    ----------
    Meilă (2007). Comparing clusterings: an information based distance. Journal of Multivariate
    Analysis 98. doi:10.1016/j.jmva.2006.11.013

    Examples
    --------
    >>> ps.variation_of_information([0, 0, 1, 1], [0, 0, 1, 2])
    0.3465...
    """
    return score(
        "variation_of_information", labels_true, labels_pred, data, normalize=normalize, base=base
    )


@measure
def normalized_variation_of_information(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The variation of information over the joint entropy (NVI), a metric from 0 to 1.

    `1 - I / H(T, P)`.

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
    normalized_information_distance : The other normalised metric.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.normalized_variation_of_information([0, 0, 1, 1], [0, 0, 1, 2])
    0.3333...
    """
    return score("normalized_variation_of_information", labels_true, labels_pred, data)


@measure
def cluster_entropy(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """How mixed the clusters are, from 0 (pure) to 1.

    `H(T|P) / log R`, for R classes.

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
    homogeneity_score : The same entropy over that of the classes.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.cluster_entropy([0, 0, 1, 1], [0, 0, 0, 1])
    0.6887...
    """
    return score("cluster_entropy", labels_true, labels_pred, data)
