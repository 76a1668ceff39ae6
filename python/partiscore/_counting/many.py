"""Counts one truth against many predictions, perhaps within groups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dask import count_dask, wants_dask
from partiscore._counting.labelled import DROP, KEEP, Axis, Labelled
from partiscore._counting.policy import Policy
from partiscore._counting.sums import Union, add
from partiscore._counting.tables import checked_axis, finish, missing_error
from partiscore._inputs.counts import blaming
from partiscore._inputs.door import Columns, Request, Sources, enter
from partiscore._inputs.lazy import computed
from partiscore._inputs.values import Mask
from partiscore._partiscore import Labeling

_ITEMS_AT_ONCE = 1 << 25
"""Over all the predictions that are counted together, which bounds the memory of their tables."""
_TABLES_AT_ONCE = 256

BY = "by"


class Batch(NamedTuple):
    """The tables of some predictions. With groups, each row is a class within a group."""

    tables: list[Labelled]
    groups: Axis | None
    """Every group, once, even if it has no items left."""


def count_batches(request: Request, policies: Sequence[Policy], by_rule: str) -> Iterator[Batch]:
    """The sources are the truth, the predictions, perhaps `by`, and perhaps the weights."""
    if wants_dask(request):
        yield count_dask(
            request, partial(_count_part, request._replace(sources={}), policies, by_rule), _add
        )
    else:
        yield from _count_in_memory(request, policies, by_rule)


def _count_part(request: Request, policies: Sequence[Policy], by_rule: str, part: Sources) -> Batch:
    batches = list(_count_in_memory(request._replace(sources=part), policies, by_rule))
    return Batch([table for batch in batches for table in batch.tables], _all_groups(batches))


def _add(parts: list[Batch]) -> Batch:
    return Batch(
        list(map(add, zip(*(part.tables for part in parts), strict=True))), _all_groups(parts)
    )


def _all_groups(batches: Sequence[Batch]) -> Axis | None:
    groups = [batch.groups for batch in batches if batch.groups is not None]
    return distinct(groups) if groups else None


def distinct(axes: Sequence[Axis]) -> Axis:
    union = Union(axes)
    return union.axis(np.unique(union.keys))


def _count_in_memory(request: Request, policies: Sequence[Policy], by_rule: str) -> Iterator[Batch]:
    if request.align != "id":
        yield from _count_columns(enter(request), request, policies, by_rule)
        return
    # An id that only one prediction has is no item of the others, so each has its own join.
    sources = computed(request.sources)
    truth, *others = sources
    shared = [name for name in others if name in (BY, request.weights_name)]
    for name in others[: len(others) - len(shared)]:
        own = request._replace(
            sources={key: sources[key] for key in (truth, name, *shared)}, n_sides=2
        )
        yield from _count_columns(enter(own), request, policies, by_rule)


def _count_columns(
    columns: Columns, request: Request, policies: Sequence[Policy], by_rule: str
) -> Iterator[Batch]:
    has_groups = columns.names[-1] == BY
    truth, rows = _encode_rows(columns, has_groups)
    groups = None if rows.within is None else distinct([rows.within])
    if groups is not None and by_rule in ("raise", "drop"):
        groups = groups.take(np.flatnonzero(~groups.missing))
    n_items, predictions = len(columns.labels[0].column), range(1, len(columns.labels) - has_groups)
    step = min(max(_ITEMS_AT_ONCE // max(n_items, 1), 1), _TABLES_AT_ONCE)
    for first in range(0, len(predictions), step):
        indexes, tables = predictions[first : first + step], []
        with blaming(columns.weights_name or columns.names[0]):
            counted = _partiscore.count_many(
                truth, [columns.labels[i].column for i in indexes], columns.weights
            )
            for index, (table, (codes, keys)) in zip(indexes, counted, strict=True):
                pair = columns._replace(
                    labels=[columns.labels[0], columns.labels[index]],
                    names=[columns.names[0], columns.names[index]],
                )
                axes = rows.take(codes), checked_axis(pair.labels[1], keys, pair.names[1])
                raw = Labelled(table, axes, had_items=n_items > 0, doubts=columns.doubts)
                done = finish(
                    _without_ungrouped(raw) if by_rule == "drop" else raw,
                    pair,
                    policies,
                    request.caller,
                )
                if by_rule == "raise" and _ungrouped(done).any():
                    raise missing_error(BY, request.caller, columns)
                tables.append(done)
        yield Batch(tables, groups)


def _encode_rows(columns: Columns, has_groups: bool) -> tuple[Labeling, Axis]:
    true, name = columns.labels[0], columns.names[0]
    if not has_groups:
        labeling, keys = Labeling.encode(true.column)
        return labeling, checked_axis(true, keys, name)
    labeling, (groups, keys) = Labeling.encode_pairs(columns.labels[-1].column, true.column)
    return labeling, replace(
        checked_axis(true, keys, name), within=checked_axis(columns.labels[-1], groups, BY)
    )


def _ungrouped(table: Labelled) -> Mask:
    rows = table.axes[0]
    return np.zeros(len(rows), bool) if rows.within is None else rows.within.missing


def _without_ungrouped(raw: Labelled) -> Labelled:
    rows = np.where(_ungrouped(raw), DROP, KEEP).astype(np.uint8)
    return raw.edit([rows, np.full(len(raw.axes[1]), KEEP, np.uint8)])
