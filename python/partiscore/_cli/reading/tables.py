"""The truth beside the predictions of each file, as the library takes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from partiscore._cli.arguments import Arguments
from partiscore._cli.reading.choice import Side, read_sides
from partiscore._cli.reading.cleaning import Column
from partiscore._cli.reading.pairing import Items, pair
from partiscore._cli.reading.rows import Workspace

_MOST_LISTED = 8


class Paired(NamedTuple):
    """The predictions of one file, whose data also has `true`, and perhaps groups and `weight`."""

    items: Items
    columns: dict[str, Column]
    predictions: dict[str, str]
    """The name in the data of each prediction."""
    by: list[str]
    options: dict[str, Any]
    """Those of `Contingency`."""
    workspace: Workspace
    is_image: bool

    def titles(self, *predictions: str) -> dict[str, Column]:
        """What each argument of the library stands for, in a call on some predictions."""
        roles = {"labels_true": "true", "sample_weight": "weight", "by": next(iter(self.by), "")}
        roles |= {
            f"predictions[{i}] ({x!r})": self.predictions[x] for i, x in enumerate(predictions)
        }
        roles["labels_pred"] = self.predictions[predictions[0]]
        return {name: self.columns[x] for name, x in roles.items() if x in self.columns}

    def n_items(self) -> float:
        if "weight" not in self.columns:
            return self.items.n_rows
        return float(self._relation().sum("weight").fetchall()[0][0] or 0)

    def groups(self, prediction: str) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each group, and the arguments with which the library counts its cells."""
        options = {
            **self.options,
            "labels_true": "true",
            "labels_pred": self.predictions[prediction],
        }
        if not self.by:
            yield None, {**options, "data": self.items.data}
            return
        count = "sum(weight)" if "weight" in self.columns else "count(*)"
        keys = ", ".join([*self.by, '"true"', self.predictions[prediction]])
        cells = self._relation().aggregate(f"{keys}, {count} AS weight", keys).to_arrow_table()
        rows: dict[Any, list[int]] = {}
        for row, group in enumerate(zip(*(cells[x].to_pylist() for x in self.by), strict=True)):
            rows.setdefault(None if None in group else group if group[1:] else group[0], []).append(
                row
            )
        for group, own in rows.items():
            yield group, {**options, "data": cells.take(own), "sample_weight": "weight"}

    def _relation(self) -> Any:
        data = self.items.data
        return data if hasattr(data, "aggregate") else self.workspace.database.from_arrow(data)


def read_tables(workspace: Workspace, arguments: Arguments) -> tuple[list[Paired], str]:
    """Those of each file of predictions, and the start of the line that says what was read."""
    first, *others = sides = read_sides(workspace, arguments)
    found, holders = [], others or [first]
    for holder in holders:
        columns = {"true": first.true[0]}
        named = [(f"by{i}", "--by", name) for i, name in enumerate(arguments.by)]
        named += [] if arguments.weight is None else [("weight", "--weight", arguments.weight)]
        for key, flag, name in named:
            owner = holder if holder.file.headings.matches(name) else first
            owner = first if first.file.headings.matches(name) else owner
            (number,) = owner.file.headings.find(name, flag)
            columns[key] = next(
                x for x in (owner.weight if key == "weight" else owner.by) if x.number == number
            )
        columns |= {f"pred{column.number}": column for column in holder.predictions}
        predictions = {_name_of(x, holder, holders): f"pred{x.number}" for x in holder.predictions}
        options = _options(arguments, first.true[0], holder.predictions)
        items = pair([first, holder] if others else [first], columns, arguments)
        by = [key for key in columns if key.startswith("by")]
        is_image = sum(length > 1 for length in first.file.shape or holder.file.shape or ()) > 1
        found.append(Paired(items, columns, predictions, by, options, workspace, is_image))
    names = [repr(name) for each in found for name in each.predictions]
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 2 : -1] = [f"{len(names) - _MOST_LISTED + 1} more"]
    groups = f" by {' and '.join(repr(columns[key].name) for key in by)}" if by else ""
    return (
        found,
        f"read {first.true[0].name!r} against {', '.join(names)}{groups}{describe_files(sides)}",
    )


def _name_of(column: Column, holder: Side, holders: Sequence[Side]) -> str:
    if len(holders) == 1:
        return column.name
    return column.path if len(holder.predictions) == 1 else f"{column.path}:{column.name}"


def _options(arguments: Arguments, true: Column, predictions: Sequence[Column]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if arguments.ignore_true:
        options["ignore_true"] = true.named_labels("--ignore-true")
    if arguments.noise_pred:
        options["noise_pred"] = noise_of(predictions)
    if arguments.missing:
        options["missing"] = arguments.missing
    if arguments.weight is not None:
        options["sample_weight"] = "weight"
    return options


def noise_of(predictions: Sequence[Column]) -> list[str]:
    return list(dict.fromkeys(x for each in predictions for x in each.named_labels("--noise-pred")))


def describe_files(sides: Sequence[Side]) -> str:
    """How text was cut into cells, for the line that says what was read."""
    notes = {side.file.path: side.file.layout for side in sides if side.file.layout}
    if len(set(notes.values())) == 1 and len(notes) == len(sides):
        return f" ({next(iter(notes.values()))})"
    return f" ({'; '.join(f'{path}: {note}' for path, note in notes.items())})" if notes else ""
