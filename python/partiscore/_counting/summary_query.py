"""The query that sums a table up by the sizes of its rows, columns and cells.

Three queries would read the source three times, and disagree if it is sampled. So each cell
becomes several rows, one for each kind of block that it lies in. Those are grouped into blocks,
and the blocks by their size.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from partiscore._counting.engine import MISSING, PRED, TRUE, Cells
from partiscore._counting.expressions import first_that_holds, narwhals
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS

ROWS, COLUMNS, CELLS, CROSSINGS = range(4)
"""The kinds of block, as the core numbers them. A crossing is a cell, by its larger line."""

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

    The rows of cells cover all items, the dropped ones too, and have the `worst` weight. The other
    kinds cover only the items that are kept.
    """
    nw = narwhals()
    col, kind = nw.col, nw.col("kind")
    terms = _with_terms(cells, sums)
    n_kinds = (CROSSINGS if sums.crossings else CELLS) + 1
    spread = nw.from_native(cells.engine.repeat(terms.to_native(), n_kinds))

    is_cell, keys = kind == CELLS, {}
    for side, other, own, across in ((TRUE, PRED, ROWS, COLUMNS), (PRED, TRUE, COLUMNS, ROWS)):
        is_named = kind == own
        if sums.best_f and own == COLUMNS:
            # The singletons of one label differ in their F-measures, by the cluster they are in.
            is_named |= (kind == across) & (col(f"{other}_rule") == SINGLETONS)
        keys[side] = nw.when(is_named).then(col(side))
        keys[f"{side}_rule"] = first_that_holds(
            [(is_cell | (kind == own), col(f"{side}_rule"))], KEEP
        )
    is_crossing = (kind == CROSSINGS) if sums.crossings else None
    keys["key"] = first_that_holds([(is_cell, col("n")), (is_crossing, col("larger"))], 0.0)
    blocks = (
        spread.filter(is_cell | _is_kept())
        .with_columns(**keys, n=first_that_holds([(is_cell, 1.0)], col("n")))
        .group_by("kind", *cells.groups, *keys)
        .agg(
            *(col(name).sum() for name in _present(terms, "n shared squares same")),
            *(col(name).max() for name in _present(terms, "most best_f worst")),
        )
    )
    by_size = _by_size(blocks, sums, [*cells.groups, *_present(terms, "worst")])
    return cells.in_one_spelling(by_size, cells.groups)


def _present(query: Any, names: str) -> list[str]:
    return [name for name in names.split() if name in query.columns]


def _is_kept() -> Any:
    col = narwhals().col
    return (col(f"{TRUE}_rule") != DROP) & (col(f"{PRED}_rule") != DROP) & (col("n") > 0)


def _with_terms(cells: Cells, sums: Sums) -> Any:
    """What each cell adds to the sums. Among singletons, a cell of n items is n cells of one."""
    nw, frame, groups = narwhals(), cells.frame, cells.groups
    n, rules = nw.col("n"), [nw.col(f"{side}_rule") for side in (TRUE, PRED)]
    if not cells.engine.keeps_collations:
        frame = cells.in_one_spelling(frame, cells.arguments)
    count = first_that_holds([((rules[0] == SINGLETONS) | (rules[1] == SINGLETONS), 1.0)], n)
    lacks = [
        (rule == MISSING, 0.0)
        for rule, is_meant in zip(rules, sums.absent, strict=True)
        if is_meant
    ]
    shared = first_that_holds(lacks, n)
    terms = {}
    if lacks:
        terms["shared"] = shared
    if sums.most:
        terms["most"] = count
    if sums.squares or sums.crossings:
        terms["squares"] = shared * count
    if sums.best_f or sums.crossings:
        frame = frame.with_columns(kept=first_that_holds([(_is_kept(), n)], 0.0))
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
    return frame.with_columns(**terms) if terms else frame


def _by_size(blocks: Any, sums: Sums, keys: list[str]) -> Any:
    nw = narwhals()
    col, n = nw.col, nw.col("n")
    rules = [f"{TRUE}_rule", f"{PRED}_rule"]
    is_line = col("kind") < CELLS
    is_apart = is_line & ((col(rules[0]) == SINGLETONS) | (col(rules[1]) == SINGLETONS))
    copies = first_that_holds([(is_line & ~is_apart, 1.0)], n)
    sizes = {"size": first_that_holds([(is_apart, 1.0), (is_line, n)], col("key"))}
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
