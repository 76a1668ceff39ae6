"""Opens a table as a view in DuckDB.

The view's columns are c0, c1 and so on, so no name that a user chose ever becomes SQL.
"""

from __future__ import annotations

import contextlib
import glob
import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from partiscore import _partiscore
from partiscore._cli.arguments import Arguments, as_number
from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.arrays import read_array, read_obs
from partiscore._cli.reading.files import check_file, check_text, compression_of
from partiscore._cli.reading.header import (
    BLANK_SEPARATED,
    NO_SEPARATOR,
    SPACES,
    TextLayout,
    before_comment,
    find_layout,
)
from partiscore._cli.reading.headings import Headings, Wanted
from partiscore._support.extras import require
from partiscore._support.signals import on_ctrl_c

_INTEGERS = {sign + x for sign in ("", "u") for x in ("tinyint", "smallint", "integer", "bigint")}
_FIRST_LINES = 100
_NOT_ITS_COLUMNS = (
    " If those are not its columns, the cause may be a title above the header, no header"
    " (--no-header), or another separator (--sep)."
)
_NUMBERS = itertools.count()


@contextlib.contextmanager
def connect(arguments: Arguments) -> Iterator[Any]:
    """A database that spills to a folder of its own, which is removed however the command ends."""
    duckdb = require("duckdb", "cli", "the partiscore command")
    for module in ("narwhals", "pyarrow"):
        require(module, "cli", "the partiscore command")
    with reading(*arguments.files), tempfile.TemporaryDirectory(prefix="partiscore-") as folder:
        settings = {
            "autoinstall_known_extensions": False,
            "threads": _partiscore.get_num_threads(),
            "temp_directory": folder,
            # It would turn the list of gaps into a join, which loses the order of the rows.
            "disabled_optimizers": "in_clause",
            **({"memory_limit": arguments.max_memory} if arguments.max_memory else {}),
        }
        with duckdb.connect(config=settings) as database, on_ctrl_c(database.interrupt):
            database.sql("SET enable_progress_bar = false")
            yield database


def quoted(text: str) -> str:
    """As a constant in SQL."""
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def define(database: Any, kind: Literal["TABLE", "VIEW"], query: str) -> str:
    """Store a query, or its rows, under a new name."""
    name = f"step{next(_NUMBERS)}"
    database.sql(f"CREATE TEMP {kind} {name} AS {query}")
    return name


@dataclass(frozen=True, eq=False)
class TableFile:
    headings: Headings
    view: str
    types: list[str]
    gaps: Sequence[str]
    layout: TextLayout | None = None
    """Of text."""
    shape: tuple[int, ...] | None = None
    """Of an array, whose items are the rows."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """Why a column could not be read, which matters only if it is used."""

    @property
    def path(self) -> str:
        return self.headings.path

    def is_integer(self, column: int) -> bool:
        return self.types[column] in _INTEGERS

    def is_number(self, column: int) -> bool:
        return self.is_integer(column) or self.types[column] in ("float", "double")

    def label(self, column: int) -> str:
        """The SQL for a column's labels: numbers as they are, and all else as trimmed text."""
        if column in self.faults:
            name = self.headings.name(column)
            raise CommandError(f"cannot read {name!r} in {self.path}: {self.faults[column]}")
        cell = f"c{column}"
        if self.is_number(column):
            gaps = [repr(x) for x in map(as_number, self.gaps) if x is not None]
            tests = [f"{cell} = {gap}" for gap in gaps]
            tests += [f"isnan({cell})"] * (not self.is_integer(column))
            return f"if({' OR '.join(tests)}, NULL, {cell})" if tests else cell
        text = trimmed(f"{cell}::VARCHAR")
        gaps = [quoted(gap.strip(SPACES)) for gap in ("", *self.gaps)]
        gaps += [quoted(f"{gap}.0") for gap in self.gaps if gap.lstrip("-").isdecimal()]
        return f"if({text} IN ({', '.join(gaps)}), NULL, {text})"

    def text(self, column: int) -> str:
        """The same, as text. Whole floats are the same ids as integers."""
        if not self.is_number(column):
            return self.label(column)
        return rf"regexp_replace(({self.label(column)})::VARCHAR, '\.0$', '')"


def trimmed(text: str) -> str:
    # Given its own letters, DuckDB trims several times more slowly.
    return f"if(contains({text}, '\t'), trim({text}, '{SPACES}'), trim({text}))"


