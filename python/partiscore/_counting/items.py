"""The way from a request to each item's labels, for the calls that need more than a table."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partiscore._counting.dispatch import check_table
from partiscore._counting.labelled import DROP, KEEP, LabelledTable, Treatments
from partiscore._counting.tables import (
    axis_of,
    count_columns,
    missing_error,
    treatments_of,
    unweighted_error,
)
from partiscore._inputs.axis import Axis
from partiscore._inputs.columns import Columns, read_columns
from partiscore._inputs.contract import check_labels, check_one_hot, check_tuples, no_items_error
from partiscore._inputs.forms import Array
from partiscore._inputs.frames import Frame
from partiscore._inputs.labels import Keys
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import Request
from partiscore._inputs.values import Mask
from partiscore._partiscore import Column, EncodedLabels, spread
from partiscore._support.errors import InvalidParameterError


class Encoded(NamedTuple):
    labels: EncodedLabels
    axis: Axis
    """The label of each code."""
    treatments: Treatments

    def clusters(self) -> tuple[int, bool]:
        """How many there are besides noise, and whether they are one at most, or all singletons."""
        sizes = self.labels.sizes()[self.treatments == KEEP]
        return sizes.size, sizes.size <= 1 or int(sizes.max()) == 1

    def n_labelled(self) -> int:
        return int(self.labels.sizes()[self.treatments != DROP].sum())


def read_items(request: Request) -> Columns:
    """The columns in memory, with at least one item."""
    check_in_memory(request.frame)
    columns = read_columns(request._replace(sources=computed(request.sources)))
    if not columns.n_items:
        raise no_items_error()
    return columns


def check_in_memory(frame: Frame | None) -> None:
    if frame and frame.engine:
        problem = "is in a query engine, but this call needs the label of each item"
        way_out = f"collect the columns first, as in data={frame.engine.collect}"
        raise InvalidParameterError.of("data", problem, way_out)


def count_items(columns: Columns) -> LabelledTable:
    """The table of two columns, whose lines keep their keys."""
    (batch,) = count_columns(columns)
    (counted,) = batch.tables
    check_table(counted, columns.labels, columns.request)
    return counted


def spread_over_pred(columns: Columns, keys: Keys, values: Array) -> Array:
    """Give each item the integer that goes with the key of its predicted label, or else -1."""
    pred = columns.labels["labels_pred"].column
    nothing = Column.from_numbers(np.broadcast_to(np.int8(0), len(pred)))
    return spread(nothing, pred, [np.zeros_like(keys), keys], values, -1)


def encode(columns: Columns) -> list[EncodedLabels]:
    return [each.labels for each in encode_each(columns)]


def encode_each(columns: Columns) -> list[Encoded]:
    """Encode every column, with the errors that one table would give."""
    encoded, dropped, unsettled = {}, {}, []
    for name, labels in columns.labels.items():
        each, keys = EncodedLabels.encode(labels.column)
        axis, policy = axis_of(columns, name, keys), columns.request.policies[name]
        treatments = treatments_of(axis, policy)
        if axis.may_be_real or policy.refuses_minus_one:
            check_labels(axis, (treatments == KEEP) & ~axis.missing, name, policy)
        if len(axis) <= 2 and not columns.request.is_image:
            check_one_hot(columns.request.sources[name], None, name, is_mask=False)
        encoded[name] = Encoded(each, axis, treatments)
        if np.count_nonzero(treatments):
            each.set_treatments(treatments)
            dropped[name] = keys[treatments == DROP]
        if policy.missing == "raise" and np.count_nonzero(axis.missing):
            unsettled.append(name)
    check_tuples({name: x.axis for name, x in encoded.items()}, columns.n_items)
    for name in unsettled:
        labels = columns.labels[name]
        if (labels.is_missing(labels.column.to_keys()) & _is_kept(columns, dropped)).any():
            raise missing_error(name, columns.request)
    if columns.unweighted is not None and (columns.unweighted & _is_kept(columns, dropped)).any():
        raise unweighted_error(columns.request)
    return list(encoded.values())


def _is_kept(columns: Columns, dropped: Mapping[str, Keys]) -> Mask:
    """Which items have weight, and are dropped by no column."""
    is_kept = np.ones(columns.n_items, bool) if columns.weights is None else columns.weights != 0
    for name, keys in dropped.items():
        if keys.size:
            is_kept &= ~np.isin(columns.labels[name].column.to_keys(), keys)
    return is_kept
