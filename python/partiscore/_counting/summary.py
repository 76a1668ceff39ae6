"""Fetches a summary, refuses what one table in memory would, and hands the rest to the core."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.engine import (
    FRACTION,
    INFINITE,
    MINUS_ONE,
    MISSING,
    NOT_WHOLE,
    PRED,
    TRUE,
    Cells,
)
from partiscore._counting.labelled import DROP, SINGLETONS
from partiscore._counting.summary_query import CELLS, F_UNIT, Sums, summary_query
from partiscore._counting.tables import missing_error
from partiscore._inputs.axis import Axis
from partiscore._inputs.combined import combined
from partiscore._inputs.containers import read
from partiscore._inputs.contract import (
    check_finite,
    fraction_error,
    infinite_error,
    minus_one_error,
)
from partiscore._inputs.forms import Array
from partiscore._inputs.order import inverse
from partiscore._inputs.request import BY, Request
from partiscore._inputs.values import Mask
from partiscore._partiscore import Measure, NeedsCellsError, Spec, Summaries

_ABSENT = 4
"""Added to the kind of a line, this marks the items that its side lacks."""


class Summary(NamedTuple):
    """Of one prediction."""

    parts: Summaries
    groups: Axis | None
    """In order."""
    n_dropped: int


def scores_in_engine(
    request: Request, specs: Sequence[Spec], formulas: Sequence[Measure]
) -> tuple[Summary, list[Array]] | None:
    """For each group its items, classes, clusters and scores; or None if the cells are needed."""
    if not request.frame or any(spec.needs_cells for spec in specs):
        return None
    crossings = any(spec.needs_crossings for spec in specs)
    most, squares = any(x.needs_majority for x in specs), any(x.needs_bcubed for x in specs)
    try:
        summary = summarise(request, Sums(most, squares, crossings, crossings))
        return summary, summary.parts.scores(formulas)
    except NeedsCellsError:
        return None


def summarise(request: Request, sums: Sums) -> Summary:
    """Raises `NeedsCellsError` if some weights are fractions."""
    cells = Cells.of(request)
    found = cells.fetch(summary_query(cells, sums))
    names = found.columns if isinstance(found.columns[0], str) else found.column_names
    numbers = {x: np.array(found[x].to_numpy(), float) for x in names if x not in cells.arguments}
    kind, size = numbers["kind"].astype(int), numbers["size"]
    rules = [numbers[f"{side}_rule"] for side in (TRUE, PRED)]
    is_cell = kind == CELLS
    if (worst := numbers.get("worst")) is not None:
        is_fractional = FRACTION in worst
        total = 0 if is_fractional else _n_items(numbers, is_cell)
        cells.check_weights(worst, total)
        if is_fractional:
            raise NeedsCellsError

    groups, group_of = _groups(cells, found, kind.size)
    is_kept = (rules[0] != DROP) & (rules[1] != DROP) & (size > 0)
    if groups is not None and request.policies[BY].missing == "drop":
        is_kept &= group_of < len(groups)
    for side, rule in zip((TRUE, PRED), rules, strict=True):
        name, policy = cells.arguments[side], request.policies[cells.arguments[side]]
        if INFINITE in rule[size > 0]:
            raise infinite_error(name)
        if policy.missing == "raise" and MISSING in rule[is_kept]:
            raise missing_error(name, request)
        if NOT_WHOLE in rule[is_kept]:
            raise fraction_error(name)
        if MINUS_ONE in rule[is_kept]:
            raise minus_one_error(name, policy)
    if groups is not None and (group_of[is_kept] == len(groups)).any():
        raise missing_error(BY, request)

    n_dropped = _n_items(numbers, is_cell & ~is_kept)
    rows = np.flatnonzero(is_kept)
    parts = _parts({name: x[rows] for name, x in numbers.items()}, group_of[rows], groups, sums)
    return Summary(parts, groups, n_dropped)


def _n_items(numbers: Mapping[str, Array], rows: Mask) -> int:
    pairs = zip(numbers["size"][rows].tolist(), numbers["copies"][rows].tolist(), strict=True)
    return sum(int(size) * int(copies) for size, copies in pairs)


def _groups(cells: Cells, found: Any, n_rows: int) -> tuple[Axis | None, Array]:
    """The groups in order, and that of each row. A gap that is no group comes after them all."""
    if not cells.groups:
        return None, np.zeros(n_rows, int)
    parts = [read(found[column], cells.arguments[column])[0] for column in cells.groups]
    labels = combined(parts) if cells.request.by_parts else parts[0]
    codes, keys = labels.column.encode()
    check_finite(axis := Axis.of(labels, keys), BY)
    order = axis.order()
    is_no_group = axis.missing.any() and cells.request.policies[BY].missing in ("raise", "drop")
    return axis.take(order[:-1] if is_no_group else order), inverse(order)[codes]


def _parts(
    numbers: dict[str, Array], group_of: Array, groups: Axis | None, sums: Sums
) -> Summaries:
    kind, size, copies = numbers["kind"].astype(int), numbers["size"], numbers["copies"]
    rules, is_cell = [numbers[f"{side}_rule"] for side in (TRUE, PRED)], kind == CELLS
    is_apart = (rules[0] == SINGLETONS) | (rules[1] == SINGLETONS)
    size, copies = np.where(is_cell & is_apart, [np.ones_like(size), size * copies], [size, copies])
    lacks = [
        (rule == MISSING) & is_meant for rule, is_meant in zip(rules, sums.absent, strict=True)
    ]
    shared = np.where(is_cell, size * ~(lacks[0] | lacks[1]), numbers.get("shared", size))
    kind += _ABSENT * ((lacks[0] | lacks[1]) & (kind < CELLS))
    zeros = np.zeros(kind.size)
    fields = {name: numbers.get(name, zeros) for name in ("most", "squares", "same")}
    fields |= {"size": size, "copies": copies, "shared": shared}
    fields["best_f"] = (numbers.get("whole_f", zeros) + numbers.get("rest_f", zeros)) / F_UNIT
    if (singles := numbers.get("shared_singletons")) is not None:
        # Those singletons that are shared become a part of their own.
        rows = np.flatnonzero(singles)
        extra: dict[str, Any] = {"size": 1.0, "shared": 1.0, "copies": singles[rows]}
        fields["copies"] = copies - singles
        fields = {
            name: np.append(x, zeros[rows] + extra.get(name, 0.0)) for name, x in fields.items()
        }
        kind, group_of = np.append(kind, kind[rows]), np.append(group_of, group_of[rows])
    order = np.argsort(group_of, kind="stable")
    ends = np.bincount(group_of, minlength=1 if groups is None else len(groups)).cumsum()
    fields = {name: x[order] for name, x in fields.items()}
    return Summaries(ends.tolist(), kind=kind[order].tolist(), **fields)


def needing_cells(request: Request, names: Sequence[str]) -> Request:
    """The request, with a way out of too many cells that names the measures which need them."""
    way_out = (
        f"leave out {', '.join(names)}, which cannot be computed from a summary"
        if names
        else "round the weights if some are fractions; else the two sides are all but "
        "independent, so leave out the measures that are made of mutual information"
    )
    return request._replace(for_many_cells=way_out)
