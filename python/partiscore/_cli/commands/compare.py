"""The bare command: `compare_many` on tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, say, say_warning
from partiscore._cli.reading.labels import never_repeats
from partiscore._cli.reading.pairs import Paired, in_natural_order, read_pairs
from partiscore._cli.reading.tables import connect
from partiscore._cli.report import check_report, write_report
from partiscore._inputs.forms import Array, as_objects
from partiscore._measures.naming import choose, choose_all
from partiscore._results.scoreboard import (
    DEFAULT_MEASURES,
    Scoreboard,
    directions,
    stacked,
    with_columns,
)
from partiscore._scoring.many import compare_many
from partiscore._support.progress import progress_bar
from partiscore._support.warn import warn
from partiscore._table.contingency import Contingency
from partiscore._uncertainty.interval import confidence_interval

_COUNTS = ("n_samples", "n_clusters")
_LEAST_UNITS = 5
_MOST_FETCHED = 1 << 21
"""So few rows are scored in memory faster than a summary of them is planned and made."""


def run(arguments: Arguments) -> Outcome:
    with in_own_words({}):
        measures, gated = _measures(arguments)
    if arguments.report is not None:
        check_report(arguments.report, arguments.files)
    with connect(arguments) as database:
        pairs, what_was_read = read_pairs(database, arguments)
        boards = []
        with progress_bar(None, len(pairs), "run") as show:
            for pair in pairs:
                boards.append(_score(database, pair, measures, arguments.interval))
                show(len(boards))
        board = stacked(boards, "prediction", [pair.name for pair in pairs])
        totals = [pair.n_items for pair in pairs]
        dropped = [n - each["n_samples"].sum() for n, each in zip(totals, boards, strict=True)]
        what_was_read += f": {_span(totals)} items, {_span(dropped)} dropped"
        say(what_was_read)
        if arguments.report is not None:
            write_report(arguments, what_was_read, pairs, boards)
    failures = []
    for requirement, key in zip(arguments.require, gated, strict=True):
        if key not in board:
            raise CommandError(f"--require: {requirement.name} needs whole weights")
        failures += requirement.failures(board, key)
    return Outcome(board, failures)


def _measures(arguments: Arguments) -> tuple[Any, list[str]]:
    """What to compute, and the column that each requirement reads."""
    named = "all" if arguments.measures == ["all"] else arguments.measures
    chosen, gated, added = choose_all(named, "partiscore", DEFAULT_MEASURES), [], []
    for name, _, _ in arguments.require:
        stem = re.sub("_(low|high)$", "", name)
        if stem != name and not arguments.interval:
            raise CommandError(f"--require: {name} needs --interval")
        key = name if name in _COUNTS else choose(stem, "partiscore", "--require").entry.name
        gated.append(key + name[len(stem) :])
        added += [key] * (key not in (*_COUNTS, *chosen))
    return [*chosen, *added] if added else named, gated


def _score(database: Any, pair: Paired, measures: Any, has_interval: bool) -> Scoreboard:
    by = "by" if "by" in pair.columns else None
    with in_own_words(pair.titles):
        data = pair.fetch() if pair.n_rows <= _MOST_FETCHED else pair.data
        board = compare_many(
            "true", ["pred"], measures, data=data, by=by, progress=False, **pair.options
        )
        if has_interval:
            board = with_columns(board, {**board, **_bounds(pair, board)})
    sides = pair.columns["true"], pair.columns["pred"]
    if (board["n_clusters"] == board["n_samples"]).all() and all(
        never_repeats(database, x) for x in sides
    ):
        say_warning(
            f"no label repeats in {sides[0].title} or in {sides[1].title}, so they look like ids; "
            "name the labels with --true and --pred, and the ids with --id"
        )
    if by is None:
        return board
    groups = as_objects(board["group"]).tolist()
    row_of = {group: row for row, group in enumerate(groups)}
    order = [row_of[group] for group in in_natural_order(groups)]
    return with_columns(board, {key: column[order] for key, column in board.items()})


def _bounds(pair: Paired, board: Scoreboard) -> dict[str, Array]:
    if board["n_samples"].dtype.kind == "f":
        raise CommandError(
            f"--interval needs whole weights, but {pair.columns['weight'].title} has fractions"
        )
    groups, keys = pair.groups(), list(directions(board))
    bounds = np.full((len(keys), 2, board["n_samples"].size), np.nan)
    for row, group in enumerate(as_objects(board["group"]) if "group" in board else [None]):
        if board["n_samples"][row] < _LEAST_UNITS:
            warn(
                f"an interval needs {_LEAST_UNITS} items, so the bounds of fewer are NaN",
                RuntimeWarning,
            )
            continue
        options = {**pair.options, "sample_weight": "weight"}
        table = Contingency("true", "pred", data=groups[group], **options)
        for index, key in enumerate(keys):
            bounds[index, :, row] = confidence_interval(table, measure=key)[1:3]
    names = [f"{key}_{end}" for key in keys for end in ("low", "high")]
    return dict(zip(names, bounds.reshape(len(names), -1), strict=True))


def _span(amounts: Sequence[float]) -> str:
    ends = (f"{round(x, 6) + 0.0:,.15g}" for x in (min(amounts), max(amounts)))
    return " to ".join(dict.fromkeys(ends))
