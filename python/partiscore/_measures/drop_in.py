"""The scores that replace scikit-learn's, with its contract: 1-D labels, paired by position."""

from __future__ import annotations

from math import inf
from numbers import Real
from typing import Any, Literal

import numpy as np

from partiscore._measures.registry import MEASURES, measure
from partiscore._measures.tables import score_like_sklearn, table_like_sklearn
from partiscore._partiscore import Table
from partiscore._support.options import BASE, BOUND, MEAN, NON_NEGATIVE, invalid
from partiscore._table.contingency import Contingency, count_matrix, scorable

Mean = Literal["min", "geometric", "arithmetic", "max"]
Bound = Literal["min", "geometric", "arithmetic", "max", "joint"]


@measure("information", "higher", symmetric=True, bounds=(-inf, 1), average_method=MEAN)
def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any = None, *, average_method: Mean = "arithmetic"
) -> float:
    """Mutual information corrected for chance (AMI): 1 if identical, and 0 on average by chance.

    `(I - EMI) / (B - EMI)`, with the exact expectation EMI. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max"}
        The mean of the two entropies that serves as the bound B.

    Examples
    --------
    >>> ps.adjusted_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5714...
    """
    return score_like_sklearn(
        "adjusted_mutual_info_score", labels_true, labels_pred, average_method=average_method
    )


@measure("information", "higher", symmetric=True, average_method=BOUND)
def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any = None, *, average_method: Bound = "arithmetic"
) -> float:
    """Mutual information over its bound (NMI), from 0 to 1. It is not corrected for chance.

    `I / B`. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.

    Examples
    --------
    >>> ps.normalized_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2], average_method="max")
    0.6666...
    """
    return score_like_sklearn(
        "normalized_mutual_info_score", labels_true, labels_pred, average_method=average_method
    )


@measure("information", "higher", symmetric=False)
def homogeneity_score(labels_true: Any, labels_pred: Any = None) -> float:
    """How far each cluster holds only one class, from 0 to 1.

    `1 - H(T|P) / H(T)`. See Rosenberg and Hirschberg (2007).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.homogeneity_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score_like_sklearn("homogeneity_score", labels_true, labels_pred)


@measure("information", "higher", symmetric=False)
def completeness_score(labels_true: Any, labels_pred: Any = None) -> float:
    """How far each class lies in only one cluster, from 0 to 1.

    `1 - H(P|T) / H(P)`. See Rosenberg and Hirschberg (2007).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.completeness_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6666...
    """
    return score_like_sklearn("completeness_score", labels_true, labels_pred)


@measure("information", "higher", symmetric=True, beta=NON_NEGATIVE)
def v_measure_score(labels_true: Any, labels_pred: Any = None, *, beta: float = 1.0) -> float:
    """The weighted harmonic mean of homogeneity and completeness, from 0 to 1.

    `(1 + beta) h c / (beta h + c)`. See Rosenberg and Hirschberg (2007).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours completeness, and below 1 homogeneity.

    Examples
    --------
    >>> ps.v_measure_score([0, 0, 1, 1], [0, 0, 1, 2], beta=3)
    0.7272...
    """
    return score_like_sklearn("v_measure_score", labels_true, labels_pred, beta=beta)


def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any = None, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """Homogeneity, completeness and V-measure, from one count.

    See Rosenberg and Hirschberg (2007).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours completeness, and below 1 homogeneity.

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


@measure("information", "higher", symmetric=True, bounds=(0, inf), base=BASE)
def mutual_info_score(
    labels_true: Any, labels_pred: Any = None, *, contingency: Any = None, base: float | None = None
) -> float:
    """The information that one clustering gives about the other.

    `I = H(T) - H(T|P)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    contingency : matrix or Contingency, optional
        Counts or fractions to use. The labels are then ignored, and may be None.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6931...
    """
    if contingency is None:
        return score_like_sklearn("mutual_info_score", labels_true, labels_pred, base=base)
    formula = MEASURES["mutual_info_score"].with_options(base=base)
    return _table_of_matrix(contingency).score(formula)


@measure("information", None, symmetric=True, bounds=(0, inf), base=BASE)
def expected_mutual_information(
    contingency: Any, n_samples: Any = None, *, base: float | None = None
) -> float:
    """The mean mutual information over all shuffles of the items (EMI).

    The hypergeometric expectation, exact to rounding. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    contingency : matrix, Contingency or array-like
        Whole counts, or the true labels.
    n_samples : int or array-like, optional
        The total of the counts, which is only checked, or the predicted labels.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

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


@measure("pairs", "higher", symmetric=True, bounds=(-0.5, 1))
def adjusted_rand_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The Rand index corrected for chance (ARI): 1 if identical, and 0 on average by chance.

    `2 (TP TN - FP FN) / ((TP + FN)(FN + TN) + (TP + FP)(FP + TN))`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5714...
    """
    return score_like_sklearn("adjusted_rand_score", labels_true, labels_pred)


@measure("pairs", "higher", symmetric=True)
def rand_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of pairs of items on which the clusterings agree, from 0 to 1.

    `(TP + TN) / (TP + FP + FN + TN)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score_like_sklearn("rand_score", labels_true, labels_pred)


@measure("pairs", "higher", symmetric=True)
def fowlkes_mallows_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The geometric mean of pair precision and pair recall, from 0 to 1.

    `TP / sqrt((TP + FP)(TP + FN))`, and 0 whenever TP is 0.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.fowlkes_mallows_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.7071...
    """
    return score_like_sklearn("fowlkes_mallows_score", labels_true, labels_pred)


def _table_of_matrix(contingency: Any) -> Table:
    if isinstance(contingency, Contingency):
        return scorable(contingency)
    return count_matrix(contingency, "contingency").table
