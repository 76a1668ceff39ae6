"""Is the difference real?"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from partiscore import _partiscore
from partiscore._counting.encoded import encode
from partiscore._counting.policy import Policy, both_policies
from partiscore._inputs.counts import blaming
from partiscore._inputs.door import WITH_OPTIONS, Request, enter
from partiscore._measures.naming import Named, choose, find
from partiscore._measures.tables import given_table, table_with_options
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.options import LEVEL, InvalidParameterError
from partiscore._support.progress import share_bar
from partiscore._support.warn import warn
from partiscore._table.contingency import Contingency, scorable

_FUNCTION = "confidence_interval"
_GROUPS_CALLER = WITH_OPTIONS._replace(
    for_missing=f"{WITH_OPTIONS.for_missing}; for groups, only 'drop' applies"
)


class Interval(NamedTuple):
    """A score, the bounds of its confidence interval, and the jackknife's standard error."""

    estimate: float
    low: float
    high: float
    standard_error: float


@checks_keywords(Options)
def confidence_interval(
    labels_true: Any,
    labels_pred: Any = None,
    measure: Named = "ari",
    *,
    versus: Any = None,
    groups: Any = None,
    confidence_level: float = 0.95,
    **options: Unpack[Options],
) -> Interval:
    """An interval for a score, or for the difference between the scores of two predictions.

    It is for the score's mean over fresh samples of the same size, with the clusterer's rule
    fixed, and comes from the delete-one jackknife. It does not cover the clusterer's own
    randomness, nor a score's bias in small samples.

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items, or one `Contingency` in place of both.
    measure : str or callable
        A measure, named as for `compare`. One with no running update is refused past 2,000
        distinct deletions.
    versus : array-like or dict, optional
        A second prediction. The result is then for the first's score less the second's, on the
        items that both keep.
    groups : array-like or dict, optional
        The unit that was sampled with each item: its patient, image or entity. Without it, items
        are taken to be independent, and the interval is far too narrow if they are not.
    confidence_level : float
        Between 0 and 1.
    **options
        As for `Contingency`. Weights must be whole.

    Returns
    -------
    Interval
        If no deletion changes the score, as at perfect agreement, the bounds are NaN, with a
        warning.

    See Also
    --------
    estimate_from_sample : For a truth that covers only some entities.

    Examples
    --------
    >>> table = ps.Contingency.from_matrix([[20, 3, 2], [4, 15, 1], [0, 5, 10]])
    >>> ps.confidence_interval(table)
    Interval(estimate=0.392..., low=0.165..., high=0.620..., standard_error=0.108...)
    """
    if isinstance(labels_true, Contingency) and find(labels_pred) and measure == "ari":
        labels_pred, measure = None, labels_pred
    formula = choose(measure, _FUNCTION, "measure").formula
    LEVEL.check(_FUNCTION, "confidence_level", confidence_level)
    if versus is None and groups is None:
        table = scorable(table_with_options(labels_true, labels_pred, options, _FUNCTION))
        with share_bar() as report:
            fields = _partiscore.interval_of_table(table, formula, confidence_level, report)
        return _checked(fields)
    if given_table(labels_true, labels_pred) or isinstance(versus, Contingency):
        raise InvalidParameterError(
            "versus and groups need the labels of the items, which a table no longer has; "
            "pass labels_true and labels_pred"
        )
    true, pred = both_policies(options, _FUNCTION)
    sides = {"labels_true": (labels_true, true), "labels_pred": (labels_pred, pred)}
    if versus is not None:
        sides["versus"] = versus, pred
    n_sides, caller = len(sides), WITH_OPTIONS if groups is None else _GROUPS_CALLER
    if groups is not None:
        sides["groups"] = (
            groups,
            Policy(missing="drop" if options.get("missing") == "drop" else "raise"),
        )
    sources = {name: source for name, (source, _) in sides.items()}
    request = Request.of(sources, caller, options.get("align"), options.get("sample_weight"))
    columns = enter(request._replace(n_sides=n_sides))
    labelings = [
        each.labeling for each in encode(columns, [policy for _, policy in sides.values()], caller)
    ]
    units = None if groups is None else labelings.pop()
    with share_bar() as report, blaming("sample_weight"):
        fields = _partiscore.interval_of_labelings(
            labelings, units, columns.weights, formula, confidence_level, report
        )
    return _checked(fields)


def _checked(fields: list[float]) -> Interval:
    if math.isnan(fields[1]):
        warn_of_no_width("the score")
    return Interval(*fields)


def warn_of_no_width(subject: str) -> None:
    warn(
        f"leaving out any one unit does not change {subject}, as at perfect agreement, so this "
        "sample cannot show how far that varies; the bounds are NaN",
        RuntimeWarning,
    )
