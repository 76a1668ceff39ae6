"""Where do two clusterings differ, item by item?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dispatch import warning_of_mistakes
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.tables import count_columns
from partiscore._inputs.columns import Columns, read_columns
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import Request
from partiscore._support.aliases import Labels
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.options import one_of
from partiscore._table.layout import Layout, line_order

_NAN_BITS = int(np.array(np.nan).view(np.int64))


@checks_keywords(Options)
def relabel(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    method: Literal["majority", "matching"] = "majority",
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
    method : {"majority", "matching"}
        A cluster takes the class that most of its items have, and the first on a tie; or its
        partner in `best_matching`, which is one to one.
    **options
        As for `Contingency`, but here a missing true label has no vote unless `missing` is given.

    Returns
    -------
    ndarray, Series or dict
        In the prediction's shape, or under its index or its ids.

    See Also
    --------
    best_matching : The class of each cluster.

    Examples
    --------
    >>> ps.relabel(["a", "a", "b", "b", None], [7, 7, 7, 8, 8]).tolist()
    ['a', 'a', 'a', 'b', 'b']
    """
    one_of("majority", "matching").check("relabel", "method", method)
    rules = options if "missing" in options else {"missing_true": "drop", **options}
    items = _Items.of(labels_true, labels_pred, rules, "relabel")
    layout, clusters = Layout(items.counted), items.counted.axes[1]
    if method == "majority":
        rows = layout.table.line_summaries(1)[0]
        cols = np.arange(rows.size)
    else:
        matched = layout.table.best_matching()
        rows, cols = layout.cells[0][matched], layout.cells[1][matched]
    is_cluster = cols < layout.plain_lines(1)
    classes, keys = (
        layout.labels[0][rows[is_cluster]],
        clusters.coded[line_order(clusters)[cols[is_cluster]]],
    )

    def spread(values: Array) -> Array:
        nothing = _partiscore.Column.from_numbers(np.broadcast_to(np.int8(0), len(pred)))
        return _partiscore.spread(nothing, pred, [np.zeros_like(keys), keys], values, -1)

    pred = items.columns.labels["labels_pred"].column
    is_whole = items.columns.weights is None and not items.counted.dropped
    has_all = is_whole and keys.size == len(clusters)
    if has_all and classes.dtype.kind != "O" and classes.dtype.itemsize == 8:
        return items.as_prediction(spread(classes.view(np.int64)).view(classes.dtype))
    positions = spread(np.arange(keys.size))
    if not has_all and positions.min(initial=0) < 0:
        gap = {"f": np.nan, "m": "NaT", "M": "NaT"}.get(classes.dtype.kind)
        classes = as_objects(classes) if gap is None else classes
        classes = np.append(classes, np.array([gap], classes.dtype))
    return items.as_prediction(classes[positions])


@checks_keywords(Options)
def item_agreement(labels_true: Labels, labels_pred: Labels, **options: Unpack[Options]) -> Any:
    """How well each item's cluster agrees with its class, up to 1.

    `n / max(a, b)`: the items that are in both, over the size of the larger.

    Read more in [What differs?](differences.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items.
    **options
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
    items = _Items.of(labels_true, labels_pred, options, "item_agreement")
    table, (true, pred) = items.counted.table, items.columns.labels.values()
    keys = [
        axis.coded[lines] for axis, lines in zip(items.counted.axes, table.cells()[:2], strict=True)
    ]
    bits = _partiscore.spread(
        true.column, pred.column, keys, table.agreements().view(np.int64), _NAN_BITS
    )
    return items.as_prediction(bits.view(np.float64))


class _Items(NamedTuple):
    """A table whose lines keep their keys, with the items that it was counted from."""

    counted: LabelledTable
    columns: Columns

    @classmethod
    def of(
        cls, labels_true: Labels, labels_pred: Labels, options: Mapping[str, Any], function: str
    ) -> _Items:
        sources = {"labels_true": labels_true, "labels_pred": labels_pred}
        request = Request.of(sources, options, function)
        columns = read_columns(request._replace(sources=computed(request.sources)))
        (batch,) = warning_of_mistakes(count_columns(columns), request)
        return cls(batch.tables[0], columns)

    def as_prediction(self, values: Array) -> Any:
        return self.columns.like_source(values, "labels_pred")
