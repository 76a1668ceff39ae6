"""Frames that stay in their engine: DuckDB, Polars, Spark and, through Ibis, SQL databases.

Queries are written with Narwhals. Only the first step and the last are each engine's own:
Narwhals would read a dot in a name as a field, and would wrap the engine's exceptions.
"""

from __future__ import annotations

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore._support.errors import InvalidParameterError
from partiscore._support.extras import check_version, require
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
    repeat: Callable[[Any, int], Any]
    """Each row so many times, with the number of each copy in the column `kind`."""
    by_code_point: Callable[[Any, str], Any]
    """With one column of text in a form that sorts by code point, whatever its collation."""
    fetch: Callable[[Any], Any]
    """Run a query, and give a frame whose columns are Arrow's."""
    collect: str
    """How a user brings its columns into memory."""
    package: str
    keeps_collations: bool = True
    """Whether text keeps its collation through an expression."""


def _pick_in_duckdb(relation: Any, positions: Mapping[str, int]) -> Any:
    # Without the star, positions would count the columns of both sides of a join.
    picked = ", ".join(f"#{i + 1} AS {name}" for name, i in positions.items())
    return relation.project("*").project(picked)


def _repeat_in_duckdb(relation: Any, times: int) -> Any:
    return relation.project(f"*, unnest({list(range(times))}::SMALLINT[]) AS kind")


def _fetch_from_duckdb(relation: Any) -> Any:
    # DuckDB 2 misses Ctrl-C while its calling thread works on a task.
    with duckdb_interrupts(), on_ctrl_c(relation._con.interrupt):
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


def _repeat_in_polars(frame: Any, times: int) -> Any:
    return frame.join(sys.modules["polars"].LazyFrame({"kind": range(times)}), how="cross")


def _backend_of(table: Any) -> str:
    try:
        return str(table.get_backend().name)
    except sys.modules["ibis"].IbisError:  # a table need not have one
        return ""


def _by_code_point_in_ibis(table: Any, name: str) -> Any:
    """The bytes of UTF-8 sort so. The other databases' text does by default."""
    ibis, backend, text = sys.modules["ibis"], _backend_of(table), table[name]
    if backend in ("postgres", "duckdb"):
        words = ["UTF8"] if backend == "postgres" else []
        function = ibis.udf.scalar.builtin(
            (lambda text, encoding: None) if words else (lambda text: None),
            name="convert_to" if words else "encode",
            signature=(["string"] * (1 + len(words)), "binary"),
        )
        return table.mutate(**{name: function(text, *words)})
    return table.mutate(**{name: text.cast("binary")}) if backend in ("sqlite", "mysql") else table


def _as_sqlite_holds(table: Any, name: str) -> Any:
    """SQLite lets a column hold any value, which Ibis would then cut to the declared type."""
    column, kind = table[name], table[name].type()
    if kind.is_temporal():
        return column.cast("string")  # in whatever form it was written
    if not (kind.is_numeric() or kind.is_boolean()):
        return column
    ibis, own, whole = sys.modules["ibis"], column.typeof(), column.cast("int64")
    forms = ibis.cases(
        (own != "integer", own),
        (whole.between(0, 1), "boolean"),
        (whole.between(-(2**53), 2**53), "integer"),
        else_="wide integer",
    )
    held = set(table.select(own=forms).distinct().to_pyarrow()["own"].to_pylist()) - {"null"}
    fitting = {"boolean"} if kind.is_boolean() else {"boolean", "integer", "wide integer"}
    has_reals = "real" in held and not (kind.is_integer() or kind.is_boolean())
    if others := held - ({"boolean", "integer", "real"} if has_reals else fitting):
        beside = " beside reals" if has_reals else ""
        problem = f"declares the column {name!r} as {kind}, but it also holds {min(others)} values"
        way_out = "cast it to text, or make its empty cells NULL"
        raise InvalidParameterError.of("data", problem + beside, way_out)
    if kind.is_floating() or has_reals:
        return column.cast("float64" if kind.is_floating() else "decimal")
    return column if kind.is_boolean() else whole


def _check_case(name: str, names: Sequence[str]) -> None:
    """Ibis tells such names apart, but most databases then give the first column for both."""
    if alike := [each for each in names if each != name and each.lower() == name.lower()]:
        problem = f"has the columns {name!r} and {alike[0]!r}, which its database may confuse"
        raise InvalidParameterError.of("data", problem, "rename one, before any join")


