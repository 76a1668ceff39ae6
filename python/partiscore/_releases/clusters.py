"""The clusters of two releases in memory, with their events and ids."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.partial import is_absent, keeping_all
from partiscore._inputs.axis import Axis
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.order import gather
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import Request
from partiscore._inputs.values import narrowest
from partiscore._partiscore import ABSENT, ALONE
from partiscore._releases.ids import Kind, NewIds, check_kind, clash_error, next_id


class Clusters(NamedTuple):
    """Those of one release, in the order of their labels. The core's columns follow."""

    lines: Array
    labels: Array
    event: Array
    size: Array
    unshared: Array
    partners: Array
    kept: Array
    best: Array
    rate: float


class Releases(NamedTuple):
    old: Clusters
    new: Clusters
    n_items: list[int]
    """Those that are shared, removed and added."""
    ids_changed: float
    policies: Mapping[str, Policy]

    @classmethod
    def of(cls, counted: LabelledTable, policies: Mapping[str, Policy]) -> Releases:
        """From a table that was counted for `with_all_items`."""
        placed = list(map(_places, counted.axes, policies.values()))
        found, n_items, changed = _partiscore.cluster_changes(counted.table, [x[0] for x in placed])
        old, new = (
            Clusters(lines, gather(axis.values, lines), event, size, lost, met, kept, best, rate)
            for axis, (_, lines), (event, (size, lost, met, kept), best, rate) in zip(
                counted.axes, placed, found, strict=True
            )
        )
        return cls(old, new, n_items, changed, policies)

    def ids(self, new_ids: NewIds) -> tuple[Array, Array, int | None]:
        """Those of the old clusters and of the new, and for integers the next that is unused."""
        name = next(iter(self.policies))
        reserved = [x for each in self.policies.values() for x in (*each.noise, *each.ignore)]
        old, kind = _as_ids(self.old.labels)
        if not old.size:
            old, kind = (
                (old.astype(object), "text")
                if isinstance(new_ids, str)
                else (old.astype(np.int64), "integer")
            )
        check_kind(new_ids, kind, name)
        fresh, after = np.flatnonzero(self.new.kept == 0), None
        ids = old[self.new.best] if old.size else np.empty(self.new.best.size, old.dtype)
        if isinstance(new_ids, str):
            labels = as_objects(_as_ids(self.new.labels[fresh])[0])
            ids[fresh] = made = object_array([f"{new_ids}{label}" for label in labels])
            if used := set(made).intersection([*old, *reserved]):
                raise clash_error(min(used))
        else:
            limit = math.inf if old.dtype.kind == "O" else np.iinfo(old.dtype).max
            largest = old.item(-1) if old.size else None
            after = next_id(int(new_ids), fresh.size, largest, limit, reserved)
            ids[fresh] = np.arange(fresh.size).astype(old.dtype) + int(new_ids)
        return old, ids, after


def with_all_items(request: Request) -> Request:
    """An item that a release lacks must be counted too."""
    return request._replace(policies={n: keeping_all(x) for n, x in request.policies.items()})


def _places(axis: Axis, policy: Policy) -> tuple[Array, Array]:
    """The position of each line among the clusters, or its mark; and the line of each cluster."""
    absent, lines = is_absent(axis, policy), axis.sorted_order()
    places = np.full(len(axis), ALONE, np.uint32)
    if absent.any() or axis.singletons.any():
        lines, places[absent] = lines[~(absent | axis.singletons)[lines]], ABSENT
    places[lines] = np.arange(lines.size, dtype=np.uint32)
    return places, lines


def _as_ids(labels: Array) -> tuple[Array, Kind]:
    if labels.dtype.kind in "OUT":
        items: list[Any] = labels.tolist()
        if all(isinstance(each, str) for each in items):
            return labels.astype(object), "text"
        labels = narrowest(items)
        if labels.dtype.kind == "O" and all(type(each) is int for each in items):
            return labels, "integer"
    # Integers beside a gap often come as floats.
    if labels.dtype.kind == "f" and (np.abs(labels) < 2.0**63).all() and not (labels % 1).any():
        labels = labels.astype(np.int64)
    return labels, "integer" if labels.dtype.kind in "iu" else "other"
