"""Writes a scoreboard as a table, as CSV or as JSON."""

from __future__ import annotations

import csv
import json
import math
import re
from typing import Any, TextIO

from partiscore._analysis.scoreboard import Scoreboard, as_text
from partiscore._inputs.forms import as_objects

_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write(board: Scoreboard, form: str, stream: TextIO) -> None:
    if form == "table":
        print(as_text(board, math.inf), file=stream)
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


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that begins like a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
