"""Curves over the settings of a clusterer."""

from __future__ import annotations

from collections.abc import Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from partiscore._inputs.request import Request
from partiscore._inputs.runs import read_runs
from partiscore._measures.naming import choose_all
from partiscore._plots.axes import (
    COLOURS,
    RING,
    are_numbers,
    axes_or_new,
    lines_length,
    marker_for,
    place,
    text_width,
    write_note,
)
from partiscore._plots.names import measure_title, shortened
from partiscore._plots.series import columns_of
from partiscore._scoring.many import score_predictions
from partiscore._support.aliases import Clusterings, Data, Labels
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.kinds import is_frame
from partiscore._support.options import invalid

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TRADED = ["homogeneity_score", "completeness_score", "v_measure_score"]


def _size_for(settings: list[Any]) -> tuple[float, float]:
    if are_numbers(settings):
        return 6, 4
    return max(6, 1.35 * lines_length(len(settings))), 3.8 + text_width(shortened(settings))


def consensus(result: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the consensus index of each candidate, with one standard deviation on either side.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    result : the result of `select_n_clusters`
        Or a frame of its fields. Its best candidate is ringed.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if (
        is_frame(result)
        and {"candidates", "index", "std"} <= (columns := columns_of(result)).keys()
    ):
        best = columns.pop("best", columns["candidates"][[np.nanargmax(columns["index"])]])[0]
        result = SimpleNamespace(best=best, **columns)
    if not all(hasattr(result, field) for field in ("best", "candidates", "index", "std")):
        raise invalid("consensus", "result", "the result of select_n_clusters", result)
    candidates = list(result.candidates)
    is_new, ax = ax is None, axes_or_new(ax, _size_for(candidates))
    x, order = place(ax, candidates, may_be_log=is_new)
    index, std = np.asarray(result.index), np.asarray(result.std)
    (line,) = ax.plot(x[order], index[order], marker=marker_for(x), markersize=4)
    colour = line.get_color()
    ax.fill_between(
        x[order], (index - std)[order], (index + std)[order], color=colour, alpha=0.2, linewidth=0
    )
    chosen = candidates.index(result.best)
    ax.scatter(x[chosen], index[chosen], edgecolors=colour, **RING)
    ax.set(xlabel="candidate", ylabel="consensus index")
    return write_note(ax, ["Band: one standard deviation on either side."], is_new)


@checks_keywords(Options)
def tradeoff(
    labels_true: Labels,
    labelings: Clusterings,
    *,
    data: Data = None,
    ax: Axes | None = None,
    **options: Unpack[Options],
) -> Axes:
    """Draw homogeneity, completeness and V-measure against a setting, such as k or a resolution.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    labels_true : array-like
        The true labels.
    labelings : dict or data frame
        The predicted labels for each setting.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    data, **options
        As for `compare_many`.
    """
    if is_frame(labelings) or data is not None:
        taken = [labels_true, options.get("sample_weight")]
        keys, sources = read_runs(labelings, "tradeoff", "labelings", data, taken)
        labelings = dict(zip(keys, sources.values(), strict=True))
    if not isinstance(labelings, Mapping) or not labelings:
        raise invalid(
            "tradeoff", "labelings", "a non-empty dict of labels for each setting", labelings
        )
    runs = {f"labelings[{setting!r}]": labels for setting, labels in labelings.items()}
    request = Request.of(
        {"labels_true": labels_true, **runs}, {**options, "data": data}, "tradeoff"
    )
    board = score_predictions(request, list(runs), choose_all(_TRADED, "tradeoff", ()), _TRADED)
    is_new, ax = ax is None, axes_or_new(ax, _size_for(list(labelings)))
    x, order = place(ax, list(labelings), may_be_log=is_new)
    for key, colour in zip(_TRADED, COLOURS, strict=False):
        style: dict[str, Any] = {"marker": marker_for(x), "markersize": 4, "color": colour}
        ax.plot(x[order], board[key][order], label=measure_title(key), **style)
    is_k = list(labelings) == board["n_clusters"].tolist()
    ax.set(xlabel="k" if is_k else "setting", ylabel="score", ylim=(-0.02, 1.02))
    ax.legend()
    return ax
