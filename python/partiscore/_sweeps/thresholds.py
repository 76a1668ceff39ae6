"""Which threshold on my pairs is best?"""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.columns import check_indexes, read_columns
from partiscore._inputs.containers import check_shapes
from partiscore._inputs.counts import read_scores
from partiscore._inputs.lazy import computed
from partiscore._inputs.positions import check_positions, find_ids, read_positions
from partiscore._inputs.request import WITHOUT_OPTIONS, Request
from partiscore._measures.naming import Measures
from partiscore._partiscore import Merges
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Labels
from partiscore._support.keywords import TruthOptions, Unpack, checks_keywords
from partiscore._sweeps.merges import choose_for_sweep, listed_rows, sweep, truth_of


@checks_keywords(TruthOptions)
def compare_thresholds(
    labels_true: Labels,
    left: Any,
    right: Any,
    scores: Any,
    measures: Measures = None,
    *,
    thresholds: Any = None,
    progress: bool | None = None,
    **options: Unpack[TruthOptions],
) -> Scoreboard:
    """Score the clusters that scored pairs give at every threshold, in one pass.

    A pair links its two items when its score is at least the threshold, and the clusters are the
    connected components.

    Read more in [Which is best?](best.md)

    Parameters
    ----------
    labels_true : array-like or dict
        The true label of each item.
    left, right : array-like
        The two items of each pair: positions, or ids if `labels_true` is a dict or `align="id"`.
    scores : array-like
        The score of each pair. Higher means more alike.
    measures : list, dict or "all", optional
        As for `compare_many`. A measure with no running update needs `thresholds`.
    thresholds : float or list of float, optional
        The thresholds to score. By default, every distinct score from the highest down. They are
        compared at the precision of the scores, as in NumPy's `scores >= 0.7`.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`, but for the three that end in `_pred`. An item that is dropped
        still links others and counts in `n_clusters`, but is not scored.

    Returns
    -------
    Scoreboard
        A row for each threshold: `threshold`, `n_clusters` and the measures.

    See Also
    --------
    compare_entities : The scores of record linkage and coreference, for one result.

    Examples
    --------
    >>> board = ps.compare_thresholds(["a", "a", "b", "b"], [0, 2, 1], [1, 3, 2], [0.9, 0.7, 0.4])
    >>> board.best("pair_f_score")["threshold"]
    0.7
    """
    function = "compare_thresholds"
    chosen = choose_for_sweep(measures, function, "thresholds", thresholds)
    request = Request.of({"labels_true": labels_true}, options, function)
    given = dict(computed({**request.sources, "left": left, "right": right, "scores": scores}))
    ends = {end: given.pop(end) for end in ("left", "right")}
    if request.align != "position":
        check_indexes({**ends, "scores": given["scores"]}, WITHOUT_OPTIONS)
    strengths = read_scores(given.pop("scores"), "scores")
    columns = read_columns(request._replace(sources=given))
    truth, n_items = truth_of(columns), columns.n_items
    if columns.places is None:
        positions = [read_positions(source, name, n_items) for name, source in ends.items()]
        if request.align is None:
            check_positions(given["labels_true"], positions).warn()
    else:
        positions = find_ids(given["labels_true"], ends, columns.places[0])
    check_shapes(
        {"left": positions[0].shape, "right": positions[1].shape, "scores": strengths.shape}
    )
    if np.isnan(strengths.max(initial=0)):
        raise ValueError(
            f"scores is NaN or missing in row {np.isnan(strengths).argmax()}; leave that pair out"
        )

    merges, levels, made = Merges.of_pairs(
        n_items, positions, np.require(strengths, np.float64, ["C", "A"])
    )
    if thresholds is not None:
        listed = listed_rows(thresholds, "thresholds")
        with np.errstate(over="ignore"):
            least = listed.astype(strengths.dtype)
        levels, made = (
            listed.astype(np.float64),
            np.append(np.uint32(0), made)[np.searchsorted(-levels, -least, "right")],
        )
    rows = {"threshold": levels, "n_clusters": n_items - made.astype(np.int64)}
    return sweep(truth, merges, made, rows, chosen, measures, progress)
