"""The table behind a function that replaces scikit-learn's, with its checks and warnings."""

from __future__ import annotations

import sys
import warnings
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._counting.labelled import LabelledTable
from partiscore._inputs.axis import Axis
from partiscore._inputs.request import WITH_TABLE, Request
from partiscore._measures.registry import MEASURES
from partiscore._measures.tables import given_table
from partiscore._partiscore import Table, count_integers
from partiscore._support.aliases import Labels, LabelsOrTable
from partiscore._support.errors import ArgumentError
from partiscore._table.contingency import scorable


def score_like_sklearn(
    name: str, true: LabelsOrTable, pred: Labels | None, **options: Any
) -> float:
    formula = MEASURES[name].with_options(**options)
    return (count_integers(true, pred) or table_like_sklearn(true, pred)).score(formula)


def labelled_like_sklearn(true: LabelsOrTable, pred: Labels | None) -> LabelledTable:
    sources = {"labels_true": true, "labels_pred": pred}
    counted = count(Request.of(sources, advice=WITH_TABLE, is_like_sklearn=True))
    # scikit-learn sorts categories by their labels.
    rows, cols = (replace(x, categories=None) if x.categories else x for x in counted.axes)
    return LabelledTable(counted.table, (rows, cols))


def table_like_sklearn(true: LabelsOrTable, pred: Labels | None) -> Table:
    if table := given_table(true, pred):
        return scorable(table)
    counted = labelled_like_sklearn(true, pred)
    if any(axis.may_be_real for axis in counted.axes):
        kinds = list(map(_target_kind, counted.axes, ("labels_true", "labels_pred"), (true, pred)))
        if "continuous" in kinds:
            _warn(
                f"Clustering metrics expects discrete values but received {kinds[0]} values for "
                f"label, and {kinds[1]} values for target"
            )
    return counted.table


def _warn(message: str) -> None:
    """Blame the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("partiscore."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UserWarning, stacklevel=level)


def _target_kind(axis: Axis, name: str, source: object) -> str:
    """What scikit-learn's `type_of_target` would say."""
    discrete = "binary" if len(axis) <= 2 else "multiclass"
    held_as_objects = getattr(getattr(source, "dtype", None), "name", None) == "object"
    if not (axis.may_be_real or held_as_objects) or not len(axis):
        return discrete
    values = axis.values
    if isinstance(values[0], str):
        return discrete
    if isinstance(values[0], complex) and not held_as_objects:
        wording = "Complex data not supported: {} {}"
        raise ArgumentError.of(name, "must hold real numbers or strings", wording=wording)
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
