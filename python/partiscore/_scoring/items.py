"""Where do two clusterings differ, item by item?"""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np

from partiscore import _partiscore
from partiscore._counting.items import count_items, read_items, spread_over_pred
from partiscore._inputs.axis import category_ranks
from partiscore._inputs.columns import Columns
from partiscore._inputs.forms import as_objects, for_frames
from partiscore._inputs.request import Request
from partiscore._releases.ids import NewIds
from partiscore._releases.stable import stable_ids
from partiscore._results.categories import as_categorical
from partiscore._support.aliases import Data, Labels
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.options import one_of, real
from partiscore._table.layout import Layout

_SHARE = real("[0.0, 1.0]", lambda x: 0 <= x <= 1)
_NAN_BITS = int(np.array(np.nan).view(np.int64))


@checks_keywords(Options)
def relabel(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    method: Literal["majority", "matching", "stable"] = "majority",
    min_share: float = 0,
    new_ids: NewIds | None = None,
    data: Data = None,
    **options: Unpack[Options],
) -> Any:
    """Give each item the class of its cluster.

    An item gets it even where its own truth is missing or ignored. Noise, and a cluster that has
    no class, get a missing value: NaN or NaT where the labels' type has one, and otherwise None.

    Read more in [What differs?](differences.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items.
    method : {"majority", "matching", "stable"}
        A cluster takes the class that most of its items have, and the first on a tie; or its
        partner in `best_matching`, which is one to one. With "stable", the two are an old and
        a new release, and each item gets its id from `cluster_changes`. Noise then keeps its label.
    min_share : float
        A cluster gets no class if that would fill less than this share of its labelled items.
    new_ids : int or str, optional
        For "stable", the first id that no release has used or, for text ids, a new prefix.
    data : data frame, optional
        As for `Contingency`, in memory.
    **options
        As for `Contingency`, but here a missing true label has no vote unless `missing` is given.

    Returns
    -------
    ndarray, Series or dict
        In the prediction's shape, or under its index or its ids. A categorical truth gives a
        categorical with the same categories.

    See Also
    --------
    best_matching : The class of each cluster.

    Examples
    --------
    >>> ps.relabel(["a", "a", "b", "b", None], [7, 7, 7, 8, 8]).tolist()
    ['a', 'a', 'a', 'b', 'b']
    """
    one_of("majority", "matching", "stable").check("relabel", "method", method)
    _SHARE.check("relabel", "min_share", min_share)
    if method == "stable":
        labels = {"labels_true": labels_true, "labels_pred": labels_pred}
        return stable_ids(
            labels, new_ids, {**options, "data": data, "min_share": min_share or None}
        )
    if new_ids is not None:
        raise InvalidParameterError.of("new_ids", "goes with method='stable'", "pass that too")
    rules = options if "missing" in options else {"missing_true": "drop", **options}
    columns = _read(labels_true, labels_pred, {**rules, "data": data}, "relabel")
    counted = count_items(columns)
    layout, clusters = Layout(counted), counted.axes[1]
    if method == "majority":
        rows, counts, *_ = layout.table.line_summaries(1)
        cols = np.arange(rows.size)
    else:
        matched = layout.table.best_matching()
        rows, cols, counts = (each[matched] for each in layout.cells)
    is_named = (cols < layout.plain_lines(1)) & (counts / layout.table.sums(1)[cols] >= min_share)
    classes, keys = (
        layout.labels[0][rows[is_named]],
        clusters.coded[clusters.order()[cols[is_named]]],
    )
    spread = partial(spread_over_pred, columns, keys)
    categories = counted.axes[0].categories
    if categories and categories.dtype is not None and columns.is_flat_like("labels_pred"):
        ranks = category_ranks(classes, categories)
        codes = spread(np.where(ranks < len(categories.labels), ranks, -1))
        return as_categorical(columns.like_source(codes, "labels_pred"), categories.dtype)
    has_all = columns.weights is None and not counted.dropped and keys.size == len(clusters)
    if has_all and classes.dtype.kind != "O" and classes.dtype.itemsize == 8:
        return columns.like_source(
            spread(classes.view(np.int64)).view(classes.dtype), "labels_pred"
        )
    positions = spread(np.arange(keys.size))
    if not has_all and positions.min(initial=0) < 0:
        gap = {"f": np.nan, "m": "NaT", "M": "NaT"}.get(classes.dtype.kind)
        classes = as_objects(classes) if gap is None else classes
        classes = np.append(classes, np.array([gap], classes.dtype))
    return columns.like_source(for_frames(classes)[positions], "labels_pred")


@checks_keywords(Options)
def item_agreement(
    labels_true: Labels, labels_pred: Labels, *, data: Data = None, **options: Unpack[Options]
) -> Any:
    """How well each item's cluster agrees with its class, up to 1.

    `n / max(a, b)`: the items that are in both, over the size of the larger.

    Read more in [What differs?](differences.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items.
    data, **options
        As for `Contingency`.

    Returns
    -------
    ndarray, Series or dict
        In the prediction's shape, or under its index or its ids. NaN where an item was dropped.

    See Also
    --------
    element_centric_score : The mean over all items.

    Examples
    --------
    >>> ps.item_agreement([0, 0, 1, 1], [0, 0, 1, 2])
    array([1. , 1. , 0.5, 0.5])
    """
    columns = _read(labels_true, labels_pred, {**options, "data": data}, "item_agreement")
    counted, (true, pred) = count_items(columns), columns.labels.values()
    table = counted.table
    keys = [axis.coded[lines] for axis, lines in zip(counted.axes, table.cells()[:2], strict=True)]
    agreements = table.agreements().view(np.int64)
    bits = _partiscore.spread(true.column, pred.column, keys, agreements, _NAN_BITS)
    return columns.like_source(bits.view(np.float64), "labels_pred")


def _read(true: Labels, pred: Labels, options: Mapping[str, Any], function: str) -> Columns:
    return read_items(Request.of({"labels_true": true, "labels_pred": pred}, options, function))
