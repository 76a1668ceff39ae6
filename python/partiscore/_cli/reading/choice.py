"""Chooses the columns of each file that the flags name, and loads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from partiscore._cli.arguments import Arguments, as_number
from partiscore._cli.messages import CommandError, say_warning
from partiscore._cli.reading.header import NO_SEPARATOR, separator_name
from partiscore._cli.reading.headings import Wanted
from partiscore._cli.reading.labels import FileColumn, check_labels, check_unnamed, check_weights
from partiscore._cli.reading.rows import (
    Rows,
    by_id,
    by_position,
    check_ids,
    filled,
    load_rows,
    possible_ids,
)
from partiscore._cli.reading.tables import open_table


class Choice(NamedTuple):
    """The columns of one file."""

    rows: Rows
    roles: dict[str, FileColumn]
    """Under "true", "by" and "weight", if it has them."""
    predictions: list[FileColumn]


def choose_columns(
    database: Any, arguments: Arguments, index: int, has_truth: bool, has_predictions: bool
) -> Choice:
    """Of the file at this position."""
    id_name = arguments.id if not index or arguments.id_pred is None else arguments.id_pred
    if arguments.id is None and arguments.id_pred is not None:
        raise CommandError("--id-pred needs --id, which names the ids of the first file")
    names = [x for x in (id_name, arguments.true if has_truth else None) if x is not None]
    n_unnamed = (has_truth and arguments.true is None) + (has_predictions and not arguments.pred)
    wanted = Wanted([*names, *(arguments.pred if has_predictions else ())], n_unnamed)
    file = open_table(database, arguments.files[index], arguments, wanted)
    headings, roles, unnamed = file.headings, {}, {}

    if id_name is None and len(arguments.files) > 1:
        headings = headings._replace(hint=f" If one holds ids, name it with --id.{headings.hint}")
    ids = [] if id_name is None else [headings.find(id_name, "--id")]
    for role, name in (("by", arguments.by), ("weight", arguments.weight)):
        if name is not None and (headings.matches(name) or len(arguments.files) == 1):
            roles[role] = headings.find(name, f"--{role}")
    if has_truth and arguments.true is not None:
        roles["true"] = headings.find(arguments.true, "--true")
    # The names of the rows are no run to find a consensus with.
    taken = [*ids, *roles.values(), *(() if arguments.true or has_truth else headings.row_names)]
    patterns = arguments.pred if has_predictions else ()
    predictions = [i for pattern in patterns for i in headings.find_all(pattern, taken)]
    taken = [*ids, *roles.values(), *predictions]
    if has_truth and arguments.true is None:
        roles["true"] = unnamed["--true"] = headings.only_other(taken, "--true")
    if has_predictions and not predictions:
        unnamed["--pred"] = headings.only_other([*taken, *roles.values()], "--pred")
        predictions = [unnamed["--pred"]]

    used = sorted({*roles.values(), *predictions})
    if id_name is None and len(arguments.files) > 1:
        ids = possible_ids(database, file, used)
    rows = load_rows(database, file, used, ids, not arguments.no_header)
    if id_name is not None and len(arguments.files) > 1:
        check_ids(database, rows)
    for flag, number in unnamed.items():
        check_unnamed(database, FileColumn(rows, number), flag, not arguments.no_header)
    is_numeric = all(as_number(name) is not None for name in headings.written)
    if is_numeric and file.layout and not arguments.no_header:
        say_warning(f"the header of {file.path} holds only numbers; pass --no-header if it is data")
    for number in used:
        check = check_weights if number == roles.get("weight") else check_labels
        check(database, FileColumn(rows, number))
    columns = [FileColumn(rows, number) for number in dict.fromkeys(predictions)]
    return Choice(rows, {role: FileColumn(rows, i) for role, i in roles.items()}, columns)


def side_by_side(
    database: Any, choices: Sequence[Choice], arguments: Arguments, is_numbered: bool = False
) -> str:
    """The SQL for the items of some files, whose own columns are those of f0, f1 and so on."""
    sides = [choice.rows for choice in choices]
    if len(sides) == 1:
        return f"{filled(sides[0])} AS f0"
    return (
        by_position(database, sides)
        if arguments.id is None
        else by_id(database, sides, is_numbered)
    )


def describe_files(choices: Sequence[Choice]) -> str:
    """How text was cut into cells, for the line that says what was read."""
    layouts = [(x.rows.file.path, x.rows.file.layout) for x in choices]
    notes = {}
    for path, layout in layouts:
        if layout:
            is_one = layout.separator == NO_SEPARATOR
            note = "one column" if is_one else f"separated by {separator_name(layout.separator)}"
            notes[path] = note + f" from line {layout.n_skipped + 1}" * bool(layout.n_skipped)
    if len(set(notes.values())) == 1 and len(notes) == len(layouts):
        return f" ({next(iter(notes.values()))})"
    return f" ({'; '.join(f'{path}: {note}' for path, note in notes.items())})" if notes else ""
