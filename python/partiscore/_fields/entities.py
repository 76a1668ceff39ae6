"""How well were records, or mentions, resolved into entities?"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from typing import Any, Literal

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dispatch import count
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.spellings import check_spelling
from partiscore._counting.summary import needing_cells, summarise
from partiscore._counting.summary_query import Sums
from partiscore._inputs.groups import as_groups, read_groups
from partiscore._inputs.join import is_keyed
from partiscore._inputs.lookalikes import looks_like_members
from partiscore._inputs.pandas import holds_objects
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import Request
from partiscore._inputs.values import is_among
from partiscore._measures.naming import names_among, names_measures
from partiscore._measures.tables import given_table, table_with_options
from partiscore._partiscore import ENTITY_MEASURES, NeedsCellsError
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.options import LEVEL, one_of
from partiscore._support.warn import LabelWarning
from partiscore._table.contingency import Contingency, count_two, scorable
from partiscore._uncertainty.interval import warn_of_no_width

_HEADINGS = ["precision", "recall", "f"]


@checks_keywords(Options)
def compare_entities(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    measures: str | Iterable[str] | None = None,
    *,
    data: Any = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Compute the scores of coreference and record linkage.

    An item that one side lacks, or leaves without a label, counts in the other side's sizes but
    is never found.

    Read more in [Were the entities resolved?](entities.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like, dict or groups
        Labels, or the members of each entity. Here a plain list of lists is groups, and a
        mention may be a list. Or one `Contingency` in place of both, whose own rule for missing
        labels then stands.
    measures : list of str, optional
        The rows to compute. By default, all. Only "ceaf_e" and "conll" need a matching, and so
        all cells of an engine.
    data : data frame, optional
        A frame of pandas, Polars, PyArrow or Dask, a dict of columns, or a table in DuckDB, Spark
        or Ibis. The labels and `sample_weight` are then names of its columns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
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
    function = "compare_entities"
    if isinstance(labels_true, Contingency) and measures is None and names_measures(labels_pred):
        labels_pred, measures = None, labels_pred
    names = names_among(measures, ENTITY_MEASURES, function)
    if data is None and given_table(labels_true, labels_pred):
        table = scorable(table_with_options(labels_true, None, options, function, progress))
        return _board(_partiscore.entity_scores([(table, [None, None])], names), _HEADINGS)
    given = {"labels_true": labels_true, "labels_pred": labels_pred}
    settings = {"missing": "label", **options, "progress": progress, "data": data}
    request = Request.of(_sources(given) if data is None else given, settings, function)
    true_lacks, pred_lacks = (
        not (options.get(own) or "missing" in options) for own in ("missing_true", "missing_pred")
    )
    slow = [name for name in names if name in ("ceaf_e", "conll")]
    if request.frame and not slow:
        crossings = not {"lea", "exact"}.isdisjoint(names)
        sums = Sums(squares=True, crossings=crossings, absent=(true_lacks, pred_lacks))
        try:
            summary = summarise(request, sums)
        except NeedsCellsError:
            way_out = "round the weights, or leave them out"
            raise ArgumentError.of("sample_weight", "needs whole weights here", way_out) from None
        summary.pending.warn()
        return _board(summary.parts.entity_scores(names), _HEADINGS)
    counted = count(needing_cells(request, slow))
    absent = _absent_lines(counted, (true_lacks, pred_lacks))
    return _board(_partiscore.entity_scores([(counted.table, absent)], names), _HEADINGS)


@checks_keywords(Options)
def estimate_from_sample(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    sampling: Literal["uniform", "size"] = "uniform",
    confidence_level: float = 0.95,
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
        raise InvalidParameterError(
            f"{function} takes no missing_true: a record without a true label lies outside the "
            "sample; leave it out"
        )
    true, pred = (Policy.of(options, side, function) for side in ("_true", "_pred"))
    rules = {
        "missing_true": "label",
        "missing_pred": "label" if pred.missing == "raise" else pred.missing,
    }
    sources = _sources({"labels_true": labels_true, "labels_pred": labels_pred})
    counted = count(
        Request.of(sources, {**options, **rules, "ignore_true": None, "progress": progress})
    )
    rows, cols = counted.axes
    unsampled = rows.missing | is_among(rows.values, true.ignore) if true.ignore else rows.missing
    if true.ignore:
        check_spelling(rows, true.ignore, "ignore_true").warn()
    if pred.missing == "raise" and cols.missing.any():
        row, col, counts = counted.table.cells()
        if missed := counts[~unsampled[row] & cols.missing[col]].sum():
            raise ValueError(
                f"labels_pred misses {missed:,.0f} of the sampled records; it must cover all "
                "records, so add them; or pass missing_pred='singletons' if they are unmatched, or "
                "missing_pred='drop' if they are newer than the prediction"
            )
    by_size = sampling == "size"
    found = _partiscore.sample_estimates(counted.table, unsampled, by_size, confidence_level)
    board = _board(found, ["estimate", "low", "high"])
    if (is_flat := np.isnan(board["low"])).any():
        warn_of_no_width(" and ".join(board["measure"][is_flat]))
    return board


def score_documents(documents: Iterable[tuple[Labels, Labels]], names: Sequence[str]) -> Scoreboard:
    """The scores of a corpus, in which no pair reaches from one document into another."""
    tables = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LabelWarning)  # in one document, no mention need be found
        for true, pred in documents:
            counted = count_two(true, pred, {"missing": "label"})
            tables.append((counted.table, _absent_lines(counted, (True, True))))
    return _board(_partiscore.entity_scores(tables, names), _HEADINGS)


def _absent_lines(counted: LabelledTable, may_lack: tuple[bool, bool]) -> list[int | None]:
    return [
        int(axis.missing.argmax()) if is_meant and axis.missing.any() else None
        for axis, is_meant in zip(counted.axes, may_lack, strict=True)
    ]


def _board(rows: list[tuple[str, list[float]]], headings: list[str]) -> Scoreboard:
    columns = {key: np.array([row[i] for _, row in rows]) for i, key in enumerate(headings)}
    names = np.array([name for name, _ in rows], object)
    return Scoreboard({"measure": names, **columns}, dict.fromkeys(columns, "higher"))


def _sources(given: dict[str, Any]) -> dict[str, Any]:
    """Entities are never images, so nested lists are their members."""
    given = {name: list(x) if isinstance(x, Iterator) else x for name, x in given.items()}
    sources = {
        name: read_groups(x, name) if _is_nested(x) or _are_tuples_of_members(x, other) else x
        for (name, x), other in zip(given.items(), reversed(given.values()), strict=True)
    }
    has_ids = any(map(is_keyed, sources.values()))
    return {
        name: read_groups(x, name) if has_ids and isinstance(x, list) and not x else x
        for name, x in sources.items()
    }


def _are_tuples_of_members(source: Any, other: Any) -> bool:
    """A tuple is a label, unless no value is in two of them and the other side has ids too."""
    if not looks_like_members(source, may_repeat_within=True):
        return False
    if _is_nested(other) or as_groups(other, "the other side"):
        return True
    if isinstance(source, Mapping) and isinstance(other, Mapping) and not looks_like_members(other):
        return next(iter(source)) not in other
    return isinstance(other, Mapping) or looks_like_members(other, may_repeat_within=True)


def _is_nested(source: Any) -> bool:
    if not (holds_objects(source) or isinstance(source, (list, tuple, Mapping, ValuesView))):
        return False
    first = next(iter(source.values() if isinstance(source, Mapping) else source), None)
    return isinstance(first, (list, set, frozenset)) or getattr(first, "ndim", 0) == 1
