"""Opens each file, chooses the columns that the flags name, and loads and checks them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import CommandError, reading, shown
from partiscore._cli.reading.cleaning import FRACTION, WHOLE, Column, Role
from partiscore._cli.reading.headings import TableFile, Wanted, as_compared
from partiscore._cli.reading.parquet import open_parquet
from partiscore._cli.reading.rows import Rows, Workspace, load_rows
from partiscore._cli.reading.stored import open_anndata, open_array, open_clstr
from partiscore._cli.reading.stray_rows import (
    check_for_second_header,
    check_labels_for_totals,
    check_weights_for_totals,
)
from partiscore._cli.reading.text import open_text_table

_MOST_PARTS_OF_KEY = 8
"""Keys come early, and a matrix of counts would be read in full for nothing."""


@dataclass(eq=False)
class Side:
    """One file, and its columns in each role."""

    file: TableFile
    has_header: bool
    true: list[Column] = field(default_factory=list)
    predictions: list[Column] = field(default_factory=list)
    ids: list[Column] = field(default_factory=list)
    by: list[Column] = field(default_factory=list)
    weight: list[Column] = field(default_factory=list)
    written: list[Column] = field(default_factory=list)
    """The ids as the file has them, for a result that lists the items."""
    possible_ids: list[Column] = field(default_factory=list)
    """The columns that could show that two files do not pair by position."""
    unnamed: dict[str, Column] = field(default_factory=dict)
    """Those that were chosen as the only ones left, under the flag that would name them."""
    rows: Rows = field(init=False)

    @property
    def scored(self) -> list[Column]:
        return [*self.true, *self.predictions, *self.by, *self.weight]


def read_sides(
    workspace: Workspace, arguments: Arguments, has_truth: bool = True, lists_items: bool = False
) -> list[Side]:
    """With a truth and several files, the first holds the truth and the others the predictions."""
    if arguments.id_pred and len(arguments.id_pred) != len(arguments.id):
        raise CommandError("--id-pred needs as many --id, which name the ids of the first file")
    if arguments.id and arguments.by_position:
        raise CommandError("--id and --by-position are two ways to pair the rows; give one")
    is_alone = len(arguments.files) == 1
    sides = [
        _choose(arguments, i, has_truth and not i, is_alone or bool(i) or not has_truth)
        for i in range(len(arguments.files))
    ]
    if not (is_alone or arguments.id or arguments.by_position):
        _find_possible_ids(sides, arguments)
    for side in sides:
        if lists_items:
            side.written = [replace(column, role="as written") for column in side.ids]
        index = [_column(side.file, 0, "row name", ())] if side.file.has_short_header else []
        columns = [
            *index,
            *side.scored,
            *([] if is_alone else side.ids),
            *side.possible_ids,
            *side.written,
        ]
        side.rows = load_rows(workspace, side.file, columns)
        _check(side, index)
    return sides


def _open(path: str, arguments: Arguments, has_header: bool, wanted: Wanted) -> TableFile:
    suffixes = [each.lower() for each in Path(path).suffixes]
    with reading(path):
        if suffixes[-1:] in ([".h5ad"], [".zarr"]):
            return open_anndata(path)
        if suffixes[-1:] in ([".parquet"], [".pq"]) or Path(path).is_dir():
            return open_parquet(path)
        if suffixes[-1:] == [".npy"]:
            return open_array(path, arguments.image)
        if suffixes[-1:] == [".clstr"] or suffixes[-2:] == [".clstr", ".gz"]:
            return open_clstr(path, arguments.encoding)
        return open_text_table(path, arguments, has_header, wanted)


def _column(
    file: TableFile, number: int, role: Role, gaps: Sequence[str], flagged: Sequence[str] = ()
) -> Column:
    labels = [label for label in map(as_compared, flagged) if label]
    if both := [label for label in labels if label in gaps]:
        raise CommandError(
            f"a flag names {both[0]!r}, which means missing; choose --missing, or another --na"
        )
    return Column(
        number, role, file.headings.name(number), file.path, gaps, bool(file.layout), labels
    )


def _choose(arguments: Arguments, index: int, has_truth: bool, has_predictions: bool) -> Side:
    id_names = arguments.id_pred if index and arguments.id_pred else arguments.id
    true_names = [arguments.true] if has_truth and arguments.true is not None else []
    patterns = arguments.pred if has_predictions else ()
    n_unnamed = (has_truth and not true_names) + (has_predictions and not patterns)
    lacks_header = arguments.no_header_pred if index else arguments.no_header_true
    has_header = not (arguments.no_header or lacks_header)
    wanted = Wanted([*id_names, *true_names, *patterns], n_unnamed)
    file = _open(arguments.files[index], arguments, has_header, wanted)
    headings, is_alone = file.headings, len(arguments.files) == 1
    if not (id_names or is_alone):
        headings = replace(headings, hint=f" If one holds ids, name it with --id.{headings.hint}")

    def find(names: Sequence[str], flag: str, may_lack: bool = False) -> list[int]:
        known = (name for name in names if is_alone or not may_lack or headings.matches(name))
        return [number for name in known for number in headings.find(name, flag)]

    ids, true = find(id_names, "--id"), find(true_names, "--true")
    by = find(arguments.by, "--by", may_lack=True)
    weight = find([] if arguments.weight is None else [arguments.weight], "--weight", may_lack=True)
    taken = [*ids, *true, *by, *weight]
    found = list(
        dict.fromkeys(i for each in patterns for i in headings.find(each, "--pred", taken))
    )
    if has_truth and not true:
        true = [headings.only_other([*taken, *found], "--true")]
    if has_predictions and not found:
        found = [headings.only_other([*taken, *true], "--pred")]
    gaps = arguments.na
    side = Side(
        file,
        has_header,
        [_column(file, i, "truth", gaps, arguments.ignore_true) for i in true],
        [_column(file, i, "label", gaps, arguments.noise_pred) for i in found],
        [_column(file, i, "id", gaps) for i in ids],
        [_column(file, i, "group", gaps) for i in by],
        [_column(file, i, "weight", gaps) for i in weight],
    )
    for flag, columns, names in (
        ("--true", side.true, true_names),
        ("--pred", side.predictions, patterns),
    ):
        if columns and not names:
            side.unnamed[flag] = columns[0]
    return side


def _find_possible_ids(sides: Sequence[Side], arguments: Arguments) -> None:
    """A column of fractions holds no ids. One whose values repeat can only be a part of a key."""
    for side in sides:
        if not side.file.is_ordered:
            raise CommandError(
                f"{side.file.path} is partitioned by a column, which reorders its rows; join the "
                "files with --id, or pass --by-position if the other has that order too"
            )
        taken = {column.number for column in side.scored if column.role != "group"}
        headings, parts_of_key = side.file.headings, list[int]()
        others = [other.file.headings for other in sides if other is not side]
        numbers = [] if 0 in taken else [0]
        with reading(side.file.path):
            first_rows = list(side.file.first_rows())
        for number, values in first_rows:
            cells = [str(x) for x in values if x not in (None, "")]
            if not number or number in taken:
                continue
            has_namesake = any(other.matches(headings.name(number)) for other in others)
            if 1 < len(set(cells)) == len(cells):
                kept, fits = numbers, has_namesake or not all(re.match(WHOLE, x) for x in cells)
            else:
                kept, fits = parts_of_key, has_namesake and len(parts_of_key) < _MOST_PARTS_OF_KEY
            if fits and not any(re.match(FRACTION, x) for x in cells):
                kept.append(number)
        numbers += parts_of_key
        side.possible_ids = [_column(side.file, i, "sign", arguments.na) for i in numbers]


def _check(side: Side, index: Sequence[Column]) -> None:
    """Refuse what has a second reading."""
    path, rows, labels = side.file.path, side.rows, [*side.true, *side.predictions]

    def facts(column: Column, terms: str) -> tuple[float, ...]:
        sizes = f"SELECT {column.key}::VARCHAR AS label, count(*) AS n FROM {rows.name} GROUP BY 1"
        found = rows.workspace.first_row(f"SELECT {terms} FROM ({sizes}) WHERE label NOT NULL")
        return tuple(each or 0 for each in found)

    for column in index:
        if facts(column, "max(n)")[0] > 1:
            raise CommandError(
                f"the header of {path} is one cell short, but its first column repeats, so it "
                "hardly names the rows; give every column a heading"
            )
    for flag, column in side.unnamed.items() if side.file.shape is None else ():
        if not _is_one_column(side) and _repeats_early(side, column):
            continue
        terms = "count(*), sum(n), sum(n) FILTER (contains(label, ' ')), "
        terms += "count(*) FILTER (regexp_matches(label, '[,;|\t]'))"
        _check_unnamed(side, column, flag, *facts(column, terms))
    for column in labels if _is_one_column(side) else ():
        if not _repeats_early(side, column):
            terms = r"count(*) FILTER (n = 1 AND regexp_matches(label, '[,;|\s]')), sum(n)"
            _check_whole_lines(path, *facts(column, terms))
    for column in (each for each in labels if each.has_fractions):
        terms = f"count(*) FILTER (n = 1 AND regexp_matches(label, '{FRACTION}')), sum(n)"
        n_once, n_labelled = facts(column, terms)
        if 2 * n_once > n_labelled:
            raise CommandError(
                f"{column.title} holds fractions that mostly occur once, as scores or measurements "
                "do; bin them or, if they are labels, put a letter before each"
            )
    for column in side.weight:
        _check_thousands(column, "semicolons" in side.file.layout)
        check_weights_for_totals(rows, column, labels)
    check_for_second_header(rows, labels)
    check_labels_for_totals(rows, labels)


def _check_thousands(weight: Column, may_have_commas: bool) -> None:
    """Where decimals have a comma, 1.200 is twelve hundred. So is it beside a plain 300."""
    forms = weight.weight_forms
    is_doubtful = may_have_commas or {"padded", "whole"} <= forms.keys()
    if is_doubtful and "thousands" in forms and "fraction" not in forms:
        written = forms.get("padded", forms["thousands"])
        raise CommandError(
            f"{weight.title} has weights such as {written}, whose point may mark thousands; "
            f"write {written.replace('.', '')} or, if it is a fraction, {written}0"
        )


def _is_one_column(side: Side) -> bool:
    return bool(side.file.layout) and len(side.file.headings.written) == 1


def _repeats_early(side: Side, column: Column) -> bool:
    """A repeat among the first rows settles that these are no ids, without counting them all."""
    first_rows = f"(SELECT {column.key} AS label FROM {side.rows.name} LIMIT 200000)"
    query = f"SELECT count(label) > count(DISTINCT label) FROM {first_rows}"
    return bool(side.rows.workspace.first_row(query)[0])


def _check_whole_lines(path: str, n_like_rows: float, n_items: float) -> None:
    if n_like_rows == n_items > 1:
        raise CommandError(
            f"{path} was read as one column, but its lines all differ and hold separators or "
            "blanks, as rows with ids do; remove any title and give each column a heading, or give "
            "--sep; if each line is a label, put a column of ids beside it"
        )


def _check_unnamed(
    side: Side, column: Column, flag: str, n_labels: float, n_items: float, *signs: float
) -> None:
    """A file whose first row has no separator is one column, with whole lines as labels."""
    path, (with_blanks, with_separators) = side.file.path, signs
    if _is_one_column(side):
        if side.has_header and side.rows.workspace.holds(side.rows.name, column.key, column.name):
            raise CommandError(
                f"the header of {path}, {shown(column.name)}, is also one of its labels; pass "
                f"--no-header, or name the column with {flag} if that is its name"
            )
        if with_separators:
            raise CommandError(
                f"{path} was read as one column, {shown(column.name)}, though its lines hold "
                f"separators. The cause may be a title above the header; name it with {flag}"
            )
        if 2 * min(with_blanks, n_labels) > n_items:
            raise CommandError(
                f"the lines of {path} mostly hold blanks and mostly differ, so they are hardly "
                f"labels; for columns, pass --sep space; for a community on each line, use "
                f"partiscore covers; if they are labels, name the column with {flag}"
            )
    if n_labels == n_items > 1:
        raise CommandError(
            f"no label repeats in {column.title}, so it looks like ids; name the ids with --id, "
            f"and the labels with {flag}"
        )
