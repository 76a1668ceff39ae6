"""Which of my runs is best?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dispatch import count_batches
from partiscore._counting.summary import needing_cells, scores_in_engine
from partiscore._counting.sums import Union
from partiscore._counting.tables import Batch
from partiscore._inputs.axis import Axis
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.forms import Array, with_gaps
from partiscore._inputs.request import BY, Request
from partiscore._inputs.runs import read_runs
from partiscore._inputs.values import concatenate, narrowest
from partiscore._measures.naming import Chosen, Measures, choose_all, for_fractions
from partiscore._results.scoreboard import DEFAULT_MEASURES, Scoreboard, board_of
from partiscore._support.aliases import Clusterings, Data, Labels
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.progress import progress_bar

_FUNCTION = "compare_many"


class _Scored(NamedTuple):
    """Some predictions, with an entry for each group of each."""

    groups: Axis | None
    n_predictions: int
    is_fractional: bool
    n_samples: Array
    n_clusters: Array
    scores: dict[str, Array]


@checks_keywords(Options)
def compare_many(
    labels_true: Labels,
    predictions: Clusterings,
    measures: Measures = None,
    *,
    data: Data = None,
    by: Labels | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Score many clusterings against one truth, on all items or within each group.

    Read more in [Which is best?](best.md)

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
    data : data frame, optional
        A frame, an `AnnData`, a dict of columns, or a table in DuckDB, Spark or Ibis. The labels,
        `by` and `sample_weight` are then names of its columns. `predictions` is a name, a pattern
        such as "leiden_*", a list of those, or a dict from the name of each row to a column's.
        `by` may be a list of names, whose groups are tuples.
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
    chosen = choose_all(measures, _FUNCTION, DEFAULT_MEASURES)
    taken = [labels_true, by, options.get("sample_weight")]
    keys, named = read_runs(predictions, _FUNCTION, "predictions", data, taken)
    sources = {"labels_true": labels_true, **named, **({} if by is None else {BY: by})}
    request = Request.of(sources, {**options, "progress": progress, "data": data}, _FUNCTION)

    return score_predictions(request, keys, chosen, measures)


def score_predictions(
    request: Request, keys: list[Any], chosen: Mapping[str, Chosen], measures: Measures
) -> Scoreboard:
    """`keys` name the predictions, and `measures` is what `chosen` was made from."""
    scored: list[_Scored] = []
    with progress_bar(request.progress, len(keys), "run") as report:
        for some in _scored(request, chosen, measures):
            scored.append(some)
            report(sum(each.n_predictions for each in scored))
    if is_fractional := any(each.is_fractional for each in scored):
        chosen = for_fractions(chosen, measures)
    n_samples = np.concatenate([each.n_samples for each in scored])
    n_clusters = np.concatenate([each.n_clusters for each in scored])
    scores = [np.concatenate([each.scores[key] for each in scored]) for key in chosen]
    if not n_samples.any():
        raise no_items_error()
    for column in scores:
        column[n_samples == 0] = np.nan
    row_names = _row_names(keys, scored)
    columns = dict(row_names)
    columns["n_samples"] = n_samples if is_fractional else n_samples.astype(np.int64)
    columns["n_clusters"] = n_clusters.astype(np.int64)
    return board_of(columns, list(row_names), chosen, scores)


def _scored(
    request: Request, chosen: Mapping[str, Chosen], measures: Measures
) -> Iterator[_Scored]:
    specs, formulas = [x.entry.spec for x in chosen.values()], [x.formula for x in chosen.values()]
    keys = list(chosen)
    slow = [spec.name for spec in specs if spec.needs_cells]
    for part in request.each_prediction() if request.frame else [request]:
        if found := scores_in_engine(part, specs, formulas):
            summary, (totals, _, clusters, *scores) = found
            by_key = {key: x for key, x in zip(keys, scores, strict=True) if key in chosen}
            yield _Scored(summary.groups, 1, False, totals, clusters, by_key)
            continue
        for batch in count_batches(needing_cells(part, slow)):
            if is_fractional := any(each.table.fractional for each in batch.tables):
                chosen = for_fractions(chosen, measures)
            groups = None if batch.groups is None else batch.groups.take(batch.groups.order())
            totals, _, clusters, *scores = _score(batch, groups, chosen)
            facts = len(batch.tables), is_fractional
            yield _Scored(groups, *facts, totals, clusters, dict(zip(chosen, scores, strict=True)))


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


def _row_names(keys: list[Any], scored: list[_Scored]) -> dict[str, Array]:
    labels = [
        with_gaps(groups.values, groups.missing)
        for groups, n_predictions, *_ in scored
        if groups is not None
        for _ in range(n_predictions)
    ]
    if scored[0].groups is None:
        return {"prediction": narrowest(keys)}
    return {
        "prediction": narrowest(keys).repeat(list(map(len, labels))),
        "group": concatenate(labels or [np.zeros(0)]),
    }
