"""Is the difference real?"""

from __future__ import annotations

from typing import NamedTuple, Unpack, cast

from partiscore import _partiscore
from partiscore._counting.items import encode, read_items
from partiscore._inputs.containers import is_array
from partiscore._inputs.counts import blaming
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import WITH_OPTIONS, Request
from partiscore._measures.naming import Named, choose, find
from partiscore._measures.tables import given_table, table_with_options
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.kinds import is_frame
from partiscore._support.options import LEVEL
from partiscore._support.progress import share_bar
from partiscore._table.contingency import Contingency, scorable

_FUNCTION = "confidence_interval"
_GROUPS_ADVICE = WITH_OPTIONS._replace(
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
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    measure: Named = "ari",
    *,
    versus: Labels | None = None,
    groups: Labels | None = None,
    confidence_level: float = 0.95,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Interval:
    """An interval for a score, or for the difference between the scores of two predictions.

    It is for the score's mean over fresh samples of the same size, with the clusterer's rule
    fixed, and comes from the delete-one jackknife. It does not cover the clusterer's own
    randomness, nor a score's bias in small samples.

    Read more in [Is the difference real?](intervals.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items, or one `Contingency` in place of both.
    measure : str or callable
        A measure, named as for `compare`. The few that must be computed anew for each distinct
        deletion are refused past 2,000 of those.
    versus : array-like or dict, optional
        A second prediction. The result is then for the first's score less the second's, on the
        items that both keep.
    groups : array-like or dict, optional
        The unit that was sampled with each item: its patient, image or entity. Without it, items
        are taken to be independent, and the interval is far too narrow if they are not. An image
        needs it.
    confidence_level : float
        Between 0 and 1.
    data : data frame, optional
        As for `Contingency`. `versus` and `groups` are then names of its columns too.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. Weights must be whole.

    Returns
    -------
    Interval
        The bounds also allow for an error that the sample did not hold, so even a perfect
        agreement has them.

    See Also
    --------
    estimate_from_sample : For a truth that covers only some entities.

    Examples
    --------
    >>> table = ps.Contingency.from_matrix([[20, 3, 2], [4, 15, 1], [0, 5, 10]])
    >>> ps.confidence_interval(table)
    Interval(estimate=0.392..., low=0.103..., high=0.638..., standard_error=0.108...)
    """
    if isinstance(labels_true, Contingency) and find(labels_pred) and measure == "ari":
        labels_pred, measure = None, cast(Named, labels_pred)
    formula = choose(measure, _FUNCTION, "measure").formula
    LEVEL.check(_FUNCTION, "confidence_level", confidence_level)
    settings = options if data is None else {**options, "data": data}
    if groups is None and any(map(_is_image, (labels_true, labels_pred))):
        problem = "is an image, whose pixels are not independent"
        way_out = (
            "pass groups= with the image or the object of each pixel, or ravel() items that are"
        )
        raise ArgumentError.of("labels_true", problem, way_out)
    if versus is None and groups is None:
        table = scorable(
            table_with_options(labels_true, labels_pred, settings, _FUNCTION, progress)
        )
        with share_bar(progress) as report:
            fields = _partiscore.interval_of_table(table, formula, confidence_level, report)
        return Interval(*fields)
    if given_table(labels_true, labels_pred) or isinstance(versus, Contingency):
        problem = "need the labels of the items, which a table no longer has"
        way_out = "pass labels_true and labels_pred"
        raise InvalidParameterError.of("versus and groups", problem, way_out)
    others = {"versus": versus, "groups": groups}
    sources = {"labels_true": labels_true, "labels_pred": labels_pred}
    sources |= {name: source for name, source in others.items() if source is not None}
    advice = WITH_OPTIONS if groups is None else _GROUPS_ADVICE
    request = Request.of(sources, settings, _FUNCTION, advice)
    if options.get("missing") != "drop":
        request = request._replace(
            policies={**request.policies, "groups": Policy(takes_fractions=True)}
        )
    columns = read_items(request._replace(n_sides=len(sources) - (groups is not None)))
    labelings = encode(columns)
    units = None if groups is None else labelings.pop()
    with share_bar(progress) as report, blaming("sample_weight"):
        fields = _partiscore.interval_of_labelings(
            labelings, units, columns.weights, formula, confidence_level, report
        )
    return Interval(*fields)


def _is_image(labels: object) -> bool:
    shape = getattr(labels, "shape", ()) if is_array(labels) and not is_frame(labels) else ()
    return sum(length != 1 for length in shape) > 1