def _pick_in_ibis(table: Any, positions: Mapping[str, int]) -> Any:
    backend, picked = _backend_of(table), {}
    for name, position in positions.items():
        own = table.columns[position]
        if backend != "postgres":
            _check_case(own, table.columns)
        column = _as_sqlite_holds(table, own) if backend == "sqlite" else table[own]
        picked[name] = column.cast("string") if column.type().is_unknown() else column
    return table.select(**picked)


def _repeat_in_ibis(table: Any, times: int) -> Any:
    ibis = sys.modules["ibis"]
    rows = [ibis.literal(kind, "int32").name("kind").as_table() for kind in range(times)]
    # Under a name it becomes a WITH clause, since SQLite's parser takes only so many subqueries.
    return table.alias("partiscore_cells").cross_join(ibis.union(*rows))


def _fetch_from_ibis(table: Any) -> Any:
    """In types of Arrow's that hold every value."""
    casts, schema = {}, table.schema()
    # Most backends fetch through pandas, which rounds large ids that lie beside a null.
    may_round = _backend_of(table) not in ("duckdb", "postgres")
    wide = [name for name, x in schema.items() if may_round and (x.is_int64() or x.is_uint64())]
    for name, kind in schema.items():
        if kind.is_uuid() or kind.is_inet() or kind.is_macaddr() or name in wide:
            casts[name] = "string"
        elif kind.is_decimal() and kind.scale is None:
            casts[name] = "decimal(76, 38)"
    found = (table.cast(casts) if casts else table).to_pyarrow()
    for name in wide:
        numbers = found[name].cast(schema[name].to_pyarrow())
        found = found.set_column(found.column_names.index(name), name, numbers)
    return found


def _pick_in_spark(frame: Any, positions: Mapping[str, int]) -> Any:
    numbered = frame.toDF(*(f"column{i}" for i in range(len(frame.columns))))
    return numbered.selectExpr(*(f"column{i} AS {name}" for name, i in positions.items()))


def _repeat_in_spark(frame: Any, times: int) -> Any:
    return frame.selectExpr("*", f"explode(sequence(0, {times - 1})) AS kind")


def _fetch_from_spark(frame: Any) -> Any:
    if hasattr(type(frame), "toArrow"):
        return frame.toArrow()
    # Spark 3.5 has none. Its toPandas would round large ids that lie beside a null.
    schema = require("pyspark.sql.pandas.types", "engines", "Spark").to_arrow_schema(frame.schema)
    columns = list(zip(*frame.collect(), strict=True)) or [()] * len(schema)
    in_utc = (
        [x and x.astimezone(datetime.UTC) for x in column] if getattr(kind, "tz", None) else column
        for column, kind in zip(columns, schema.types, strict=True)
    )
    return sys.modules["pyarrow"].table(list(map(list, in_utc)), schema=schema)


_ENGINES = [
    Engine(
        is_duckdb_relation,
        lambda x: x.columns,
        _pick_in_duckdb,
        _repeat_in_duckdb,
        lambda x, name: x.project(f"* REPLACE (encode({name}) AS {name})"),
        _fetch_from_duckdb,
        collect="relation.select(...).to_arrow_table()",
        package="duckdb",
    ),
    Engine(
        is_polars_lazy_frame,
        lambda x: x.collect_schema().names(),
        _pick_in_polars,
        _repeat_in_polars,
        lambda x, _: x,
        _fetch_from_polars,
        collect="frame.select(...).collect()",
        package="polars",
    ),
    Engine(
        is_ibis_table,
        lambda x: x.columns,
        _pick_in_ibis,
        _repeat_in_ibis,
        _by_code_point_in_ibis,
        _fetch_from_ibis,
        collect="table.select(...).to_pyarrow()",
        package="ibis",
        keeps_collations=False,
    ),
    Engine(
        is_spark_frame,
        lambda x: x.columns,
        _pick_in_spark,
        _repeat_in_spark,
        lambda x, name: x.withColumn(name, x[name].cast("binary")),
        _fetch_from_spark,
        collect="frame.select(...).toPandas()",
        package="pyspark",
    ),
]


def engine_of(frame: object) -> Engine | None:
    engine = next((engine for engine in _ENGINES if engine.is_its_frame(frame)), None)
    if engine:
        check_version(engine.package, "scoring in an engine")
    return engine


def refuse_engine(source: Any, name: str) -> None:
    """Each column would run as a query of its own, whose rows come in an order of their own."""
    if isinstance(source, (np.ndarray, list)):
        return
    if is_engine_column(source) or engine_of(
        source.to_native() if is_narwhals_frame(source) else source
    ):
        way_out = (
            "pass its frame as data=, and name the columns, as in "
            "compare('truth', 'cluster', data=frame); or collect it into a frame in memory first"
        )
        raise InvalidParameterError.of(name, "belongs to a query engine", way_out)
