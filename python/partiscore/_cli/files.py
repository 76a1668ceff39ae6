"""Opens a file as a view in DuckDB, and finds its columns by name.

The view's columns are c0, c1 and so on, so no name that a user chose ever becomes SQL.
"""

from __future__ import annotations

import fnmatch
import glob
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from partiscore._support.extras import require
from partiscore._support.spelling import suggestion

_NUMBERS = {
    "tinyint",
    "smallint",
    "integer",
    "bigint",
    "utinyint",
    "usmallint",
    "uinteger",
    "ubigint",
    "float",
    "double",
}
_SPACES = " \t\u00a0"
_MOST_LISTED = 40

LIKELY_CAUSES = (
    "a title above the header, or a ragged row (one with too many or too few cells, or only spaces)"
)


class InputError(ValueError):
    """The message is for the person at the shell."""


@dataclass(frozen=True)
class File:
    path: str
    view: str
    names: list[str]
    is_number: list[bool]
    is_text: bool
    shape: tuple[int, ...] | None = None
    """Of an array, whose items are the rows."""

    def label(self, column: int) -> str:
        """The SQL for a column's labels: numbers as they are, and all else as trimmed text."""
        return f"c{column}" if self.is_number[column] else self.text(column)

    def text(self, column: int) -> str:
        trimmed = f"trim(c{column}::VARCHAR, '{_SPACES}')"
        if self.is_number[column]:
            # Whole floats are the same ids as integers.
            trimmed = f"regexp_replace(c{column}::VARCHAR, '^nan$|\\.0$', '')"
        return f"CASE WHEN {trimmed} IN ('', 'NA', 'N/A', 'NaN') THEN NULL ELSE {trimmed} END"

    @property
    def is_blank(self) -> str:
        """The SQL for whether a row has only empty cells."""
        cells = ", ".join(f"c{column}" for column in range(len(self.names)))
        return f"(trim(concat({cells}), '{_SPACES}') = '')" if self.is_text else "false"

    def matches(self, name: str) -> list[int]:
        """The columns of a name: in its own letter case if there are any, and else in any."""
        name = name.strip(_SPACES)
        exact = [i for i, each in enumerate(self.names) if each == name]
        alike = [i for i, each in enumerate(self.names) if each.casefold() == name.casefold()]
        # DuckDB adds _1 to the second of two names that differ only in their case.
        return exact or (
            alike and alike + [i for i, each in enumerate(self.names) if each == f"{name}_1"]
        )

    def find(self, name: str, flag: str) -> int:
        found = self.matches(name)
        if not found:
            raise self.lacks(f"no column {name!r} for {flag}{suggestion(name, self.names) or '.'}")
        if len(found) > 1:
            raise InputError(f"{self.path} has several columns named {name!r}; rename one of them")
        return found[0]

    def find_all(self, pattern: str, taken: Collection[int]) -> list[int]:
        if self.matches(pattern) or not set(pattern) & set("*?["):
            return [self.find(pattern, "--pred")]
        folded = pattern.strip(_SPACES).casefold()
        found = [
            i
            for i, name in enumerate(self.names)
            if i not in taken and fnmatch.fnmatchcase(name.casefold(), folded)
        ]
        if not found:
            raise self.lacks(f"no column like {pattern!r} for --pred.")
        return found

    def only_other(self, taken: Collection[int], flag: str) -> int:
        others = [column for column in range(len(self.names)) if column not in taken]
        if len(others) != 1:
            raise self.lacks(f"{len(others)} columns to choose from; name the one for {flag}.")
        return others[0]

    def lacks(self, what: str) -> InputError:
        listed = ", ".join(map(repr, self.names[:_MOST_LISTED])) + ", ..." * (
            len(self.names) > _MOST_LISTED
        )
        hint = f" If those are not its columns, the cause may be {LIKELY_CAUSES}." * self.is_text
        return InputError(f"{self.path} has {what} The columns read are {listed}.{hint}")


def open_file(database: Any, path: str, view: str, has_header: bool, has_names: bool) -> File:
    """`has_names` says that a column is looked up by name, which a misread header would fail."""
    file, shape = Path(path), None
    if not file.is_file():
        raise InputError(f"{path} is not a file")
    if not file.stat().st_size:
        raise InputError(f"{path} is empty: it has no rows")
    suffix, literal = file.suffix.lower(), glob.escape(str(file.resolve()))
    if suffix in (".parquet", ".pq"):
        relation = database.read_parquet(literal, hive_partitioning=False)
    elif suffix == ".npy":
        array = np.load(file, mmap_mode="r")
        relation, shape = _from_columns(database, view, {file.stem: array.reshape(-1)}), array.shape
    elif suffix == ".h5ad":
        relation = database.from_df(_read_obs(file))
    else:
        # Left to itself, DuckDB skips whatever lies above the rows that fit its guess.
        skipping = {} if has_header and has_names else {"skiprows": 0}
        settings = {"quotechar": '"', "escapechar": '"', "comment": "", "hive_partitioning": False}
        relation = database.read_csv(
            literal, header=has_header, all_varchar=True, **settings, **skipping
        )
    is_text = suffix not in (".parquet", ".pq", ".npy", ".h5ad")
    numbered = range(len(relation.columns))
    names = [name.strip(_SPACES) for name in relation.columns]
    relation.project(", ".join(f"#{i + 1} AS c{i}" for i in numbered)).create_view(view)
    is_number = [kind.id in _NUMBERS for kind in relation.types]
    return File(
        path,
        view,
        [str(i + 1) for i in numbered] if is_text and not has_header else names,
        is_number,
        is_text,
        shape,
    )


def _from_columns(database: Any, view: str, columns: dict[str, Any]) -> Any:
    def readable(array: Any) -> Any:
        if array.dtype.kind in "biuf":
            return np.require(
                array,
                np.promote_types(array.dtype, "f4")
                if array.dtype.kind == "f"
                else array.dtype.newbyteorder("="),
                "C",
            )
        return array.astype(str).astype(object)

    database.register(
        f"{view}_array", {name: np.asarray(readable(array)) for name, array in columns.items()}
    )
    return database.table(f"{view}_array")


def _read_obs(file: Path) -> Any:
    anndata = require("anndata.io", "h5ad", "reading .h5ad")
    with require("h5py", "h5ad", "reading .h5ad").File(file, "r") as stored:
        if "obs" not in stored:
            raise InputError(f"{file} has no obs, so it is no AnnData file")
        obs = anndata.read_elem(stored["obs"])
    name = obs.index.name or "obs_names"
    return obs if name in obs else obs.rename_axis(name).reset_index()
