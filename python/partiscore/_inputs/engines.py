"""Frames that stay in their engine: DuckDB, Polars, Spark and, through Ibis, SQL databases.

Queries are written with Narwhals. Only the first step and the last are each engine's own:
Narwhals would read a dot in a name as a field, and would wrap the engine's exceptions.
"""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore._support.errors import InvalidParameterError
from partiscore._support.kinds import (
    is_duckdb_relation,
    is_engine_column,
    is_ibis_table,
    is_narwhals_frame,
    is_polars_lazy_frame,
    is_spark_frame,
)
from partiscore._support.signals import on_ctrl_c


class Engine(NamedTuple):
    is_its_frame: Callable[[object], bool]
    names: Callable[[Any], Sequence[str]]
    pick: Callable[[Any, Mapping[str, int]], Any]
    """The columns at some positions, under new names."""
    fetch: Callable[[Any], Any]
    """Run a query, and give a frame whose columns are Arrow's."""


def _pick_in_duckdb(relation: Any, positions: Mapping[str, int]) -> Any:
    # Without the star, positions would count the columns of both sides of a join.
    picked = ", ".join(f"#{i + 1} AS {name}" for name, i in positions.items())
    return relation.project("*").project(picked)


def _fetch_from_duckdb(relation: Any) -> Any:
    # DuckDB 2 misses Ctrl-C while its calling thread works on a task. Version 1 has no `_con`.
    interrupt = getattr(getattr(relation, "_con", None), "interrupt", None)
    with duckdb_interrupts(), on_ctrl_c(interrupt):
        return relation.to_arrow_table()


@contextlib.contextmanager
def duckdb_interrupts() -> Iterator[None]:
    """DuckDB turns Ctrl-C into an error of its own."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def _pick_in_polars(frame: Any, positions: Mapping[str, int]) -> Any:
    return frame.select(**{name: sys.modules["polars"].nth(i) for name, i in positions.items()})


def _fetch_from_polars(frame: Any) -> Any:
    try:
        return frame.collect()
    except KeyboardInterrupt:
        time.sleep(0)  # Python has the signal too, and would raise again in the caller's handler
        raise


def _pick_in_ibis(table: Any, positions: Mapping[str, int]) -> Any:
    return table.select(**{name: table[table.columns[i]] for name, i in positions.items()})


def _pick_in_spark(frame: Any, positions: Mapping[str, int]) -> Any:
    numbered = frame.toDF(*(f"column{i}" for i in range(len(frame.columns))))
    return numbered.selectExpr(*(f"column{i} AS {name}" for name, i in positions.items()))


_ENGINES = [
    Engine(is_duckdb_relation, lambda x: x.columns, _pick_in_duckdb, _fetch_from_duckdb),
    Engine(
        is_polars_lazy_frame,
        lambda x: x.collect_schema().names(),
        _pick_in_polars,
        _fetch_from_polars,
    ),
    Engine(is_ibis_table, lambda x: x.columns, _pick_in_ibis, lambda x: x.to_pyarrow()),
    Engine(is_spark_frame, lambda x: x.columns, _pick_in_spark, lambda x: x.toArrow()),
]


def engine_of(frame: object) -> Engine | None:
    return next((engine for engine in _ENGINES if engine.is_its_frame(frame)), None)


def refuse_engine(source: Any, name: str) -> None:
    """Each column would run as a query of its own, whose rows come in an order of their own."""
    if isinstance(source, (np.ndarray, list)):
        return
    if is_engine_column(source) or engine_of(
        source.to_native() if is_narwhals_frame(source) else source
    ):
        way_out = (
            "pass its frame as data= to compare, compare_many, compare_entities or Contingency, "
            "and name the columns, as in compare('truth', 'cluster', data=frame); "
            "for any other call, collect it into a pandas or Polars frame first"
        )
        raise InvalidParameterError.of(name, "belongs to a query engine", way_out)
