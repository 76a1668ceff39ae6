"""The picture of which clusters recur."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.forms import as_objects
from partiscore._plots.axes import (
    COLOURS,
    MOST_NAMES,
    TEXT,
    axes_or_new,
    lines_length,
    naming_step,
    set_ticks,
    text_width,
)
from partiscore._plots.names import shortened
from partiscore._plots.series import as_board
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 1000
_RECOVERED, _DISSOLVED = 0.75, 0.5


@checks_keywords()
def stability(board: Any, *, ax: Axes | None = None) -> Axes:
    """Draw each cluster's mean Jaccard index, the most stable on top.

    Above 0.75 a cluster counts as recovered, and at 0.5 or less as dissolved.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    board : Scoreboard or data frame
        The result of `cluster_stability`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    columns = as_board(board, "stability")
    if not {"label", "size", "jaccard"} <= columns.keys():
        raise invalid("stability", "board", "the result of cluster_stability", board)
    order = np.argsort(-columns["jaccard"], kind="stable")
    step = math.ceil(order.size / _MOST_BARS)
    labels, sizes, jaccard = (columns[key][order[::step]] for key in ("label", "size", "jaccard"))
    named = zip(shortened(as_objects(labels)), sizes.tolist(), strict=True)
    names = [f"{name} ({size:,})" for name, size in named]
    ax = axes_or_new(ax, (text_width(names) + 4.6, 1.3 + lines_length(len(names), 0.21)))
    zones = np.digitize(np.nan_to_num(jaccard), [_DISSOLVED, _RECOVERED], right=True)
    colours = np.array([COLOURS[5], COLOURS[1], COLOURS[0]])[zones]
    ax.barh(np.arange(len(names)), jaccard, 0.7 if len(names) <= MOST_NAMES else 1, color=colours)
    for limit in (_DISSOLVED, _RECOVERED):
        ax.axvline(limit, color="0.2", linestyle=":", linewidth=1)
    zone_names = ax.secondary_xaxis("top")
    zone_names.set_xticks([0.25, 0.625, 0.875], ["dissolved", "doubtful", "recovered"], size=TEXT)
    zone_names.tick_params(length=0)
    shown = range(0, len(names), naming_step(ax.yaxis, len(names)))
    set_ticks(ax.yaxis, shown, names[:: shown.step])
    ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    ax.set(xlabel="mean Jaccard index over the runs", ylabel="cluster (items)")
    return ax
