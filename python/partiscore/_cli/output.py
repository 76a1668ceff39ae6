"""Writes a scoreboard as a table, as CSV or as JSON."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from partiscore._inputs.forms import as_objects
from partiscore._results.scoreboard import Scoreboard, grid_of, key_columns
from partiscore._support.display import Grid

_WIDTH = 100
_SHORTER = {
    "n_samples": "items",
    "n_clusters": "clusters",
    "homogeneity": "homog",
    "completeness": "compl",
    "v_measure": "v",
    "pair_precision": "pair_p",
    "pair_recall": "pair_r",
    "average_precision": "avg_precision",
    "mean_matched_iou": "matched_iou",
    "mean_true_iou": "true_iou",
    "panoptic_quality": "pq",
}
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_board(board: Scoreboard, form: str, stream: TextIO) -> None:
    if form == "table":
        print(*_panels(board), sep="\n\n", file=stream)
        return
    columns = ([None if x != x else x for x in as_objects(column)] for column in board.values())
    rows = list(zip(*columns, strict=True))
    if form == "json":
        print(
            json.dumps([dict(zip(board, row, strict=True)) for row in rows], indent=1), file=stream
        )
    else:
        csv.writer(stream, lineterminator="\n").writerows(
            map(_as_text, row) for row in [board, *rows]
        )


def _panels(board: Scoreboard) -> Iterator[str]:
    """The table in the width of a terminal: with shorter headings if need be, and then in parts."""
    grid = grid_of(board, math.inf)
    columns = [list(cells) for cells in zip(*grid.rows, strict=True)]

    def width(some: Sequence[int]) -> int:
        return sum(widths[i] + 2 for i in some) - 2

    widths, everything = [max(map(len, cells)) for cells in columns], range(len(columns))
    if width(everything) > _WIDTH:
        for cells in columns:
            name = cells[0].replace("_score", "")
            cells[0] = _SHORTER.get(name, name)
        widths = [max(map(len, cells)) for cells in columns]
    keys = [i for i, key in enumerate(board) if key in key_columns(board)]
    panels = [list(keys)]
    for column in (i for i in everything if i not in keys):
        if panels[-1] != keys and width([*panels[-1], column]) > _WIDTH:
            panels.append(list(keys))
        panels[-1].append(column)
    for panel in panels:
        rows = list(zip(*(columns[i] for i in panel), strict=True))
        yield "\n".join(Grid(rows, [grid.is_number[i] for i in panel]).lines())


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that begins like a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
