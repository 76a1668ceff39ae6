"""Shows a result as a table, in text or in HTML. Whatever a cell holds stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(label: object) -> str:
    """On one line, with escapes for what would steer a terminal or spoil an SVG."""
    text = ", ".join(map(str, label)) if type(label) is tuple else str(label)
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], " ".join(text.split()))


class Grid(NamedTuple):
    """Cells of text. A row of one cell is a heading across all columns."""

    rows: Sequence[Sequence[str]]
    is_number: Sequence[bool]
    """For each column."""
    caption: str = ""
    has_header: bool = True

    def lines(self, least_widths: Sequence[int] = ()) -> list[str]:
        full = [row for row in self.rows if len(row) == len(self.is_number)]
        widths = [max(map(len, column)) for column in zip(*full, strict=True)]
        widths[: len(least_widths)] = map(max, widths, least_widths)
        pads = [str.rjust if is_number else str.ljust for is_number in self.is_number]
        cells = (zip(pads, row, widths, strict=False) for row in self.rows)
        return ["  ".join(pad(cell, width) for pad, cell, width in row).rstrip() for row in cells]

    def html(self) -> str:
        rows = []
        for index, row in enumerate(self.rows):
            span = len(self.is_number) - len(row) + 1
            tag = "th" if span > 1 or (self.has_header and not index) else "td"
            start = f'{tag} colspan="{span}"' if span > 1 else tag
            sides = ["right" if is_number else "left" for is_number in self.is_number]
            cells = zip(sides, map(html.escape, row), strict=False)
            rows.append("".join(f'<{start} style="text-align:{x}">{y}</{tag}>' for x, y in cells))
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{html.escape(self.caption)}</caption>{body}</table>"
