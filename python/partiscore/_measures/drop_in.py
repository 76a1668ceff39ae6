"""The table behind a function that replaces scikit-learn's, with its checks and warnings."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._counting.labelled import Axis, LabelledTable
from partiscore._inputs.request import WITH_TABLE, Request
from partiscore._measures.registry import MEASURES
from partiscore._measures.tables import given_table
from partiscore._partiscore import Table, count_integers
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.warn import warn
from partiscore._table.contingency import scorable


def score_like_sklearn(name: str, true: LabelsOrTable, pred: Labels, **options: Any) -> float:
    formula = MEASURES[name].with_options(**options)
    return (count_integers(true, pred) or table_like_sklearn(true, pred)).score(formula)


def labelled_like_sklearn(true: Labels, pred: Labels) -> LabelledTable:
    sources = {"labels_true": true, "labels_pred": pred}
    return count(Request.of(sources, advice=WITH_TABLE, is_like_sklearn=True))


def table_like_sklearn(true: LabelsOrTable, pred: Labels) -> Table:
    if table := given_table(true, pred):
        return scorable(table)
    counted = labelled_like_sklearn(true, pred)
    if any(axis.may_be_real for axis in counted.axes):
        kinds = list(map(_target_kind, counted.axes, ("labels_true", "labels_pred"), (true, pred)))
        if "continuous" in kinds:
            warn(
                f"Clustering metrics expects discrete values but received {kinds[0]} values for "
                f"label, and {kinds[1]} values for target",
                UserWarning,
            )
    return counted.table


def _target_kind(axis: Axis, name: str, source: Labels) -> str:
    """What scikit-learn's `type_of_target` would say."""
    discrete = "binary" if len(axis) <= 2 else "multiclass"
    held_as_objects = getattr(getattr(source, "dtype", None), "name", None) == "object"
    if not (axis.may_be_real or held_as_objects) or not len(axis):
        return discrete
    values = axis.values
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
