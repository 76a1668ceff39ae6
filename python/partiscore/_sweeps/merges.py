"""Scores a run of merges, for the cuts of a tree or the thresholds on pairs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._counting.items import encode
from partiscore._inputs.columns import Columns
from partiscore._inputs.containers import not_flat
from partiscore._inputs.counts import blaming, read_scores
from partiscore._inputs.forms import Array
from partiscore._measures.naming import Chosen, Measures, choose_all, for_fractions
from partiscore._partiscore import Merges, Sample, Truth
from partiscore._results.scoreboard import DEFAULT_MEASURES, Scoreboard, board_of
from partiscore._support.errors import ArgumentError
from partiscore._support.progress import share_bar

_ESTIMATED = ["pair_precision_score", "pair_recall_score", "pair_f_score"]


def choose_for_sample(measures: Measures, function: str) -> dict[str, Chosen]:
    chosen = choose_all(None if measures == "all" else measures, function, _ESTIMATED)
    for key, each in chosen.items():
        if each.entry.name not in _ESTIMATED or each.options:
            way_out = f"name only {', '.join(_ESTIMATED)}, without options"
            raise ArgumentError.of(
                "measures", f"has {key!r}, which a sample does not give", way_out
            )
    return chosen


def choose_for_sweep(
    measures: Measures, function: str, option: str, rows: object
) -> dict[str, Chosen]:
    chosen = choose_all(measures, function, DEFAULT_MEASURES)
    slow = [each.entry.name for each in chosen.values() if not each.entry.spec.has_running_update]
    if slow and rows is None:
        problem = "has no running update, and needs a fresh count for each row"
        raise ArgumentError.of(slow[0], problem, f"list the rows that you want in {option}=")
    return chosen


def listed_rows(given: Any, name: str) -> Array:
    values = read_scores([given] if np.isscalar(given) else given, name)
    if np.isnan(values).any():
        raise ArgumentError.of(name, f"is NaN or missing at position {np.isnan(values).argmax()}")
    return values


def truth_of(columns: Columns) -> Truth:
    if len(columns.shape) > 1:
        raise not_flat("labels_true", columns.shape)
    (encoded,) = encode(columns)
    with blaming("sample_weight"):
        return Truth(encoded, columns.weights)


def sweep(
    truth: Truth | Sample,
    merges: Merges,
    made: Array,
    rows: Mapping[str, Array],
    chosen: Mapping[str, Chosen],
    measures: Measures,
    progress: bool | None,
) -> Scoreboard:
    """Rows with the same merges are scored once."""
    is_stop = np.zeros(made.max(initial=0) + 1, bool)
    is_stop[made] = True
    stops = np.flatnonzero(is_stop).astype(np.uint32)
    if isinstance(truth, Sample):
        found = dict(zip(_ESTIMATED, merges.sweep_sample(truth, stops), strict=True))
        scores = [found[each.entry.name] for each in chosen.values()]
    else:
        chosen = for_fractions(chosen, measures) if truth.fractional else chosen
        with share_bar(progress) as report:
            scores = merges.sweep(truth, stops, [each.formula for each in chosen.values()], report)
    if not np.array_equal(stops, made):
        stop_of_row = (is_stop.cumsum() - 1)[made]
        scores = [column[stop_of_row] for column in scores]
    return board_of(rows, list(rows)[:1], chosen, scores)
