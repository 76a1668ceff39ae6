"""Columns that are encoded once, with the fate of each code, for work on many tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partiscore._counting.labelled import DROP, Axis, Fates
from partiscore._counting.policy import Policy
from partiscore._counting.tables import checked_axis, doubt_measurements, missing_error
from partiscore._inputs.door import Caller, Columns
from partiscore._inputs.values import Mask
from partiscore._partiscore import Labeling


class Encoded(NamedTuple):
    labeling: Labeling
    axis: Axis
    """The label of each code."""
    fates: Fates


def encode(columns: Columns, policies: Sequence[Policy], caller: Caller) -> list[Encoded]:
    """Encode every column. Missing labels are refused, and doubts warned of, as for one table."""
    encoded, doubts = [], columns.doubts
    for labels, name, policy in zip(columns.labels, columns.names, policies, strict=True):
        labeling, keys = Labeling.encode(labels.column)
        axis = checked_axis(labels, keys, name)
        fates, own_doubts = policy.fates(axis)
        labeling.set_fates(fates)
        doubts |= own_doubts | doubt_measurements(axis, len(labels.column), name)
        encoded.append(Encoded(labeling, axis, fates))
    for index, (each, policy) in enumerate(zip(encoded, policies, strict=True)):
        if policy.missing == "raise" and each.axis.missing.any():
            labels = columns.labels[index]
            if (labels.is_missing(labels.column.to_keys()) & _is_kept(columns, encoded)).any():
                raise missing_error(columns.names[index], caller, columns)
    doubts.warn()
    return encoded


def _is_kept(columns: Columns, encoded: Sequence[Encoded]) -> Mask:
    """Which items have weight, and are dropped by no column."""
    is_kept = (
        np.ones(len(columns.labels[0].column), bool)
        if columns.weights is None
        else columns.weights != 0
    )
    for labels, each in zip(columns.labels, encoded, strict=True):
        if (each.fates == DROP).any():
            is_kept &= (each.fates != DROP)[labels.column.encode()[0]]
    return is_kept
