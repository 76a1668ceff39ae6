"""Finds the columns of a table by their names."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from partiscore._cli.messages import CommandError, shown
from partiscore._support.spelling import matching, suggestion

Batches = Generator[list[Any], None, None]

FIRST_ROWS = 100
_MOST_LISTED = 20


def as_compared(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


@dataclass(frozen=True)
class Headings:
    path: str
    written: list[str]
    """As the file has them: they may repeat, or be empty."""
    index: Collection[int] = ()
    """The columns that name the rows."""
    spare: Collection[int] = ()
    """The columns that only a separator at the end of each row made."""
    hint: str = ""
    """Why these may not be the file's true columns."""

    def name(self, column: int) -> str:
        return self.written[column] or ("index" if column in self.index else f"column {column + 1}")

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for column, name in enumerate(self.written):
            found[as_compared(name).casefold()].append(column)
        return dict(found)

    def matches(self, name: str) -> list[int]:
        """The columns of a name: in its own letter case if there are any, and else in any."""
        name = as_compared(name)
        found = self._by_folded_name.get(name.casefold(), []) if name else []
        if not found and name.casefold() in ("", "index", "__index_level_0__"):
            return list(self.index)[:1]
        return [i for i in found if as_compared(self.written[i]) == name] or found

    def like(self, pattern: str, taken: Collection[int] = ()) -> list[int]:
        if (found := self.matches(pattern)) or not set(pattern) & set("*?["):
            return found
        names = matching(as_compared(pattern).casefold(), list(self._by_folded_name))
        columns = {i for name in names for i in self._by_folded_name[name]}
        return sorted(columns.difference(taken, self.index, self.spare))

    def find(self, name: str, flag: str, taken: Collection[int] | None = None) -> list[int]:
        """One column or, given what is `taken`, the others that match a pattern."""
        if not (found := self.matches(name) if taken is None else self.like(name, taken)):
            raise self._lacks(
                f"no column {name!r} for {flag}{suggestion(name, self.written) or '.'}"
            )
        is_name = bool(self.matches(name))
        if len({"" if is_name else self.written[i] for i in found}) < len(found):
            raise CommandError(
                f"{self.path} has several columns of one name for {name!r}; rename one"
            )
        return found

    def only_other(self, taken: Collection[int], flag: str) -> int:
        others = sorted(set(range(len(self.written))).difference(taken, self.index, self.spare))
        if len(others) != 1:
            raise self._lacks(
                f"{len(others)} columns to choose from; name those to score with {flag}."
            )
        if not self.written[others[0]]:
            raise self._lacks(f"no heading for column {others[0] + 1}; name the one for {flag}.")
        return others[0]

    def _lacks(self, what: str) -> CommandError:
        names = [shown(self.name(i)) for i in range(min(len(self.written), _MOST_LISTED))]
        listed = ", ".join([*names, "..."] if len(self.written) > _MOST_LISTED else names)
        return CommandError(f"{self.path} has {what} The columns read are {listed}.{self.hint}")


class Wanted(NamedTuple):
    """The columns that a file was asked for."""

    names: list[str]
    """Names or patterns."""
    n_unnamed: int

    def are_in(self, headings: Headings) -> bool:
        found = [headings.like(name) for name in self.names]
        n_taken = len({each[0] for each in found if each})
        return all(found) and len(headings.written) >= n_taken + self.n_unnamed


class TableFile(NamedTuple):
    """A table of any format, before its rows are read."""

    headings: Headings
    read: Callable[[list[int]], Batches]
    """Batches of some columns, each an array of Arrow's, in the order of the rows."""
    first_rows: Callable[[], Iterable[tuple[int, list[Any]]]]
    """The first values of each column that could hold ids."""
    layout: str = ""
    """How text was cut into cells. Other formats have none."""
    has_short_header: bool = False
    shape: tuple[int, ...] | None = None
    """Of an array, whose items are the rows."""
    is_ordered: bool = True
    """Whether its rows have the order in which they were written."""

    @property
    def path(self) -> str:
        return self.headings.path
