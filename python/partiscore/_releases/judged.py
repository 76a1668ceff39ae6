"""Is the new release better? Judged pairs tell, where there is no truth."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.items import encode_each, read_items
from partiscore._counting.labelled import SINGLETONS
from partiscore._counting.partial import is_absent, marked_codes
from partiscore._inputs.columns import Columns, check_indexes
from partiscore._inputs.containers import listed
from partiscore._inputs.counts import read_scores
from partiscore._inputs.forms import Array
from partiscore._inputs.frames import Frame
from partiscore._inputs.join import id_array, ids_of, is_keyed
from partiscore._inputs.request import Advice
from partiscore._partiscore import PAIR_CHANGES
from partiscore._releases.changes import request_of
from partiscore._releases.clusters import with_all_items
from partiscore._results.scoreboard import Scoreboard, estimates_board
from partiscore._support.aliases import Data, LabelOrList, Labels
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.keywords import Align, checks_keywords
from partiscore._support.options import LEVEL, generator_of, integer

_MOST_PAIRS = 10_000_000
_ADVICE = Advice("", "put the verdicts into the frame of pairs, or pass same.to_numpy()")
_FOR_PAIRS = "pass what one call of sample_changes returned, or a frame of its columns"


@checks_keywords()
def sample_changes(
    labels_old: Labels,
    labels_new: Labels,
    n_pairs: int,
    *,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    align: Align = None,
    data: Data = None,
) -> Scoreboard:
    """Draw pairs of items from where two releases differ, for someone to judge.

    A pair may be drawn more than once. Keep every row, and give its verdict to each.

    Read more in [What changed?](changes.md)

    Parameters
    ----------
    labels_old, labels_new : array-like or dict
        As for `cluster_changes`.
    n_pairs : int
        How many to draw, up to ten million. A few hundred are often enough.
    random_state : int, Generator or RandomState, optional
        Makes the draw repeatable.
    noise, ignore, align, data
        As for `cluster_changes`, in memory.

    Returns
    -------
    Scoreboard
        `left` and `right` are the ids of the two items, or else their positions. `change` says
        whether the pair was "split", "merged" or "kept" together. `weight` and `base` are for
        `estimate_change`.

    See Also
    --------
    estimate_change : The verdict from the judged pairs.

    References
    ----------
    van Staden and Grubb (2024). ABCDE: Application-Based Cluster Diff Evals. arXiv:2407.21430.

    Examples
    --------
    >>> old, new = {"ann": 1, "anne": 2, "bob": 3}, {"ann": 1, "anne": 1, "bob": 2}
    >>> pairs = ps.sample_changes(old, new, 1)
    >>> sorted([*pairs["left"], *pairs["right"]]), pairs["change"].tolist()
    (['ann', 'anne'], ['merged'])
    """
    function = "sample_changes"
    integer(1).check(function, "n_pairs", n_pairs)
    if n_pairs > _MOST_PAIRS:
        raise ArgumentError.of("n_pairs", f"is past the limit of {_MOST_PAIRS:,}", "draw fewer")
    generator = generator_of(random_state, function)
    options = {"noise": noise, "ignore": ignore, "align": align, "data": data}
    request = request_of(labels_old, labels_new, options, function)
    columns = read_items(with_all_items(request))
    clusters = [
        marked_codes(x.treatments == SINGLETONS, is_absent(x.axis, policy))[x.labels.codes()]
        for x, policy in zip(encode_each(columns), request.policies.values(), strict=True)
    ]
    items, change, weight, base = _partiscore.draw_pairs(clusters, generator.random(2 * n_pairs))
    left, right = np.split(_ids_at(columns, np.concatenate(items).astype(np.int64)), 2)
    found = {"left": left, "right": right, "change": np.array(PAIR_CHANGES, object)[change]}
    found |= {"weight": weight, "base": np.full(n_pairs, base)}
    return Scoreboard(found, {}, ["left", "right"], False)


@checks_keywords()
def estimate_change(pairs: Any, same: Any, *, confidence_level: float = 0.95) -> Scoreboard:
    """Estimate from judged pairs how much better the new release is.

    Read more in [What changed?](changes.md)

    Parameters
    ----------
    pairs : Scoreboard or data frame
        What `sample_changes` returned, or any frame with its `change`, `weight` and `base`.
    same : array-like of bool, or str
        For each pair, whether its two items are the same thing; or the column of `pairs` that
        says so.
    confidence_level : float
        Between 0 and 1.

    Returns
    -------
    Scoreboard
        The `estimate`, `low` and `high` of each `measure`. "bcubed_precision_change" is the new
        release's B-cubed precision less the old one's, on the shared items. "good_splits" and
        "good_merges" are the shares of the split and of the merged pairs that were right to be
        so, and NaN if there are none.

    See Also
    --------
    sample_changes : The pairs to judge.

    Examples
    --------
    >>> old, new, truth = [0, 0, 0, 0], [0, 0, 1, 1], np.array(["a", "a", "b", "b"])
    >>> pairs = ps.sample_changes(old, new, 200, random_state=0)
    >>> board = ps.estimate_change(pairs, truth[pairs["left"]] == truth[pairs["right"]])
    >>> bool(board["low"][0] > 0)
    True
    """
    LEVEL.check("estimate_change", "confidence_level", confidence_level)
    try:
        frame = Frame.of(pairs)
    except InvalidParameterError:
        frame = Frame(pairs, [])
    if frame.engine or not {"change", "weight", "base"} <= set(frame.names):
        problem = "needs the columns change, weight and base, in memory"
        raise InvalidParameterError.of("pairs", problem, _FOR_PAIRS)
    same = frame.column(same, "same") if isinstance(same, str) else same
    check_indexes({"pairs": frame.native["change"], "same": same}, _ADVICE)
    changes = listed(frame.native["change"], "pairs")
    weights, bases = (read_scores(frame.native[x], f"the {x} of pairs") for x in ("weight", "base"))
    if (
        not changes
        or not set(changes) <= set(PAIR_CHANGES)
        or not weights.size == bases.size == len(changes)
    ):
        problem = f"must have rows, each with a change among {PAIR_CHANGES}"
        raise ArgumentError.of("pairs", problem, _FOR_PAIRS)
    if not (weights.all() and all(np.allclose(x, x[0], atol=0) for x in (abs(weights), bases))):
        raise ArgumentError.of("pairs", "has the weights of different releases", _FOR_PAIRS)
    codes = np.array(list(map(PAIR_CHANGES.index, changes)), np.uint8)
    verdicts = _verdicts(same, codes.size)
    weights = np.ascontiguousarray(weights, float)
    found = dict(_partiscore.estimate_change(codes, weights, verdicts, bases[0], confidence_level))
    return estimates_board(list(found), np.array(list(found.values())), (-1, 1), confidence_level)


def _ids_at(columns: Columns, items: Array) -> Array:
    source = columns.request.sources["labels_old"]
    if columns.places is not None:
        own = np.empty(columns.n_items, np.int64)
        own[columns.places[0]] = np.arange(columns.places[0].size)
        items = own[items]
    elif columns.is_transposed:
        items = np.ravel_multi_index(np.unravel_index(items, columns.shape, "F"), columns.shape)
    if not is_keyed(source) or columns.request.align == "position":
        return items
    return id_array(ids_of(source), "labels_old")[items]


def _verdicts(same: Any, n_pairs: int) -> Array:
    way_out = "give True or False for each pair, as with answers == 'yes' once all are judged"
    try:
        values = read_scores(same, "same")
    except InvalidParameterError:
        raise InvalidParameterError.of(
            "same", "holds something else than verdicts", way_out
        ) from None
    if values.size != n_pairs:
        problem = f"has {values.size:,} verdicts for {n_pairs:,} pairs"
        raise ArgumentError.of("same", problem, "give one for each row, even where a pair repeats")
    if (odd := np.flatnonzero((values != 0) & (values != 1))).size:
        problem = f"has no verdict for {odd.size:,} of the pairs, the first at position {odd[0]}"
        way_out = "judge them all, since leaving out the hard ones would bias the estimate"
        raise ArgumentError.of("same", problem, way_out)
    return np.asarray(values == 1)
