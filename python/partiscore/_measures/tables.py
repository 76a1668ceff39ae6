"""The table that a measure's two arguments stand for."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.device import condensed
from partiscore._counting.labelled import Axis, Labelled
from partiscore._counting.tables import check_finite, missing_error
from partiscore._inputs.door import LIKE_SKLEARN, WITH_TABLE, Columns, Request, enter
from partiscore._inputs.labels import Keys, Labels
from partiscore._measures.registry import MEASURES
from partiscore._partiscore import Table, count_integers
from partiscore._support.options import InvalidParameterError
from partiscore._support.warn import warn
from partiscore._table.contingency import Contingency, count, scorable, wrap


def score(name: str, labels_true: Any, labels_pred: Any, **options: Any) -> float:
    entry = MEASURES[name]
    formula = entry.with_options(**options) if options else entry.default
    return table_of(labels_true, labels_pred).score(formula)


def score_like_sklearn(name: str, labels_true: Any, labels_pred: Any, **options: Any) -> float:
    entry = MEASURES[name]
    formula = entry.with_options(**options) if options else entry.default
    table = count_integers(labels_true, labels_pred) or table_like_sklearn(labels_true, labels_pred)
    return table.score(formula)


def table_of(labels_true: Any, labels_pred: Any) -> Table:
    return count_integers(labels_true, labels_pred) or scorable(
        contingency_of(labels_true, labels_pred)
    )


def contingency_of(labels_true: Any, labels_pred: Any) -> Contingency:
    return given_table(labels_true, labels_pred) or wrap(
        count({"labels_true": labels_true, "labels_pred": labels_pred}, {}, WITH_TABLE)
    )


def table_with_options(
    labels_true: Any, labels_pred: Any, options: Mapping[str, Any], function: str
) -> Contingency:
    """The table that a function stands for if it takes the options of `Contingency`."""
    table = given_table(labels_true, labels_pred)
    if table and options:
        raise InvalidParameterError(
            f"{function} takes no options with a table, which is already counted; "
            f"pass {next(iter(options))} to Contingency"
        )
    return table or Contingency(labels_true, labels_pred, **options)


def given_table(labels_true: Any, labels_pred: Any) -> Contingency | None:
    """The table, if the call has one in place of the labels."""
    is_table = isinstance(labels_true, Contingency)
    if labels_true is not None and is_table != (labels_pred is None):
        expected = "left out when labels_true is a Contingency" if is_table else "an array-like"
        raise InvalidParameterError(
            f"The 'labels_pred' parameter must be {expected}. Pass two sets of labels, or one "
            "Contingency; Contingency.from_matrix makes one from a matrix."
        )
    return labels_true if is_table else None


def labelled_like_sklearn(labels_true: Any, labels_pred: Any) -> Labelled:
    columns, table, keys = _count_like_sklearn(labels_true, labels_pred, keep=True)
    rows, cols = map(Axis.of, columns.labels, keys)
    return Labelled(table, (rows, cols))


def _count_like_sklearn(
    labels_true: Any, labels_pred: Any, keep: bool
) -> tuple[Columns, Table, list[Keys]]:
    sources = {"labels_true": labels_true, "labels_pred": labels_pred}
    columns = enter(condensed(Request.of(sources, LIKE_SKLEARN)))
    true, pred = columns.labels
    table, keys = _partiscore.count(true.column, pred.column, columns.weights, keep=keep)
    for labels, distinct, name in zip(columns.labels, keys, sources, strict=True):
        if labels.column.gap_key is not None and labels.is_missing(distinct).any():
            raise missing_error(name, LIKE_SKLEARN, columns)
    return columns, table, keys


def table_like_sklearn(labels_true: Any, labels_pred: Any) -> Table:
    if table := given_table(labels_true, labels_pred):
        return scorable(table)
    columns, counted, keys = _count_like_sklearn(labels_true, labels_pred, keep=False)
    sides = columns.labels
    if sides[0].may_be_real or sides[1].may_be_real:
        kinds = list(map(_target_kind, sides, keys, columns.names, (labels_true, labels_pred)))
        if "continuous" in kinds:
            warn(
                f"Clustering metrics expects discrete values but received {kinds[0]} values for "
                f"label, and {kinds[1]} values for target",
                UserWarning,
            )
    return counted


def _target_kind(labels: Labels, keys: Keys, name: str, source: Any) -> str:
    """What scikit-learn's `type_of_target` would say. An infinite label is refused."""
    discrete = "binary" if keys.size <= 2 else "multiclass"
    held_as_objects = getattr(getattr(source, "dtype", None), "name", None) == "object"
    if not (labels.may_be_real or held_as_objects) or not keys.size:
        return discrete
    values = labels.decode(keys)
    check_finite(values, name)
    if isinstance(values[0], str):
        return discrete
    if isinstance(values[0], complex) and not held_as_objects:
        raise ValueError(f"Complex data not supported: {name} must hold real numbers or strings")
    if held_as_objects or (
        values.dtype.kind == "O" and not all(isinstance(x, Real) for x in values)
    ):
        return "unknown"
    floats = (
        values
        if values.dtype.kind == "f"
        else np.array([x for x in values if not isinstance(x, int)], float)
    )
    return "continuous" if ((floats % 1 != 0) | (np.abs(floats) > 2.0**63)).any() else discrete
