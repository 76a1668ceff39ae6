"""Loads the chosen columns of each file, and pairs the rows of several."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from partiscore._cli.messages import CommandError, reading, say_warning
from partiscore._cli.reading.tables import TableFile, define, quoted, trimmed

_SAMPLED_ROWS = 1000
_MOST_ID_COLUMNS = 3


class Rows(NamedTuple):
    """A file's rows: the columns that are used, under their numbers, and `is_blank`."""

    file: TableFile
    name: str
    """Of a table, or of a view where reading the file again costs little."""
    ids: list[int]
    """The column of `--id` or, without it, those that may be ids."""


def load_rows(
    database: Any, file: TableFile, columns: Collection[int], ids: list[int], has_header: bool
) -> Rows:
    chosen = [f"{file.label(i)} AS c{i}" for i in columns]
    chosen += [f"{file.label(i) if file.is_integer(i) else file.text(i)} AS id{i}" for i in ids]
    if file.layout is None:
        query = f"SELECT {', '.join(chosen)}, false AS is_blank FROM {file.view}"
        return Rows(file, define(database, "VIEW", query), ids)
    cells, separator = [f"c{i}" for i in range(len(file.types))], file.layout.separator
    everything, first = f"concat({', '.join(cells)})", file.label(min(columns))
    is_blank = f"if({first} IS NULL, {trimmed(everything)} = '', false)"
    # Two stray quotes make one cell of all the rows between them.
    n_separators = f"length({everything}) - length(replace({everything}, {quoted(separator)}, ''))"
    least = 0 if separator == "\t" else len(cells) - 1
    has_rows = f"if(contains({everything}, chr(10)), {n_separators} >= {least}, false)"
    chosen += [f"{is_blank} AS is_blank", f"{has_rows} AS has_rows"]
    query = f"SELECT {', '.join(chosen)} FROM {file.view}"
    if has_header and len(cells) > 1:
        # Files that were joined end to end repeat their header.
        names = zip(cells, map(quoted, file.headings.written), strict=True)
        is_header = " AND ".join(f"coalesce({cell}, '') = {name}" for cell, name in names)
        query += f" WHERE NOT ({is_header})"
    with reading(file.path):
        name = define(database, "TABLE", query)
    if row := first_row(database, f"SELECT min(rowid) + 1 FROM {name} WHERE has_rows")[0]:
        say_warning(
            f"a quoted cell in row {row:,} of {file.path} spans lines, which are not read as rows; "
            "if its quotes are stray, remove them"
        )
    return Rows(file, name, ids)


def first_row(database: Any, query: str) -> tuple[Any, ...]:
    return tuple(next(iter(database.sql(query).fetchall()), ()))


def possible_ids(database: Any, file: TableFile, used: Collection[int]) -> list[int]:
    """The unused columns of text or whole numbers whose first values are all distinct."""
    free = [i for i in range(len(file.types)) if i not in used and i not in file.faults]
    free = [i for i in free if file.is_number(i) or file.types[i] in ("varchar", "uuid", "enum")]
    if not free:
        return []
    tests = ", ".join(f"count(DISTINCT c{i}) = count(c{i}) AND count(c{i}) > 1" for i in free)
    with reading(file.path):
        found = first_row(database, f"SELECT {tests} FROM (FROM {file.view} LIMIT {_SAMPLED_ROWS})")
    return list(itertools.compress(free, found))[:_MOST_ID_COLUMNS]


def filled(rows: Rows) -> str:
    return f"(FROM {rows.name} WHERE NOT is_blank)"


def by_position(database: Any, sides: Sequence[Rows]) -> str:
    """The SQL that puts files side by side, as f0, f1 and so on."""
    lengths, n_filled = zip(*(_lengths(database, rows) for rows in sides), strict=True)
    first = sides[0].file
    for rows, length, n_rows in zip(sides[1:], lengths[1:], n_filled[1:], strict=True):
        if first.shape and rows.file.shape and first.shape != rows.file.shape:
            shapes = f"{first.path} has shape {first.shape} and {rows.file.path} {rows.file.shape}"
            raise CommandError(f"{shapes}; they must be equal")
        _check_order(database, sides[0], rows)
        # Empty rows at the end pair with nothing.
        if min(lengths[0], length) < max(n_filled[0], n_rows):
            raise CommandError(
                f"{first.path} has {lengths[0]:,} rows and {rows.file.path} {length:,}, so they "
                "cannot pair by position; join them with --id, or look for a title or a header in "
                "only one"
            )
    parts = (f"(FROM {rows.name} LIMIT {max(n_filled)}) AS f{i}" for i, rows in enumerate(sides))
    return " POSITIONAL JOIN ".join(parts)


