"""The entropies of a table, and the bounds on what chance explains."""

from __future__ import annotations

from typing import NamedTuple

from partiscore._counting.dispatch import count
from partiscore._inputs.request import WITHOUT_OPTIONS, Request
from partiscore._measures.tables import table_of
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import BASE, invalid
from partiscore._table.contingency import Contingency, scorable, wrap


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


@checks_keywords()
def entropy(labels: Labels, *, base: float | None = None, data: Data = None) -> float:
    """The entropy of one clustering: `sum((a / N) log(N / a))` over its sizes `a`.

    Parameters
    ----------
    labels : array-like or dict
        The label of each item.
    base : float, optional
        The base of the logarithm: 2 gives bits. The default gives nats.
    data : data frame, optional
        As for `Contingency`. The labels are then names of its columns.

    Returns
    -------
    float
        At least 0, in the unit of `base`.

    See Also
    --------
    entropies : Those of two clusterings together.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.entropy(["a", "a", "b", "c"], base=2)
    1.5
    """
    BASE.check("entropy", "base", base)
    if isinstance(labels, Contingency):
        raise invalid("entropy", "labels", "one set of labels; for a table, use entropies", labels)
    sources = {"labels": labels, "the same labels": labels}
    request = Request.of(sources, {"data": data}, "entropy", WITHOUT_OPTIONS)
    return scorable(wrap(count(request))).entropies(base)[0]


@checks_keywords()
def entropies(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    base: float | None = None,
    data: Data = None,
) -> Entropies:
    """The marginal, joint and conditional entropies.

    The fields are `true`, `pred`, `joint`, `true_given_pred` and `pred_given_true`.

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
    Entropies
        Five entropies, in the unit of `base`.

    See Also
    --------
    variation_of_information : The sum of the two conditional entropies.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.entropies([0, 0, 1, 1], [0, 0, 1, 2], base=2).pred_given_true
    0.5
    """
    BASE.check("entropies", "base", base)
    return Entropies(*table_of(labels_true, labels_pred, data).entropies(base))


@checks_keywords()
def expected_mutual_information_bounds(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    base: float | None = None,
    data: Data = None,
) -> Bounds:
    """Two upper bounds on the expected mutual information, `tight` and `loose`.

    The loose one is `log((N + R C - R - C) / (N - 1))`. Where they are small beside the
    mutual information, the correction for chance changes little.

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
    Bounds
        The two bounds, in the unit of `base`.

    See Also
    --------
    expected_mutual_information : The exact value.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.expected_mutual_information_bounds([0, 0, 1, 1], [0, 0, 1, 2]).loose
    0.5108...
    """
    BASE.check("expected_mutual_information_bounds", "base", base)
    return Bounds(*table_of(labels_true, labels_pred, data).expected_mutual_bounds(base))
