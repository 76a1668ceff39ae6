"""Which cut of my tree, or which threshold on my pairs, is best?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._analysis.scoreboard import DEFAULT_MEASURES, Scoreboard, board_of
from partiscore._counting.encoded import encode
from partiscore._counting.policy import Policy
from partiscore._inputs.containers import check_shapes
from partiscore._inputs.counts import blaming, read_scores
from partiscore._inputs.door import (
    WITH_OPTIONS,
    WITHOUT_OPTIONS,
    Columns,
    Request,
    check_indexes,
    enter,
)
from partiscore._inputs.forms import Array
from partiscore._inputs.groups import Groups
from partiscore._inputs.lazy import computed
from partiscore._inputs.linkage import Linkage, read_linkage
from partiscore._inputs.positions import doubt_positions, find_ids, read_positions
from partiscore._measures.naming import Chosen, Measures, choose_all, for_fractions
from partiscore._partiscore import Merges, Truth
from partiscore._support.keywords import TruthOptions, Unpack, checks_keywords
from partiscore._support.options import invalid
from partiscore._support.progress import share_bar


@checks_keywords(TruthOptions)
def compare_cuts(
    labels_true: Any,
    linkage: Any,
    measures: Measures = None,
    *,
    n_clusters: Any = None,
    **options: Unpack[TruthOptions],
) -> Scoreboard:
    """Score every cut of a tree, in one pass.

    The cut into k clusters makes the first N - k merges of the linkage, whatever their heights.

    Parameters
    ----------
    labels_true : array-like
        The true label of each leaf. The ids of a dict, or of groups, are the leaves' numbers.
    linkage : array of shape (N - 1, 4), or AgglomerativeClustering
        SciPy's matrix, or a fitted model with its full tree.
    measures : list, dict or "all", optional
        As for `compare_many`. A measure with no running update needs `n_clusters`.
    n_clusters : int or list of int, optional
        The cuts to score. By default, all from N clusters down to 1.
    **options
        As for `Contingency`, but for the three that end in `_pred`. An item that is dropped
        still counts in `n_clusters`, but is not scored.

    Returns
    -------
    Scoreboard
        A row for each cut: `n_clusters`, the `height` of its last merge, and the measures.

    See Also
    --------
    dendrogram_purity_score : One score for the whole tree.

    Examples
    --------
    >>> from scipy.cluster.hierarchy import linkage
    >>> tree = linkage([[0], [1], [5], [7]], "single")
    >>> ps.compare_cuts(["a", "a", "b", "b"], tree, ["ari"])
    n_clusters  height     ari
             4       0  0.0000
             3       1  0.5714
             2       2  1.0000
             1       4  0.0000
    """
    chosen = _choose(measures, "compare_cuts", "n_clusters", n_clusters)
    tree = read_linkage(linkage)
    truth, n_items = _leaves(labels_true, tree, options, "compare_cuts"), tree.heights.size + 1
    counts = np.arange(n_items, 0, -1)
    if n_clusters is not None:
        listed = _listed(n_clusters, "n_clusters")
        if not np.isin(listed, counts).all():
            raise invalid(
                "compare_cuts", "n_clusters", f"whole numbers from 1 to {n_items}", n_clusters
            )
        counts = listed.astype(np.int64)
    columns = {"n_clusters": counts, "height": np.append(0.0, tree.heights)[n_items - counts]}
    return _sweep(truth, tree.merges, n_items - counts, columns, chosen, measures)


@checks_keywords(TruthOptions)
def compare_thresholds(
    labels_true: Any,
    left: Any,
    right: Any,
    scores: Any,
    measures: Measures = None,
    *,
    thresholds: Any = None,
    **options: Unpack[TruthOptions],
) -> Scoreboard:
    """Score the clusters that scored pairs give at every threshold, in one pass.

    A pair links its two items when its score is at least the threshold, and the clusters are the
    connected components.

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
    chosen, policy = (
        _choose(measures, function, "thresholds", thresholds),
        Policy.of(options, "true", function),
    )
    request = Request.of(
        {"labels_true": labels_true},
        WITH_OPTIONS,
        options.get("align"),
        options.get("sample_weight"),
    )
    given = dict(computed({**request.sources, "left": left, "right": right, "scores": scores}))
    ends = {end: given.pop(end) for end in ("left", "right")}
    if request.align != "position":
        check_indexes({**ends, "scores": given["scores"]}, WITHOUT_OPTIONS)
    strengths = read_scores(given.pop("scores"), "scores")
    columns = enter(request._replace(sources=given))
    truth, n_items = _truth(columns, policy), len(columns.labels[0].column)
    if columns.places is None:
        positions = [read_positions(source, name, n_items) for name, source in ends.items()]
        if request.align is None:
            doubt_positions(given["labels_true"], positions).warn()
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
        listed = _listed(thresholds, "thresholds")
        with np.errstate(over="ignore"):
            least = listed.astype(strengths.dtype)
        levels, made = (
            listed.astype(np.float64),
            np.append(np.uint32(0), made)[np.searchsorted(-levels, -least, "right")],
        )
    rows = {"threshold": levels, "n_clusters": n_items - made.astype(np.int64)}
    return _sweep(truth, merges, made, rows, chosen, measures)


