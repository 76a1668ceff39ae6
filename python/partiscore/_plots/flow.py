"""The alluvial picture of several clusterings."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from partiscore._counting.encoded import encode
from partiscore._counting.policy import Policy
from partiscore._inputs.containers import category_order
from partiscore._inputs.door import WITHOUT_OPTIONS, Request, enter
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labelings import named_labelings
from partiscore._inputs.labels import Labels
from partiscore._plots.axes import COLOURS, PLAIN, axes_or_new, ranks_among, set_ticks, shorten
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid
from partiscore._table.order import sorting_order

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NODES = 16
_GAP = 0.055
"""Between two nodes, as a share of the items: room for a name, however thin the node."""
_HALF_WIDTH = 0.025
_PASSES = 6
_GREY = "#999999"
_BOX = {"facecolor": "white", "alpha": 0.75, "edgecolor": "none", "pad": 0.8}


class _Stage(NamedTuple):
    """The nodes of one clustering: its largest clusters, then the others, then the missing."""

    nodes: Array
    """The node of each item."""
    names: list[str]
    n_clusters: int
    """The nodes that are one cluster each."""
    is_ordered: bool

    @classmethod
    def of(cls, labels: Labels, categories: Any) -> _Stage:
        codes, values, missing = labels.factorize()
        present = np.flatnonzero(~missing)
        sizes = np.bincount(codes, minlength=values.size)[present]
        n_kept = present.size if present.size <= _MOST_NODES else _MOST_NODES - 1
        kept = present[np.argsort(-sizes, kind="stable")[:n_kept]]
        kept = kept[
            sorting_order(
                values[kept] if categories is None else ranks_among(values[kept], categories)
            )
        ]
        names = list(map(shorten, as_objects(values[kept])))
        names += [f"other ({present.size - n_kept:,})"] * (n_kept < present.size)
        node_of = np.where(missing, len(names), n_kept).astype(np.int16)
        node_of[kept] = np.arange(n_kept)
        return cls(
            node_of[codes],
            names + ["missing"] * bool(missing.any()),
            n_kept,
            categories is not None,
        )


@checks_keywords()
def flow(labelings: Any, *, ax: Axes | None = None) -> Axes:
    """Draw how items flow from each clustering to the next, with ribbons that seldom cross.

    Beyond 16 clusters, the smaller ones are gathered as "other", with their number. Items without
    a label are gathered as "missing". Ordered categories keep their order.

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        Two or more clusterings of the same items, as for `pairwise_scores`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    keys, sources = named_labelings(labelings, "flow", "labelings")
    columns = enter(Request.of(sources, WITHOUT_OPTIONS)) if len(keys) > 1 else None
    if columns is None or not len(columns.labels[0].column):
        raise invalid(
            "flow", "labelings", "two or more clusterings of at least one item", labelings
        )
    encode(columns, [Policy(missing="label")] * len(keys), WITHOUT_OPTIONS)  # for its checks
    stages = list(map(_Stage.of, columns.labels, map(category_order, sources.values())))
    shares = [_shares(left, right) for left, right in itertools.pairwise(stages)]
    orders = _untangled(stages, shares)
    shares = [share[orders[i]][:, orders[i + 1]] for i, share in enumerate(shares)]
    heights = [shares[0].sum(1), *(share.sum(0) for share in shares)]
    tops = [np.cumsum(each + _GAP) - each - _GAP * (each.size + 1) / 2 for each in heights]

    ax, palette = (
        axes_or_new(ax, (min(4 + 2.2 * len(shares), 18), 5.5)),
        [c for c in COLOURS if c != "#000000"],
    )
    for x, (stage, order) in enumerate(zip(stages, orders, strict=True)):
        colours = [
            palette[rank % len(palette)] if node < stage.n_clusters else _GREY
            for rank, node in enumerate(order)
        ]
        ax.bar(
            x,
            heights[x],
            2 * _HALF_WIDTH,
            tops[x],
            color=colours,
            edgecolor="0.2",
            linewidth=0.4,
            zorder=2,
        )
        side = -1 if x == 0 else 1
        for node, middle in zip(order, tops[x] + heights[x] / 2, strict=True):
            where: dict[str, Any] = {
                "xy": (x + side * _HALF_WIDTH, middle),
                "xytext": (4 * side, 0),
                "textcoords": "offset points",
            }
            ax.annotate(
                stage.names[node],
                **where,
                ha="right" if x == 0 else "left",
                va="center",
                size="small",
                bbox=_BOX,
                **PLAIN,
            )
        if x < len(shares):
            _draw_ribbons(ax, x, shares[x], tops[x], tops[x + 1], colours)
    set_ticks(ax.xaxis, range(len(keys)), list(map(shorten, keys)))
    ax.set(
        yticks=[],
        xlim=(-0.1, len(shares) + 0.1),
        ylim=(
            max(t[-1] + h[-1] for t, h in zip(tops, heights, strict=True)) + _GAP / 2,
            min(map(min, tops)) - _GAP / 2,
        ),
    )
    ax.set_frame_on(False)
    return ax


def _shares(left: _Stage, right: _Stage) -> Array:
    shape = len(left.names), len(right.names)
    counts = np.bincount(left.nodes * shape[1] + right.nodes, minlength=shape[0] * shape[1])
    return counts.reshape(shape) / left.nodes.size


def _untangled(stages: list[_Stage], shares: list[Array]) -> list[Array]:
    """Move each node towards its items next door, back and forth, and keep the best order."""
    best = orders = [np.arange(len(stage.names)) for stage in stages]
    forth = [(i + 1, i, share) for i, share in enumerate(shares)]
    back = [(i, i + 1, share.T) for i, share in enumerate(shares)][::-1]
    for moved, fixed, share in (forth + back) * _PASSES:
        if not stages[moved].is_ordered:
            # Squared, so that a node follows its main ribbon rather than many thin ones.
            weights, free = share[orders[fixed]] ** 2, stages[moved].n_clusters
            places = (np.arange(len(weights)) @ weights / weights.sum(0))[:free]
            orders = list(orders)
            orders[moved] = np.append(
                places.argsort(kind="stable"), np.arange(free, weights.shape[1])
            )
            best = min(best, orders, key=lambda each: _crossings(each, shares))
    return best


def _crossings(orders: list[Array], shares: list[Array]) -> float:
    """The share of pairs of items whose ribbons cross."""
    ordered = [share[orders[i]][:, orders[i + 1]] for i, share in enumerate(shares)]
    return float(
        sum((x[1:, :-1] * x[:, ::-1].cumsum(0).cumsum(1)[:-1, ::-1][:, 1:]).sum() for x in ordered)
    )


def _draw_ribbons(
    ax: Axes, x: int, shares: Array, lefts: Array, rights: Array, colours: list[str]
) -> None:
    starts, ends = lefts[:, None] + shares.cumsum(1) - shares, rights + shares.cumsum(0) - shares
    along = np.linspace(0, 1, 40)
    xs, eased = x + _HALF_WIDTH + along * (1 - 2 * _HALF_WIDTH), (1 - np.cos(np.pi * along)) / 2
    for row, col in np.argwhere(shares):
        upper = starts[row, col] + eased * (ends[row, col] - starts[row, col])
        ax.fill_between(
            xs, upper, upper + shares[row, col], color=colours[row], alpha=0.55, linewidth=0
        )
