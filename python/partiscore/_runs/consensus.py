"""What do many runs agree on, and which clusters and items can be trusted?"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.items import encode, encode_each
from partiscore._counting.labelled import KEEP
from partiscore._inputs.columns import Columns
from partiscore._inputs.forms import Array
from partiscore._inputs.request import Sources
from partiscore._inputs.runs import read_runs
from partiscore._measures.naming import Named, find
from partiscore._results.categories import as_categorical
from partiscore._results.scoreboard import Scoreboard
from partiscore._results.scores import SHARE, Score
from partiscore._runs.reading import read_all
from partiscore._support.aliases import Clusterings, Data, LabelOrList, Labels
from partiscore._support.keywords import Align, checks_keywords
from partiscore._support.kinds import is_category_type, is_series
from partiscore._support.options import integer, invalid
from partiscore._support.progress import share_bar

_OBJECTIVES = ["adjusted_rand_score", "variation_of_information"]
_MOST_ITEMS = 2**32 - 1


@checks_keywords()
def consensus_labels(
    labelings: Clusterings,
    *,
    measure: Named = "ari",
    n_clusters: int | None = None,
    min_size: int = 1,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    align: Align = None,
    image: bool = False,
    data: Data = None,
    progress: bool | None = None,
) -> Any:
    """Find the clustering that has the best mean score against many runs.

    No move of one item and no merge of two clusters improves it, and it is the same on any number
    of threads. With up to 500 runs, it is also no worse than any run that labels every item.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        The runs, as for `pairwise_scores`. A missing label means that the run did not see the item.
    measure : {"ari", "vi"}
        The score. "vi" gives fewer clusters, and very few where the runs differ much.
    n_clusters, min_size : int, optional
        Exactly so many clusters, and none with fewer items. The result is then a local optimum
        among such clusterings. With `noise`, the items that end up alone count for neither.
    noise, ignore : label or list of labels, optional
        In every run, each item with a label in `noise` is a cluster of its own, and one with a
        label in `ignore` was not seen. A -1 must be named in one of them, or else `noise` must be
        given without it, as `noise=[]` is, which says that it is a cluster.
    align, image : optional
        As for `Contingency`. With `align="id"`, Series of subsamples are joined by their indexes.
    data : data frame, optional
        A frame or an `AnnData`. The runs are then names of its columns, or patterns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Returns
    -------
    ndarray, Series or dict
        Labels from 0, by falling size, under the runs' index or ids if they have any. An item that
        no run labels gets -1 and, with `noise`, so does every item that ends up alone. Categorical
        Series give an ordered categorical.

    See Also
    --------
    cluster_stability, item_stability : Which parts of it to trust.

    Examples
    --------
    >>> runs = [[0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 1, 1, 1], [5, 5, 5, 7, 7, 7, 5]]
    >>> ps.consensus_labels(runs)
    array([1, 1, 1, 0, 0, 0, 0])
    """
    function, entry = "consensus_labels", find(measure)
    if entry is None or entry.name not in _OBJECTIVES or isinstance(measure, partial):
        raise invalid(function, "measure", "'ari' or 'vi'", measure)
    integer(1).or_none().check(function, "n_clusters", n_clusters)
    integer(1).check(function, "min_size", min_size)
    options = {"noise": noise, "ignore": ignore, "align": align, "image": image, "data": data}
    columns = _read(function, {}, labelings, options)
    runs, has_noise = encode(columns), any(x.noise for x in columns.request.policies.values())
    limits = n_clusters and min(n_clusters, _MOST_ITEMS), min(min_size, _MOST_ITEMS), has_noise
    with share_bar(progress) as report:
        labels = _partiscore.consensus_labels(runs, entry.better == "lower", limits, report)
    return _like_the_runs(labels, columns)


def _like_the_runs(labels: Array, columns: Columns) -> Any:
    sources = columns.request.sources
    series = [name for name in sources if is_series(sources[name])]
    if columns.places is None:
        found = columns.like_source(labels, next(iter(series or sources)))
    else:
        # No one run need have all the ids.
        parts = [columns.like_source(labels, name) for name in sources]
        if len(series) < len(sources):
            pairs = (part.items() if hasattr(part, "items") else enumerate(part) for part in parts)
            return {key: label for each in pairs for key, label in each}
        found = sys.modules["pandas"].concat(parts)
        found = found[~found.index.duplicated()]
    if not series:
        return found
    if is_category_type(sources[series[0]].dtype):
        least = int(labels.min())
        kind = sys.modules["pandas"].CategoricalDtype(np.arange(least, labels.max() + 1), True)
        found = as_categorical(found - least, kind)
    return found.rename("consensus")


@checks_keywords()
def cluster_stability(
    labels: Labels,
    labelings: Clusterings,
    *,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    unassigned: LabelOrList = -1,
    align: Align = None,
    image: bool = False,
    data: Data = None,
    progress: bool | None = None,
) -> Scoreboard:
    """Find how well each cluster recurs in many runs.

    In each run, a cluster has its best Jaccard index with any cluster there, on the items that
    both label. Runs that label none of its items are skipped.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    labels : array-like or dict
        The clustering to judge, such as a consensus.
    labelings, noise, ignore, align, image, data, progress
        As for `consensus_labels`.
    unassigned : label or list of labels, optional
        In `labels`, each item with this label is a cluster of its own, and gets no row.

    Returns
    -------
    Scoreboard
        A row for each `label`, in order: its `size`, its mean `jaccard`, and the shares of the runs
        in which it is `recovered` (above 0.75) and `dissolved` (0.5 or less).

    References
    ----------
    Hennig (2007). Cluster-wise assessment of cluster stability. Computational Statistics and Data
    Analysis 52.

    Examples
    --------
    >>> ps.cluster_stability([0, 0, 0, 1, 1], [[0, 0, 0, 1, 1], [0, 0, 0, 1, 2]])
    label  size  jaccard  recovered  dissolved
        0     3   1.0000     1.0000     0.0000
        1     2   0.7500     0.5000     0.5000
    """
    options = {"noise": noise, "ignore": ignore, "align": align, "image": image, "data": data}
    columns = _read("cluster_stability", {"labels": labels}, labelings, options, unassigned)
    own, *runs = encode_each(columns)
    with share_bar(progress) as report:
        scores = _partiscore.cluster_stability(own.labels, [run.labels for run in runs], report)
    order = own.axis.order()
    rows = order[own.treatments[order] == KEEP]
    sizes = own.labels.sizes().astype(np.int64)
    named = {"label": own.axis.values, "size": sizes, **dict(scores)}
    ways = {name: Score("lower" if name == "dissolved" else "higher", SHARE) for name, _ in scores}
    return Scoreboard({name: column[rows] for name, column in named.items()}, ways, ["label"])


@checks_keywords()
def item_stability(
    labels: Labels,
    labelings: Clusterings,
    *,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    unassigned: LabelOrList = -1,
    align: Align = None,
    image: bool = False,
    data: Data = None,
    progress: bool | None = None,
) -> Any:
    """Find how well each item keeps its company in many runs, up to 1.

    It is the mean of its `item_agreement` over the runs that label it.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    labels, labelings, noise, ignore, unassigned, align, image, data, progress
        As for `cluster_stability`.

    Returns
    -------
    ndarray, Series or dict
        In the shape of `labels`, or under its index or its ids. NaN where no run labels an item.

    Examples
    --------
    >>> ps.item_stability([0, 0, 0, 1, 1], [[0, 0, 0, 1, 1], [0, 0, 0, 1, 2]])
    array([1.  , 1.  , 1.  , 0.75, 0.75])
    """
    options = {"noise": noise, "ignore": ignore, "align": align, "image": image, "data": data}
    columns = _read("item_stability", {"labels": labels}, labelings, options, unassigned)
    own, *runs = encode(columns)
    with share_bar(progress) as report:
        return columns.like_source(_partiscore.item_stability(own, runs, report), "labels")


def _read(
    function: str,
    judged: Sources,
    labelings: Clusterings,
    options: Mapping[str, Any],
    unassigned: LabelOrList = None,
) -> Columns:
    runs = read_runs(labelings, function, "labelings", options["data"], judged.values()).sources
    return read_all(
        runs, {**options, "missing": "drop", "unassigned": unassigned}, function, judged
    )
