"""How well were records, or mentions, resolved into entities?"""

from __future__ import annotations

from collections.abc import Mapping, ValuesView
from typing import Any, Literal

import numpy as np

from partiscore import _partiscore
from partiscore._analysis.interval import warn_of_no_width
from partiscore._analysis.scoreboard import Scoreboard
from partiscore._counting.policy import Policy, doubt_spelling
from partiscore._inputs.groups import read_groups
from partiscore._inputs.join import is_keyed
from partiscore._inputs.pandas import holds_objects
from partiscore._inputs.suspects import looks_like_members
from partiscore._inputs.values import is_among
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.options import LEVEL, InvalidParameterError, one_of
from partiscore._table.contingency import count

_ENTITY_MEASURES = ["muc", "bcubed", "ceaf_e", "lea", "blanc", "exact", "conll"]
_SAMPLED_MEASURES = ["pair_precision", "pair_recall", "bcubed_precision", "bcubed_recall"]


@checks_keywords(Options)
def compare_entities(labels_true: Any, labels_pred: Any, **options: Unpack[Options]) -> Scoreboard:
    """Compute the scores of coreference and record linkage.

    An item that one side lacks, or leaves without a label, counts in the other side's sizes but
    is never found.

    Parameters
    ----------
    labels_true, labels_pred : array-like, dict or groups
        Labels, or the members of each entity. Here a plain list of lists is groups.
    **options
        As for `Contingency`. A rule for `missing` replaces the above. Weights must be whole.

    Returns
    -------
    Scoreboard
        The `precision`, `recall` and `f` of each `measure`: "muc", "bcubed", "ceaf_e", "lea",
        "blanc", "exact" and "conll", the mean of the first three.

    See Also
    --------
    estimate_from_sample : For a truth that covers only some entities.

    References
    ----------
    Pradhan, Luo, Recasens, Hovy, Ng and Strube (2014). Scoring coreference partitions of predicted
    mentions: a reference implementation. ACL.

    Moosavi and Strube (2016). Which coreference evaluation metric do you trust? ACL.

    Examples
    --------
    >>> ps.compare_entities([["a", "b", "c"], ["d", "e"]], [["a", "b"], ["c", "d", "x"]])
    measure  precision  recall       f
    muc         0.3333  0.3333  0.3333
    bcubed      0.5333  0.4333  0.4782
    ...
    """
    lacks = [
        not (options.get(f"missing_{side}") or "missing" in options) for side in ("true", "pred")
    ]
    counted = count(_sources(labels_true, labels_pred), {"missing": "label", **options})
    absent = [
        int(axis.missing.argmax()) if may_lack and axis.missing.any() else None
        for axis, may_lack in zip(counted.axes, lacks, strict=True)
    ]
    scores = np.array(_partiscore.entity_scores(counted.table, absent)).T.copy()
    columns = dict(zip(["precision", "recall", "f"], scores, strict=True))
    return Scoreboard(
        {"measure": np.array(_ENTITY_MEASURES, object), **columns}, dict.fromkeys(columns, "higher")
    )


@checks_keywords(Options)
def estimate_from_sample(
    labels_true: Any,
    labels_pred: Any,
    *,
    sampling: Literal["uniform", "size"] = "uniform",
    confidence_level: float = 0.95,
    **options: Unpack[Options],
) -> Scoreboard:
    """Estimate the scores on all records, from a truth that covers only some whole entities.

    The other records are not dropped, which would hide false merges with them: they count in the
    sizes of the predicted clusters.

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
        raise InvalidParameterError(
            f"{function} takes no missing_true: a record without a true label lies outside the "
            "sample; leave it out"
        )
    true, pred = (Policy.of(options, side, function) for side in ("true", "pred"))
    rules = {
        "missing_true": "label",
        "missing_pred": "label" if pred.missing == "raise" else pred.missing,
    }
    counted = count(_sources(labels_true, labels_pred), {**options, **rules, "ignore_true": None})
    rows, cols = counted.axes
    unsampled = rows.missing | is_among(rows.values, true.ignore) if true.ignore else rows.missing
    if true.ignore:
        doubt_spelling(rows, true.ignore, "ignore_true").warn()
    if pred.missing == "raise" and cols.missing.any():
        row, col, counts = counted.table.cells()
        if missed := counts[~unsampled[row] & cols.missing[col]].sum():
            raise ValueError(
                f"labels_pred misses {missed:,.0f} of the sampled records; it must cover all "
                "records, so add them, or pass missing_pred='singletons' if they are unmatched"
            )
    fields = _partiscore.sample_estimates(
        counted.table, unsampled, sampling == "size", confidence_level
    )
    estimate, low, high, _ = np.array(fields).T.copy()
    names = np.array(_SAMPLED_MEASURES, object)
    if np.isnan(low).any():
        warn_of_no_width(" and ".join(names[np.isnan(low)]))
    columns = {"estimate": estimate, "low": low, "high": high}
    return Scoreboard({"measure": names, **columns}, dict.fromkeys(columns, "higher"))


def _sources(labels_true: Any, labels_pred: Any) -> dict[str, Any]:
    """Entities are never images, so nested lists are their members."""
    given = {"labels_true": labels_true, "labels_pred": labels_pred}
    has_groups = any(map(_is_nested, given.values()))
    # A tuple is a label, unless the other side is groups and none of its values repeats.
    sources = {
        name: read_groups(x, name) if _is_nested(x) or (has_groups and looks_like_members(x)) else x
        for name, x in given.items()
    }
    has_ids = any(map(is_keyed, sources.values()))
    return {
        name: read_groups(x, name) if has_ids and isinstance(x, list) and not x else x
        for name, x in sources.items()
    }


def _is_nested(source: Any) -> bool:
    if not (holds_objects(source) or isinstance(source, (list, tuple, Mapping, ValuesView))):
        return False
    first = next(iter(source.values() if isinstance(source, Mapping) else source), None)
    return isinstance(first, (list, set, frozenset)) or getattr(first, "ndim", 0) == 1
