"""Finds the columns of a table by their names."""

from __future__ import annotations

import fnmatch
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from partiscore._cli.messages import CommandError
from partiscore._cli.reading.header import SPACES
from partiscore._support.spelling import suggestion

_MOST_LISTED = 40
_INDEXES = ("", "__index_level_0__")


class Headings(NamedTuple):
    path: str
    written: list[str]
    """As the file has them: they may repeat, or be empty."""
    hint: str = ""
    """Why these may not be the file's true columns."""
    spare: frozenset[int] = frozenset()
    """The columns that only a separator at the end of each row made."""

    @property
    def row_names(self) -> list[int]:
        """The column of the names of the rows, if there is one."""
        return [i for i, x in enumerate(self.written) if x in _INDEXES and (x or not i)][:1]

    @property
    def names(self) -> list[str]:
        """Distinct, as DuckDB would make them."""
        names, seen, digits = [], Counter[str](), len(str(len(self.written) - 1))
        for i, name in enumerate(self.written):
            copies = seen[name.casefold()]
            names.append(
                f"column{i:0{digits}}" if not name else f"{name}_{copies}" if copies else name
            )
            seen[name.casefold()] += 1
        return names

    def name(self, column: int) -> str:
        return "index" if column == 0 and not self.written[0] else self.names[column]

    def matches(self, name: str) -> list[int]:
        """The columns of a name: in its own letter case if there are any, and else in any."""
        name = name.strip(SPACES)
        for known in (self.written, self.names) if name else ():
            for fold in (str, str.casefold):
                if found := [i for i, each in enumerate(known) if fold(each) == fold(name)]:
                    return found
        return self.row_names if name.casefold() in ("", "index") else []

    def like(self, pattern: str, taken: Collection[int] = ()) -> list[int]:
        if (found := self.matches(pattern)) or not set(pattern) & set("*?["):
            return found
        folded, names = pattern.strip(SPACES).casefold(), enumerate(self.names)
        free = ((i, name) for i, name in names if i not in taken and i not in self.spare)
        return [i for i, name in free if fnmatch.fnmatchcase(name.casefold(), folded)]

    def find(self, name: str, flag: str) -> int:
        if not (found := self.matches(name)):
            raise self._lacks(f"no column {name!r} for {flag}{suggestion(name, self.names) or '.'}")
        if len(found) > 1:
            raise CommandError(
                f"{self.path} has several columns named {name!r}; rename one of them"
            )
        return found[0]

    def find_all(self, pattern: str, taken: Collection[int]) -> list[int]:
        if self.matches(pattern) or not set(pattern) & set("*?["):
            return [self.find(pattern, "--pred")]
        if not (found := self.like(pattern, taken)):
            raise self._lacks(f"no column like {pattern!r} for --pred.")
        return found

    def only_other(self, taken: Collection[int], flag: str) -> int:
        others = [i for i in range(len(self.written)) if i not in taken and i not in self.spare]
        others = [i for i in others if i not in self.row_names] or others
        if len(others) != 1:
            raise self._lacks(f"{len(others)} columns to choose from; name the one for {flag}.")
        if others[0] and not self.written[others[0]]:
            raise self._lacks(f"no heading for column {others[0] + 1}; name the one for {flag}.")
        return others[0]

    def _lacks(self, what: str) -> CommandError:
        shown = [self.name(i) for i in range(min(len(self.written), _MOST_LISTED))]
        listed = ", ".join(map(repr, shown)) + ", ..." * (len(self.written) > _MOST_LISTED)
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
