"""Puts the rows of several files side by side, by id or by position."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import CommandError, shown
from partiscore._cli.reading.choice import Side
from partiscore._cli.reading.cleaning import Column
from partiscore._cli.reading.files import arrow
from partiscore._cli.reading.positions import check_positions

_BYTES_PER_LABEL = 8


class Items(NamedTuple):
    data: Any
    """What the library takes: a table in memory, or else a relation of DuckDB's."""
    n_rows: int
    note: str = ""
    """How many ids have no partner."""


def pair(
    sides: Sequence[Side],
    columns: Mapping[str, Column],
    arguments: Arguments,
    in_order: bool = False,
    more: Sequence[str] = (),
) -> Items:
    """Some columns of the files, under new names.

    With `in_order` they are in memory, in the order of the first file that has each item. `more`
    holds further terms in SQL, in which the files are f0, f1 and so on.
    """
    workspace, is_joined = sides[0].rows.workspace, bool(arguments.id) and len(sides) > 1
    owners = {x: i for i, side in enumerate(sides) for x in (*side.scored, *side.written)}
    n_rows = max(side.rows.n_filled for side in sides)
    if is_joined:
        source, note = _by_id(sides)
    else:
        check_positions(sides)
        if all(side.rows.table is not None for side in sides) and not more:
            own = {name: sides[owners[x]].rows.table[x.key][:n_rows] for name, x in columns.items()}
            return Items(arrow().table(own), n_rows)
        views = (
            f"(FROM {x.rows.name} WHERE number <= {n_rows}) AS f{i}" for i, x in enumerate(sides)
        )
        source, note = next(views) + "".join(f" JOIN {x} USING (number)" for x in views), ""
    terms = {name: f"f{owners[x]}.{x.key}" for name, x in columns.items()}
    for name, column in columns.items():
        if column.is_integer and column.role in ("truth", "label"):
            terms[name] += "::BIGINT"
        elif column.role == "weight" and arguments.missing == "drop":
            # An id that is dropped, since the file of the weights lacks it, needs none.
            terms[name] = f"if(f{owners[column]}.number IS NULL, 1, {terms[name]})"
    listed = ", ".join([*(f'{term} AS "{name}"' for name, term in terms.items()), *more])
    query = f"SELECT {listed} FROM {source}"
    if in_order:
        query += " ORDER BY " + ", ".join(f"f{i}.number" for i in range(len(sides)))
    if in_order or n_rows * len(columns) * _BYTES_PER_LABEL <= workspace.most_held:
        table = workspace.database.sql(query).to_arrow_table()
        return Items(table, len(table), note)
    name = workspace.define(query) if len(sides) > 1 else f"({query})"
    (n_rows,) = workspace.first_row(f"SELECT count(*) FROM {name}")
    return Items(workspace.database.sql(f"FROM {name}"), n_rows, note)


def ids_as_written(sides: Sequence[Side]) -> list[str]:
    """The SQL for each column of the ids, from the first file that has the item."""
    terms = []
    for number, parts in enumerate(zip(*(side.written for side in sides), strict=True)):
        described = (
            f"DESCRIBE SELECT {x.key} FROM {side.rows.name}"
            for side, x in zip(sides, parts, strict=True)
        )
        kinds = {sides[0].rows.workspace.first_row(query)[1] for query in described}
        cast = "" if len(kinds) == 1 else "::VARCHAR"
        listed = ", ".join(f"f{i}.{column.key}{cast}" for i, column in enumerate(parts))
        terms.append(f"coalesce({listed}) AS id{number}")
    return terms


def _by_id(sides: Sequence[Side]) -> tuple[str, str]:
    """The SQL that joins the files, and what to say of the ids that one of them lacks."""
    workspace, keys = sides[0].rows.workspace, [f"key{i}" for i in range(len(sides[0].ids))]
    parts = zip(*(side.ids for side in sides), strict=True)
    kinds = ["BIGINT" if all(x.is_integer for x in part) else "VARCHAR" for part in parts]
    listed, views = ", ".join(keys), []
    for side in sides:
        named = zip(side.ids, kinds, keys, strict=True)
        casts = ", ".join(f"{column.key}::{kind} AS {key}" for column, kind, key in named)
        views.append(f"(SELECT {casts}, * FROM {side.rows.name})")
        _check_ids(side, views[-1], listed)
    notes = []
    for side, view in zip(sides[1:], views[1:], strict=True):
        shared = f"SELECT count(*) FROM {views[0]} SEMI JOIN {view} USING ({listed})"
        (n_shared,) = workspace.first_row(shared)
        if not n_shared:
            own, other = (
                workspace.first_row(f"SELECT min(key0) FROM {x}")[0] for x in (views[0], view)
            )
            raise CommandError(
                f"the files share no id: {sides[0].file.path} has {shown(own)} and "
                f"{side.file.path} {shown(other)}"
            )
        for (own, ids), (partner, others) in permutations([(sides[0], views[0]), (side, view)]):
            if n_alone := own.rows.n_rows - n_shared:
                alone = f"SELECT min(key0) FROM {ids} ANTI JOIN {others} USING ({listed})"
                example = shown(workspace.first_row(alone)[0])
                where = f"in {own.file.path} but not in {partner.file.path}"
                notes.append(f"; ids {where}: {n_alone:,}, such as {example}")
    joins = (f" FULL JOIN {view} AS f{i} USING ({listed})" for i, view in enumerate(views[1:], 1))
    return f"{views[0]} AS f0{''.join(joins)}", "".join(notes)


def _check_ids(side: Side, view: str, keys: str) -> None:
    for column in side.ids:
        if column.first_gap is not None:
            raise CommandError(
                f"row {column.first_gap:,} of {column.title} is without an id; give each row one"
            )
    repeats = f"SELECT max(number), {keys} FROM {view} GROUP BY {keys} HAVING count(*) > 1"
    if found := side.rows.workspace.first_row(f"{repeats} ORDER BY 1 LIMIT 1"):
        raise CommandError(
            f"row {found[0]:,} of {side.ids[0].title} has the repeated id "
            f"{', '.join(map(shown, found[1:]))}; give each row an id of its own"
        )
