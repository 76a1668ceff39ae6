"""Chooses the columns, pairs the rows of two files, and lets DuckDB count them."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from partiscore._cli.files import LIKELY_CAUSES, File, InputError, open_file
from partiscore._inputs.forms import Array


class Column(NamedTuple):
    file: File
    number: int

    @property
    def name(self) -> str:
        return self.file.names[self.number]


class Counts(NamedTuple):
    """Each distinct row of the truth, the predictions and perhaps the groups, with its number."""

    columns: list[Column]
    labels: list[Array]
    weights: Array


def count_files(database: Any, arguments: argparse.Namespace) -> Counts:
    named = (
        [arguments.true, arguments.pred]
        if len(arguments.files) > 1
        else [arguments.true or arguments.pred]
    )
    files = [
        open_file(database, path, f"file{i}", not arguments.no_header, bool(names or arguments.id))
        for i, (path, names) in enumerate(zip(arguments.files, named, strict=True))
    ]
    if len(files) == 1:
        columns = _choose(database, files, arguments)
        # Grouped first, so that only distinct rows are trimmed.
        raw = ", ".join(dict.fromkeys(f"c{column.number}" for column in columns))
        grouped = (
            f"SELECT {raw}, count(*) AS n FROM file0 WHERE NOT {files[0].is_blank} GROUP BY ALL"
        )
        query = f"SELECT {_labels(columns)}, n FROM ({grouped})"
    else:
        for file in files:
            database.execute(f"CREATE TEMP TABLE {file.view}_rows AS SELECT * FROM {file.view}")
        if arguments.id is None:
            _refuse_shuffled_ids(database, files, arguments)
        columns = _choose(database, files, arguments)
        keys = _ids(database, files, arguments.id) if arguments.id else _positions(database, files)
        first, second = (
            f"(SELECT {key} AS key, {_labels(columns, file)} FROM {file.view}_rows WHERE {kept})"
            for file, (key, kept) in zip(files, keys, strict=True)
        )
        labels = ", ".join(f"label{i}" for i in range(len(columns)))
        query = (
            f"SELECT {labels}, count(*) FROM {first} FULL JOIN {second} USING (key) GROUP BY ALL"
        )
    *labels_found, weights = database.execute(query).fetchnumpy().values()
    if not weights.size:
        raise InputError(f"{files[0].path} has no rows")
    return Counts(columns, labels_found, weights)


def _labels(columns: Sequence[Column], file: File | None = None) -> str:
    own = [(i, column) for i, column in enumerate(columns) if file in (None, column.file)]
    return ", ".join(f"{column.file.label(column.number)} AS label{i}" for i, column in own)


def _choose(database: Any, files: Sequence[File], arguments: argparse.Namespace) -> list[Column]:
    first, last = files[0], files[-1]
    taken = [Column(file, file.find(arguments.id, "--id")) for file in files if arguments.id]
    groups = []
    if arguments.by:
        holder = next((file for file in files if file.matches(arguments.by)), first)
        groups = [Column(holder, holder.find(arguments.by, "--by"))]
        taken += [Column(file, number) for file in files for number in file.matches(arguments.by)]

    def used(file: File) -> list[int]:
        return [column.number for column in taken if column.file is file]

    def unnamed(file: File, flag: str) -> Column:
        column = Column(file, file.only_other(used(file), flag))
        if file.is_text and len(file.names) == 1:
            _refuse_misread_column(database, file, flag, not arguments.no_header)
        return column

    true = Column(first, first.find(arguments.true, "--true")) if arguments.true else None
    taken += [true] if true else []
    preds = [
        Column(last, n)
        for pattern in arguments.pred or ()
        for n in last.find_all(pattern, used(last))
    ]
    taken += preds
    if true is None:
        taken.append(true := unnamed(first, "--true"))
    distinct = {column.number: column for column in preds or [unnamed(last, "--pred")]}
    return [true, *distinct.values(), *groups]


def _refuse_misread_column(database: Any, file: File, flag: str, has_header: bool) -> None:
    """A file that DuckDB cannot cut into columns is read as one, with whole lines as labels."""
    checks = f"bool_or(regexp_matches(c0, '[,;|\\t]')), bool_or({file.text(0)} = ?)"
    has_separators, repeats_header = database.execute(
        f"SELECT {checks} FROM {file.view}", file.names
    ).fetchone()
    if has_separators or set(file.names[0]) & set(",;|\t"):
        raise InputError(
            f"{file.path} was read as one column, {file.names[0]!r}, though its lines hold "
            f"separators. The cause may be {LIKELY_CAUSES}; if not, name it with {flag}"
        )
    if has_header and repeats_header:
        raise InputError(
            f"the header of {file.path}, {file.names[0]!r}, is also one of its labels; "
            f"pass --no-header, or name the column with {flag} if that is its name"
        )


def _positions(database: Any, files: Sequence[File]) -> list[tuple[str, str]]:
    """The SQL for the key of a row and for whether it is kept, for each file."""
    if files[0].shape and files[1].shape and files[0].shape != files[1].shape:
        raise InputError(
            f"{files[0].path} has shape {files[0].shape} and {files[1].path} {files[1].shape}"
        )
    rows, filled = zip(
        *(
            database.execute(
                f"SELECT count(*), coalesce(max(rowid + 1) FILTER (NOT {file.is_blank}), 0) "
                f"FROM {file.view}_rows"
            ).fetchone()
            for file in files
        ),
        strict=True,
    )
    # Empty rows at the end pair with nothing.
    if min(rows) < max(filled):
        raise InputError(
            f"{files[0].path} has {rows[0]:,} rows and {files[1].path} {rows[1]:,}, so they cannot "
            "pair by position; join them with --id, or look for a title or a header in only one"
        )
    return [("rowid", f"rowid < {max(filled):d}")] * 2


def _ids(database: Any, files: Sequence[File], name: str) -> list[tuple[str, str]]:
    keys = [(file.text(file.find(name, "--id")), f"NOT {file.is_blank}") for file in files]
    lists = [
        f"SELECT {key} AS id FROM {file.view}_rows WHERE {kept}"
        for file, (key, kept) in zip(files, keys, strict=True)
    ]
    examples = []
    for file, ids in zip(files, lists, strict=True):
        worst = database.execute(
            f"SELECT id, count(*) AS n FROM ({ids}) GROUP BY id "
            "ORDER BY id IS NULL DESC, n DESC, id LIMIT 1"
        ).fetchone()
        if worst is None:
            raise InputError(f"{file.path} has no rows")
        if worst[0] is None or worst[1] > 1:
            fault = "a row without an id" if worst[0] is None else f"the repeated id {worst[0]!r}"
            raise InputError(f"{file.path} has {fault} in {name!r}; give each row an id of its own")
        examples.append(worst[0])
    if not database.execute(f"{lists[0]} INTERSECT {lists[1]} LIMIT 1").fetchone():
        raise InputError(
            f"the files share no id: {files[0].path} has {examples[0]!r} and "
            f"{files[1].path} {examples[1]!r}"
        )
    return keys


def _refuse_shuffled_ids(
    database: Any, files: Sequence[File], arguments: argparse.Namespace
) -> None:
    candidates = []
    for file, labels in zip(files, ([arguments.true], arguments.pred or []), strict=True):
        named = {number for name in labels if name for number in file.matches(name)}
        numbers = [
            number
            for number in range(len(file.names))
            if number not in named and len(file.names) > 1
        ]
        # A digest of each column's values, and one of their order.
        digests = ", ".join(
            f"(sum(hash({file.text(n)})), sum(hash(rowid, {file.text(n)})))" for n in numbers
        )
        found = (
            database.execute(
                f"SELECT {digests} FROM {file.view}_rows WHERE NOT {file.is_blank}"
            ).fetchone()
            if numbers
            else ()
        )
        candidates.append(list(zip(numbers, found, strict=True)))
    for (number, first), (other, second) in itertools.product(*candidates):
        if first[0] == second[0] and first[1] != second[1]:
            file = files[0]
            are_ids = (
                f"SELECT count(DISTINCT {file.text(number)}) = count(*) "
                f"FROM {file.view}_rows WHERE NOT {file.is_blank}"
            )
            if database.execute(are_ids).fetchone()[0]:
                names = " and ".join(
                    dict.fromkeys(map(repr, (file.names[number], files[1].names[other])))
                )
                raise InputError(
                    f"both files have the same ids in {names}, in different orders, so their rows "
                    "do not pair by position; join them with --id, under one column name"
                )
