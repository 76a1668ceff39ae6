"""The measures on pairs of items."""

from __future__ import annotations

from typing import NamedTuple

from partiscore._measures.drop_in import score_like_sklearn
from partiscore._measures.registry import measure
from partiscore._measures.tables import score, table_of
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords


class PairCounts(NamedTuple):
    """Pairs together on both sides, only in the prediction, only in the truth, and on neither."""

    tp: float
    fp: float
    fn: float
    tn: float


@checks_keywords()
def pair_counts(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> PairCounts:
    """The unordered pairs of items, as `(tp, fp, fn, tn)`.

    A positive is a pair that the prediction puts together. The counts are exact integers, or
    floats for a table of fractions.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    PairCounts
        The four counts.

    See Also
    --------
    pair_confusion_matrix : The same for ordered pairs.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.pair_counts([0, 0, 1, 1], [0, 0, 1, 2])
    PairCounts(tp=1, fp=0, fn=1, tn=4)
    """
    return PairCounts(*table_of(labels_true, labels_pred, data).pair_counts())


@measure
def pair_precision_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of predicted pairs that are true, from 0 to 1.

    `TP / (TP + FP)`.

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
    pair_recall_score : The same with the sides swapped.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.pair_precision_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("pair_precision_score", labels_true, labels_pred, data)


@measure
def pair_recall_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The share of true pairs that are predicted, from 0 to 1.

    `TP / (TP + FN)`.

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
    pair_precision_score : The same with the sides swapped.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.pair_recall_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5
    """
    return score("pair_recall_score", labels_true, labels_pred, data)


@measure
def pair_f_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    beta: float = 1.0,
    data: Data = None,
) -> float:
    """The F-measure of pair precision and pair recall, from 0 to 1.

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
    bcubed_f_score : An F-measure that large clusters do not dominate.

    References
    ----------
    Manning, Raghavan and Schütze (2008). Introduction to Information Retrieval.

    Examples
    --------
    >>> ps.pair_f_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6666...
    """
    return score("pair_f_score", labels_true, labels_pred, data, beta=beta)


@measure
def adjusted_pair_precision_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """Pair precision corrected for chance: the adjusted Wallace coefficient.

    `(P - e) / (1 - e)`, where P is pair precision and e the share of all pairs that are true.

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
        At most 1, and negative if worse than chance.

    See Also
    --------
    adjusted_rand_score : The harmonic mean of this and the adjusted recall.

    References
    ----------
    Severiano, Pinto, Ramirez and Carriço (2011). Adjusted Wallace coefficient as a measure of
    congruence between typing methods. Journal of Clinical Microbiology 49. doi:10.1128/JCM.00624-11

    Examples
    --------
    >>> ps.adjusted_pair_precision_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.0
    """
    return score("adjusted_pair_precision_score", labels_true, labels_pred, data)


@measure
def adjusted_pair_recall_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """Pair recall corrected for chance: the adjusted Wallace coefficient.

    `(R - e) / (1 - e)`, where R is pair recall and e the share of all pairs that are predicted.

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
        At most 1, and negative if worse than chance.

    See Also
    --------
    adjusted_rand_score : The harmonic mean of this and the adjusted precision.

    References
    ----------
    Severiano, Pinto, Ramirez and Carriço (2011). Adjusted Wallace coefficient as a measure of
    congruence between typing methods. Journal of Clinical Microbiology 49. doi:10.1128/JCM.00624-11

    Examples
    --------
    >>> ps.adjusted_pair_recall_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.4
    """
    return score("adjusted_pair_recall_score", labels_true, labels_pred, data)


@measure
def rand_score(labels_true: LabelsOrTable, labels_pred: Labels | None = None) -> float:
    """The share of pairs of items on which the clusterings agree, from 0 to 1.

    `(TP + TN) / (TP + FP + FN + TN)`.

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
    adjusted_rand_score : The same, corrected for chance.

    References
    ----------
    Hubert and Arabie (1985). Comparing partitions. Journal of Classification 2.
    doi:10.1007/BF01908075

    Examples
    --------
    >>> ps.rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8333...
    """
    return score_like_sklearn("rand_score", labels_true, labels_pred)


@measure
def adjusted_rand_score(labels_true: LabelsOrTable, labels_pred: Labels | None = None) -> float:
    """The Rand index corrected for chance (ARI): 1 if identical, and 0 on average by chance.

    `2 (TP TN - FP FN) / ((TP + FN)(FN + TN) + (TP + FP)(FP + TN))`.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Returns
    -------
    float
        At most 1, and negative if worse than chance.

    See Also
    --------
    adjusted_mutual_info_score : The same correction, on information.

    References
    ----------
    Hubert and Arabie (1985). Comparing partitions. Journal of Classification 2.
    doi:10.1007/BF01908075

    Examples
    --------
    >>> ps.adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5714...
    """
    return score_like_sklearn("adjusted_rand_score", labels_true, labels_pred)


@measure
def balanced_adjusted_rand_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """ARI in which every class counts alike, however rare, up to 1.

    A pair within a class weighs `1 / (a (a - 1))`, and a pair across two `1 / (a a')`. It needs
    whole counts. The idea is that of Maan and others, but this form is partiscore's own: unlike
    theirs, it is about 0 for random labels even where classes are very small.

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
        At most 1, and about 0 by chance; higher is better.

    See Also
    --------
    Contingency.classes : Which classes were lost.

    References
    ----------
    Maan and others (2024). Characterizing the impacts of dataset imbalance on single-cell data
    integration. Nature Biotechnology 42.

    Examples
    --------
    >>> ps.balanced_adjusted_rand_score([*"aaaaaabbc"], [0, 0, 0, 0, 0, 0, 0, 1, 1])
    0.1428...
    """
    return score("balanced_adjusted_rand_score", labels_true, labels_pred, data)


@measure
def standardized_rand_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """How many standard deviations the Rand index lies above its mean by chance.

    The mean and the variance are exact, over all shuffles of the items. This measures the evidence
    against independence, so it grows with N. It needs whole counts.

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
        A z-score, and 0 if every shuffle scores alike.

    See Also
    --------
    adjusted_rand_score : The size of the agreement.

    References
    ----------
    Romano, Vinh, Bailey and Verspoor (2016). Adjusting for chance clustering comparison measures.
    JMLR 17.

    Examples
    --------
    >>> ps.standardized_rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    1.4142...
    """
    return score("standardized_rand_score", labels_true, labels_pred, data)


@measure
def pair_jaccard_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The Jaccard index of the true and the predicted pairs, from 0 to 1.

    `TP / (TP + FP + FN)`.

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
    pair_f_score : A score that ranks clusterings in the same order.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.pair_jaccard_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.5
    """
    return score("pair_jaccard_score", labels_true, labels_pred, data)


@measure
def fowlkes_mallows_score(labels_true: LabelsOrTable, labels_pred: Labels | None = None) -> float:
    """The geometric mean of pair precision and pair recall, from 0 to 1.

    `TP / sqrt((TP + FP)(TP + FN))`, and 0 whenever TP is 0.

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
    pair_f_score : The harmonic mean of the same two.

    References
    ----------
    Fowlkes and Mallows (1983). A method for comparing two hierarchical clusterings. JASA 78.
    doi:10.1080/01621459.1983.10478008

    Examples
    --------
    >>> ps.fowlkes_mallows_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.7071...
    """
    return score_like_sklearn("fowlkes_mallows_score", labels_true, labels_pred)


@measure
def adjusted_fowlkes_mallows_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """The Fowlkes-Mallows index corrected for chance: 1 if identical, and 0 on average by chance.

    `(TP - E) / (sqrt((TP + FP)(TP + FN)) - E)`, where E is the mean of TP over all shuffles.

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
        At most 1, and negative if worse than chance.

    See Also
    --------
    fowlkes_mallows_score : The same without the correction.

    References
    ----------
    Morey and Agresti (1984). The measurement of classification agreement. Educational and
    Psychological Measurement 44.

    Examples
    --------
    >>> ps.adjusted_fowlkes_mallows_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6167...
    """
    return score("adjusted_fowlkes_mallows_score", labels_true, labels_pred, data)


@measure
def hubert_gamma_score(
    labels_true: LabelsOrTable, labels_pred: Labels | None = None, *, data: Data = None
) -> float:
    """Hubert's Gamma: the correlation between being together on the two sides, from -1 to 1.

    `(TP TN - FP FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN))`.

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
        From -1 to 1; higher is better.

    See Also
    --------
    adjusted_rand_score : The same numerator over another bound.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.hubert_gamma_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.6324...
    """
    return score("hubert_gamma_score", labels_true, labels_pred, data)


@measure
def mirkin_distance(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    normalize: bool = False,
    data: Data = None,
) -> float:
    """The number of ordered pairs on which the clusterings disagree.

    `2 (FP + FN)`, an exact integer unless it is normalised or the table has fractions.

    Read more in [Measures](measures.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : bool
        Divide by `N**2`.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    int or float
        At least 0; lower is better.

    See Also
    --------
    rand_score : The share of pairs on which they agree.

    References
    ----------
    Rosenberg and Hirschberg (2007). V-measure: a conditional entropy-based external cluster
    evaluation measure. EMNLP-CoNLL.

    Examples
    --------
    >>> ps.mirkin_distance([0, 0, 1, 1], [0, 0, 1, 2])
    2
    """
    return score("mirkin_distance", labels_true, labels_pred, data, normalize=normalize)
