"""Gives each item the id that its cluster carries over."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._counting.items import count_items, read_items, spread_over_pred
from partiscore._counting.partial import is_absent
from partiscore._inputs.axis import category_ranks
from partiscore._inputs.forms import as_objects, for_frames
from partiscore._inputs.request import Request
from partiscore._inputs.values import concatenate, is_among
from partiscore._releases.clusters import Releases, with_all_items
from partiscore._releases.ids import NewIds
from partiscore._results.categories import as_categorical, with_more_categories
from partiscore._support.errors import ArgumentError, InvalidParameterError

_NOT_FOR_RELEASES = ("min_share", "sample_weight", "missing", "missing_true", "missing_pred")


def stable_ids(
    labels: Mapping[str, Any], new_ids: NewIds | None, options: Mapping[str, Any]
) -> Any:
    if new_ids is None:
        way_out = "give the first id that no release has used or, for text ids, a new prefix"
        raise InvalidParameterError.of("method='stable'", "needs new_ids", way_out)
    if name := next((name for name in _NOT_FOR_RELEASES if options.get(name) is not None), None):
        problem = "does not go with method='stable', where a gap means that the item is absent"
        raise InvalidParameterError.of(name, problem, "leave it out")
    request = Request.of(labels, options, "relabel", needs_rule=True)
    columns = read_items(with_all_items(request))
    counted, policy = count_items(columns), request.policies["labels_pred"]
    releases, (old, new) = Releases.of(counted, request.policies), counted.axes
    ids, noise = releases.ids(new_ids)[1], np.flatnonzero(new.singletons & ~is_absent(new, policy))
    if noise.size:
        if (used := ids[is_among(ids, policy.noise)]).size:
            problem = f"names {used.item(0)!r}, which is also an id that carries over"
            raise ArgumentError.of("noise_pred", problem, "name it in noise_true too, or rename it")
        own = new.values[noise]
        # A column has one type, and "-1" is still found by noise=-1.
        ids = concatenate(
            [ids, own.astype(str).astype(object) if isinstance(new_ids, str) else own]
        )
    keys = new.coded[np.append(releases.new.lines, noise)]
    if (
        (known := old.categories)
        and known.dtype is not None
        and columns.is_flat_like("labels_pred")
    ):
        known = with_more_categories(known, ids[category_ranks(ids, known) == len(known.labels)])
        codes = spread_over_pred(columns, keys, category_ranks(ids, known))
        return as_categorical(columns.like_source(codes, "labels_pred"), known.dtype)
    positions = spread_over_pred(columns, keys, np.arange(keys.size))
    if columns.restore(positions, 1).min() < 0:
        ids = np.append(as_objects(ids), np.array([None]))
    return columns.like_source(for_frames(ids)[positions], "labels_pred")
