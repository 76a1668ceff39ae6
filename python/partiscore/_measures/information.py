"""Mutual information, and the similarities made of it."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np

from partiscore._counting.matrix import count_matrix
from partiscore._measures.drop_in import score_like_sklearn, table_like_sklearn
from partiscore._measures.registry import MEASURES, measure
from partiscore._partiscore import Table
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.keywords import Bound, Mean, checks_keywords
from partiscore._support.options import NON_NEGATIVE, invalid
from partiscore._table.contingency import Contingency, scorable


@measure
def mutual_info_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    contingency: Any = None,
    base: float | None = None,
) -> float:
    """The information that one clustering gives about the other.

    `I = H(T) - H(T|P)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    contingency : matrix or Contingency, optional
        Counts or fractions to use. The labels are then ignored, and may be None.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Returns
    -------
    float
        At least 0, in the unit of `base`.

    See Also
    --------
    normalized_mutual_info_score : The same on a scale from 0 to 1.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6931...
    """
    if contingency is None:
        return score_like_sklearn("mutual_info_score", labels_true, labels_pred, base=base)
    formula = MEASURES["mutual_info_score"].with_options(base=base)
    return _table_of_matrix(contingency).score(formula)


@measure
def expected_mutual_information(
    contingency: Any, n_samples: Any = None, *, base: float | None = None
) -> float:
    """The mean mutual information over all shuffles of the items (EMI).

    The hypergeometric expectation, exact to rounding.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    contingency : matrix, Contingency or array-like
        Whole counts, or the true labels.
    n_samples : int or array-like, optional
        The total of the counts, which is only checked, or the predicted labels.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Returns
    -------
    float
        At least 0, in the unit of `base`.

    See Also
    --------
    adjusted_mutual_info_score : Mutual information less this, normalised.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.expected_mutual_information([[2, 1, 0], [0, 1, 1], [0, 0, 1]])
    0.5030...
    """
    formula = MEASURES["expected_mutual_information"].with_options(base=base)
    if hasattr(n_samples, "__len__") and getattr(n_samples, "ndim", None) != 0:
        return table_like_sklearn(contingency, n_samples).score(formula)
    table = _table_of_matrix(contingency)
    expected = table.score(formula)
    total = int(table.total)
    if n_samples is not None and not (
        isinstance(n_samples, (Real, np.ndarray)) and n_samples == total
    ):
        rule = f"the table's total, {total}, or left out"
        raise invalid("expected_mutual_information", "n_samples", rule, n_samples)
    return expected


@measure
def homogeneity_score(labels_true: LabelsOrTable, labels_pred: Labels | None = None) -> float:
    """How far each cluster holds only one class, from 0 to 1.

    `1 - H(T|P) / H(T)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    completeness_score : The same with the sides swapped.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.homogeneity_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score_like_sklearn("homogeneity_score", labels_true, labels_pred)


@measure
def completeness_score(labels_true: LabelsOrTable, labels_pred: Labels | None = None) -> float:
    """How far each class lies in only one cluster, from 0 to 1.

    `1 - H(P|T) / H(P)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    homogeneity_score : The same with the sides swapped.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.completeness_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6666...
    """
    return score_like_sklearn("completeness_score", labels_true, labels_pred)


@measure
def v_measure_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, beta: float = 1.0
) -> float:
    """The weighted harmonic mean of homogeneity and completeness, from 0 to 1.

    `(1 + beta) h c / (beta h + c)`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours completeness, and below 1 homogeneity.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    homogeneity_completeness_v_measure : This and its two parts.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.v_measure_score([0, 0, 1, 1], [0, 0, 1, 2], beta=3)
    0.7272...
    """
    return score_like_sklearn("v_measure_score", labels_true, labels_pred, beta=beta)


@checks_keywords()
def homogeneity_completeness_v_measure(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """Homogeneity, completeness and V-measure, from one count.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours completeness, and below 1 homogeneity.

    Returns
    -------
    tuple of float
        The three scores, each from 0 to 1.

    See Also
    --------
    compare : Any measures from one count.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.homogeneity_completeness_v_measure([0, 0, 1, 1], [0, 0, 1, 2], beta=3)
    (1.0, 0.6666..., 0.7272...)
    """
    NON_NEGATIVE.check("homogeneity_completeness_v_measure", "beta", beta)
    table = table_like_sklearn(labels_true, labels_pred)
    return (
        table.score(MEASURES["homogeneity_score"].default),
        table.score(MEASURES["completeness_score"].default),
        table.score(MEASURES["v_measure_score"].with_options(beta=beta)),
    )


@measure
def normalized_mutual_info_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    average_method: Bound = "arithmetic",
) -> float:
    """Mutual information over its bound (NMI), from 0 to 1. It is not corrected for chance.

    `I / B`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    adjusted_mutual_info_score : The same, corrected for chance.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.normalized_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2], average_method="max")
    0.6666...
    """
    return score_like_sklearn(
        "normalized_mutual_info_score", labels_true, labels_pred, average_method=average_method
    )


@measure
def adjusted_mutual_info_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    average_method: Mean = "arithmetic",
) -> float:
    """Mutual information corrected for chance (AMI): 1 if identical, and 0 on average by chance.

    `(I - EMI) / (B - EMI)`, with the exact expectation EMI.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max"}
        The mean of the two entropies that serves as the bound B.

    Returns
    -------
    float
        At most 1, and negative if worse than chance.

    See Also
    --------
    adjusted_rand_score : The same correction, on pairs of items.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.adjusted_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5714...
    """
    return score_like_sklearn(
        "adjusted_mutual_info_score", labels_true, labels_pred, average_method=average_method
    )


def _table_of_matrix(contingency: Any) -> Table:
    if isinstance(contingency, Contingency):
        return scorable(contingency)
    return count_matrix(contingency, "contingency", is_like_sklearn=True).table
