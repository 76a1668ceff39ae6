"""The query that sums a table up by the sizes of its rows, columns and cells.

Three queries would read the source three times, and disagree if it is sampled. So each cell
becomes several rows, one for each kind of block that it lies in. Those are grouped into blocks,
and the blocks by their size.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from partiscore._counting.engine import GROUP, PRED, TRUE, Cells, first_that_holds, narwhals
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS
from partiscore._counting.spellings import watched_labels

ROWS, COLUMNS, CELLS, CROSSINGS = range(4)
"""The kinds of block, as the core numbers them. A crossing is a cell, by its larger line."""

MISSING, INFINITE, NOT_WHOLE = range(3, 6)
"""What a label can be besides KEEP, SINGLETONS and DROP. The items of these are kept."""

F_UNIT = 2.0**24
"""A sum of shares is made of whole multiples of this, which is exact, and of a tiny rest."""


class Sums(NamedTuple):
    """Which sums are wanted besides the sizes."""

    most: bool = False
    squares: bool = False
    best_f: bool = False
    crossings: bool = False
    absent: tuple[bool, bool] = (False, False)
    """For each side, whether a missing label means that it lacks the item."""


def summary_query(cells: Cells, sums: Sums) -> Any:
    """Rows of `kind`, `size` and `copies`, the wanted sums, and the rule of each side.

    The rows of cells cover all items, the dropped ones too, and have the `worst` weight and the
    watched labels. The other kinds cover only the items that are kept.
    """
    nw = narwhals()
    col, kind = nw.col, nw.col("kind")
    groups = [GROUP] * (GROUP in cells.arguments)
    terms = _with_terms(cells, sums, groups)
    # Narwhals takes a list of nothing but constants for an aggregate.
    kinds = [col(f"{TRUE}_rule").clip(ROWS, ROWS), nw.lit(COLUMNS), nw.lit(CELLS)]
    kinds += [nw.lit(CROSSINGS)] * sums.crossings
    spread = terms.with_columns(kind=nw.list(*(each.cast(nw.Int16) for each in kinds)))
    spread = spread.explode("kind", empty_as_null=False, keep_nulls=False)

    is_cell, keys, watched = kind == CELLS, {}, {}
    for side, other, own, across in ((TRUE, PRED, ROWS, COLUMNS), (PRED, TRUE, COLUMNS, ROWS)):
        is_named = kind == own
        if sums.best_f and own == COLUMNS:
            # The singletons of one label differ in their F-measures, by the cluster they are in.
            is_named |= (kind == across) & (col(f"{other}_rule") == SINGLETONS)
        policy = cells.request.policies[cells.arguments[side]]
        labels = [*watched_labels(policy.noise), *watched_labels(policy.ignore)]
        if (is_watched := cells.is_among(side, labels)) is not None:
            is_named |= is_cell & is_watched
            watched[side] = nw.when(is_cell).then(col(side))
        keys[side] = nw.when(is_named).then(col(side))
        keys[f"{side}_rule"] = first_that_holds(
            [(is_cell | (kind == own), col(f"{side}_rule"))], KEEP
        )
    is_crossing = (kind == CROSSINGS) if sums.crossings else None
    keys["key"] = first_that_holds([(is_cell, col("n")), (is_crossing, col("larger"))], 0.0)
    worst = ["worst"] * (cells.request.weights_name is not None)
    blocks = (
        spread.filter(is_cell | col("is_kept"))
        .with_columns(**keys, n=first_that_holds([(is_cell, 1.0)], col("n")))
        .group_by("kind", *groups, *keys)
        .agg(
            *(col(name).sum() for name in _present(terms, "n shared squares same")),
            *(col(name).max() for name in _present(terms, "most best_f worst")),
        )
    )
    return _by_size(blocks, sums, [*groups, *worst], watched)


def _present(query: Any, names: str) -> list[str]:
    return [name for name in names.split() if name in query.columns]


def _rule(cells: Cells, side: str) -> Any:
    nw, policy = narwhals(), cells.request.policies[cells.arguments[side]]
    label, is_float = nw.col(side), cells.types[side].is_float()
    of_missing = {"drop": DROP, "singletons": SINGLETONS}.get(policy.missing, MISSING)
    choices = [
        (label.is_null(), of_missing),
        (~label.is_finite() if is_float else None, INFINITE),
        (cells.is_among(side, policy.ignore), DROP),
        (cells.is_among(side, policy.noise), SINGLETONS),
        # Past this every float is whole, and some engines round through integers.
        (
            (label.clip(-(2.0**52), 2.0**52).floor() != label.clip(-(2.0**52), 2.0**52))
            if is_float
            else None,
            NOT_WHOLE,
        ),
    ]
    return first_that_holds(choices, KEEP).cast(nw.Int16)


def _with_terms(cells: Cells, sums: Sums, groups: list[str]) -> Any:
    """What each cell adds to the sums. Among singletons, a cell of n items is n cells of one."""
    nw = narwhals()
    n, rules = nw.col("n"), [nw.col(f"{side}_rule") for side in (TRUE, PRED)]
    frame = cells.frame.with_columns(
        **{f"{side}_rule": _rule(cells, side) for side in (TRUE, PRED)}
    )
    is_kept = (rules[0] != DROP) & (rules[1] != DROP) & (n > 0)
    count = first_that_holds([((rules[0] == SINGLETONS) | (rules[1] == SINGLETONS), 1.0)], n)
    lacks = [
        (rule == MISSING, 0.0)
        for rule, is_meant in zip(rules, sums.absent, strict=True)
        if is_meant
    ]
    shared = first_that_holds(lacks, n)
    terms = {"is_kept": is_kept}
    if lacks:
        terms["shared"] = shared
    if sums.most:
        terms["most"] = count
    if sums.squares or sums.crossings:
        terms["squares"] = shared * count
    if sums.best_f or sums.crossings:
        frame = frame.with_columns(kept=first_that_holds([(is_kept, n)], 0.0))
        frame = frame.with_columns(
            a=nw.col("kept").sum().over(*groups, TRUE), b=nw.col("kept").sum().over(*groups, PRED)
        )
        a, b = (
            first_that_holds([(rule == SINGLETONS, 1.0)], nw.col(x))
            for rule, x in zip(rules, "ab", strict=True)
        )
        if sums.best_f:
            terms["best_f"] = 2 * F_UNIT * count / (a + b).clip(1.0)
        if sums.crossings:
            terms["larger"] = nw.max_horizontal(a, b)
            terms["same"] = first_that_holds(
                [((a == count) & (b == count) & (shared > 0), n / count)], 0.0
            )
    return frame.with_columns(**terms)


def _by_size(blocks: Any, sums: Sums, keys: list[str], watched: Mapping[str, Any]) -> Any:
    nw = narwhals()
    col, n = nw.col, nw.col("n")
    rules = [f"{TRUE}_rule", f"{PRED}_rule"]
    is_line = col("kind") < CELLS
    is_apart = is_line & ((col(rules[0]) == SINGLETONS) | (col(rules[1]) == SINGLETONS))
    copies = first_that_holds([(is_line & ~is_apart, 1.0)], n)
    sizes = {"size": first_that_holds([(is_apart, 1.0), (is_line, n)], col("key")), **watched}
    totals = {"copies": copies, **{x: col(x) for x in _present(blocks, "squares same")}}
    if any(sums.absent):
        # One block then stands for singletons of which only some are shared.
        sizes["shared"] = first_that_holds([(is_line & ~is_apart, col("shared"))], 0.0)
        totals["shared_singletons"] = first_that_holds([(is_apart, col("shared"))], 0.0)
    if sums.most:
        totals["most"] = col("most") * copies
    if sums.best_f:
        totals["whole_f"] = col("best_f").floor() * copies
        totals["rest_f"] = (col("best_f") - col("best_f").floor()) * copies
    grouped = blocks.with_columns(**sizes, **totals).group_by("kind", *rules, *keys, *sizes)
    return grouped.agg(*(col(name).sum() for name in totals))
