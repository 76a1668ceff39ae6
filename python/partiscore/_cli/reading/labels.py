"""What a column of labels holds: the labels that a flag names, and signs of a misread."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from partiscore._cli.arguments import GAPS, as_number
from partiscore._cli.messages import CommandError, say_warning
from partiscore._cli.reading.header import SPACES
from partiscore._cli.reading.rows import Rows, first_row
from partiscore._cli.reading.tables import quoted

_OTHER_GAPS = ["null", "NULL", "n/a", "None"]
_WIDE, _NARROW = "\u00a0" + "".join(map(chr, range(0xFF10, 0xFF1A))), " 0123456789"
_TRUTH_VALUES = {"0": "false", "1": "true"}


class FileColumn(NamedTuple):
    rows: Rows
    number: int

    @property
    def name(self) -> str:
        return self.rows.file.headings.name(self.number)

    @property
    def title(self) -> str:
        return f"column {self.name!r} of {self.rows.file.path}"

    @property
    def values(self) -> str:
        """The SQL for a table of one column, `label`."""
        return f"(SELECT c{self.number} AS label FROM {self.rows.name})"

    @property
    def is_number(self) -> bool:
        return self.rows.file.is_number(self.number)


def flagged_labels(
    database: Any, columns: Sequence[FileColumn], texts: Sequence[str], flag: str
) -> list[list[Any]]:
    """For each column, its labels that a flag names."""
    found = [[_spellings(database, x, text.strip(SPACES)) for text in texts] for x in columns]
    for text, *matches in zip(texts, *found, strict=True):
        if not any(matches):
            first, alike = columns[0], f"lower(label::VARCHAR) = lower({quoted(text)})"
            close = first_row(database, f"FROM {first.values} WHERE {alike} LIMIT 1")
            where = first.title if len(columns) == 1 else "any prediction"
            way_out = f"did you mean {close[0]!r}?" if close else "check its spelling"
            if text in first.rows.file.gaps:
                way_out = "that means missing, so choose --missing, or another --na"
            say_warning(f"{flag} {text!r} matches no label in {where}; {way_out}")
    return [list(itertools.chain(*each)) for each in found]


def _spellings(database: Any, column: FileColumn, text: str) -> list[Any]:
    """The label as typed or, failing that, a whole number as a column of floats writes it."""
    number, kind = as_number(text), column.rows.file.types[column.number]
    if column.is_number:
        label = f"{number!r}::FLOAT" if kind == "float" and number is not None else repr(number)
        tests = [] if number is None else [f"label = {label}"]
    else:
        text = _TRUTH_VALUES.get(text, text.lower()) if kind == "boolean" else text
        tests = [f"label = {quoted(text)}"]
        if number is not None and number % 1 == 0:
            tests.append(f"contains(label, '.') AND try_cast(label AS DOUBLE) = {number!r}")
    for test in tests:
        if found := database.sql(
            f"SELECT DISTINCT label FROM {column.values} WHERE {test}"
        ).fetchall():
            return [label for (label,) in found]
    return []


def check_labels(database: Any, column: FileColumn) -> None:
    """Warn of labels that probably mean something else."""
    if column.is_number:
        return
    is_odd = f"label IN ({', '.join(map(quoted, _OTHER_GAPS))}) OR suffix(label, '.0')"
    is_odd += " OR strlen(label) > length(label)"
    if not first_row(database, f"FROM {column.values} WHERE {is_odd} LIMIT 1"):
        return
    distinct = f"(SELECT DISTINCT label FROM {column.values})"
    gaps = f"FROM {distinct} WHERE label IN ({', '.join(map(quoted, _OTHER_GAPS))}) ORDER BY 1"
    if (gap := first_row(database, gaps)) and column.rows.file.gaps == tuple(GAPS):
        say_warning(f"{column.title} has the label {gap[0]!r}; pass --na {gap[0]} if it is a gap")
    whole = rf"SELECT label FROM {distinct} WHERE regexp_full_match(label, '-?\d+')"
    if both := first_row(database, f"{whole} AND label || '.0' IN {distinct} ORDER BY 1 LIMIT 1"):
        say_warning(
            f"{column.title} has both {both[0]} and {both[0]}.0, which are scored as two labels; "
            "write them alike if they are one"
        )
    looks = f"translate(nfc_normalize(label), '{_WIDE}', '{_NARROW}')"
    alike = f"SELECT min(label), max(label) FROM {distinct} GROUP BY {looks} HAVING count(*) > 1"
    if both := first_row(database, f"{alike} ORDER BY 1 LIMIT 1"):
        say_warning(
            f"{column.title} has {both[0]!a} and {both[1]!a}, which look alike but are scored as "
            "two labels; write them alike if they are one"
        )


def check_unnamed(database: Any, column: FileColumn, flag: str, has_header: bool) -> None:
    """A file whose first row has no separator is one column, with whole lines as labels."""
    file = column.rows.file
    if file.layout is None or len(file.types) > 1:
        return
    signs = (
        f"bool_or(regexp_matches(label, '[,;|\\t]')), bool_or(label = {quoted(column.name)}), "
        "avg(contains(label, ' ')::INT)"
    )
    found = first_row(database, f"SELECT {signs} FROM {column.values}")
    has_separators, repeats_header, with_blanks = found
    if has_header and repeats_header:
        raise CommandError(
            f"the header of {file.path}, {column.name!r}, is also one of its labels; "
            f"pass --no-header, or name the column with {flag} if that is its name"
        )
    if has_separators:
        raise CommandError(
            f"{file.path} was read as one column, {column.name!r}, though its lines hold "
            f"separators. The cause may be a title above the header; name the column with {flag}"
        )
    if (with_blanks or 0) > 0.5 and never_repeats(database, column):
        raise CommandError(
            f"the lines of {file.path} hold blanks and never repeat, so they are hardly labels; "
            "for columns, pass --sep space and name them, or --id; for a community on each line, "
            "use partiscore covers"
        )


def never_repeats(database: Any, column: FileColumn) -> bool:
    test = "count(DISTINCT label) = count(label) AND count(label) > 1"
    return bool(first_row(database, f"SELECT {test} FROM {column.values}")[0])


def check_weights(database: Any, column: FileColumn) -> None:
    is_text = "label IS NOT NULL AND try_cast(label AS DOUBLE) IS NULL"
    if found := first_row(database, f"FROM {column.values} WHERE {is_text} LIMIT 1"):
        raise CommandError(f"{column.title} has the weight {found[0]!r}; write numbers, as in 1.5")
