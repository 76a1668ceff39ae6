"""Looks up the columns that a call names in `data=`."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Hashable, Mapping
from typing import Any, NamedTuple

from partiscore._inputs.containers import is_array
from partiscore._inputs.engines import Engine, engine_of
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import (
    is_anndata,
    is_dask_frame,
    is_engine_column,
    is_frame,
    is_narwhals_frame,
    is_pyarrow_table,
)
from partiscore._support.spelling import matching, nearest

_MOST_LISTED = 20


class Frame(NamedTuple):
    """What a call was given as `data=`."""

    native: Any
    names: list[Any]
    engine: Engine | None = None

    @classmethod
    def of(cls, data: object) -> Frame:
        if isinstance(data, Frame):
            return data
        if is_anndata(data):
            data = data.obs
        elif is_narwhals_frame(data):
            data = data.to_native()
        if engine := engine_of(data):
            return cls(data, list(engine.names(data)), engine)
        if isinstance(data, Mapping):
            return cls(data, list(data))
        if is_frame(data) or is_dask_frame(data):
            return cls(data, list(data.column_names if is_pyarrow_table(data) else data.columns))
        problem = f"must be a frame, an AnnData, a dict of columns or a table, not {type(data)}"
        way_out = "leave it out to pass the labels themselves"
        raise InvalidParameterError.of("data", problem, way_out)

    def column(self, name: object, argument: str) -> Any:
        """The column of a name or, in an engine, its position."""
        if len(found := self.matches(name, argument)) > 1:
            problem = f"is the pattern {name!r}, which matches {len(found)} columns"
            raise ArgumentError.of(argument, problem, f"name one, such as {found[0]!r}")
        if self.names.count(found[0]) > 1:
            raise ArgumentError.of(argument, f"names {name!r}, which data has twice", "rename one")
        return self.names.index(found[0]) if self.engine else self.native[found[0]]

    def matches(self, name: object, argument: str, taken: Collection[Any] = ()) -> list[Any]:
        """The name itself, or else those that it matches as a pattern and that are not taken."""
        is_column = is_array(name) or is_engine_column(name)
        if name is None or is_column or not isinstance(name, Hashable):
            problem = f"must name a column of data, but is {reprlib.repr(name)}"
            raise InvalidParameterError.of(argument, problem, "pass a name, or leave data= out")
        if found := self.like(name, taken):
            return found
        close = nearest(name, (each for each in self.names if isinstance(each, str)))
        listed = ", ".join(map(repr, close or self.names[:_MOST_LISTED]))
        way_out = f"did you mean {listed}?" if close else f"its columns include {listed}"
        raise ArgumentError.of(argument, f"names the column {name!r}, which data lacks", way_out)

    def like(self, name: Hashable, taken: Collection[Any] = ()) -> list[Any]:
        """The same, or else nothing."""
        if name in self.names:
            return [name]
        free = [each for each in self.names if isinstance(each, str) and each not in taken]
        return matching(name, free) if isinstance(name, str) else []
