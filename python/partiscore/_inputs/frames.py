"""Looks up the columns that a call names in `data=`."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from partiscore._inputs.containers import is_array
from partiscore._inputs.engines import Engine, engine_of
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import (
    is_dask_frame,
    is_engine_column,
    is_frame,
    is_narwhals_frame,
    is_pyarrow_table,
)
from partiscore._support.spelling import nearest

_MOST_LISTED = 20


class EngineFrame(NamedTuple):
    """A frame in an engine. The sources of its request are positions among its columns."""

    engine: Engine
    native: Any


def look_up(data: Any, names: Mapping[str, Any]) -> tuple[dict[str, Any], EngineFrame | None]:
    """The column that each argument names or, in an engine, its position."""
    data = data.to_native() if is_narwhals_frame(data) else data
    if engine := engine_of(data):
        known = list(engine.names(data))
        positions = {argument: _find(name, known, argument) for argument, name in names.items()}
        return positions, EngineFrame(engine, data)
    if not (isinstance(data, Mapping) or is_frame(data) or is_dask_frame(data)):
        problem = f"must be a data frame, a dict of columns or an engine's table, not {type(data)}"
        raise InvalidParameterError.of(
            "data", problem, "leave it out to pass the labels themselves"
        )
    known = list(
        data
        if isinstance(data, Mapping)
        else data.column_names
        if is_pyarrow_table(data)
        else data.columns
    )
    return {arg: data[known[_find(name, known, arg)]] for arg, name in names.items()}, None


def _find(name: object, known: Sequence[Any], argument: str) -> int:
    if name is None or is_array(name) or is_engine_column(name) or not isinstance(name, Hashable):
        problem = f"must name a column of data, but is {reprlib.repr(name)}"
        raise InvalidParameterError.of(argument, problem, "pass a name, or leave data= out")
    found = [position for position, each in enumerate(known) if each == name]
    if len(found) > 1:
        raise ArgumentError.of(argument, f"names {name!r}, which data has twice", "rename one")
    if not found:
        close = nearest(name, (each for each in known if isinstance(each, str)))
        listed = ", ".join(map(repr, close or known[:_MOST_LISTED]))
        way_out = f"did you mean {listed}?" if close else f"its columns include {listed}"
        raise ArgumentError.of(argument, f"names the column {name!r}, which data lacks", way_out)
    return found[0]
