"""Refuses to pair files by position where something in them speaks against it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from partiscore._cli.messages import CommandError
from partiscore._cli.reading.choice import Side
from partiscore._cli.reading.cleaning import Column


class _Sign(NamedTuple):
    """A column that may hold ids, and hashes of its values."""

    side: Side
    column: Column
    in_any_order: int
    in_this_order: int

    def share_distinct(self) -> float:
        key, rows = self.column.key, self.side.rows
        query = f"SELECT count(DISTINCT {key}) / greatest(count({key}), 1) FROM {rows.name}"
        return float(rows.workspace.first_row(query)[0])

    def holds_ids(self) -> bool:
        return not self.column.has_fractions and self.share_distinct() == 1


def check_positions(sides: Sequence[Side]) -> None:
    first = sides[0]
    for side in sides[1:]:
        paths, shapes = (first.file.path, side.file.path), (first.file.shape, side.file.shape)
        if all(shapes) and shapes[0] != shapes[1]:
            raise CommandError(
                f"{paths[0]} has shape {shapes[0]} and {paths[1]} {shapes[1]}; they must be equal"
            )
    shortest, longest = (
        min(sides, key=lambda x: x.rows.n_rows),
        max(sides, key=lambda x: x.rows.n_filled),
    )
    if shortest.rows.n_rows < longest.rows.n_filled:  # empty rows at the end pair with nothing
        both = (
            f"{x.file.path} has {x.rows.n_rows:,} rows" for x in sides if x in (shortest, longest)
        )
        raise CommandError(
            f"{' and '.join(both)}, so they cannot pair by position; join them with --id, or look "
            "for a title or a header in only one"
        )
    if sum(bool(side.possible_ids) for side in sides) < 2:
        return
    signs = [sign for side in sides for sign in _signs_of(side)]
    for leaders in _leading_columns(signs):
        for one, other in _that_differ(leaders):
            if min(one.share_distinct(), other.share_distinct()) > 0.5:
                raise _contrary(one, other, "ids that differ row by row")
    for _, namesakes in itertools.groupby(sorted(signs, key=_heading), _heading):
        for one, other in _that_differ(namesakes):
            if one.in_any_order == other.in_any_order:
                raise _contrary(one, other, "the same values in different orders")
            if one.holds_ids() and other.holds_ids() and _could_be_joined(one, other):
                raise _contrary(one, other, "ids that differ row by row")
    texts = sorted((x for x in signs if not x.column.is_whole), key=lambda x: x.in_any_order)
    for _, alike in itertools.groupby(texts, lambda sign: sign.in_any_order):
        for one, other in _that_differ(alike):
            if one.share_distinct() == 1:
                raise _contrary(one, other, "the same ids in different orders")


def _leading_columns(signs: Sequence[_Sign]) -> list[list[_Sign]]:
    """The first of each file, and the second where the first only numbers the rows."""
    plain = [sign for sign in signs if not sign.column.has_fractions]
    firsts = [sign for sign in plain if sign.column.number == 0]
    numbered = [x.side for x in firsts if x.column.is_whole and 0 in x.side.file.headings.index]
    seconds = [x for x in plain if x.column.number == 1 and x.side in numbered]
    return [firsts, [sign for sign in seconds if not sign.column.is_whole]]


def _that_differ(signs: Iterable[_Sign]) -> Iterator[tuple[_Sign, _Sign]]:
    for one, other in itertools.combinations(signs, 2):
        if one.side is not other.side and one.in_this_order != other.in_this_order:
            yield one, other


def _could_be_joined(one: _Sign, other: _Sign) -> bool:
    """Counts may be distinct by chance, so numbers are ids only if most are in both files."""
    if not (one.column.is_whole and other.column.is_whole):
        return not (one.column.is_whole or other.column.is_whole)
    own, others = (f"SELECT {x.column.key}::VARCHAR FROM {x.side.rows.name}" for x in (one, other))
    (n_shared,) = one.side.rows.workspace.first_row(
        f"SELECT count(*) FROM ({own} INTERSECT {others})"
    )
    return bool(2 * n_shared > one.side.rows.n_filled)


def _heading(sign: _Sign) -> str:
    return sign.column.name.lower()


def _signs_of(side: Side) -> list[_Sign]:
    texts = [f"{column.key}::VARCHAR" for column in side.possible_ids]
    sums = [
        f"sum(hash({x})) FILTER ({text} NOT NULL)"
        for text in texts
        for x in (text, f"hash({text}) + number::HUGEINT")
    ]
    found = (
        side.rows.workspace.first_row(f"SELECT {', '.join(sums)} FROM {side.rows.name}")
        if sums
        else ()
    )
    hashes = zip(side.possible_ids, found[::2], found[1::2], strict=True)
    return [_Sign(side, *each) for each in hashes if each[1] is not None]


def _contrary(one: _Sign, other: _Sign, what: str) -> CommandError:
    return CommandError(
        f"{one.column.title} and {other.column.title} hold {what}, so the rows may not pair; join "
        "them with --id, and --id-pred if the names differ, or pass --by-position if they do"
    )
