"""Columns that are encoded once, with the fate of each code, for work on many tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from partiscore._counting.labelled import Axis, Fates
from partiscore._counting.policy import Policy
from partiscore._counting.tables import checked_axis, doubt_measurements, missing_error
from partiscore._inputs.door import Caller, Columns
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
    for each, name, policy in zip(encoded, columns.names, policies, strict=True):
        if policy.missing == "raise" and each.axis.missing.any():
            raise missing_error(name, caller, columns)
    doubts.warn()
    return encoded
