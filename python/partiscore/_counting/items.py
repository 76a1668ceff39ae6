"""Columns that are encoded once, with the treatment of each code, for work on many tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partiscore._counting.labelled import DROP, KEEP, Axis, Treatments
from partiscore._counting.tables import axis_of, missing_error, treatments_of, unweighted_error
from partiscore._inputs.columns import Columns
from partiscore._inputs.labels import Keys
from partiscore._inputs.lookalikes import check_measurements
from partiscore._inputs.values import Mask
from partiscore._partiscore import EncodedLabels


class Encoded(NamedTuple):
    labels: EncodedLabels
    axis: Axis
    """The label of each code."""
    treatments: Treatments

    def clusters(self) -> tuple[int, bool]:
        """How many there are besides noise, and whether they are one at most, or all singletons."""
        sizes = self.labels.sizes()[self.treatments == KEEP]
        return sizes.size, sizes.size <= 1 or int(sizes.max()) == 1


def encode(columns: Columns) -> list[EncodedLabels]:
    return [each.labels for each in encode_each(columns)]


def encode_each(columns: Columns) -> list[Encoded]:
    """Encode every column, with the errors and the warnings that one table would give."""
    encoded, pending, policies = [], columns.pending, columns.request.policies
    dropped, unsettled = {}, []
    for name, labels in columns.labels.items():
        each, keys = EncodedLabels.encode(labels.column)
        axis = axis_of(columns, name, keys)
        treatments, own = treatments_of(axis, policies[name])
        each.set_treatments(treatments)
        encoded.append(Encoded(each, axis, treatments))
        pending |= own
        if axis.may_be_real:
            pending |= check_measurements(axis.values, columns.n_items, name)
        dropped[name] = keys[treatments == DROP]
        unsettled += [name] * int(policies[name].missing == "raise" and axis.missing.any())
    for name in unsettled:
        labels = columns.labels[name]
        if (labels.is_missing(labels.column.to_keys()) & _is_kept(columns, dropped)).any():
            raise missing_error(name, columns.request, columns.pending)
    if columns.unweighted is not None and (columns.unweighted & _is_kept(columns, dropped)).any():
        raise unweighted_error(columns.request)
    pending.warn()
    return encoded


def _is_kept(columns: Columns, dropped: Mapping[str, Keys]) -> Mask:
    """Which items have weight, and are dropped by no column."""
    is_kept = np.ones(columns.n_items, bool) if columns.weights is None else columns.weights != 0
    for name, keys in dropped.items():
        if keys.size:
            is_kept &= ~np.isin(columns.labels[name].column.to_keys(), keys)
    return is_kept