def open_table(database: Any, path: str, arguments: Arguments, wanted: Wanted) -> TableFile:
    check_file(path)
    suffix, facts = Path(path).suffix.lower(), dict[str, Any]()
    with reading(path):
        if suffix in (".parquet", ".pq"):
            relation = database.read_parquet(_pattern_of(path), hive_partitioning=False)
            names = require("pyarrow.parquet", "cli", "reading Parquet").read_schema(path).names
            headings = Headings(path, [name.strip(SPACES) for name in names])
        elif suffix in (".npy", ".h5ad"):
            names, columns, facts = (read_array if suffix == ".npy" else read_obs)(path)
            relation, headings = database.from_arrow(columns), Headings(path, names)
        else:
            check_text(path)
            relation, headings, facts["layout"] = _open_text(database, path, arguments, wanted)
        view, numbers = f"file{next(_NUMBERS)}", range(len(headings.written))
        relation.project(", ".join(f"#{i + 1} AS c{i}" for i in numbers)).create_view(view)
        return TableFile(
            headings, view, [kind.id for kind in relation.types], arguments.na, **facts
        )


def _pattern_of(path: str) -> str:
    """Not resolved, since a link's own name says how it is compressed."""
    return glob.escape(str(Path(path).absolute()))


def _open_text(
    database: Any, path: str, arguments: Arguments, wanted: Wanted
) -> tuple[Any, Headings, TextLayout]:
    def read_csv(n_columns: int, **settings: object) -> str:
        columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(n_columns))
        settings = {
            "compression": compression_of(path),
            "encoding": arguments.encoding,
            "auto_detect": False,
            "hive_partitioning": False,
            **settings,
        }
        listed = (f"{k} = {quoted(x) if isinstance(x, str) else x}" for k, x in settings.items())
        return (
            f"read_csv({quoted(_pattern_of(path))}, columns = {{{columns}}}, {', '.join(listed)})"
        )

    def headings_of(layout: TextLayout) -> Headings:
        if arguments.no_header:
            written = [str(i + 1) for i in range(len(layout.first_row))]
        else:
            written = layout.header()
        rows = [layout.first_row if arguments.no_header else written, *layout.body]
        spare = [i for i in range(1, len(written)) if not any("".join(row[i:]) for row in rows)]
        return Headings(path, written, _NOT_ITS_COLUMNS, frozenset(spare))

    whole_lines = {"sep": NO_SEPARATOR, "quote": "", "escape": "", "header": False}
    first = f"SELECT * FROM {read_csv(1, **whole_lines, strict_mode=False)} LIMIT {_FIRST_LINES}"
    lines = [(line or "").removeprefix("\ufeff") for (line,) in database.sql(first).fetchall()]
    if any("\0" in line for line in lines):
        raise UnicodeError
    may_have_title = bool(wanted.names) and not arguments.no_header
    layout = find_layout(
        path, lines, arguments, lambda x: wanted.are_in(headings_of(x)), may_have_title
    )
    headings = headings_of(layout)
    n_columns, comment = len(headings.written), arguments.comment

    def rows_after(skip: int, has_header: bool, **lenient: bool) -> str:
        # DuckDB misreads a comment that follows a space if spaces also separate, and in whole
        # lines it knows no quotes.
        if layout.is_padded or (comment and layout.separator == " "):
            text = read_csv(1, **whole_lines, skip=skip + has_header)
            if comment:
                pattern = quoted(before_comment(comment))
                text = f"(SELECT regexp_extract(c0, {pattern}) AS c0 FROM {text})"
            return _between_blanks(text, n_columns, is_strict=not lenient)
        rules = {"sep": layout.separator, "quote": '"', "escape": '"', "comment": comment}
        return f"FROM {read_csv(n_columns, **rules, **lenient, skip=skip, header=has_header)}"

    def is_before_header(skip: int) -> bool:
        probe = rows_after(skip, False, ignore_errors=True, null_padding=True, parallel=False)
        query = f"FROM ({probe}) LIMIT 1"
        found = [[(x or "").strip(SPACES) for x in row] for row in database.sql(query).fetchall()]
        return [row[: len(layout.first_row)] for row in found] == [layout.first_row]

    skip: int | None = layout.n_skipped
    if arguments.no_header and (comment or (n_columns == 1 and not layout.is_padded)):
        skip = 0
    elif comment and skip:
        # DuckDB counts only some of the lines that hold a comment, so the count is tried out.
        skip = next(filter(is_before_header, range(skip, -1, -1)), None)
    if skip is None:
        raise CommandError(f"cannot find where the rows of {path} start; remove what is above them")
    return database.sql(rows_after(skip, not arguments.no_header)), headings, layout


def _between_blanks(lines: str, n_columns: int, is_strict: bool) -> str:
    cells = f"SELECT regexp_extract_all(c0, {quoted(BLANK_SEPARATED)}) AS cells FROM {lines}"
    columns = (f"""regexp_replace(cells[{i + 1}], '^"(.*)"$', '\\1')""" for i in range(n_columns))
    if_ragged = "error('Expected Number of Columns')" if is_strict else "true"
    is_whole = f"if(len(cells) = {n_columns}, true, {if_ragged})"
    return f"SELECT {', '.join(columns)} FROM ({cells}) WHERE if(len(cells) > 0, {is_whole}, false)"
