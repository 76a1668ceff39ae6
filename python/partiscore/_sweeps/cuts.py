"""Which cut of my tree is best?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np

from partiscore._counting.items import read_items
from partiscore._inputs.columns import Columns
from partiscore._inputs.groups import Groups
from partiscore._inputs.linkage import Linkage, read_linkage
from partiscore._inputs.request import Request
from partiscore._measures.naming import Measures
from partiscore._partiscore import Truth
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Data, Labels
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import TruthOptions, checks_keywords
from partiscore._support.options import invalid
from partiscore._sweeps.merges import choose_for_sweep, listed_rows, sweep, truth_of


@checks_keywords(TruthOptions)
def compare_cuts(
    labels_true: Labels,
    linkage: Any,
    measures: Measures = None,
    *,
    n_clusters: Any = None,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[TruthOptions],
) -> Scoreboard:
    """Score every cut of a tree, in one pass.

    The cut into k clusters makes the first N - k merges of the linkage, whatever their heights.

    Read more in [Which is best?](best.md)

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
    data : data frame, optional
        A frame or an `AnnData`. `labels_true` and `sample_weight` are then names of its columns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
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
    chosen = choose_for_sweep(measures, "compare_cuts", "n_clusters", n_clusters)
    tree = read_linkage(linkage)
    truth, n_items = (
        _leaves(labels_true, tree, {**options, "data": data}, "compare_cuts"),
        tree.heights.size + 1,
    )
    counts = np.arange(n_items, 0, -1)
    if n_clusters is not None:
        listed = listed_rows(n_clusters, "n_clusters")
        if not np.isin(listed, counts).all():
            raise invalid(
                "compare_cuts", "n_clusters", f"whole numbers from 1 to {n_items}", n_clusters
            )
        counts = listed.astype(np.int64)
    columns = {"n_clusters": counts, "height": np.append(0.0, tree.heights)[n_items - counts]}
    return sweep(truth, tree.merges, n_items - counts, columns, chosen, measures, progress)


@checks_keywords(TruthOptions)
def dendrogram_purity_score(
    labels_true: Labels, linkage: Any, *, data: Data = None, **options: Unpack[TruthOptions]
) -> float:
    """How well a whole tree keeps the classes together, up to 1.

    Over all pairs of items of one class, the mean share of that class in the smallest node that
    holds both.

    Read more in [Which is best?](best.md)

    Parameters
    ----------
    labels_true, linkage, data, **options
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
    return tree.merges.purity(
        _leaves(labels_true, tree, {**options, "data": data}, "dendrogram_purity_score")
    )


def _leaves(labels_true: Labels, tree: Linkage, options: Mapping[str, Any], function: str) -> Truth:
    request = Request.of({"labels_true": labels_true}, options, function)
    n_leaves = tree.heights.size + 1
    if request.align == "id":
        leaves = {"the leaves of linkage": Groups(np.arange(n_leaves), np.array([n_leaves]), None)}
        joined = read_items(request._replace(sources={**leaves, **request.sources}))
        order = joined.restore(np.arange(joined.n_items), 0)
        if order.size < joined.n_items:
            problem = f"must be the leaves' numbers, from 0 to {n_leaves - 1}"
            way_out = "pass its labels as a list, in the order of the leaves"
            raise ArgumentError.of("the ids of labels_true", problem, way_out)
        labels = {"labels_true": joined.labels["labels_true"].take(order)}
        weights = None if joined.weights is None else joined.weights[order]
        unweighted = None if joined.unweighted is None else joined.unweighted[order]
        columns = Columns(request, labels, weights, unweighted=unweighted)
    else:
        columns = read_items(request)
    if (n_items := columns.n_items) != n_leaves:
        problem = (
            f"has {n_leaves - 1} rows, which join {n_leaves} items, but labels_true has {n_items}"
        )
        raise ArgumentError.of("linkage", problem, "pass the full tree of the same items")
    return truth_of(columns)
