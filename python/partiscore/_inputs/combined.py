"""Groups that are made of several columns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from partiscore._inputs.axis import Axis
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.labels import Categories, LabelColumn, from_codes
from partiscore._inputs.order import inverse
from partiscore._partiscore import Column


def combined(parts: list[LabelColumn]) -> LabelColumn:
    """Each item's labels as a tuple. An item that lacks any of them is missing."""
    codes: Array = np.zeros(len(parts[0].column), np.int64)
    labels, ranks = object_array([()]), np.zeros(1, np.int64)
    is_missing = np.zeros(codes.size, bool)
    for part in parts:
        own, keys = part.column.encode()
        axis = Axis.of(part, keys)
        codes, pairs = Column.from_numbers(codes.astype(np.int64) * len(axis) + own).encode()
        before, last = np.divmod(pairs, max(len(axis), 1))
        named = zip(labels[before], as_objects(axis.values)[last], strict=True)
        codes, labels = codes.astype(np.int64), object_array([(*x, y) for x, y in named])
        order = np.lexsort((inverse(axis.order())[last], ranks[before]))
        ranks = inverse(order).astype(np.int64)
        is_missing |= axis.missing[own]
    column = from_codes(np.where(is_missing, -1, codes), labels, gap_code=-1)
    if any(part.categories and part.categories.labels is not None for part in parts):
        # The labels of a missing part are arbitrary, and may equal those of another group.
        is_met = np.bincount(codes[~is_missing], minlength=labels.size) > 0
        return replace(column, categories=Categories(labels[order[is_met[order]]]))
    return column
