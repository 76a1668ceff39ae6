"""The rule that finds the header and the separator of a text table, from its first lines."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import CommandError, say_warning

SPACES = " \t\u00a0"
NO_SEPARATOR = "\x1f"
"""Stands in for the separator of a table of one column."""
BLANK_SEPARATED = r'"(?:[^"\\]|""|\\.)*"|[^ \t]+'
"""A cell between runs of blanks."""

_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_QUOTED = re.compile(r'"[^"]*"')


class TextLayout(NamedTuple):
    separator: str
    n_skipped: int
    """The lines above the first row."""
    first_row: list[str]
    body: list[list[str]]
    """The next rows, as far as the lines go."""
    is_padded: bool = False
    """Whether a run of spaces is one separator."""

    @property
    def is_even(self) -> bool:
        """Whether the rows have one length, which a header may be one short of."""
        return {len(row) - len(self.first_row) for row in self.body} in (set(), {0}, {1})

    def header(self) -> list[str]:
        """A name for each column, which may be empty."""
        if not (self.body and self.is_even and len(self.body[0]) > len(self.first_row)):
            return self.first_row
        # R gives the names of its rows no heading. Other programs end each row with a separator.
        has_index = any(row[-1] for row in self.body)
        return ["", *self.first_row] if has_index else [*self.first_row, ""]


def separator_name(separator: str) -> str:
    return _NAMES.get(separator, repr(separator))


def before_comment(mark: str) -> str:
    """A pattern for the part of a line that precedes its comment. Quotes may hold the mark."""
    return rf'^(?:"[^"]*"|[^{re.escape(mark)}])*'


def find_layout(
    path: str,
    lines: Sequence[str],
    arguments: Arguments,
    fits: Callable[[TextLayout], bool],
    may_have_title: bool,
) -> TextLayout:
    """`fits` says whether a layout has the columns that were asked for."""
    if arguments.comment:
        code = re.compile(before_comment(arguments.comment))
        lines = [cast(re.Match[str], code.match(line))[0] for line in lines]
    starts = [i for i, line in enumerate(lines) if line.strip(SPACES + ",;|")]
    if arguments.no_header:
        # An empty row keeps its place, since two files may pair by position.
        starts = [i for i, line in enumerate(lines) if line.strip(SPACES)]
    if not starts:
        raise CommandError(f"{path} has no rows")
    for start in starts if may_have_title else starts[:1]:
        for tier in _tiers(lines[start], arguments.sep):
            if fitting := [x for each in tier if fits(x := _split(lines, start, each))]:
                chosen = next((each for each in fitting if each.is_even), fitting[0])
                _warn_if_ambiguous(path, lines, starts[0], chosen, fitting)
                return chosen
    tiers = _tiers(lines[starts[0]], arguments.sep)
    return _split(lines, starts[0], next(tier for tier in tiers if tier)[0])


def _tiers(line: str, given: str | None) -> list[list[str]]:
    """The separators to try. Within a tier, the commonest comes first."""
    if given:
        return [[given]]
    outside = _QUOTED.sub("x", line)
    marks = sorted(filter(outside.__contains__, ",;|"), key=outside.count, reverse=True)
    return [["\t"] * ("\t" in outside), marks, [NO_SEPARATOR], [" "] * (" " in outside.strip())]


def _split(lines: Sequence[str], start: int, separator: str) -> TextLayout:
    cut = csv.reader(
        (f"{x}\n" for x in lines[start:]), delimiter=separator, skipinitialspace=separator != " "
    )
    rows = [
        [cell.strip(SPACES) for cell in row]
        for row in cut
        if "".join(row).strip(SPACES) or cut.line_num == 1
    ]
    # The lines may end within a quoted cell.
    whole = rows[1:-1] if rows[1:] and rows[-1][-1].endswith("\n") else rows[1:]
    layout = TextLayout(separator, start, rows[0], whole)
    # Spaces that end the rows would otherwise pass for a column, and shift the headings.
    has_trail = whole and all(len(row) > len(rows[0]) and not row[-1] for row in whole)
    is_plain = layout.is_even and all(rows[0][1:]) and not has_trail
    if separator != " " or (is_plain and not lines[start].startswith(" ")):
        return layout
    rows = [[x.strip('"') for x in re.findall(BLANK_SEPARATED, line)] for line in lines[start:]]
    return TextLayout(separator, start, rows[0], list(filter(None, rows[1:])), is_padded=True)


def _warn_if_ambiguous(
    path: str, lines: Sequence[str], first: int, chosen: TextLayout, fitting: Sequence[TextLayout]
) -> None:
    if len(fitting) > 1:
        names = " and ".join(separator_name(each.separator) for each in fitting)
        say_warning(
            f"the first row of {path} has {names}, and is cut at its "
            f"{separator_name(chosen.separator)}; name the separator with --sep"
        )
    firsts = [row[0] for row in chosen.body]
    if chosen.header()[1:] == chosen.first_row and len(set(firsts)) < len(firsts):
        say_warning(
            f"the header of {path} is one cell short, so its first column is taken for the names "
            "of the rows, although they repeat; give every column a heading"
        )
    above = _split(lines, first, chosen.separator).first_row
    if first < chosen.n_skipped and len(above) == len(chosen.first_row) and all(above):
        say_warning(
            f"the header of {path} is in line {chosen.n_skipped + 1}, and what lies above it is "
            "skipped, though it looks like rows; move the header to the top if they are"
        )
