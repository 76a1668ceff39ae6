"""Counts aligned columns in memory, finds the axes of each table, and applies the options."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS, LabelledTable, Treatments
from partiscore._counting.sums import distinct
from partiscore._inputs.axis import Axis
from partiscore._inputs.columns import Columns
from partiscore._inputs.contract import (
    SHORT_AXIS,
    check_finite,
    check_labels,
    check_one_hot,
    check_switch,
)
from partiscore._inputs.counts import blaming
from partiscore._inputs.forms import is_boolean
from partiscore._inputs.labels import Keys, from_array
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import BY, Request
from partiscore._partiscore import EncodedLabels
from partiscore._support.errors import ArgumentError

_TREATMENT_OF_MISSING = {"drop": DROP, "singletons": SINGLETONS}
_ITEMS_AT_ONCE = 1 << 25
"""Over all the predictions that are counted together, which bounds the memory of their tables."""
_TABLES_AT_ONCE = 256
_SHORT = 1 << 20
_ITEMS_PER_GROUP = 32
"""The scores of a group take as much memory as the table of this many items."""


class Batch(NamedTuple):
    """The tables of some predictions. With groups, each row is a class within a group."""

    tables: list[LabelledTable]
    groups: Axis | None = None
    """Every group, once, even if it has no items left."""


def count_columns(columns: Columns) -> Iterator[Batch]:
    """The table of the truth against each prediction."""
    truth, *predictions = (name for name in columns.labels if name != BY)
    labels, request = columns.labels, columns.request
    with blaming(request.weights_name or predictions[-1]):
        if len(labels) == 2:
            yield Batch([_finish(_count_two(columns, truth, *predictions), columns, *predictions)])
            return
        encoded, rows = _encode_rows(columns, truth)
        groups = None if rows.within is None else distinct([rows.within])
        if groups is not None and request.policies[BY].missing in ("raise", "drop"):
            groups = groups.take(np.flatnonzero(~groups.missing))
        size = max(columns.n_items, _ITEMS_PER_GROUP * len(groups or ()), 1)
        step = min(max(_ITEMS_AT_ONCE // size, 1), _TABLES_AT_ONCE)
        for first in range(0, len(predictions), step):
            names, tables = predictions[first : first + step], []
            some = [labels[name].column for name in names]
            counted = _partiscore.count_many(encoded, some, columns.weights)
            for name, (table, (codes, keys)) in zip(names, counted, strict=True):
                axes = rows.take(codes), axis_of(columns, name, keys)
                tables.append(_finish(LabelledTable(table, axes), columns, name))
            yield Batch(tables, groups)


def count_plain(true: object, pred: object) -> LabelledTable | None:
    """The table of two short integer arrays, which take less time to count than to check."""
    if type(true) is not np.ndarray or type(pred) is not np.ndarray or true.shape != pred.shape:
        return None
    are_integers = true.dtype.kind in "iu" and pred.dtype.kind in "iu"
    is_plain = true.ndim == 1 or min(true.shape, default=0) > max(SHORT_AXIS)
    if not (are_integers and is_plain and true.size <= _SHORT):
        return None
    rows, cols = from_array(true.reshape(-1)), from_array(pred.reshape(-1))
    table, keys = _partiscore.count(rows.column, cols.column, None, keep=True)
    for name, source, own in (("labels_true", true, keys[0]), ("labels_pred", pred, keys[1])):
        if own.size <= 2:
            check_one_hot(source, None, name, is_mask=False)
    return LabelledTable(table, (Axis.of(rows, keys[0]), Axis.of(cols, keys[1])))


def axis_of(columns: Columns, name: str, keys: Keys) -> Axis:
    axis = Axis.of(columns.labels[name], keys)
    check_finite(axis, name)
    return axis


def treatments_of(axis: Axis, policy: Policy) -> Treatments:
    """What becomes of the items of each line."""
    if (policy.noise or policy.ignore) and not axis.missing.all():
        check_switch(policy, lambda: any(map(is_boolean, axis.values[~axis.missing])))
    treatments = np.zeros(len(axis), np.uint8)
    for labels, treatment in ((policy.noise, SINGLETONS), (policy.ignore, DROP)):
        if labels:
            treatments[axis.is_among(labels)] = treatment
    treatments[axis.missing] = _TREATMENT_OF_MISSING.get(policy.missing, KEEP)
    return treatments


def missing_error(name: str, request: Request) -> ArgumentError:
    last = "or an id that only the other side has" if request.align == "id" else "or the like"
    problem = f"has missing labels (None, NaN, NaT, NA, null, masked, {last})"
    way_out, wording = request.advice.for_missing, "Input contains NaN. {} {}; {}"
    if name not in ("labels_true", "true", "true_sets") or request.is_mask:
        return ArgumentError.of(name, problem, way_out, "missing", wording)
    way_out += "; if only a sample of the entities is labelled, use estimate_from_sample"
    return ArgumentError.of(name, problem, way_out, "missing truth", wording)


def unweighted_error(request: Request) -> ArgumentError:
    problem = "must have one weight for every id that is scored"
    way_out = "add the others, or leave them out with missing='drop'"
    return ArgumentError.of(str(request.weights_name), problem, way_out)


def _count_two(columns: Columns, truth: str, pred: str) -> LabelledTable:
    pair = (columns.labels[name].column for name in (truth, pred))
    is_kept = not columns.request.is_like_sklearn
    table, keys = _partiscore.count(next(pair), next(pair), columns.weights, keep=is_kept)
    return LabelledTable(table, (axis_of(columns, truth, keys[0]), axis_of(columns, pred, keys[1])))


def _encode_rows(columns: Columns, truth: str) -> tuple[EncodedLabels, Axis]:
    column = columns.labels[truth].column
    if BY not in columns.labels:
        encoded, keys = EncodedLabels.encode(column)
        return encoded, axis_of(columns, truth, keys)
    encoded, (groups, keys) = EncodedLabels.encode_pairs(columns.labels[BY].column, column)
    return encoded, replace(axis_of(columns, truth, keys), within=axis_of(columns, BY, groups))


def _finish(raw: LabelledTable, columns: Columns, pred: str) -> LabelledTable:
    """Apply the options to one table, and refuse what they leave unsettled."""
    request, truth = columns.request, next(iter(columns.labels))
    counted = _with_options(raw, columns, pred)
    rows, cols = counted.axes
    for name, axis in ((truth, rows), (pred, cols), (BY, rows.within)):
        if not axis:
            continue
        policy = request.policies[name]
        if policy.missing == "raise" and axis.missing.any():
            raise missing_error(name, request)
        if axis.may_be_real or policy.refuses_minus_one:
            check_labels(axis, ~(axis.missing | axis.singletons), name, policy)
    if columns.unweighted is not None:
        lacking = _count_two(columns._replace(weights=columns.unweighted), truth, pred)
        if _with_options(lacking, columns, pred).table.total:
            raise unweighted_error(request)
    if counted.table.fractional and columns.weights is not None and _has_singletons(counted):
        # Two halves add up to a whole, so the sums cannot show this.
        fractions = columns._replace(weights=columns.weights % 1 != 0)
        if _has_singletons(_with_options(_count_two(fractions, truth, pred), columns, pred)):
            problem = "gives a fraction to an item that is made a singleton"
            way_out = "give such items whole weights, or leave them out"
            raise ArgumentError.of(str(request.weights_name), problem, way_out)
    return counted


def _with_options(raw: LabelledTable, columns: Columns, pred: str) -> LabelledTable:
    policies = columns.request.policies
    rows = treatments_of(raw.axes[0], next(iter(policies.values())))
    cols = treatments_of(raw.axes[1], policies[pred])
    if (groups := raw.axes[0].within) and policies[BY].missing == "drop":
        rows[groups.missing] = DROP
    return raw.edit([rows, cols])


def _has_singletons(counted: LabelledTable) -> bool:
    return any(axis.singletons.any() for axis in counted.axes)