@checks_keywords(TruthOptions)
def dendrogram_purity_score(
    labels_true: Any, linkage: Any, **options: Unpack[TruthOptions]
) -> float:
    """How well a whole tree keeps the classes together, up to 1.

    Over all pairs of items of one class, the mean share of that class in the smallest node that
    holds both.

    Parameters
    ----------
    labels_true, linkage, **options
        As for `compare_cuts`. Weights must be whole.

    Returns
    -------
    float
        1 if every class is a subtree.

    See Also
    --------
    compare_cuts : The scores of each cut.

    References
    ----------
    Heller and Ghahramani (2005). Bayesian hierarchical clustering. ICML.

    Examples
    --------
    >>> from scipy.cluster.hierarchy import linkage
    >>> ps.dendrogram_purity_score(["a", "a", "b", "a"], linkage([[0], [1], [5], [7]]))
    0.8333...
    """
    tree = read_linkage(linkage)
    return tree.merges.purity(_leaves(labels_true, tree, options, "dendrogram_purity_score"))


def _choose(measures: Measures, function: str, option: str, rows: object) -> dict[str, Chosen]:
    chosen = choose_all(measures, function, DEFAULT_MEASURES)
    slow = [each.entry.name for each in chosen.values() if each.entry.spec.needs_table]
    if slow and rows is None:
        raise ValueError(
            f"{slow[0]} has no running update, and needs a fresh count for each row; "
            f"list the rows that you want in {option}="
        )
    return chosen


def _listed(given: Any, name: str) -> Array:
    values = read_scores([given] if np.isscalar(given) else given, name)
    if np.isnan(values).any():
        raise ValueError(f"{name} is NaN or missing at position {np.isnan(values).argmax()}")
    return values


def _leaves(labels_true: Any, tree: Linkage, options: Mapping[str, Any], function: str) -> Truth:
    policy, n_leaves = Policy.of(options, "true", function), tree.heights.size + 1
    request = Request.of(
        {"labels_true": labels_true},
        WITH_OPTIONS,
        options.get("align"),
        options.get("sample_weight"),
    )
    if request.align == "id":
        leaves = Groups(np.arange(n_leaves), np.array([n_leaves]), None)
        joined = enter(
            request._replace(sources={"the leaves of linkage": leaves, **request.sources})
        )
        order = joined.restore(np.arange(len(joined.labels[0].column)), 0)
        if order.size < len(joined.labels[0].column):
            raise ValueError(
                f"the ids of labels_true must be the leaves' numbers, from 0 to {n_leaves - 1}; "
                "pass its labels as a list, in the order of the leaves"
            )
        weights = None if joined.weights is None else joined.weights[order]
        columns = Columns(
            [joined.labels[1].take(order)], joined.names[1:], weights, joined.weights_name
        )
    else:
        columns = enter(request)
    if (n_items := len(columns.labels[0].column)) != n_leaves:
        raise ValueError(
            f"linkage has {n_leaves - 1} rows, which join {n_leaves} items, but labels_true has "
            f"{n_items}; pass the full tree of the same items"
        )
    return _truth(columns, policy)


def _truth(columns: Columns, policy: Policy) -> Truth:
    if len(columns.shape) > 1:
        raise ValueError(f"labels_true must be 1D: shape is {columns.shape!r}; flatten it")
    (encoded,) = encode(columns, [policy], WITH_OPTIONS)
    with blaming("sample_weight"):
        return Truth(encoded.labeling, columns.weights)


def _sweep(
    truth: Truth,
    merges: Merges,
    made: Array,
    rows: Mapping[str, Array],
    chosen: Mapping[str, Chosen],
    measures: Measures,
) -> Scoreboard:
    """Rows with the same merges are scored once."""
    chosen = for_fractions(chosen, measures) if truth.fractional else chosen
    is_stop = np.zeros(made.max(initial=0) + 1, bool)
    is_stop[made] = True
    stops = np.flatnonzero(is_stop).astype(np.uint32)
    with share_bar() as report:
        scores = merges.sweep(truth, stops, [each.formula for each in chosen.values()], report)
    if not np.array_equal(stops, made):
        stop_of_row = (is_stop.cumsum() - 1)[made]
        scores = [column[stop_of_row] for column in scores]
    return board_of(rows, chosen, scores)
