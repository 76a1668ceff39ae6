"""Scores between many clusterings of the same items."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._counting.encoded import encode
from partiscore._counting.policy import Policy
from partiscore._inputs.door import WITH_MISSING, Request, enter
from partiscore._inputs.labelings import named_labelings
from partiscore._measures.naming import Named, choose
from partiscore._partiscore import Labeling, Measure
from partiscore._support.keywords import MeasureOptions, Missing, Unpack
from partiscore._support.options import BOOLEAN, MISSING, invalid
from partiscore._support.progress import progress_bar


def pairwise_scores(
    labelings: Any,
    others: Any = None,
    *,
    measure: Named = "ami",
    missing: Missing = "raise",
    progress: bool | None = None,
    **measure_options: Unpack[MeasureOptions],
) -> NDArray[np.float64]:
    """Score every pair of clusterings of the same items.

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
    rows = named_labelings(labelings, function, "labelings").sources
    cols = {} if others is None else named_labelings(others, function, "others").sources
    encoded, n_items = _encode_all({**rows, **cols}, function, missing)
    first, second = encoded[: len(rows)], encoded if others is None else encoded[len(rows) :]
    half = others is None and formula.symmetric
    return _matrix(first, second, "upper" if half else "all", formula, min(n_items, 1), progress)


def consensus_index(
    labelings: Any,
    *,
    measure: Named | None = None,
    missing: Missing = "drop",
    **measure_options: Unpack[MeasureOptions],
) -> float:
    """The mean similarity over all pairs of clusterings.

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        At least two clusterings, as for `pairwise_scores`.
    measure : str or callable, optional
        A symmetric similarity, best one that is corrected for chance. The default is AMI with
        `average_method="max"`.
    missing : {"drop", "raise", "label", "singletons"}
        With "drop", each pair is compared on the items that both label, at least two.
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
    named = named_labelings(labelings, "consensus_index", "labelings").sources
    if len(named) < 2:
        raise ValueError(f"labelings must hold at least 2 clusterings, but holds {len(named)}")
    return float(pair_scores(named, formula, "consensus_index", missing).mean())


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
    named: Mapping[str, Any], formula: Measure, function: str, missing: str
) -> NDArray[np.float64]:
    """The score of each unordered pair of different labelings."""
    encoded, _ = _encode_all(named, function, missing)
    matrix = _matrix(encoded, encoded, "strictly upper", formula, 2, progress=False)
    return np.extract(~np.tri(len(encoded), dtype=bool), matrix)


def _encode_all(
    named: Mapping[str, Any], function: str, missing: str
) -> tuple[list[Labeling], int]:
    MISSING.check(function, "missing", missing)
    if not named:
        return [], 0
    columns = enter(Request.of(named, WITH_MISSING))
    encoded = encode(columns, [Policy(missing=missing)] * len(named), WITH_MISSING)
    return [each.labeling for each in encoded], len(columns.labels[0].column)


def _matrix(
    rows: list[Labeling],
    cols: list[Labeling],
    entries: Literal["all", "upper", "strictly upper"],
    formula: Measure,
    least_overlap: int,
    progress: bool | None,
) -> NDArray[np.float64]:
    scores = np.zeros((len(rows), len(cols)))
    pairs = scores.size if entries == "all" else (scores.size + len(rows)) // 2
    with progress_bar(progress, pairs, "pair") as report:
        _partiscore.pairwise((rows, cols), entries, formula, least_overlap, scores.ravel(), report)
    return scores
