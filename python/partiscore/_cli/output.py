"""Writes a result to standard output or to a file, and never over anything of the user's."""

from __future__ import annotations

import contextlib
import csv
import io
import itertools
import json
import math
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from partiscore import Scoreboard
from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import CommandError, reading, say
from partiscore._cli.reading.parquet import parts_of
from partiscore._results.scoreboard import grid_of, key_columns
from partiscore._support.display import Grid, printable
from partiscore._support.extras import require

Row = Sequence[Any]

_WIDTH = 100
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def check_outputs(arguments: Arguments, reads_tables: bool) -> None:
    """Before any work is done."""
    inputs, written = [Path(x) for x in arguments.files if Path(x).exists()], set()
    folders = [x for x in inputs if reads_tables and x.is_dir() and x.suffix.lower() != ".zarr"]
    for flag, name in arguments.outputs().items():
        path, suffixes = (
            Path(name),
            [".html"] if flag == "--report" else [".csv", ".json", ".parquet"],
        )
        if path.suffix.lower() not in suffixes:
            raise CommandError(f"{flag}: {name} must end in {' or '.join(suffixes)}")
        if not path.absolute().parent.is_dir() or path.is_dir():
            raise CommandError(f"{flag}: {name} is not a file in a folder that exists")
        for folder in folders if path.suffix.lower() == ".parquet" else ():
            if path.resolve().is_relative_to(folder.resolve()):
                raise CommandError(
                    f"{flag}: {name} would be a part of the input {folder}; write it elsewhere"
                )
        read = _with_parts(inputs, folders)
        is_input = path.exists() and any(x.exists() and path.samefile(x) for x in read)
        if is_input or path.resolve() in written:
            raise CommandError(
                f"{flag}: {name} is also an input or an output; give it its own name"
            )
        written.add(path.resolve())


def _with_parts(inputs: Sequence[Path], folders: Sequence[Path]) -> Iterator[Path]:
    yield from inputs
    for folder in folders:
        with reading(str(folder)):
            parts = parts_of(folder)
        yield from parts


@contextlib.contextmanager
def written_aside(name: str) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of the named file."""
    target = Path(name).resolve()
    aside = target.with_name(f".partiscore-{os.getpid()}{target.suffix}")
    try:
        if target.exists() and not target.is_file():  # a pipe or a device
            yield target
            return
        yield aside
        if target.exists():
            shutil.copymode(target, aside)
        aside.replace(target)
    except OSError as error:
        raise CommandError(f"cannot write {name}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            aside.unlink()


def write_board(board: Scoreboard, name: str) -> None:
    arrow = require("pyarrow", "cli", "writing a file")

    def as_arrow(column: Any) -> Any:
        cells = list(map(_flat, column)) if column.dtype.kind == "O" else column
        try:
            return arrow.array(cells, from_pandas=True)
        except OverflowError:  # Arrow takes Python's integers for signed ones
            return arrow.array(cells, "uint64", from_pandas=True)

    write_batches(arrow.table({key: as_arrow(x) for key, x in board.items()}).to_reader(), name)


def write_batches(batches: Any, name: str, headings: Sequence[str] | None = None) -> None:
    """From a reader of Arrow's, in the format that the suffix names."""
    form, headings = Path(name).suffix.lower()[1:], list(headings or batches.schema.names)
    with written_aside(name) as path:
        if form == "parquet":
            parquet = require("pyarrow.parquet", "cli", "writing Parquet")
            schema = batches.schema.empty_table().rename_columns(headings).schema
            with parquet.ParquetWriter(path, schema) as writer:
                for batch in batches:
                    writer.write(batch.rename_columns(headings))
            return
        rows = (row for x in batches for row in zip(*x.to_pydict().values(), strict=True))
        with path.open("w", encoding="utf-8", newline="") as stream:
            _write_rows(headings, rows, form, stream)


def print_board(board: Scoreboard, form: str) -> None:
    if sys.stdout is None:
        raise CommandError("cannot write the result: standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console or a pipe on Windows may not have the letters of a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if form == "table":
            print(*_panels(board), sep="\n\n")
        else:
            rows = zip(*(column.tolist() for column in board.values()), strict=True)
            _write_rows(list(board), rows, form, sys.stdout)
        sys.stdout.flush()
    except OSError as error:
        # Or else Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise CommandError(f"cannot write the result: {error.strerror}") from None


def _write_rows(names: Sequence[str], rows: Iterable[Row], form: str, stream: TextIO) -> None:
    cells = ([None if x != x else x for x in row] for row in rows)
    if form == "json":
        objects = (json.dumps(dict(zip(names, row, strict=True)), default=str) for row in cells)
        stream.write(f"[{next(objects, '')}")
        stream.writelines(f",\n {each}" for each in objects)
        stream.write("]\n")
        return
    # Given this line end, the writer also quotes a cell that holds a carriage return.
    line, n_marked = io.StringIO(), 0
    writer, is_terminal = csv.writer(line, lineterminator="\r\n"), stream.isatty()
    for row in itertools.chain([names], cells):
        plain = [printable(x) if is_terminal and isinstance(x, str) else x for x in map(_flat, row)]
        safe = list(map(_as_text, plain))
        n_marked += safe != plain
        writer.writerow(safe)
        stream.write(f"{line.getvalue()[:-2]}\n")
        line.seek(0)
        line.truncate()
    if n_marked:
        say(
            f"in {n_marked:,} of the rows, a name that begins like a formula got a leading '; "
            "for the exact names, write Parquet"
        )


def _flat(cell: Any) -> Any:
    return ", ".join(map(str, cell)) if isinstance(cell, tuple) else cell


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that begins like a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _panels(board: Scoreboard) -> Iterator[str]:
    """The table in parts that fit the width of a terminal, each with the keys."""
    grid = grid_of(board, math.inf)
    headings = [heading.replace("_score", "") for heading in grid.rows[0]]
    columns = list(zip(headings, *grid.rows[1:], strict=True))
    widths = [max(map(len, cells)) + 2 for cells in columns]
    keys = [i for i, key in enumerate(board) if key in key_columns(board)]
    panels = [list(keys)]
    for column in (i for i in range(len(columns)) if i not in keys):
        if panels[-1] != keys and sum(widths[i] for i in [*panels[-1], column]) > _WIDTH + 2:
            panels.append(list(keys))
        panels[-1].append(column)
    for panel in panels:
        rows = list(zip(*(columns[i] for i in panel), strict=True))
        yield "\n".join(Grid(rows, [grid.is_number[i] for i in panel]).lines())
