"""The table that a measure's two arguments stand for."""

from __future__ import annotations

import sys
import warnings
from numbers import Real
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.policy import check_finite, missing_error
from partiscore._inputs.containers import check_shapes, read_flat
from partiscore._inputs.labels import Keys, Labels
from partiscore._measures.registry import MEASURES
from partiscore._partiscore import Table, count_integers
from partiscore._support.options import InvalidParameterError
from partiscore._table.contingency import Contingency, scorable

NAMES = ("labels_true", "labels_pred")

_MISSING_ADVICE = (
    "or the like); leave them out, or score Contingency(labels_true, labels_pred, missing='drop')"
)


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
    return given_table(labels_true, labels_pred) or Contingency(labels_true, labels_pred)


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


def read_like_sklearn(labels_true: Any, labels_pred: Any) -> tuple[Labels, Labels]:
    """One dimension, paired by position."""
    true, pred = read_flat(labels_true, NAMES[0]), read_flat(labels_pred, NAMES[1])
    check_shapes({NAMES[0]: (len(true.column),), NAMES[1]: (len(pred.column),)})
    return true, pred


def refuse_missing(labels: Labels, keys: Keys, name: str) -> None:
    if labels.is_missing(keys).any():
        raise missing_error(name, _MISSING_ADVICE)


def table_like_sklearn(labels_true: Any, labels_pred: Any) -> Table:
    if table := given_table(labels_true, labels_pred):
        return scorable(table)
    sides = read_like_sklearn(labels_true, labels_pred)
    counted, keys = _partiscore.count(sides[0].column, sides[1].column, keep=False)
    arguments = list(zip(sides, keys, NAMES, (labels_true, labels_pred), strict=True))
    for labels, distinct, name, _ in arguments:
        refuse_missing(labels, distinct, name)
    if sides[0].may_be_real or sides[1].may_be_real:
        kinds = [_target_kind(*argument) for argument in arguments]
        if "continuous" in kinds:
            _warn(
                f"Clustering metrics expects discrete values but received {kinds[0]} values for "
                f"label, and {kinds[1]} values for target"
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


def _warn(message: str) -> None:
    """Blame the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("partiscore."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UserWarning, stacklevel=level)
