"""Holds the clean rows of a file under their numbers: in memory, or past a limit on disk."""

from __future__ import annotations

import contextlib
import glob
import itertools
import signal
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import partiscore as ps
from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.cleaning import Column, NotAllWholeError
from partiscore._cli.reading.files import arrow
from partiscore._cli.reading.headings import TableFile
from partiscore._inputs.engines import duckdb_interrupts
from partiscore._support.extras import require
from partiscore._support.signals import on_ctrl_c

_SHARE_HELD = 16
"""The labels of a file may take one part in so many of the memory, since scoring takes more."""
_USUAL_MEMORY = 8 << 30
_ROWS_AT_END = 32


class Workspace(contextlib.ExitStack):
    """A temporary folder and a database. Each is made only if it is needed, and then removed."""

    def __init__(self, max_memory: int | None) -> None:
        super().__init__()
        self._max_memory, self._numbers = max_memory, itertools.count()
        self.most_held = (max_memory or _USUAL_MEMORY) // _SHARE_HELD

    @cached_property
    def folder(self) -> str:
        return self.enter_context(tempfile.TemporaryDirectory(prefix="partiscore-"))

    @cached_property
    def database(self) -> Any:
        duckdb = require("duckdb", "cli", "the partiscore command")
        settings = {
            "autoinstall_known_extensions": False,
            "threads": ps.get_num_threads(),
            "temp_directory": self.folder,
            "preserve_insertion_order": False,  # rows have their numbers
            **({"memory_limit": f"{self._max_memory}B"} if self._max_memory else {}),
        }
        database = self.enter_context(duckdb.connect(config=settings))
        self.enter_context(on_ctrl_c(database.interrupt, {signal.SIGINT, signal.SIGTERM}))
        self.enter_context(_in_own_words(duckdb))
        database.sql("SET enable_progress_bar = false")
        return database

    def new_name(self) -> str:
        return f"step{next(self._numbers)}"

    def define(self, query: str) -> str:
        """Store the rows of a query under a new name."""
        self.database.sql(f"CREATE TEMP TABLE {(name := self.new_name())} AS {query}")
        return name

    def holds(self, table: str, key: str, label: str) -> bool:
        query = f"SELECT 1 FROM {table} WHERE {key} = ? LIMIT 1"
        return bool(self.database.execute(query, [label]).fetchall())

    def first_row(self, query: str) -> tuple[Any, ...]:
        return tuple(next(iter(self.database.sql(query).fetchall()), ()))


@contextlib.contextmanager
def _in_own_words(duckdb: Any) -> Iterator[None]:
    try:
        with duckdb_interrupts():
            yield
    except duckdb.OutOfMemoryException:
        way_out = "raise --max-memory, or make room in the temporary folder"
        raise CommandError(
            f"the work does not fit in memory, even with the disk; {way_out}"
        ) from None
    except duckdb.Error as error:
        raise CommandError(str(error).split("\n")[0]) from None


@dataclass(eq=False)
class Rows:
    """Each column is under its key."""

    file: TableFile
    workspace: Workspace
    stored: Any
    """A table of Arrow's, or the path of a Parquet file."""
    n_rows: int
    n_filled: int
    """Up to the last row that is not empty."""
    head: Any
    tail: Any
    """Tables of a few rows at each end, the empty last rows aside."""

    @property
    def table(self) -> Any:
        return None if isinstance(self.stored, str) else self.stored

    @cached_property
    def name(self) -> str:
        """Of a view, which also has the `number` of each row, from 1."""
        database, name = self.workspace.database, self.workspace.new_name()
        if self.table is None:
            database.read_parquet(glob.escape(self.stored)).create_view(name)
        else:
            database.register(name, _numbered(self.table, 0))
        return name


def load_rows(workspace: Workspace, file: TableFile, columns: Sequence[Column]) -> Rows:
    with reading(file.path):
        while True:
            try:
                return _load(workspace, file, columns)
            except NotAllWholeError:
                for column in columns:
                    column.was_respelt = False


def _load(workspace: Workspace, file: TableFile, columns: Sequence[Column]) -> Rows:
    numbers = sorted({column.number for column in columns})
    held, n_bytes, n_rows, n_filled, writer = [], 0, 0, 0, None
    with contextlib.ExitStack() as stack:
        for batch in stack.enter_context(contextlib.closing(file.read(numbers))):
            raw = dict(zip(numbers, batch, strict=True))
            table = arrow().table({x.key: x.clean(raw[x.number], n_rows) for x in columns})
            if n_own := _n_filled(batch) if file.layout else len(table):
                n_filled, tail = n_rows + n_own, table[:n_own][-_ROWS_AT_END:]
            if not n_rows:
                head = table[:_ROWS_AT_END]
            held.append((table, n_rows))
            n_bytes, n_rows = n_bytes + table.nbytes, n_rows + len(table)
            if n_bytes > workspace.most_held:
                parts = [_numbered(*each) for each in held]
                if writer is None:
                    path = f"{workspace.folder}/{workspace.new_name()}.parquet"
                    settings = {"use_dictionary": False, "write_statistics": False}
                    writer = stack.enter_context(
                        arrow("parquet").ParquetWriter(path, parts[0].schema, **settings)
                    )
                writer.write(arrow().concat_tables(parts))
                held.clear()
    if not n_filled:
        raise CommandError(f"{file.path} has no rows")
    if writer is not None:
        return Rows(file, workspace, path, n_rows, n_filled, head, tail)
    whole = arrow().concat_tables([table for table, _ in held], promote_options="permissive")
    return Rows(file, workspace, whole, n_rows, n_filled, head, tail)


def _numbered(table: Any, n_before: int) -> Any:
    return table.append_column("number", arrow().array(np.arange(len(table)) + n_before + 1))


def _n_filled(cells: Sequence[Any]) -> int:
    if not len(cells[0]) or any(column[-1].as_py().strip() for column in cells):
        return len(cells[0])
    compute = arrow("compute")
    lengths = (compute.binary_length(compute.utf8_trim_whitespace(x)).to_numpy() for x in cells)
    return max(int(np.flatnonzero(each).max(initial=-1)) + 1 for each in lengths)
