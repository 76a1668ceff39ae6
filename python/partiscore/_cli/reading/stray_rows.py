"""Refuses a second header or a row of totals, which would be scored as an item."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence

from partiscore._cli.messages import CommandError, shown
from partiscore._cli.reading.cleaning import WHOLE, Column
from partiscore._cli.reading.rows import Rows

_NAME_OF_TOTALS = r"^\(?([Aa]ll|(?i:sum|overall|subtotals?|(.* )?totals?))\)?:?$"
"""But not ALL, which is a leukaemia."""
_SHARES_OF_TOTALS = (1 / 2, 2 / 3)
"""Of all the weight: as a crosstab's margin has it, and as SQL's ROLLUP has."""
_FEWEST_ADDED = 10
"""A label may be the sum of fewer others by chance."""


def check_for_second_header(rows: Rows, labels: Sequence[Column]) -> None:
    """As a row of types is: none of its labels recurs, and it has the only word among numbers."""
    doubtful = [x for x in labels if x.is_text and not x.is_whole and _has_word_on_top(rows, x)]
    if not doubtful or not all(rows.head[x.key][0].is_valid for x in labels):
        return
    words = (f"count_if(NOT regexp_matches({x.key}::VARCHAR, '{WHOLE}'))" for x in doubtful)
    n_words = rows.workspace.first_row(f"SELECT {', '.join(words)} FROM {rows.name}")
    if 1 not in n_words:
        return
    pairs = f"{rows.name} AS top, {rows.name} AS later WHERE top.number = 1"
    alike = " OR ".join(f"later.{x.key} = top.{x.key}" for x in labels)
    (n_alike,) = rows.workspace.first_row(f"SELECT count(*) FROM {pairs} AND ({alike})")
    if n_alike == 1:
        column = doubtful[n_words.index(1)]
        raise CommandError(
            f"the first row of {column.title} has {shown(rows.head[column.key][0].as_py())} above "
            "whole numbers, as a second header does; remove it or, if it is an item, move it down"
        )


def _has_word_on_top(rows: Rows, column: Column) -> bool:
    first, *others = rows.head[column.key].to_pylist()
    are_whole = [bool(re.match(WHOLE, x)) for x in (first, *others) if x is not None]
    return first is not None and are_whole[:3] == [False, True, True] and all(are_whole[1:])


def check_labels_for_totals(rows: Rows, labels: Sequence[Column]) -> None:
    """A spreadsheet adds up any column of numbers, under a name in any language."""
    doubtful = [x for x in labels if x.is_text and x.is_integer and _may_be_total(rows, x)]
    if not doubtful:
        return
    tests = (
        f"sum({x}) = 2 * arg_max({x}, number) AND count_if({x} > 0) > {_FEWEST_ADDED}"
        for x in (f"{column.key}::HUGEINT" for column in doubtful)
    )
    found = rows.workspace.first_row(f"SELECT {', '.join(tests)} FROM {rows.name}")
    for column in itertools.compress(doubtful, found):
        raise _last_row_adds_up(column, "an item")


def _may_be_total(rows: Rows, column: Column) -> bool:
    """Nearly every column is cleared by its last rows, which spares a pass over it."""
    *others, last = (int(x or 0) for x in rows.tail[column.key].to_pylist())
    return last >= max(sum(others), _FEWEST_ADDED)


def check_weights_for_totals(rows: Rows, weight: Column, labels: Sequence[Column]) -> None:
    sums = f"arg_max({weight.key}, number), sum({weight.key}), count({weight.key})"
    last, total, n_weights = rows.workspace.first_row(f"SELECT {sums} FROM {rows.name}")
    if n_weights <= 2:
        return
    if last and math.isclose(2 * last, total):
        raise _last_row_adds_up(weight, "a count")
    for column in (each for each in labels if not each.is_whole):
        label = f"{column.key}::VARCHAR"
        found = f"SELECT min({label}), sum({weight.key}) FROM {rows.name}"
        name, own = rows.workspace.first_row(
            f"{found} WHERE regexp_matches({label}, '{_NAME_OF_TOTALS}')"
        )
        if own and any(math.isclose(own, share * total) for share in _SHARES_OF_TOTALS):
            raise CommandError(
                f"the rows with {shown(name)} in {column.title} add up the others, as totals do; "
                "remove them or, if that is a label, rename it"
            )


def _last_row_adds_up(column: Column, other_reading: str) -> CommandError:
    return CommandError(
        f"the last row of {column.title} adds up the others, as a row of totals does; "
        f"remove it or, if it is {other_reading}, move it up"
    )
