"""The table that a measure's two arguments stand for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from partiscore._inputs.request import WITH_TABLE
from partiscore._measures.registry import MEASURES
from partiscore._partiscore import Table, count_integers
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.errors import InvalidParameterError
from partiscore._table.contingency import Contingency, count_two, scorable, wrap


def score(name: str, true: LabelsOrTable, pred: Labels, **options: Any) -> float:
    formula = MEASURES[name].with_options(**options)
    return table_of(true, pred).score(formula)


def table_of(true: LabelsOrTable, pred: Labels) -> Table:
    return count_integers(true, pred) or scorable(contingency_of(true, pred))


def contingency_of(true: LabelsOrTable, pred: Labels) -> Contingency:
    return given_table(true, pred) or wrap(count_two(true, pred, {}, WITH_TABLE))


def table_with_options(
    labels_true: LabelsOrTable,
    labels_pred: Labels,
    options: Mapping[str, Any],
    function: str,
    progress: bool | None,
) -> Contingency:
    """The table that a function stands for if it takes the options of `Contingency`."""
    table = given_table(labels_true, labels_pred)
    if table and options:
        raise InvalidParameterError(
            f"{function} takes no options with a table, which is already counted; "
            f"pass {next(iter(options))} to Contingency"
        )
    given = options if progress is None else {**options, "progress": progress}
    return table or wrap(count_two(labels_true, labels_pred, given))


def given_table(labels_true: LabelsOrTable, labels_pred: Labels) -> Contingency | None:
    """The table, if the call has one in place of the labels."""
    is_table = isinstance(labels_true, Contingency)
    if labels_true is not None and is_table != (labels_pred is None):
        expected = "left out when labels_true is a Contingency" if is_table else "an array-like"
        raise InvalidParameterError(
            f"The 'labels_pred' parameter must be {expected}. Pass two sets of labels, or one "
            "Contingency; Contingency.from_matrix makes one from a matrix."
        )
    return labels_true if is_table else None
