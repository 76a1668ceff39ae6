"""The truth beside each prediction, as a relation that the library takes as `data=`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from partiscore._cli.arguments import Arguments, as_number
from partiscore._cli.messages import CommandError
from partiscore._cli.reading.choice import Choice, choose_columns, describe_files, side_by_side
from partiscore._cli.reading.labels import FileColumn, flagged_labels
from partiscore._cli.reading.rows import first_row
from partiscore._cli.reading.tables import define

_MOST_LISTED = 8

_FETCHED_CELLS = 1 << 23
"""Predictions are fetched about so many labels at a time, so that the truth is read less often."""


class Paired(NamedTuple):
    """One prediction. The columns of its data are `true`, `pred`, and perhaps `by` and `weight`."""

    name: str
    data: Any
    columns: dict[str, FileColumn]
    options: dict[str, Any]
    """Those of `Contingency`."""
    n_rows: int
    n_items: float
    fetch: Callable[[], Any]
    """Brings `data` into memory."""

    @property
    def titles(self) -> dict[str, str]:
        """What each argument of the library stands for."""
        titles = {role: column.title for role, column in self.columns.items()}
        arguments = {"true": "labels_true", "pred": "labels_pred", "weight": "sample_weight"}
        named = {arguments.get(role, role): title for role, title in titles.items()}
        return {**named, "predictions[0] ('pred')": titles["pred"]}

    def groups(self) -> dict[Any, Any]:
        """The cells of each group, in memory, with their counts as `weight`."""
        count = "sum(weight)" if "weight" in self.columns else "count(*)"
        by = '"by"' if "by" in self.columns else "NULL::INT"
        cells = self.data.aggregate(
            f'{by} AS key, "true", pred, {count} AS weight'
        ).to_arrow_table()
        rows: dict[Any, list[int]] = {}
        for row, group in enumerate(cells["key"].to_pylist()):
            rows.setdefault(group, []).append(row)
        return {group: cells.take(own) for group, own in rows.items()}


def read_pairs(database: Any, arguments: Arguments) -> tuple[list[Paired], str]:
    """The predictions, and the start of the line that says what was read."""
    is_alone = len(arguments.files) == 1
    first = choose_columns(database, arguments, 0, has_truth=True, has_predictions=is_alone)
    others = [
        choose_columns(database, arguments, i, False, True) for i in range(1, len(arguments.files))
    ]
    true, holders = first.roles["true"], others or [first]
    (ignored,) = flagged_labels(database, [true], arguments.ignore_true, "--ignore-true")
    predictions = [column for each in holders for column in each.predictions]
    noise = iter(flagged_labels(database, predictions, arguments.noise_pred, "--noise-pred"))
    options: dict[str, Any] = {"ignore_true": ignored}
    options |= {"missing": arguments.missing} if arguments.missing else {}
    options |= {"sample_weight": "weight"} if arguments.weight is not None else {}

    @functools.lru_cache(1)
    def fetch_all(query: str) -> Any:
        return database.sql(query).to_arrow_table()

    def fetch(query: str, shared: list[str], pred: str) -> Any:
        return fetch_all(query).select([*shared, pred]).rename_columns([*shared, "pred"])

    pairs = []
    for holder in holders:
        roles = {**holder.roles, **first.roles}
        for role, name in (("by", arguments.by), ("weight", arguments.weight)):
            if name is not None and role not in roles:
                first.rows.file.headings.find(name, f"--{role}")
        items, n_rows, n_items = _items(
            database, arguments, [first] if is_alone else [first, holder], roles
        )
        preds, step = [f"pred{x.number}" for x in holder.predictions], _FETCHED_CELLS // n_rows + 1
        for index, column in enumerate(holder.predictions):
            path, is_one = holder.rows.file.path, len(holder.predictions) == 1
            name = column.name if len(holders) == 1 else path if is_one else f"{path}:{column.name}"
            shared = ", ".join(f'"{role}"' for role in roles)
            data = database.sql(f"SELECT {shared}, {preds[index]} AS pred FROM {items}")
            batch = ", ".join(dict.fromkeys(preds[index - index % step :][:step]))
            query = f"SELECT {shared}, {batch} FROM {items}"
            own_fetch = functools.partial(fetch, query, list(roles), preds[index])
            own = {**options, "noise_pred": next(noise)}
            columns = {**roles, "pred": column}
            pairs.append(Paired(name, data, columns, own, n_rows, n_items, own_fetch))
    names = [repr(pair.name) for pair in pairs]
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 2 : -1] = [f"{len(names) - _MOST_LISTED + 1} more"]
    groups = f" by {roles['by'].name!r}" if "by" in roles else ""
    return (
        pairs,
        f"read {true.name!r} against {', '.join(names)}{groups}{describe_files([first, *others])}",
    )


def _items(
    database: Any, arguments: Arguments, choices: list[Choice], roles: Mapping[str, FileColumn]
) -> tuple[str, int, float]:
    """The name of the table of the truth's file beside one other, its rows and its items."""
    last = choices[-1]
    aliases = {choice.rows.name: f"f{i}" for i, choice in enumerate(choices)}
    cells = {role: f"{aliases[x.rows.name]}.c{x.number}" for role, x in roles.items()}
    if "weight" in cells:
        cells["weight"] += "::DOUBLE"
        if arguments.missing == "drop":
            # An id that is dropped, since the file of the weights lacks it, needs none.
            is_absent = f"{aliases[roles['weight'].rows.name]}.is_blank IS NULL"
            cells["weight"] = f"if({is_absent}, 1, {cells['weight']})"
    cells |= {f"pred{x.number}": f"{aliases[last.rows.name]}.c{x.number}" for x in last.predictions}
    listed = ", ".join(f'{cell} AS "{name}"' for name, cell in cells.items())
    query = f"SELECT {listed} FROM {side_by_side(database, choices, arguments)}"
    items = define(database, "TABLE" if len(choices) > 1 else "VIEW", query)
    total = "sum(weight)" if "weight" in cells else "count(*)"
    n_rows, n_items = first_row(database, f"SELECT count(*), {total} FROM {items}")
    if not n_rows:
        raise CommandError(f"{choices[0].rows.file.path} has no rows")
    return items, n_rows, n_items or 0


def in_natural_order(groups: list[Any]) -> list[Any]:
    """Sorted, and as numbers if they all are. The missing one comes last."""
    present = sorted(group for group in groups if group is not None)
    numbers: dict[Any, Any] = {group: as_number(str(group)) for group in present}
    if None not in numbers.values():
        present.sort(key=numbers.__getitem__)
    return present + [None] * (len(groups) - len(present))
