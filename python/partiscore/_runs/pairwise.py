"""Scores between many clusterings of the same items."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._counting.items import encode
from partiscore._inputs.runs import read_runs
from partiscore._measures.naming import Named, choose
from partiscore._partiscore import EncodedLabels, Measure
from partiscore._runs.reading import read_all
from partiscore._support.aliases import Clusterings, Data, LabelOrList
from partiscore._support.keywords import Align, MeasureOptions, Missing
from partiscore._support.options import BOOLEAN, invalid
from partiscore._support.progress import progress_bar


def pairwise_scores(
    labelings: Clusterings,
    others: Clusterings | None = None,
    *,
    measure: Named = "ami",
    missing: Missing = "raise",
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    align: Align = None,
    image: bool = False,
    data: Data = None,
    progress: bool | None = None,
    **measure_options: Unpack[MeasureOptions],
) -> NDArray[np.float64]:
    """Score every pair of clusterings of the same items.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        One clustering in each row of an array, or in each column of a data frame.
    others : the same kinds, optional
        The clusterings to score them against. By default, each other.
    measure : str or callable
        A single-number measure, named as for `compare`.
    missing : {"raise", "drop", "label", "singletons"}
        With "drop", each pair is compared on the items that both label.
    noise, ignore : label or list of labels, optional
        In every run, each item with a label in `noise` is a cluster of its own, and one with a
        label in `ignore` is left out of that run's comparisons.
    align, image : optional
        As for `Contingency`. With `align="id"`, Series of subsamples are joined by their indexes.
    data : data frame, optional
        A frame or an `AnnData`. The runs are then names of its columns, or patterns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **measure_options
        The options of the measure.

    Returns
    -------
    ndarray
        Entry `[i, j]` takes `labelings[i]` as the truth.

    See Also
    --------
    consensus_index : The mean of these scores.

    Examples
    --------
    >>> ps.pairwise_scores([[0, 0, 1, 1], [0, 0, 1, 2]], measure="purity_score")
    array([[1.  , 1.  ],
           [0.75, 1.  ]])
    """
    function = "pairwise_scores"
    BOOLEAN.or_none().check(function, "progress", progress)
    formula = choose(measure, function, "measure", **measure_options).formula
    rows = read_runs(labelings, function, "labelings", data, least=0).sources
    cols = {} if others is None else read_runs(others, function, "others", data, least=0).sources
    options = {
        "missing": missing,
        "noise": noise,
        "ignore": ignore,
        "align": align,
        "image": image,
        "data": data,
    }
    named = {**rows, **cols}
    encoded = encode(read_all(named, options, function, needs_rule=False)) if named else []
    first, second = encoded[: len(rows)], encoded if others is None else encoded[len(rows) :]
    half = others is None and formula.symmetric
    return _matrix(first, second, "upper" if half else "all", formula, 1, progress)


def consensus_index(
    labelings: Clusterings,
    *,
    measure: Named | None = None,
    missing: Missing = "drop",
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    align: Align = None,
    image: bool = False,
    data: Data = None,
    progress: bool | None = None,
    **measure_options: Unpack[MeasureOptions],
) -> float:
    """The mean similarity over all pairs of clusterings.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        At least two clusterings, as for `pairwise_scores`.
    measure : str or callable, optional
        A symmetric similarity, best one that is corrected for chance. The default is AMI with
        `average_method="max"`, which is lower than "ami", whose default is "arithmetic".
    missing : {"drop", "raise", "label", "singletons"}
        With "drop", each pair is compared on the items that both label, at least two.
    noise, ignore : label or list of labels, optional
        In every run, each item with a label in `noise` is a cluster of its own, and one with a
        label in `ignore` is left out of that run's comparisons.
    align, image : optional
        As for `Contingency`. With `align="id"`, Series of subsamples are joined by their indexes.
    data : data frame, optional
        A frame or an `AnnData`. The runs are then names of its columns, or patterns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **measure_options
        The options of the measure.

    Returns
    -------
    float
        The mean score.

    See Also
    --------
    select_n_clusters : Makes the clusterings too, and picks the most stable setting.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> ps.consensus_index([[0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 1, None]])
    1.0
    """
    formula = similarity(measure, measure_options, "consensus_index")
    named = read_runs(labelings, "consensus_index", "labelings", data, least=2).sources
    options = {
        "missing": missing,
        "noise": noise,
        "ignore": ignore,
        "align": align,
        "image": image,
        "data": data,
    }
    encoded = encode(read_all(named, options, "consensus_index"))
    return float(pair_scores(encoded, formula, progress).mean())


def similarity(measure: Named | None, options: Mapping[str, Any], function: str) -> Measure:
    """A measure that is fit for the consensus index."""
    if measure is None:
        measure, options = "ami", {"average_method": "max", **options}
    entry, _, formula = choose(measure, function, "measure", **options)
    if entry.better != "higher" or not formula.symmetric:
        rule = "a symmetric similarity such as 'ami' or 'ari', not a distance or an asymmetric one"
        raise invalid(function, "measure", rule, measure)
    return formula


def pair_scores(
    encoded: list[EncodedLabels], formula: Measure, progress: bool | None = False
) -> NDArray[np.float64]:
    """The score of each unordered pair of different labelings."""
    matrix = _matrix(encoded, encoded, "strictly upper", formula, 2, progress)
    return np.extract(~np.tri(len(encoded), dtype=bool), matrix)


def _matrix(
    rows: list[EncodedLabels],
    cols: list[EncodedLabels],
    entries: Literal["all", "upper", "strictly upper"],
    formula: Measure,
    least_overlap: int,
    progress: bool | None,
) -> NDArray[np.float64]:
    scores = np.zeros((len(rows), len(cols)))
    diagonal = len(rows) if entries == "upper" else -len(rows)
    pairs = scores.size if entries == "all" else (scores.size + diagonal) // 2
    with progress_bar(progress, pairs, "pair") as report:
        _partiscore.pairwise((rows, cols), entries, formula, least_overlap, scores.ravel(), report)
    return scores
