"""Real engines for the tests. Each server is started here, and listens only on loopback."""

import contextlib
import glob
import importlib.util
import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import NoneType
from typing import NamedTuple

import pyarrow as pa
import pytest

NUMBERS = itertools.count()


class Engine(NamedTuple):
    load: Callable
    """Puts an Arrow table into it."""
    query: Callable | None = None
    """Makes a frame from SQL, for the types that only it has."""


def need(is_there, engine, what):
    """CI sets the variable, so that it skips none."""
    if not is_there:
        stop = pytest.fail if os.environ.get("PARTISCORE_EVERY_ENGINE") else pytest.skip
        stop(f"the engine {engine} needs {what}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def duckdb_engine():
    import duckdb

    with duckdb.connect() as database:
        yield Engine(database.from_arrow, database.sql)


@contextlib.contextmanager
def polars_engine():
    import polars as pl

    yield Engine(lambda table: pl.from_arrow(table).lazy())


def spark_builder():
    need(importlib.util.find_spec("pyspark") and shutil.which("java"), "Spark", "pyspark and Java")
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
    }
    return SparkSession.Builder().config(map=settings)


@contextlib.contextmanager
def spark_engine():
    with spark_builder().master("local[1]").getOrCreate() as session:
        yield Engine(lambda table: in_spark(session, table), session.sql)


def in_spark(session, table):
    from pyspark.sql.pandas.types import from_arrow_schema

    if session.version >= "4":
        return session.createDataFrame(table)
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return session.createDataFrame(list(rows), from_arrow_schema(table.schema))


@contextlib.contextmanager
def postgres_engine():
    programs = [*glob.glob("/usr/lib/postgresql/*/bin/initdb"), shutil.which("initdb")]
    is_there = programs[0] and importlib.util.find_spec("psycopg")
    need(is_there, "PostgreSQL", "its server and ibis-framework[postgres]")
    import ibis

    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [Path(programs[0]).with_name(program), "-D", f"{folder}/data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "tests", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k {folder} -F -c jit=off"
        run("pg_ctl", "-o", settings, "-l", f"{folder}/log", "start")
        try:
            database = ibis.postgres.connect(
                host="127.0.0.1", port=port, user="tests", database="postgres"
            )
            database.raw_sql("CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('a', 'b', 'c')")
            database.raw_sql(
                "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', "
                "deterministic = false)"
            )
            yield Engine(lambda table: copied(database, table), lambda sql: viewed(database, sql))
            database.disconnect()
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextlib.contextmanager
def sqlite_engine():
    import ibis

    def load(table):
        name, marks = f"items{next(NUMBERS)}", ", ".join("?" * table.num_columns)
        made = database.create_table(name, schema=ibis.Schema.from_pyarrow(table.schema))
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        plain = (
            [x if isinstance(x, (int, float, bytes, NoneType)) else str(x) for x in row]
            for row in rows
        )
        database.con.executemany(f"INSERT INTO {name} VALUES ({marks})", plain)
        return made

    def query(sql):
        """SQLite knows a type only where a table declares it."""
        name, kind = f"items{next(NUMBERS)}", re.search(r"AS (.*?)\)( COLLATE \w+)? AS t", sql)
        database.con.execute(f"CREATE TABLE {name} (t {kind[1]}{kind[2] or ''}, p INTEGER)")
        database.con.execute(f"INSERT INTO {name} " + re.sub(r"CAST\((.*?) AS .*?\)", r"\1", sql))
        return database.table(name)

    database = ibis.sqlite.connect()
    yield Engine(load, query)
    database.disconnect()


def viewed(database, sql):
    database.raw_sql(f"CREATE VIEW {(name := f'items{next(NUMBERS)}')} AS {sql}")
    return database.table(name)


def copied(database, table: pa.Table):
    """Ibis would load it through pandas, which merges NaN with null and rounds large ids."""
    import ibis

    name = f"items{next(NUMBERS)}"
    made = database.create_table(name, schema=ibis.Schema.from_pyarrow(table.schema))
    with database.begin() as cursor, cursor.copy(f"COPY {name} FROM STDIN") as copy:
        for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
            copy.write_row(row)
    return made


ENGINES = {
    "duckdb": duckdb_engine,
    "polars": polars_engine,
    "spark": spark_engine,
    "postgres": postgres_engine,
    "sqlite": sqlite_engine,
}
