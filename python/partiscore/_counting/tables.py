"""Counts aligned columns into a labelled table, and applies the options to its lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import Axis, Labelled
from partiscore._counting.policy import Policy
from partiscore._inputs.counts import blaming
from partiscore._inputs.door import Caller, Columns
from partiscore._inputs.labels import Keys, Labels
from partiscore._inputs.suspects import Doubts
from partiscore._inputs.values import has_infinity

_LEAST_MEASUREMENTS = 10
_SAMPLED_LABELS = 256


def count_columns(columns: Columns, policies: Sequence[Policy], caller: Caller) -> Labelled:
    with blaming(columns.weights_name or columns.names[-1]):
        return finish(_count(columns), columns, policies, caller)


def finish(raw: Labelled, columns: Columns, policies: Sequence[Policy], caller: Caller) -> Labelled:
    """Apply the options to the table of two columns, and refuse what they leave unsettled."""
    counted = apply_policies(raw, policies)
    for axis, name, policy in zip(counted.axes, columns.names, policies, strict=True):
        if policy.missing == "raise" and axis.missing.any():
            raise missing_error(name, caller, columns)
    if counted.table.fractional and columns.weights is not None and _has_singletons(counted):
        # Two halves add up to a whole, so the sums cannot show this.
        fractions = columns._replace(weights=columns.weights % 1 != 0)
        if _has_singletons(apply_policies(_count(fractions), policies)):
            raise ValueError(
                f"{columns.weights_name} gives a fraction to an item that is made a singleton; "
                "give such items whole weights, or leave them out"
            )
    return counted


def apply_policies(counted: Labelled, policies: Sequence[Policy]) -> Labelled:
    fates, doubts = zip(*map(Policy.fates, policies, counted.axes), strict=True)
    return replace(counted, doubts=counted.doubts | doubts[0] | doubts[1]).edit(fates)


def missing_error(name: str, caller: Caller, columns: Columns) -> ValueError:
    last = "or the like" if columns.places is None else "or an id that only the other side has"
    return ValueError(
        f"Input contains NaN. {name} has missing labels (None, NaN, NaT, NA, null, masked, "
        f"{last}); " + ". Also, ".join([caller.for_missing, *columns.doubts.messages()])
    )


def check_finite(values: Any, name: str) -> None:
    if has_infinity(values):
        raise ValueError(
            f"Input contains infinity. {name} has an infinite label; "
            "replace it with a finite one, or with NaN to mark it as missing"
        )


def checked_axis(labels: Labels, keys: Keys, name: str) -> Axis:
    axis = Axis.of(labels, keys)
    if labels.may_be_real:
        check_finite(axis.values, name)
    return axis


def doubt_measurements(axis: Axis, n_items: float, name: str) -> Doubts:
    """Doubt floats that are not whole and are mostly distinct."""
    if axis.coded.dtype.kind not in "fO" or 2 * len(axis) <= max(n_items, _LEAST_MEASUREMENTS):
        return Doubts()
    sample = axis.values[:: -(-len(axis) // _SAMPLED_LABELS)].tolist()
    if 2 * sum(isinstance(x, (float, np.floating)) and x % 1 != 0 for x in sample) <= len(sample):
        return Doubts()
    return Doubts({
        f"values of {name}": f"{name} looks like measurements or scores, and each distinct value "
        "is scored as a cluster; turn them into labels by binning, a threshold or argmax"
    })  # fmt: skip


def _count(columns: Columns) -> Labelled:
    true, pred = columns.labels
    table, keys = _partiscore.count(true.column, pred.column, columns.weights)
    rows, cols = map(checked_axis, columns.labels, keys, columns.names)
    return Labelled(table, (rows, cols), had_items=len(true.column) > 0, doubts=columns.doubts)


def _has_singletons(counted: Labelled) -> bool:
    return any(axis.singletons.any() for axis in counted.axes)
