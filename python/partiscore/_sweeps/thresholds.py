"""Which threshold on my pairs is best?"""

from __future__ import annotations

from typing import Any, Literal, Unpack

import numpy as np

from partiscore._counting.items import read_items
from partiscore._counting.sample import SampleRequest
from partiscore._inputs.containers import not_flat
from partiscore._inputs.join import ids_of
from partiscore._inputs.positions import check_positions, find_ids, read_pairs, read_positions
from partiscore._inputs.request import WITH_OPTIONS, Request
from partiscore._measures.naming import Measures
from partiscore._partiscore import Merges
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Data, Labels
from partiscore._support.keywords import TruthOptions, checks_keywords
from partiscore._support.options import invalid
from partiscore._sweeps.merges import (
    choose_for_sample,
    choose_for_sweep,
    listed_rows,
    sweep,
    truth_of,
)

_FOR_IDS = "give labels_true as a dict, or as a Series with align='id'"
_FOR_STRANGERS = "add it there, with None if its label is unknown"
_ADVICE = WITH_OPTIONS._replace(
    for_missing=f"pass sampling= to estimate from a sample, or {WITH_OPTIONS.for_missing}"
)


@checks_keywords(TruthOptions)
def compare_thresholds(
    labels_true: Labels,
    left: Any,
    right: Any,
    scores: Any,
    measures: Measures = None,
    *,
    thresholds: Any = None,
    sampling: Literal["uniform", "size"] | Labels | None = None,
    n_draws: int | None = None,
    data: Data = None,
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
    sampling, n_draws : optional
        As for `estimate_from_sample`, if `labels_true` covers only some whole entities, and is
        missing for all other items. The measures are then estimates of pair precision, recall
        and F on all items.
    data : data frame, optional
        A frame or an `AnnData`. `labels_true` and `sample_weight` are then names of its columns.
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
    given, settings = {"labels_true": labels_true}, {**options, "data": data}
    if sampling is None and n_draws is None:
        asked, chosen = None, choose_for_sweep(measures, function, "thresholds", thresholds)
        request = Request.of(given, settings, function, _ADVICE)
    else:
        chosen = choose_for_sample(measures, function)
        asked = SampleRequest.of(given, sampling, n_draws, settings, function)
        request = asked.request
    ends, strengths = read_pairs(left, right, scores, request.align == "position")
    if strengths is None:
        raise invalid(function, "scores", "a number for each pair", scores)
    columns = read_items(request)
    if len(columns.shape) > 1:
        raise not_flat("labels_true", columns.shape)
    truth, n_items = asked.of_items(columns)[0] if asked else truth_of(columns), columns.n_items
    source = columns.request.sources["labels_true"]
    if columns.places is None:
        positions = [read_positions(x, name, n_items, _FOR_IDS) for name, x in ends.items()]
        if request.align is None:
            check_positions(source, positions)
    else:
        positions = find_ids(ids_of(source), "labels_true", ends, columns.places[0], _FOR_STRANGERS)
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
