"""Refuses weights that have a second reading."""

from __future__ import annotations

import math
from collections.abc import Sequence

from partiscore._cli.messages import CommandError, shown
from partiscore._cli.reading.cleaning import Column
from partiscore._cli.reading.rows import Rows

_NAME_OF_TOTALS = r"^\(?([Aa]ll|(?i:sum|overall|subtotals?|(.* )?totals?))\)?:?$"
"""But not ALL, which is a leukaemia."""
_SHARES_OF_TOTALS = (1 / 2, 2 / 3)
"""Of all the weight: as a crosstab's margin has it, and as SQL's ROLLUP has."""


def check_weights(rows: Rows, weight: Column, labels: Sequence[Column]) -> None:
    _check_thousands(weight, "semicolons" in rows.file.layout)
    sums = f"arg_max({weight.key}, number), sum({weight.key}), count({weight.key})"
    last, total, n_weights = rows.workspace.first_row(f"SELECT {sums} FROM {rows.name}")
    if n_weights <= 2:
        return
    if last and math.isclose(2 * last, total):
        raise CommandError(
            f"the last row of {weight.title} adds up the others, as a row of totals does; "
            "remove it or, if it is a count, move it up"
        )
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


def _check_thousands(weight: Column, may_have_commas: bool) -> None:
    """Where decimals have a comma, 1.200 is twelve hundred. So is it beside a plain 300."""
    forms = weight.weight_forms
    is_doubtful = may_have_commas or {"padded", "whole"} <= forms.keys()
    if is_doubtful and "thousands" in forms and "fraction" not in forms:
        written = forms.get("padded", forms["thousands"])
        raise CommandError(
            f"{weight.title} has weights such as {written}, whose point may mark thousands; "
            f"write {written.replace('.', '')} or, if it is a fraction, {written}0"
        )
