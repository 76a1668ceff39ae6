"""The information measures that scikit-learn lacks."""

from __future__ import annotations

from math import inf
from typing import Any, Literal, NamedTuple

from partiscore._counting.dispatch import count_sources
from partiscore._counting.policy import Policy
from partiscore._measures.drop_in import Bound, Mean
from partiscore._measures.registry import measure
from partiscore._measures.tables import score, table_of
from partiscore._support.options import BASE, BOUND, MEAN, invalid, one_of
from partiscore._table.contingency import Contingency


class Entropies(NamedTuple):
    """H(T), H(P), H(T, P), H(T|P) and H(P|T)."""

    true: float
    pred: float
    joint: float
    true_given_pred: float
    pred_given_true: float


class Bounds(NamedTuple):
    """Two upper bounds on the expected mutual information."""

    tight: float
    loose: float


def entropy(labels: Any, *, base: float | None = None) -> float:
    """The entropy of one clustering: `sum((a / N) log(N / a))` over its sizes `a`.

    Parameters
    ----------
    labels : array-like or dict
        The label of each item.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.entropy(["a", "a", "b", "c"], base=2)
    1.5
    """
    BASE.check("entropy", "base", base)
    if isinstance(labels, Contingency):
        raise invalid("entropy", "labels", "one set of labels; for a table, use entropies", labels)
    counted = count_sources({"labels": labels, "the same labels": labels}, Policy(), None)
    return counted.table.entropies(base)[0]


def entropies(labels_true: Any, labels_pred: Any = None, *, base: float | None = None) -> Entropies:
    """The marginal, joint and conditional entropies.

    The fields are `true`, `pred`, `joint`, `true_given_pred` and `pred_given_true`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.entropies([0, 0, 1, 1], [0, 0, 1, 2], base=2).pred_given_true
    0.5
    """
    BASE.check("entropies", "base", base)
    return Entropies(*table_of(labels_true, labels_pred).entropies(base))


def expected_mutual_information_bounds(
    labels_true: Any, labels_pred: Any = None, *, base: float | None = None
) -> Bounds:
    """Two upper bounds on the expected mutual information, `tight` and `loose`.

    The loose one is `log((N + R C - R - C) / (N - 1))`. Where they are small beside the
    mutual information, the correction for chance changes little. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.expected_mutual_information_bounds([0, 0, 1, 1], [0, 0, 1, 2]).loose
    0.5108...
    """
    BASE.check("expected_mutual_information_bounds", "base", base)
    return Bounds(*table_of(labels_true, labels_pred).expected_mutual_bounds(base))


@measure("information", "lower", symmetric=True, average_method=BOUND)
def normalized_information_distance(
    labels_true: Any, labels_pred: Any = None, *, average_method: Bound = "max"
) -> float:
    """The normalised information distance (NID), from 0 to 1: the best general choice.

    `1 - I / B`. It is a metric only with "max" or "joint". See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.

    Examples
    --------
    >>> ps.normalized_information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.3333...
    """
    return score(
        "normalized_information_distance", labels_true, labels_pred, average_method=average_method
    )


@measure("information", "lower", symmetric=True, bounds=(0, inf), average_method=MEAN)
def adjusted_information_distance(
    labels_true: Any, labels_pred: Any = None, *, average_method: Mean = "max"
) -> float:
    """One less the adjusted mutual information. It is no metric, and can exceed 1.

    See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max"}
        The mean of the two entropies that serves as the bound B.

    Examples
    --------
    >>> ps.adjusted_information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.6000...
    """
    return score(
        "adjusted_information_distance", labels_true, labels_pred, average_method=average_method
    )


@measure("information", "lower", symmetric=True, bounds=(0, inf), average_method=BOUND, base=BASE)
def information_distance(
    labels_true: Any,
    labels_pred: Any = None,
    *,
    average_method: Bound = "max",
    base: float | None = None,
) -> float:
    """The information that the clusterings do not share.

    `B - I`. It is a metric with "max", "arithmetic" or "joint".
    See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    average_method : {"min", "geometric", "arithmetic", "max", "joint"}
        The bound B: a mean of the two entropies, or the joint entropy.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.information_distance([0, 0, 1, 1], [0, 0, 1, 2])
    0.3465...
    """
    return score(
        "information_distance", labels_true, labels_pred, average_method=average_method, base=base
    )


@measure(
    "information",
    "lower",
    symmetric=True,
    bounds=(0, inf),
    normalize=one_of("log_n", "log_k").or_none(),
    base=BASE,
)
def variation_of_information(
    labels_true: Any,
    labels_pred: Any = None,
    *,
    normalize: Literal["log_n", "log_k"] | None = None,
    base: float | None = None,
) -> float:
    """The variation of information (VI), a metric.

    `H(T|P) + H(P|T)`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    normalize : {"log_n", "log_k"}, optional
        Divide by `log N`, or by `2 log max(R, C)`. The result then has no unit.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.variation_of_information([0, 0, 1, 1], [0, 0, 1, 2])
    0.3465...
    """
    return score(
        "variation_of_information", labels_true, labels_pred, normalize=normalize, base=base
    )


@measure("information", "lower", symmetric=True)
def normalized_variation_of_information(labels_true: Any, labels_pred: Any = None) -> float:
    """The variation of information over the joint entropy (NVI), a metric from 0 to 1.

    `1 - I / H(T, P)`. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.normalized_variation_of_information([0, 0, 1, 1], [0, 0, 1, 2])
    0.3333...
    """
    return score("normalized_variation_of_information", labels_true, labels_pred)


@measure("information", "lower", symmetric=False)
def cluster_entropy(labels_true: Any, labels_pred: Any = None) -> float:
    """How mixed the clusters are, from 0 (pure) to 1.

    `H(T|P) / log R`, for R classes.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.cluster_entropy([0, 0, 1, 1], [0, 0, 0, 1])
    0.6887...
    """
    return score("cluster_entropy", labels_true, labels_pred)


@measure("information", "lower", symmetric=False, bounds=(0, inf), base=BASE)
def dom_q0(labels_true: Any, labels_pred: Any = None, *, base: float | None = None) -> float:
    """Dom's Q0: the length of the classes' description, given the clusters. Lower is better.

    `H(T|P) + sum(log C(b + R - 1, R - 1)) / N` over the cluster sizes `b`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.

    Examples
    --------
    >>> ps.dom_q0([0, 0, 1, 1], [0, 0, 1, 2])
    0.6212...
    """
    return score("dom_q0", labels_true, labels_pred, base=base)


@measure("information", "higher", symmetric=False)
def dom_q2_score(labels_true: Any, labels_pred: Any = None) -> float:
    """Dom's Q2: the Q0 of a perfect clustering over this one's, up to 1.

    `sum(log C(a + R - 1, R - 1)) / (N Q0)` over the class sizes `a`.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        The labels of the same items, or one `Contingency` in place of both.

    Examples
    --------
    >>> ps.dom_q2_score([0, 0, 1, 1], [0, 0, 1, 2])
    0.8842...
    """
    return score("dom_q2_score", labels_true, labels_pred)
