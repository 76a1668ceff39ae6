"""What would the scores be on all records, if only some entities are labelled?"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, Unpack

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dispatch import count
from partiscore._inputs.entities import read_entities
from partiscore._inputs.request import Request
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Data, Labels
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.options import LEVEL, one_of


@checks_keywords(Options)
def estimate_from_sample(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    sampling: Literal["uniform", "size"] = "uniform",
    confidence_level: float = 0.95,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Estimate the scores on all records, from a truth that covers only some whole entities.

    The other records are not dropped, which would hide false merges with them: they count in the
    sizes of the predicted clusters.

    Read more in [Were the entities resolved?](entities.md)

    Parameters
    ----------
    labels_true : array-like, dict or groups
        The entity of every record of each sampled entity. Elsewhere it is missing or absent.
    labels_pred : array-like, dict or groups
        The predicted entity of all records.
    sampling : {"uniform", "size"}
        Whether entities were drawn with equal chances, or reached by drawing records.
    confidence_level : float
        Between 0 and 1.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. `missing` applies to the prediction alone, and `ignore_true` names
        labels that mean "not sampled". Weights must be whole.

    Returns
    -------
    Scoreboard
        The `estimate`, `low` and `high` of each `measure`: "pair_precision", "pair_recall",
        "bcubed_precision" and "bcubed_recall". The bounds are NaN, with a warning, if leaving out
        any one entity changes nothing.

    See Also
    --------
    compare_entities : For a truth that covers all records.

    References
    ----------
    Binette, York, Hickerson, Baek, Madhavan and Jones (2023). Estimating the performance of entity
    resolution algorithms: lessons learned through PatentsView.org. The American Statistician 77.

    Examples
    --------
    >>> true = [*"aabbccddee", None, None]
    >>> ps.estimate_from_sample(true, [0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 5, 6])["estimate"]
    array([0.8       , 0.8       , 0.9333..., 0.9       ])
    """
    function = "estimate_from_sample"
    one_of("uniform", "size").check(function, "sampling", sampling)
    LEVEL.check(function, "confidence_level", confidence_level)
    if options.get("missing_true") is not None:
        problem = "takes no missing_true: a record without a true label lies outside the sample"
        raise InvalidParameterError.of(function, problem, "leave it out")
    given = {"labels_true": labels_true, "labels_pred": labels_pred}
    settings = {**options, "progress": progress, "data": data}
    sources = read_entities(given) if data is None else given
    request = Request.of(sources, settings, function, needs_rule=True)
    true, pred = request.policies.values()
    policies = {
        "labels_true": replace(
            true,
            missing="label",
            ignore=(),
            refuses_minus_one=true.refuses_minus_one and not true.ignore,
        ),
        "labels_pred": replace(pred, missing="label") if pred.missing == "raise" else pred,
    }
    counted = count(request._replace(policies=policies))
    rows, cols = counted.axes
    unsampled = rows.missing | rows.is_among(true.ignore)
    if pred.missing == "raise" and cols.missing.any():
        row, col, counts = counted.table.cells()
        if missed := counts[~unsampled[row] & cols.missing[col]].sum():
            way_out = (
                "it must cover all records, so add them; or pass missing_pred='singletons' if they "
                "are unmatched, or missing_pred='drop' if they are newer than the prediction"
            )
            problem = f"misses {missed:,.0f} of the sampled records"
            raise ArgumentError.of("labels_pred", problem, way_out)
    found = _partiscore.sample_estimates(
        counted.table, unsampled, sampling == "size", confidence_level
    )
    headings = ["estimate", "low", "high"]
    columns = {key: np.array([row[i] for _, row in found]) for i, key in enumerate(headings)}
    names = np.array([name for name, _ in found], object)
    return Scoreboard({"measure": names, **columns}, dict.fromkeys(columns, "higher"))
