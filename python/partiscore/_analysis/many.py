"""Which of my runs is best?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._analysis.scoreboard import DEFAULT_MEASURES, Scoreboard, board_of
from partiscore._counting.dispatch import doubts_of
from partiscore._counting.labelled import Axis
from partiscore._counting.many import BY, Batch, count_batches
from partiscore._counting.policy import both_policies
from partiscore._counting.sums import Union
from partiscore._inputs.door import WITH_OPTIONS, Request
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labelings import named_labelings
from partiscore._inputs.suspects import Doubts
from partiscore._inputs.values import concatenate, narrowest
from partiscore._measures.naming import Chosen, Measures, choose_all, for_fractions
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.options import BOOLEAN, invalid
from partiscore._support.progress import progress_bar
from partiscore._table.contingency import NOTHING_LEFT
from partiscore._table.layout import line_order

_FUNCTION = "compare_many"


@checks_keywords(Options)
def compare_many(
    labels_true: Any,
    predictions: Any,
    measures: Measures = None,
    *,
    by: Any = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Score many clusterings against one truth, on all items or within each group.

    Parameters
    ----------
    labels_true : array-like or dict
        The true labels, which are read once.
    predictions : 2-D array, sequence, mapping or data frame
        One clustering in each row of an array, or in each column of a frame. A Dask frame is read
        in one pass.
    measures : list, dict or "all", optional
        As for `compare`. The default is ARI, AMI, homogeneity, completeness, V-measure, and pair
        precision, recall and F.
    by : array-like or dict, optional
        The group of each item, such as its batch. `missing` applies to it too: "drop" leaves out
        the items without a group, and "label" or "singletons" makes them the last group.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`.

    Returns
    -------
    Scoreboard
        A row for each prediction, and within it for each group, sorted. The columns are
        `prediction`, `group` (with `by`), `n_samples`, `n_clusters` and the measures. A row that
        has no items left scores NaN.

    See Also
    --------
    confidence_interval : Whether the difference between two runs is real.
    pairwise_scores : The runs against each other.

    Examples
    --------
    >>> runs = {"coarse": [0, 0, 0, 1], "fine": [0, 0, 1, 2]}
    >>> ps.compare_many(["a", "a", "b", "b"], runs, ["ari", "nmi"])
    prediction  n_samples  n_clusters     ari     nmi
    coarse              4           2  0.0000  0.3437
    fine                4           3  0.5714  0.8000
    """
    BOOLEAN.or_none().check(_FUNCTION, "progress", progress)
    chosen, policies = (
        choose_all(measures, _FUNCTION, DEFAULT_MEASURES),
        both_policies(options, _FUNCTION),
    )
    keys, named = named_labelings(predictions, _FUNCTION, "predictions")
    if not keys or any(map(np.isscalar, named.values())):
        raise invalid(
            _FUNCTION,
            "predictions",
            "a list or dict of clusterings; for one, use compare",
            predictions,
        )
    sources = {"labels_true": labels_true, **named, **({} if by is None else {BY: by})}
    request = Request.of(sources, WITH_OPTIONS, options.get("align"), options.get("sample_weight"))

    scored: list[tuple[Axis | None, list[Array]]] = []
    names, doubts, done = iter(named), Doubts(), 0
    with progress_bar(progress, len(keys), "run") as report:
        for batch in count_batches(request, policies, options.get("missing", "raise")):
            if is_fractional := batch.tables[0].table.fractional:
                chosen = for_fractions(chosen, measures)
            for table in batch.tables:
                doubts |= doubts_of(table, ["labels_true", next(names)]).about_one_table()
            groups = None if batch.groups is None else batch.groups.take(line_order(batch.groups))
            scored.append((groups, _score(batch, groups, chosen)))
            report(done := done + len(batch.tables))
    doubts.warn()

    n_samples, n_clusters, *scores = (
        np.concatenate(x) for x in zip(*(each[1] for each in scored), strict=True)
    )
    if batch.tables[0].had_items:
        if not n_samples.any():
            raise ValueError(NOTHING_LEFT)
        for column in scores:
            column[n_samples == 0] = np.nan
    columns = _row_names(keys, scored)
    columns["n_samples"] = n_samples if is_fractional else n_samples.astype(np.int64)
    columns["n_clusters"] = n_clusters.astype(np.int64)
    return board_of(columns, chosen, scores)


def _score(batch: Batch, groups: Axis | None, chosen: Mapping[str, Chosen]) -> list[Array]:
    rows = [table.axes[0] for table in batch.tables]
    group_of_row = np.zeros(sum(map(len, rows)), np.uint32)
    if groups is not None:
        codes = Union([groups, *(axis.within for axis in rows if axis.within is not None)]).keys
        position = np.zeros(codes.max(initial=0) + 1, np.uint32)
        position[codes[: len(groups)]] = np.arange(len(groups))
        group_of_row = position[codes[len(groups) :]]
    parts = np.split(group_of_row, np.cumsum([len(axis) for axis in rows[:-1]], dtype=int))
    tables = [(each.table, part) for each, part in zip(batch.tables, parts, strict=True)]
    formulas = [each.formula for each in chosen.values()]
    return _partiscore.score_groups(tables, 1 if groups is None else len(groups), formulas)


def _row_names(keys: list[Any], scored: list[tuple[Axis | None, list[Array]]]) -> dict[str, Array]:
    labels = [
        np.where(groups.missing, np.array(None), as_objects(groups.values))
        if groups.missing.any()
        else groups.values
        for groups, columns in scored
        if groups is not None
        for _ in range(columns[0].size // max(len(groups), 1))
    ]
    if scored[0][0] is None:
        return {"prediction": narrowest(keys)}
    return {
        "prediction": narrowest(keys)[: len(labels)].repeat(list(map(len, labels))),
        "group": concatenate(labels or [np.zeros(0)]),
    }
