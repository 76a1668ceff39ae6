"""The measures on pairs of items that scikit-learn lacks."""

from __future__ import annotations

from math import inf
from typing import Any, NamedTuple

from partiscore._measures.registry import measure
from partiscore._measures.tables import score, table_of
from partiscore._support.options import BOOLEAN, NON_NEGATIVE


class PairCounts(NamedTuple):
    """Pairs together on both sides, only in the prediction, only in the truth, and on neither."""

    tp: float
    fp: float
    fn: float
    tn: float


def pair_counts(labels_true: Any, labels_pred: Any = None) -> PairCounts:
    """The unordered pairs of items, as `(tp, fp, fn, tn)`.

    A positive is a pair that the prediction puts together. The counts are exact integers, or
    floats for a table of fractions.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.pair_counts([0, 0, 1, 1], [0, 0, 1, 2])
    PairCounts(tp=1, fp=0, fn=1, tn=4)
    """
    return PairCounts(*table_of(labels_true, labels_pred).pair_counts())


@measure("pairs", "higher", symmetric=False)
def pair_precision_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of predicted pairs that are true, from 0 to 1.

    `TP / (TP + FP)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.pair_precision_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("pair_precision_score", labels_true, labels_pred)


@measure("pairs", "higher", symmetric=False)
def pair_recall_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The share of true pairs that are predicted, from 0 to 1.

    `TP / (TP + FN)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.pair_recall_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5
    """
    return score("pair_recall_score", labels_true, labels_pred)


@measure("pairs", "higher", symmetric=True, beta=NON_NEGATIVE)
def pair_f_score(labels_true: Any, labels_pred: Any = None, *, beta: float = 1.0) -> float:
    """The F-measure of pair precision and pair recall, from 0 to 1.

    `(1 + beta**2) P R / (beta**2 P + R)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    beta : float
        Above 1 it favours recall, and below 1 precision.

    Examples
    --------
    >>> ps.pair_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6666...
    """
    return score("pair_f_score", labels_true, labels_pred, beta=beta)


@measure("pairs", "higher", symmetric=True)
def pair_jaccard_score(labels_true: Any, labels_pred: Any = None) -> float:
    """The Jaccard index of the true and the predicted pairs, from 0 to 1.

    `TP / (TP + FP + FN)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.pair_jaccard_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5
    """
    return score("pair_jaccard_score", labels_true, labels_pred)


@measure("pairs", "higher", symmetric=True, bounds=(-1, 1))
def hubert_gamma_score(labels_true: Any, labels_pred: Any = None) -> float:
    """Hubert's Gamma: the correlation between being together on the two sides, from -1 to 1.

    `(TP TN - FP FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN))`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.hubert_gamma_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6324...
    """
    return score("hubert_gamma_score", labels_true, labels_pred)


@measure("pairs", "lower", symmetric=True, bounds=(0, inf), normalize=BOOLEAN)
def mirkin_distance(labels_true: Any, labels_pred: Any = None, *, normalize: bool = False) -> float:
    """The number of ordered pairs on which the clusterings disagree.

    `2 (FP + FN)`, an exact integer unless it is normalised or the table has fractions.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : bool
        Divide by `N**2`.

    Examples
    --------
    >>> ps.mirkin_distance([0, 0, 1, 1], [0, 0, 1, 2])
    2
    """
    return score("mirkin_distance", labels_true, labels_pred, normalize=normalize)
