"""Tables in text files, through one call of PyArrow's."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partiscore._cli.arguments import Arguments, as_number
from partiscore._cli.messages import CommandError, shown
from partiscore._cli.reading.files import LONGEST_LINE, arrow, whole_lines
from partiscore._cli.reading.header import (
    BLANK_SEPARATED,
    SPACES,
    TextLayout,
    before_comment,
    find_layout,
    separator_name,
)
from partiscore._cli.reading.headings import Batches, Headings, TableFile, Wanted

_FIRST_LINES = 100
_COUNT_OF_ROWS = re.compile(r"(?m)^\(\d+ rows?( affected)?\)\n")
"""As psql and sqlcmd end a table."""
_NOT_ITS_COLUMNS = (
    " If those are not its columns, the cause may be a title above the header, no header"
    " (--no-header), or another separator (--sep)."
)


def open_text_table(path: str, arguments: Arguments, has_header: bool, wanted: Wanted) -> TableFile:
    def headings_of(layout: TextLayout) -> Headings:
        names = (
            layout.header() if has_header else [str(i + 1) for i in range(len(layout.first_row))]
        )
        rows = [names if has_header else layout.first_row, *layout.body]
        n_filled = max(len(SPACES.join(row).rstrip(SPACES).split(SPACES)) for row in rows)
        index = [0] if len(names) > 1 and names[0] in ("", "Unnamed: 0") else []
        return Headings(path, names, index, range(max(n_filled, 1), len(names)), _NOT_ITS_COLUMNS)

    lines = _first_lines(path, arguments)
    layout = find_layout(
        path,
        lines,
        arguments.sep,
        has_header,
        lambda each: wanted.are_in(headings_of(each)),
        may_have_title=has_header and bool(wanted.names),
    )
    headings = headings_of(layout)
    if has_header and not wanted.names and None not in map(as_number, layout.first_row):
        raise CommandError(
            f"the header of {path} holds only numbers; pass --no-header if it is data, or name "
            "the columns"
        )
    if has_header and _may_be_underline(layout, arguments.na):
        raise CommandError(
            f"the first row of {path} holds only dashes, as an underline or a row of units does; "
            "remove it, name the dash with --na or, if it is a label, move the row down"
        )
    is_by_position = len(arguments.files) > 1 and not arguments.id
    text = _Text(path, arguments, layout, len(headings.written), is_by_position)
    header = "\n".join(lines[layout.n_skipped :][: layout.n_first_lines]) if has_header else None
    rows = layout.body if has_header else [layout.first_row, *layout.body]
    note = "one column" if text.width == 1 else f"separated by {separator_name(layout.separator)}"
    return TableFile(
        headings,
        lambda columns: text.batches(columns, header),
        lambda: enumerate(map(list, zip(*rows, strict=False))),
        f"{note} from line {layout.n_skipped + 1}" if layout.n_skipped else note,
        has_header and headings.written[1:] == layout.first_row,
    )


def _may_be_underline(layout: TextLayout, gaps: Sequence[str]) -> bool:
    first, *others = layout.body or [[]]
    cells = set(first) - {""}
    are_dashes = len(first) > 1 and cells and not "".join(cells).strip("-=")
    return bool(are_dashes) and cells.isdisjoint(itertools.chain(gaps, *others))


def _first_lines(path: str, arguments: Arguments) -> list[str]:
    start = ""
    for block in whole_lines(path, arguments.encoding, 1 << 16):
        start += (
            re.sub(before_comment(mark), r"\1", block) if (mark := arguments.comment) else block
        )
        if len(start) > LONGEST_LINE or start.lstrip().count("\n") >= _FIRST_LINES:
            break
    n_blank = start[: len(start) - len(start.lstrip())].count("\n")
    return start.split("\n")[:-1][: n_blank + _FIRST_LINES]


class _Stream:
    """Blocks of bytes as a file. Each read gives one block, so no line is cut."""

    closed = False

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self.error: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            return b"" if self.closed else next(self._blocks, b"")
        except Exception as error:  # PyArrow's own thread must not carry it
            self.error = error
            return b""

    def close(self) -> None:
        self.closed = True


@dataclass(frozen=True)
class _Text:
    path: str
    arguments: Arguments
    layout: TextLayout
    width: int
    keeps_empty_rows: bool

    def batches(self, columns: list[int], header: str | None) -> Batches:
        csv, ragged, stream = arrow("csv"), [], _Stream(self._blocks(header))

        def judge(row: Any) -> str:
            if not row.text.strip(SPACES + self.layout.separator):
                return "skip"
            ragged.append(row)
            return "error"

        names, reader = list(map(str, columns)), iter(())
        try:
            reader = csv.open_csv(
                arrow().PythonFile(stream, "r"),
                csv.ReadOptions(
                    use_threads=False,  # or it would not know the number of a ragged row
                    block_size=8 * LONGEST_LINE,
                    column_names=list(map(str, range(self.width))),
                ),
                csv.ParseOptions(
                    delimiter=self.layout.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=self.width > 1 or not self.keeps_empty_rows,
                    invalid_row_handler=judge,
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, arrow().string()),
                    include_columns=names,
                ),
            )
            yield from (batch.columns for batch in reader)
        except arrow().ArrowInvalid as error:
            if not (stream.error or "Empty CSV" in str(error)):
                raise self._refusal(ragged) from None
        finally:
            # Its thread reads ahead, and must have left Python before Python ends.
            stream.close()
            with contextlib.suppress(Exception):
                list(reader)
        if stream.error:
            raise stream.error

    def _refusal(self, ragged: list[Any]) -> CommandError:
        if not ragged:
            return CommandError(
                f"{self.path} has a quote that is never closed; remove or double it"
            )
        row = ragged[0]
        return CommandError(
            f"{self.path} has a ragged row: row {row.number:,}, {shown(row.text)}, has "
            f"{row.actual_columns} cells for {self.width} columns. Mend it or its quotes; if a "
            "title lies above the header, name the columns; or give --sep or --comment"
        )

    def _blocks(self, header: str | None) -> Iterator[bytes]:
        """The rows, without all that PyArrow has no option to leave out."""
        sep, comment = self.layout.separator, self.arguments.comment
        n_skipped = self.layout.n_skipped + (0 if header is None else self.layout.n_first_lines)
        if header is None and self.width == 1:
            n_skipped = 0  # an empty first line is a missing label
        empty_row, line_number, held = re.compile(f"(?m)^[{re.escape(sep)} ]+$"), 1, ""
        for block in itertools.chain(whole_lines(self.path, self.arguments.encoding), [""]):
            if n_skipped and block:
                *skipped, block = block.split("\n", n_skipped)
                n_skipped, line_number = n_skipped - len(skipped), line_number + len(skipped)
                if not block:
                    continue
            # A quoted cell of many lines must stay within one block.
            if block and len(held) < LONGEST_LINE and '"' in (held or block):
                if (held := held + block).count('"') % 2:
                    continue
                block = ""
            block, held, first = held + block, "", line_number
            line_number += block.count("\n")
            if comment and comment in block:
                block = re.sub(f"(?m)^[ \t]*{re.escape(comment)}.*\n", "", block)
                block = re.sub(before_comment(comment), r"\1", block)
            if " row" in block:
                block = _COUNT_OF_ROWS.sub("", block)
            if header and header in block and self.layout.may_repeat_header():
                block = re.sub(f"(?m)^\ufeff?{re.escape(header)}$", "", block)
            if header and self.width > 1 and (rule := self.layout.rule) and rule in block:
                block = re.sub(f"(?m)^{re.escape(rule)}$", "", block)
            if self.layout.is_padded:
                cells = (re.findall(BLANK_SEPARATED, line) for line in block.split("\n"))
                block = "\n".join(map(" ".join, cells)).replace('\\"', '""')
            if not self.keeps_empty_rows and (f"\n{sep}" in block or block.startswith(sep)):
                block = empty_row.sub("", block)
            if data := block.encode():
                if b'"' in data:
                    self._check_quotes(data, first)
                yield data

    def _check_quotes(self, data: bytes, first_line: int) -> None:
        """A stray quote makes one cell of all the rows up to the next."""
        codes, sep = np.frombuffer(data, np.uint8), self.layout.separator.encode()
        ends = np.flatnonzero(codes == ord("\n"))
        n_quotes = np.diff(np.searchsorted(np.flatnonzero(codes == ord('"')), ends), prepend=0)
        if not (uneven := np.flatnonzero(n_quotes % 2).tolist()):
            return
        opens = re.compile(rb'(?:^|%b)"(?:[^"]|"")*+$' % re.escape(sep))
        lines, is_open = data.split(b"\n"), False
        for number in uneven:
            is_open = not is_open and bool(opens.search(lines[number]))
            are_rows = all(x.count(sep) == self.width - 1 for x in lines[number : number + 2])
            if is_open and (are_rows or sep == b"\t"):
                raise CommandError(
                    f"{self.path} has a quote in line {first_line + number:,} that is not closed "
                    "there, and would join the next rows to it; remove it, or quote the whole cell "
                    "and double the quote"
                )
