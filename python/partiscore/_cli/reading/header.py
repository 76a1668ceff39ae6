"""The rule that finds the header and the separator of a text table, from its first lines."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from partiscore._cli.arguments import as_number
from partiscore._cli.messages import CommandError
from partiscore._cli.reading.files import LONGEST_LINE

SPACES = " \t\u00a0"
NO_SEPARATOR = "\x1f"
"""Stands in for the separator of a table of one column."""
BLANK_SEPARATED = r'"(?:[^"\\]|""|\\.)*"|[^ \t]+'
"""A cell between runs of blanks."""

_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_JSON = re.compile(r'\s*(\[\s*)?(\{\s*"[^"]*"\s*:|\[\s*[-\d"])|\s*\[[^\]]*,[^\]]*\]\s*$')
_RULE = re.compile(r"(?=.*(---|===|:-|-:))([-=:| ]|(?<=-)\+(?=-))+|\+(-+\+)+")
_QUOTED = re.compile(r'"[^"]*"')


class TextLayout(NamedTuple):
    separator: str
    n_skipped: int
    """The lines above the first row."""
    first_row: list[str]
    body: list[list[str]]
    """The next rows, as far as the lines go."""
    n_first_lines: int = 1
    """More than one if a cell of the first row has a line break, or a rule follows it."""
    is_padded: bool = False
    """Whether a run of spaces is one separator."""
    rule: str = ""
    """A line of dashes under the first row, as Markdown and databases print it."""

    @property
    def is_even(self) -> bool:
        """Whether the rows have one length, which a header may be one short of."""
        return {len(row) - len(self.first_row) for row in self.body} in (set(), {0}, {1})

    def may_repeat_header(self) -> bool:
        """Files that were joined end to end do. Where a heading is a label too, it is a row."""
        others = (row for row in self.body if row != self.first_row)
        is_label = any(
            a == b != "" for row in others for a, b in zip(row, self.first_row, strict=False)
        )
        are_numbers = all(as_number(cell) is not None for cell in self.first_row if cell)
        return len(self.first_row) > 1 and not (is_label or are_numbers)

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
    """A pattern for a line, whose group is what precedes its comment. Quotes may hold the mark."""
    return rf'(?m)^((?:"[^"\n]*"|[^{re.escape(mark)}\n])*+).*'


def find_layout(
    path: str,
    lines: Sequence[str],
    sep: str | None,
    has_header: bool,
    fits: Callable[[TextLayout], bool],
    may_have_title: bool,
) -> TextLayout:
    """`fits` says whether a layout has the columns that were asked for."""
    # Without a header, an empty row keeps its place, since two files may pair by position.
    starts = [
        i for i, line in enumerate(lines) if line.strip(SPACES + (",;|" if has_header else ""))
    ]
    if not starts:
        raise CommandError(f"{path} has no rows")
    if _JSON.match(lines[starts[0]]):
        raise CommandError(f"{path} is JSON; save its table as CSV or Parquet")
    for start in starts if may_have_title else starts[:1]:
        tiers = _tiers(lines[start], sep)
        if may_have_title and tiers[:3] == [[], [], [NO_SEPARATOR]]:
            tiers.insert(0, _after_row_names(lines, start, fits))
        for tier in tiers:
            if fitting := [x for each in tier if fits(x := _split(lines, start, each))]:
                return _the_only_reading(path, lines, starts, fitting)
    tiers = _tiers(lines[starts[0]], sep)
    return _split(lines, starts[0], next(tier for tier in tiers if tier)[0])


def _tiers(line: str, given: str | None) -> list[list[str]]:
    """The separators to try. Within a tier, the commonest comes first."""
    if given:
        return [[given]]
    outside = _QUOTED.sub("x", line)
    marks = sorted(filter(outside.__contains__, ",;|"), key=outside.count, reverse=True)
    tabs, spaces = (["\t"] if "\t" in outside else []), ([" "] if " " in outside.strip() else [])
    return [tabs, marks, [NO_SEPARATOR], spaces]


def _after_row_names(
    lines: Sequence[str], start: int, fits: Callable[[TextLayout], bool]
) -> list[str]:
    """R's header for one column has no separator, so only its rows can show it."""
    below = next((i for i in range(start + 1, len(lines)) if lines[i].strip(SPACES)), start)
    tabs, marks, _, spaces = _tiers(lines[below], None)

    def follows_names(separator: str) -> bool:
        rows = _split(lines, start, separator).body
        are_pairs = all(len(row) == 2 for row in rows) and any(row[1] for row in rows)
        is_title = fits(_split(lines, below, separator))
        return are_pairs and not is_title and 2 * len({row[0] for row in rows}) > len(rows)

    # Without quotes, two words may be one label.
    return list(filter(follows_names, [*tabs, *marks, *(spaces if lines[below][0] == '"' else ())]))


def _rule_under(lines: Sequence[str], start: int) -> str:
    """Where one run of dashes recurs as a line, it is a label of a single column."""
    below, *others = lines[start + 1 :] or [""]
    is_label = len(set(below)) == 1 and below in others
    return below if _RULE.fullmatch(below) and not is_label else ""


def _split(lines: Sequence[str], start: int, separator: str) -> TextLayout:
    if rule := _rule_under(lines, start):
        others = [line for line in lines[start + 1 :] if line != rule]
        layout = _split([*lines[: start + 1], *others], start, separator)
        return layout._replace(n_first_lines=2, rule=rule)
    csv.field_size_limit(2 * LONGEST_LINE)
    cut = csv.reader(
        (f"{x}\n" for x in lines[start:]), delimiter=separator, skipinitialspace=separator != " "
    )
    first, n_first_lines = next(cut), cut.line_num
    filled = (row for row in cut if "".join(row).strip(SPACES))
    rows = [[cell.strip(SPACES) for cell in row] for row in (first, *filled)]
    # The lines may end within a quoted cell.
    whole = rows[1:-1] if rows[1:] and rows[-1][-1].endswith("\n") else rows[1:]
    layout = TextLayout(separator, start, rows[0], whole, n_first_lines)
    # Spaces that end the rows would otherwise pass for a column, and shift the headings.
    has_trail = whole and all(len(row) > len(rows[0]) and not row[-1] for row in whole)
    is_plain = layout.is_even and all(rows[0][1:]) and not has_trail
    if separator != " " or (is_plain and not lines[start].startswith(" ")):
        return layout
    rows = [[x.strip('"') for x in re.findall(BLANK_SEPARATED, line)] for line in lines[start:]]
    return TextLayout(separator, start, rows[0], list(filter(None, rows[1:])), is_padded=True)


def _the_only_reading(
    path: str, lines: Sequence[str], starts: Sequence[int], fitting: Sequence[TextLayout]
) -> TextLayout:
    chosen, *others = [each for each in fitting if each.is_even] or fitting[:1]
    if others:
        names = " and ".join(separator_name(each.separator) for each in (chosen, *others))
        raise CommandError(f"the rows of {path} have {names}; name the separator with --sep")
    for start in (each for each in starts if each < chosen.n_skipped):
        row = _split(lines[: start + 1], start, chosen.separator).first_row
        is_full = len(row) == len(chosen.first_row) and all(row)
        # In one column, any title is a full row.
        if is_full and (len(row) > 1 or row in chosen.body or as_number(row[0]) is not None):
            raise CommandError(
                f"line {start + 1} of {path} is a full row, but lies above the header in line "
                f"{chosen.n_skipped + 1}; move the header to the top, or remove that line"
            )
    return chosen
