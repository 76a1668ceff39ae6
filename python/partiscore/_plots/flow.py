"""The alluvial picture of several clusterings."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from partiscore._counting.items import encode
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labels import Categories
from partiscore._inputs.runs import read_runs
from partiscore._plots.axes import (
    LINE,
    MOST_NAMES,
    PLAIN,
    TEXT,
    axes_or_new,
    length_of,
    set_ticks,
    text_width,
)
from partiscore._plots.names import ordered, reading_order, shortened
from partiscore._plots.stages import Stage, colours_of, untangled
from partiscore._runs.reading import read_all
from partiscore._support.aliases import Clusterings, Data
from partiscore._support.extras import require
from partiscore._support.keywords import Align, checks_keywords
from partiscore._support.options import invalid, one_of
from partiscore._table.contingency import Contingency, layout_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NODES = 24
_HALF_WIDTH = 0.025
_BOX = {"facecolor": "white", "alpha": 0.75, "edgecolor": "none", "pad": 0.8}


@checks_keywords()
def flow(
    labelings: Clusterings,
    *,
    colors: Mapping[Any, Any] | Sequence[Any] | None = None,
    max_clusters: int | None = None,
    missing: Literal["label", "drop", "raise"] = "label",
    align: Align = None,
    image: bool = False,
    data: Data = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how items flow from each clustering to the next, with ribbons that seldom cross.

    A cluster keeps its colour for as long as it stays mostly the same. Ordered categories keep
    their order.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        Two or more clusterings of the same items, as for `pairwise_scores`.
    colors : dict or list, optional
        The colour of each label of one clustering, or a list for the first clustering's
        categories or sorted labels. The other clusterings inherit them.
    max_clusters : int, optional
        The most nodes in a column, from 2 to 80, and 24 by default. The smaller clusters are
        gathered as "other", with their number.
    missing : {"label", "drop", "raise"}
        Gather the items without a label as "missing", leave out those that any clustering lacks,
        or refuse them.
    align, image, data : optional
        As for `pairwise_scores`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    most = _MOST_NODES if max_clusters is None else max_clusters
    if not isinstance(most, (int, np.integer)) or not 2 <= most <= MOST_NAMES:
        raise invalid("flow", "max_clusters", f"an integer from 2 to {MOST_NAMES}", most)
    one_of("label", "drop", "raise").check("flow", "missing", missing)
    keys, sources = read_runs(labelings, "flow", "labelings", data, least=2)
    options = {"missing": missing, "align": align, "image": image, "data": data}
    columns = read_all(sources, options, "flow", needs_rule=False)
    encode(columns)  # for its checks
    runs = [labels.factorize() for labels in columns.labels.values()]
    kept: Any = slice(None)
    if missing == "drop" and not (kept := ~np.any([x[2][x[0]] for x in runs], axis=0)).any():
        raise no_items_error()
    stages, nodes, given = list[Stage](), [], {}
    for labels, (codes, values, gaps) in zip(columns.labels.values(), runs, strict=True):
        if not stages:
            given = _colour_of_each(colors, labels.categories, values[~gaps])
        sizes = np.bincount(codes[kept], minlength=values.size)
        stages.append(Stage.of(values, sizes, gaps, ordered(labels.categories), most))
        nodes.append(stages[-1].node_of.astype(np.int16)[codes[kept]])
    pairs = zip(itertools.pairwise(stages), itertools.pairwise(nodes), strict=True)
    return _draw(stages, [_shares(*pair) for pair in pairs], keys, given, ax)


def flow_of_table(table: Contingency, titles: Sequence[Any]) -> Axes:
    layout, stages = layout_of(table), []
    for side, labels in enumerate(layout.labels):
        is_alone = np.arange(labels.size) >= layout.plain_lines(side)
        sizes = layout.table.sums(side)
        stages.append(Stage.of(labels, sizes, is_alone, None, _MOST_NODES, "alone"))
    *lines, counts = layout.cells
    nodes = [stage.node_of[own] for stage, own in zip(stages, lines, strict=True)]
    return _draw(stages, [_shares(stages, nodes, counts)], titles, {}, None)


def _colour_of_each(colors: Any, own: Categories | None, labels: Array) -> dict[Any, Any]:
    if colors is None:
        return {}
    categories = own.labels if own else None
    known = as_objects(labels[reading_order(labels)]) if categories is None else list(categories)
    if isinstance(colors, (list, tuple, np.ndarray)) and len(colors) >= len(known):
        colors = dict(zip(known, colors, strict=False))
    is_colour = require("matplotlib.colors", "plot", "partiscore.plot").is_color_like
    if not isinstance(colors, Mapping) or not all(map(is_colour, colors.values())):
        rule = f"a dict of each label's colour, or a list of {len(known)} colours"
        raise invalid("flow", "colors", rule, colors)
    return dict(colors)


def _shares(stages: Sequence[Stage], nodes: Sequence[Array], counts: Array | None = None) -> Array:
    height, width = (len(stage.names) for stage in stages)
    cells = np.bincount(nodes[0] * width + nodes[1], counts, height * width)
    return np.reshape(cells / cells.sum(), (height, width))


def _draw(
    stages: list[Stage],
    shares: list[Array],
    titles: Sequence[Any],
    given: Mapping[Any, Any],
    ax: Axes | None,
) -> Axes:
    orders, colours = untangled(stages, shares), colours_of(stages, shares, given)
    shares = [share[orders[i]][:, orders[i + 1]] for i, share in enumerate(shares)]
    widths, titles = [text_width(stage.names) for stage in stages], shortened(titles)
    n_nodes, step = max(map(len, orders)), max(1.9, 0.6 + max(widths[1:-1], default=0))
    width = widths[0] + widths[-1] + 1.2 + len(shares) * max(step, 1.3 * text_width(titles))
    width = max(width, 1.6 * text_width(titles) * (len(shares) + 0.2))
    ax = axes_or_new(ax, (min(max(width, 5), 40), 3.2 + LINE * n_nodes))

    # Between two nodes there is room for a name, however thin they are.
    room = min(LINE * 0.8, 0.6 * length_of(ax.yaxis) / n_nodes)
    gap, size = room / (length_of(ax.yaxis) - room * n_nodes), min(TEXT, room * 72 / 1.15)
    heights = [shares[0].sum(1), *(share.sum(0) for share in shares)]
    tops = [np.cumsum(each + gap) - each - gap * (each.size + 1) / 2 for each in heights]
    for x, (stage, order) in enumerate(zip(stages, orders, strict=True)):
        own, side = [colours[x][node] for node in order], 1 if x else -1
        ax.bar(x, heights[x], 2 * _HALF_WIDTH, tops[x], color=own, ec="0.2", lw=0.4, zorder=2)
        for node, middle in zip(order, tops[x] + heights[x] / 2, strict=True):
            ax.annotate(
                stage.names[node],
                xy=(x + side * _HALF_WIDTH, middle),
                xytext=(4 * side, 0),
                textcoords="offset points",
                ha="left" if x else "right",
                va="center",
                size=size,
                bbox=_BOX,
                **PLAIN,
            )
        if x < len(shares):
            _draw_ribbons(ax, x, shares[x], tops[x], tops[x + 1], own)
    set_ticks(ax.xaxis, range(len(titles)), titles, len(shares) + 0.2)
    reach = gap * n_nodes / 2
    ax.set(yticks=[], xlim=(-0.1, len(shares) + 0.1), ylim=(1 + reach, -reach), frame_on=False)
    return ax


def _draw_ribbons(
    ax: Axes, x: int, shares: Array, lefts: Array, rights: Array, colours: list[Any]
) -> None:
    starts, ends = lefts[:, None] + shares.cumsum(1) - shares, rights + shares.cumsum(0) - shares
    along = np.linspace(0, 1, 40)
    xs, eased = x + _HALF_WIDTH + along * (1 - 2 * _HALF_WIDTH), (1 - np.cos(np.pi * along)) / 2
    for row, col in np.argwhere(shares):
        upper = starts[row, col] + eased * (ends[row, col] - starts[row, col])
        ax.fill_between(
            xs, upper, upper + shares[row, col], color=colours[row], alpha=0.55, linewidth=0
        )