def _lengths(database: Any, rows: Rows) -> tuple[int, ...]:
    """All rows, and those up to the last that is not empty."""
    last = "coalesce(max(rowid + 1) FILTER (NOT is_blank), 0)" if rows.file.layout else "count(*)"
    return first_row(database, f"SELECT count(*), {last} FROM {rows.name}")


def _check_order(database: Any, first: Rows, second: Rows) -> None:
    for own, other in itertools.product(first.ids, second.ids):
        # pandas writes whole ids as floats once one is missing.
        a, b = (
            rf"(SELECT regexp_replace(id::VARCHAR, '\.0$', '') AS id FROM {ids})"
            for ids in _id_lists([first, second], [own, other])
        )
        compared = f"FROM {a} AS a POSITIONAL JOIN {b} AS b"
        counts = "count(a.id), count(b.id), count(*) FILTER (a.id = b.id)"
        *lengths, n_in_place = first_row(database, f"SELECT {counts} {compared}")
        if n_in_place == min(lengths):
            continue
        (n_shared,) = first_row(database, f"SELECT count(id) FROM (FROM {a} INTERSECT FROM {b})")
        names = (rows.file.headings.name(i) for rows, i in ((first, own), (second, other)))
        where = f"{first.file.path} and {second.file.path} have"
        ids = f"ids in {' and '.join(dict.fromkeys(map(repr, names)))}, in different orders"
        way_out = "join them with --id, and --id-pred if the names differ"
        if n_shared == max(lengths):
            raise CommandError(f"{where} the same {ids}, so their rows do not pair; {way_out}")
        if 2 * n_shared > max(lengths) and n_in_place < n_shared:
            say_warning(f"{where} mostly the same {ids}, but are paired by position; {way_out}")


def _id_lists(sides: Sequence[Rows], columns: Sequence[int], rest: str = "") -> list[str]:
    """Each side with a column `id`, which is text unless all sides have integers."""
    pairs = list(zip(sides, columns, strict=True))
    cast_to = "" if all(rows.file.is_integer(i) for rows, i in pairs) else "::VARCHAR"
    return [f"(SELECT id{i}{cast_to} AS id{rest} FROM {filled(rows)})" for rows, i in pairs]


def by_id(database: Any, sides: Sequence[Rows], is_numbered: bool = False) -> str:
    """The SQL that joins files on `id`, as f0, f1 and so on; perhaps with each one's `place`."""
    columns = [rows.ids[0] for rows in sides]
    lists = _id_lists(sides, columns)
    for rows, ids in zip(sides[1:], lists[1:], strict=True):
        if not first_row(database, f"FROM {lists[0]} SEMI JOIN {ids} USING (id) LIMIT 1"):
            own, other = (
                first_row(database, f"SELECT min(id)::VARCHAR FROM {x}")[0] for x in (lists[0], ids)
            )
            raise CommandError(
                f"the files share no id: {sides[0].file.path} has {own!r} and "
                f"{rows.file.path} {other!r}"
            )
        _warn_of_strangers(database, [sides[0], rows], [lists[0], ids])
    first, *others = _id_lists(
        sides, columns, ", *" + ", row_number() OVER () AS place" * is_numbered
    )
    return f"{first} AS f0" + "".join(
        f" FULL JOIN {x} AS f{i} USING (id)" for i, x in enumerate(others, 1)
    )


def _warn_of_strangers(database: Any, sides: Sequence[Rows], lists: Sequence[str]) -> None:
    """One file may cover less than the other. If each has ids of its own, they may be misspelt."""
    found = []
    for rows, own, other in zip(sides[::-1], lists[::-1], lists, strict=True):
        query = f"SELECT count(*), min(id)::VARCHAR FROM {own} ANTI JOIN {other} USING (id)"
        n_ids, example = first_row(database, query)
        if not n_ids:
            return
        found.append(f"{n_ids:,} only in {rows.file.path}, such as {example!r}")
    say_warning(
        f"some ids have no partner: {', and '.join(found)}; check that they are spelt alike"
    )


def check_ids(database: Any, rows: Rows) -> None:
    (column,), path = rows.ids, rows.file.path
    counted = f"SELECT id{column} AS id, count(*) AS n FROM {filled(rows)} GROUP BY id"
    facts = "count(*), count(*) - count(id), (min(id) FILTER (n > 1))::VARCHAR"
    n_ids, n_gaps, repeated = first_row(database, f"SELECT {facts} FROM ({counted})")
    if not n_ids:
        raise CommandError(f"{path} has no rows")
    if n_gaps or repeated is not None:
        fault = "a row without an id" if n_gaps else f"the repeated id {repeated!r}"
        name = rows.file.headings.name(column)
        raise CommandError(f"{path} has {fault} in {name!r}; give each row an id of its own")
