"""The bare command: `compare_many` on tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, say
from partiscore._cli.reading.rows import Workspace
from partiscore._cli.reading.tables import Paired, read_tables
from partiscore._cli.report import start_report, write_table_report
from partiscore._measures.naming import choose, choose_all
from partiscore._results.scoreboard import (
    DEFAULT_MEASURES,
    in_natural_order,
    joined,
    scores_of,
    with_columns,
)
from partiscore._results.scores import Score

_COUNTS = ("n_samples", "n_clusters")
_LEAST_UNITS = 5


def run(arguments: Arguments) -> Outcome:
    if arguments.across_groups and (arguments.interval or not arguments.by):
        raise CommandError("--across-groups needs --by, and has its own bounds, so no --interval")
    measures = _measures(arguments)
    start_report(arguments)
    with Workspace(arguments.max_memory) as workspace:
        tables, what_was_read = read_tables(workspace, arguments)
        boards = [_score(each, measures, arguments) for each in tables]
        board = in_natural_order(joined(boards), "group")
        totals, dropped = [each.n_items() for each in tables], []
        for total, each, own in zip(totals, tables, boards, strict=True):
            dropped += list(total - own["n_samples"].reshape(len(each.predictions), -1).sum(1))
        what_was_read += f": {_span(totals)} items, {_span(dropped)} dropped"
        what_was_read += "".join(each.items.note for each in tables)
        failures = Outcome.of(board, arguments.require).failures
        if arguments.report is not None:
            write_table_report(arguments, what_was_read, tables, board)
    if arguments.across_groups:
        with in_own_words():
            board = board.across_groups([key for key, x in scores_of(board).items() if x.better])
    say(what_was_read)
    return Outcome(board, failures)


def _measures(arguments: Arguments) -> Any:
    """Those that are named, and those that a requirement reads."""
    added = []
    with in_own_words():
        chosen = choose_all(arguments.named_measures, "partiscore", DEFAULT_MEASURES)
        for name, _, _ in arguments.require:
            stem = re.sub("_(low|high)$", "", name)
            if stem != name and not arguments.interval:
                raise CommandError(f"--require: {name} needs --interval")
            if name not in _COUNTS:
                added.append(choose(stem, "partiscore", "require").entry.name)
    return arguments.named_measures if set(added) <= set(chosen) else [*chosen, *added]


def _score(table: Paired, measures: Any, arguments: Arguments) -> ps.Scoreboard:
    by: Any = table.by if len(table.by) > 1 else next(iter(table.by), None)
    with in_own_words(table.titles(*table.predictions), table.items.note):
        board = ps.compare_many(
            "true", table.predictions, measures, data=table.items.data, by=by, **table.options
        )
    return _with_bounds(table, board) if arguments.interval else board


def _with_bounds(table: Paired, board: ps.Scoreboard) -> ps.Scoreboard:
    if board["n_samples"].dtype.kind == "f":
        raise CommandError(
            f"--interval needs whole weights, but {table.columns['weight']} has fractions"
        )
    if table.is_image:
        raise CommandError("--interval takes items to be independent, which pixels are not")
    scores, n_rows = dict(scores_of(board)), board["n_samples"].size
    names = zip(
        board["prediction"], board.get("group", np.full(n_rows, None)).tolist(), strict=True
    )
    rows = {name: row for row, name in enumerate(names) if board["n_samples"][row] >= _LEAST_UNITS}
    if not rows:
        raise CommandError(f"--interval needs at least {_LEAST_UNITS} items")
    bounds = {f"{key}_{end}": np.full(n_rows, np.nan) for key in scores for end in ("low", "high")}
    for prediction in table.predictions:
        for group, given in table.groups(prediction):
            if (row := rows.get((prediction, group))) is not None:
                counted = ps.Contingency(**given)
                for key in scores:
                    found = ps.confidence_interval(counted, measure=key)
                    bounds[f"{key}_low"][row], bounds[f"{key}_high"][row] = found.low, found.high
    details = dict.fromkeys(bounds, Score(None, is_detail=True))
    return with_columns(board, {**board, **bounds}, details)


def _span(amounts: Sequence[float]) -> str:
    ends = (f"{round(x, 6) + 0.0:,.15g}" for x in (min(amounts), max(amounts)))
    return " to ".join(dict.fromkeys(ends))
