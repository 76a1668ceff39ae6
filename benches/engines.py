"""Score more records than memory holds, in DuckDB or on a small Spark cluster.

python benches/engines.py duckdb [N]    DuckDB held to 2 GB; 300 million records by default
python benches/engines.py spark [N]     two executors; 30 million records by default

Each case runs in a new process, so that its peak memory is its own.
"""

from __future__ import annotations

import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import partiscore as ps
import workloads

MEASURES = ["ari", "ami", "bcubed_f_score"]
Scores = dict[str, float]


def timed(title: str, frame: Any) -> Scores:
    start = time.perf_counter()
    report = ps.compare("entity", "linked", MEASURES, data=frame)
    seconds = time.perf_counter() - start
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    print(f"{title:46}{seconds:8.1f} s{peak:8.0f} MB   {list(report.values())}", flush=True)
    return dict(report)


def in_duckdb(query: str, title: str) -> Scores:
    import duckdb

    with tempfile.TemporaryDirectory() as folder:
        database = duckdb.connect(config={"memory_limit": "2GB", "temp_directory": folder})
        return timed(title, database.sql(query))


def in_memory(query: str, title: str) -> Scores:
    import duckdb

    return timed(title, duckdb.sql(query).to_arrow_table())


def write(query: str, path: str) -> None:
    import duckdb

    duckdb.sql(query).write_parquet(path)


def on_spark(path: str, title: str, ends_an_executor: bool = False) -> Scores:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.Builder().master("local-cluster[2,1,1024]").config(map=settings)
    with builder.getOrCreate() as session:
        if ends_an_executor:
            threading.Thread(target=end_an_executor, args=[session], daemon=True).start()
        return timed(title, session.read.parquet(path))


def end_an_executor(session: Any) -> None:
    """Once the first counts have been shuffled, so that some of them are lost."""
    import psutil

    tracker = session.sparkContext.statusTracker()
    while not any(stage > 1 for stage in tracker.getActiveStageIds()):
        time.sleep(0.2)
    time.sleep(3)
    ours = psutil.Process().children(recursive=True)
    executor = next(each for each in ours if "ExecutorBackend" in " ".join(each.cmdline()))
    executor.kill()
    print("ended an executor", flush=True)


def apart(case: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(case, arguments)


def assert_equal(found: Scores, expected: Scores) -> None:
    assert all(abs(found[key] - value) <= 1e-12 for key, value in expected.items())


def main(engine: str, size: str = "") -> None:
    if engine == "duckdb":
        n = int(size or 300_000_000)
        tenth = workloads.records_sql(n // 10)
        expected = apart(in_memory, tenth, f"{n // 10:,} records, in memory")
        assert_equal(apart(in_duckdb, tenth, f"{n // 10:,} records, in DuckDB"), expected)
        apart(in_duckdb, workloads.records_sql(n), f"{n:,} records, in DuckDB")
        return
    even = workloads.records_sql(int(size or 30_000_000))
    skewed = f"SELECT entity, if(record % 2 = 0, 0, linked) AS linked FROM ({even})"
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/records.parquet"
        for query, title, is_ended in (
            (even, "on Spark", False),
            (even, "on Spark, with an executor ended", True),
            (skewed, "on Spark, with half in one cluster", False),
        ):
            apart(write, query, path)
            expected = apart(in_memory, query, "in memory")
            assert_equal(apart(on_spark, path, title, is_ended), expected)


if __name__ == "__main__":
    main(*sys.argv[1:])
