"""The table that a measure's two arguments stand for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from partiscore._counting.dispatch import count
from partiscore._counting.summary import needing_cells, scores_in_engine
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.request import WITH_TABLE, Request
from partiscore._measures.registry import MEASURES
from partiscore._partiscore import Table, count_integers
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.errors import InvalidParameterError
from partiscore._table.contingency import Contingency, count_two, scorable, wrap


def score(name: str, true: LabelsOrTable, pred: Labels | None, data: Data, **options: Any) -> float:
    entry = MEASURES[name]
    formula = entry.with_options(**options)
    if data is None:
        return table_of(true, pred, data).score(formula)
    sources = {"labels_true": true, "labels_pred": pred}
    request = Request.of(sources, {"data": data}, name, WITH_TABLE)
    if not (found := scores_in_engine(request, [entry.spec], [formula])):
        slow = [name] if entry.spec.needs_cells else []
        return scorable(wrap(count(needing_cells(request, slow)))).score(formula)
    n_items, *_, scores = found[1]
    if not n_items[0]:
        raise no_items_error()
    return float(scores[0])


def table_of(true: LabelsOrTable, pred: Labels | None, data: Data) -> Table:
    counted = count_integers(true, pred) if data is None else None
    return counted or scorable(contingency_of(true, pred, data))


def contingency_of(true: LabelsOrTable, pred: Labels | None, data: Data) -> Contingency:
    if data is not None:
        return wrap(count_two(true, pred, {"data": data}, WITH_TABLE))
    return given_table(true, pred) or wrap(count_two(true, pred, {}, WITH_TABLE))


def table_with_options(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None,
    options: Mapping[str, Any],
    function: str,
    progress: bool | None,
) -> Contingency:
    """The table that a function stands for if it takes the options of `Contingency`."""
    table = given_table(labels_true, labels_pred)
    if table and options:
        problem = "takes no options with a table, which is already counted"
        way_out = f"pass {next(iter(options))} to Contingency"
        raise InvalidParameterError.of(function, problem, way_out)
    given = options if progress is None else {**options, "progress": progress}
    return table or wrap(count_two(labels_true, labels_pred, given))


def given_table(labels_true: object, labels_pred: object) -> Contingency | None:
    """The table, if the call has one in place of the labels."""
    table = labels_true if isinstance(labels_true, Contingency) else None
    if labels_true is not None and (table is None) == (labels_pred is None):
        expected = "left out when labels_true is a Contingency" if table else "an array-like"
        way_out = (
            "Pass two sets of labels, or one Contingency; Contingency.from_matrix makes one from a "
            "matrix."
        )
        wording = "The {!r} parameter {}. {}"
        raise InvalidParameterError.of(
            "labels_pred", f"must be {expected}", way_out, wording=wording
        )
    return table
