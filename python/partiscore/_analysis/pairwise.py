"""Scores between many clusterings of the same items."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._counting.labelled import KEEP
from partiscore._counting.policy import FATE_OF_MISSING, check_finite, missing_error
from partiscore._inputs.containers import check_shapes, is_frame, read
from partiscore._inputs.items import check_indexes
from partiscore._inputs.labels import from_codes
from partiscore._measures.registry import look_up
from partiscore._partiscore import Labeling, Measure
from partiscore._support.extras import is_instance
from partiscore._support.options import BOOLEAN, MISSING, invalid
from partiscore._support.progress import progress_bar
from partiscore._table.contingency import Missing

_MISSING_ADVICE = "or the like); choose missing='drop', 'label' or 'singletons'"
_INDEX_ADVICE = "join them by id with pandas.concat(axis=1), or pair them in order with to_numpy()"


def pairwise_scores(
    labelings: Any,
    others: Any = None,
    *,
    measure: str = "ami",
    missing: Missing = "raise",
    progress: bool | None = None,
    **measure_options: Any,
) -> NDArray[np.float64]:
    """Score every pair of clusterings of the same items.

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        One clustering in each row of an array, or in each column of a data frame.
    others : the same kinds, optional
        The clusterings to score them against. By default, each other.
    measure : str
        The name of a single-number measure.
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

    Examples
    --------
    >>> ps.pairwise_scores([[0, 0, 1, 1], [0, 0, 1, 2]], measure="purity_score")
    array([[1.  , 1.  ],
           [0.75, 1.  ]])
    """
    function = "pairwise_scores"
    BOOLEAN.or_none().check(function, "progress", progress)
    entry = look_up(measure, function, "measure")
    formula = entry.with_options(**measure_options)
    rows = named_labelings(labelings, function, "labelings")
    cols = {} if others is None else named_labelings(others, function, "others")
    encoded, n_items = _encode_all({**rows, **cols}, function, missing)
    first, second = encoded[: len(rows)], encoded if others is None else encoded[len(rows) :]
    half = others is None and entry.is_symmetric(measure_options)
    return _matrix(first, second, "upper" if half else "all", formula, min(n_items, 1), progress)


def consensus_index(
    labelings: Any,
    *,
    measure: str | None = None,
    missing: Missing = "drop",
    **measure_options: Any,
) -> float:
    """The mean similarity over all pairs of clusterings. See Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    labelings : 2-D array, sequence, mapping or data frame
        At least two clusterings, as for `pairwise_scores`.
    measure : str, optional
        A symmetric similarity, best one that is corrected for chance. The default is AMI with
        `average_method="max"`.
    missing : {"drop", "raise", "label", "singletons"}
        With "drop", each pair is compared on the items that both label, at least two.
    **measure_options
        The options of the measure.

    Examples
    --------
    >>> ps.consensus_index([[0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 1, None]])
    1.0
    """
    formula = similarity(measure, measure_options, "consensus_index")
    named = named_labelings(labelings, "consensus_index", "labelings")
    if len(named) < 2:
        raise ValueError(f"labelings must hold at least 2 clusterings, but holds {len(named)}")
    return float(pair_scores(named, formula, "consensus_index", missing).mean())


def similarity(measure: str | None, options: Mapping[str, Any], function: str) -> Measure:
    """A measure that is fit for the consensus index."""
    if measure is None:
        measure, options = "ami", {"average_method": "max", **options}
    entry = look_up(measure, function, "measure")
    formula = entry.with_options(**options)
    if entry.better != "higher" or not entry.is_symmetric(options):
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


def named_labelings(labelings: Any, function: str, name: str) -> dict[str, Any]:
    """Each labeling under the name that an error would give it."""
    if is_instance(labelings, "pyarrow", "Table", "RecordBatch"):
        keyed = zip(labelings.column_names, labelings.columns, strict=True)
    elif isinstance(labelings, Mapping) or is_instance(labelings, "pandas", "DataFrame"):
        keyed = labelings.items()
    elif is_frame(labelings):
        keyed = zip(labelings.columns, labelings.get_columns(), strict=True)
    elif (
        isinstance(labelings, Iterable)
        and not isinstance(labelings, (str, bytes, set))
        and getattr(labelings, "ndim", None) != 0
    ):
        rows = np.asarray(labelings) if isinstance(labelings, np.matrix) else labelings
        return {f"{name}[{position}]": labels for position, labels in enumerate(rows)}
    else:
        raise invalid(function, name, "a 2-D array, a sequence, a mapping or a frame", labelings)
    # With the position, since the columns of a frame may share a name.
    return {f"{name}[{i}] ({key!r})": labels for i, (key, labels) in enumerate(keyed)}


def _encode_all(
    named: Mapping[str, Any], function: str, missing: str
) -> tuple[list[Labeling], int]:
    MISSING.check(function, "missing", missing)
    check_indexes(named, _INDEX_ADVICE)
    encoded, shapes = [], {}
    for name, source in named.items():
        labels, shapes[name] = read(source, name)
        labeling, keys = Labeling.encode(labels.column)
        if labels.may_be_real:
            check_finite(labels.decode(keys), name)
        gaps = labels.is_missing(keys)
        if gaps.any() and missing == "raise":
            raise missing_error(name, _MISSING_ADVICE)
        if np.count_nonzero(gaps) > 1:  # None and NaN, say, which must share a code
            codes, values, gaps = labels.factorize()
            labels = from_codes(np.where(gaps[codes], gaps.argmax(), codes), values, gaps)
            labeling, keys = Labeling.encode(labels.column)
            gaps = labels.is_missing(keys)
        if gaps.any() and FATE_OF_MISSING[missing] != KEEP:
            labeling.set_fate(int(gaps.argmax()), FATE_OF_MISSING[missing])
        encoded.append(labeling)
    if not encoded:
        return [], 0
    check_shapes(shapes)
    return encoded, len(labels.column)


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
