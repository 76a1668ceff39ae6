"""Labels that stay in an engine give what the same columns give in memory."""

import datetime as dt
import decimal
import importlib.metadata
import pickle
import re
import traceback
import uuid
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import duckdb
import ibis
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from ibis.backends.sql import compilers as ibis_compilers

import partiscore as ps
from engines import ENGINES, spark_builder
from helpers import PRED, TRUE, noisy_pair, run_python
from partiscore._counting import engine
from partiscore._counting.summary_query import Sums, summary_query
from partiscore._inputs.request import Request
from partiscore._measures.registry import MEASURES

SUMMARISED = [name for name, entry in MEASURES.items() if not entry.spec.needs_cells]
RELATIVE = ["mutual_info_score", "adjusted_mutual_info_score"]
ENTITY_ROWS = ["muc", "bcubed", "lea", "blanc", "exact"]
RULES = ["drop", "label", "singletons", "raise"]
QUICK = ["duckdb", "polars"]


@pytest.fixture(scope="module", params=ENGINES)
def named_engine(request):
    with ENGINES[request.param]() as engine:
        yield request.param, engine


@pytest.fixture
def load(named_engine):
    """Puts an Arrow table into each engine in turn."""
    return named_engine[1].load


@pytest.fixture(params=QUICK)
def quick(request):
    with ENGINES[request.param]() as engine:
        yield engine.load


def column(rng, codes, kind):
    """Labels of one type with gaps, and the labels of the codes 1 and 2."""
    names = {
        "ids": [2**62 + code for code in range(60)],
        "floats": [code - 1.0 for code in range(60)],
        "text": [f"it's {code}" for code in range(60)],
    }[kind]
    gaps = [None, float("nan") if kind == "floats" else None]
    share = rng.choice([0, 0.15])
    labels = [gaps[rng.integers(2)] if rng.random() < share else names[code] for code in codes]
    return pa.array(labels, pa.array(names).type), names[1], names[2]


def seeded_case(seed):
    rng = np.random.default_rng(seed)
    n, kinds = rng.choice([3, 12, 150]), rng.permutation(["ids", "floats", "text"])
    codes = noisy_pair(n, rng.choice([1, 4, 60]), seed, rng.choice([0, 0.3, 1]))
    columns, options = {}, {"missing": RULES[rng.integers(3)]} if rng.random() < 0.7 else {}
    for side, own, kind in zip(("true", "pred"), codes, kinds, strict=False):
        columns[side], ignored, noise = column(rng, own, kind)
        drawn = {"ignore": ignored, "noise": [noise, "absent"], "missing": RULES[rng.integers(4)]}
        options |= {f"{name}_{side}": x for name, x in drawn.items() if rng.random() < 0.35}
    columns["group"] = column(rng, rng.integers(0, 3, n), kinds[2])[0]
    columns["weight"] = rng.integers(0, rng.choice([3, 2**40]), n).astype(rng.choice(["i8", "f8"]))
    return pa.table(columns), options | ({"sample_weight": "weight"} if rng.random() < 0.4 else {})


def outcome(call):
    """A result, or the kind of an error."""
    try:
        return call()
    except ValueError as error:
        return str(error)[:40]


def assert_same(call, table, frame):
    expected, found = (outcome(partial(call, data=x)) for x in (table, frame))
    if isinstance(expected, (str, ps.Contingency)):
        assert found == expected
        return
    assert list(found) == list(expected)
    for key, values in expected.items():
        if np.asarray(values).dtype.kind == "f":
            near = pytest.approx(
                values, rel=1e-12, abs=1e-30 if key in RELATIVE else 1e-12, nan_ok=True
            )
            assert found[key] == near, key
        else:
            assert found[key].tolist() == values.tolist()
    if isinstance(found, ps.Report):
        assert repr(found).splitlines()[0] == repr(expected).splitlines()[0]


def assert_every_call(table, frame, options, has_cells=True):
    calls = [
        partial(ps.compare, "true", "pred", SUMMARISED),
        partial(ps.compare_many, "true", ["pred"], SUMMARISED, by="group"),
        partial(ps.compare_entities, "true", "pred", ENTITY_ROWS),
    ]
    if has_cells:
        calls += [
            partial(ps.Contingency, "true", "pred"),
            partial(ps.compare_many, "true", {"a": "pred", "b": "true"}, "all", by="group"),
            partial(ps.compare_entities, "true", "pred"),
        ]
    for call in calls:
        assert_same(partial(call, **options), table, frame)


@pytest.mark.parametrize("seed", range(60))
def test_seeded_cases(quick, seed, thorough):
    for each in range(seed, 1200 if thorough else 60, 60):
        table, options = seeded_case(each)
        assert_every_call(table, quick(table), options, has_cells=each % 3 == 0)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "missing": "drop",
            "ignore_true": 2**62 + 1,
            "noise_pred": [-1, 0.5],
            "sample_weight": "weight",
        },
        {"missing": "label", "missing_pred": "singletons", "noise_true": 2**62, "ignore_pred": 1},
        {"missing_true": "singletons", "missing_pred": "drop"},
    ],
)
def test_each_option_in_every_engine(load, options):
    rng, (true, pred) = np.random.default_rng(0), noisy_pair(300, 9)
    gap = partial(rng.choice, [True, False], 300, p=[0.1, 0.9])
    table = pa.table({
        "true": pa.array(2**62 + true, mask=gap()),
        "pred": pa.array(np.where(gap(), np.nan, pred / 2 - 1), mask=gap()),
        "group": pa.array(rng.choice(["a", "B", "é"], 300), mask=gap()),
        "weight": rng.integers(0, 2**33, 300),
    })  # fmt: skip
    assert_every_call(table, load(table), options, has_cells="sample_weight" in options)


def test_names_stay_names(named_engine, load):
    names = ['it\'s "a.b"; DROP TABLE x --', "^n$ `*`", "size"]
    table = pa.table([*noisy_pair(50, 4), [0 if named_engine[0] == "sqlite" else [0]] * 50], names)
    assert_same(partial(ps.compare, *names[:2], ["ari"]), table, frame := load(table))
    if named_engine[0] != "sqlite":  # which has no lists
        with pytest.raises(TypeError, match="labels_pred holds List"):
            ps.compare(names[0], "size", data=frame)
    with pytest.raises(ValueError, match="did you mean 'size'"):
        ps.compare(names[0], "sise", data=frame)


def test_labels_of_other_types(named_engine, load):
    labels = {
        "flag": [True, False],
        "day": [dt.date(2020, 1, 1), dt.date(2020, 1, 2)],
        "time": [dt.datetime(2020, 1, 1, hour, tzinfo=dt.UTC) for hour in (1, 2)],
        "amount": [decimal.Decimal("-1.0"), decimal.Decimal("2.5")],
        "narrow": np.array([2.0**30, 2], "f4"),
    }
    if named_engine[0] == "sqlite":
        del labels["time"]  # which is text there
    table = pa.table({"pred": [0, 1, 1, 2], **{k: [*x, *x] for k, x in labels.items()}})
    frame = load(table)
    for name, (first, _) in labels.items():
        call = partial(ps.compare, name, "pred", ["ari"], ignore_true=[first, "x", 2**70])
        assert_same(call, table, frame)


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([1.0, -1.0], "non-negative"),
        ([1.0, None], "missing"),
        ([1.0, float("nan")], "missing"),
        ([1.0, float("inf")], "infinite"),
        ([2**53 + 1, 0], r"2\*\*53"),
        ([2**53, 1], r"2\*\*53"),
        (["1", "2"], "only numbers"),
        ([0, 0], "no items are left"),
    ],
)
def test_bad_weights(load, named_engine, weights, words):
    frame = load(pa.table({"true": [0, 1], "weight": weights}))
    for measure in ("ari", "accuracy") if named_engine[0] in QUICK else ["ari"]:
        with pytest.raises(ValueError, match=words):
            ps.compare("true", "true", measure, data=frame, sample_weight="weight")


@pytest.mark.parametrize("weights", [[0.5, 0.5, 1, 2], [0.25, 3, 1, 2], [True, True, False, True]])
def test_weights_that_are_no_counts(quick, weights):
    table = pa.table({"true": [0, 0, 1, 1], "pred": [5, 5, 5, 6], "weight": weights})
    for options in ({}, {"noise_true": 0}):
        call = partial(ps.compare, "true", "pred", sample_weight="weight", **options)
        assert_same(call, table, quick(table))


@pytest.mark.parametrize("size", [10**3, 10**7, 10**10])
def test_mutual_information_keeps_its_digits_near_zero(quick, size):
    table = pa.table(
        {"t": [0, 0, 1, 1], "p": [0, 1, 0, 1], "n": [size + 1, size, 3 * size, 3 * size]}
    )
    assert_same(partial(ps.compare, "t", "p", RELATIVE, sample_weight="n"), table, quick(table))


@pytest.mark.parametrize(
    ("true", "options"),
    [
        (["-1", "-1", "a"], {"noise_true": -1}),
        ([-1, -1, 2], {"ignore_true": "-1"}),
        (np.linspace(0.1, 0.9, 30), {}),
        ([1.0, float("inf"), 2.0], {}),
        (pa.array(["a", "b", "b"]).dictionary_encode(), {"noise_true": ["b", "z"]}),
        (
            pa.array([2**64 - 1, 2**64 - 2, None], pa.uint64()),
            {"ignore_true": 2**64 - 1, "missing": "label"},
        ),
        (pa.nulls(3), {"missing": "singletons", "noise_true": -1}),
    ],
)
def test_warnings_and_errors_are_those_in_memory(quick, true, options):
    table = pa.table({"true": true, "pred": np.arange(len(true)) % 2})
    assert_same(partial(ps.compare, "true", "pred", **options), table, quick(table))


def test_what_an_engine_cannot_do(quick, monkeypatch):
    table = pa.table({"true": [0, 1, 1], "pred": [0, 0, 1]})
    frame = quick(table)
    with pytest.raises(ValueError, match="join in the engine"):
        ps.compare("true", "pred", data=frame, align="id")
    with pytest.raises(TypeError, match="must name a column"):
        ps.compare("true", [0, 0, 1], data=frame)
    with pytest.raises(TypeError, match="data="):
        ps.compare_many([0, 0, 1], frame)
    for measure in ("ari", "accuracy"):
        with pytest.raises(ValueError, match="no items are left"):
            ps.compare_many("true", ["pred"], measure, data=quick(table[:0]))
    monkeypatch.setattr(engine, "MOST_CELLS", 2)
    with pytest.raises(ValueError, match=r"2 cells.*leave out clustering_accuracy_score,"):
        ps.compare("true", "pred", ["ari", "accuracy"], data=frame)
    with pytest.raises(ValueError, match="leave out ceaf_e, conll"):
        ps.compare_entities("true", "pred", data=frame)


def test_a_report_of_a_summary_has_all_but_its_table(quick):
    table = pa.table({"true": [0, 1, 1, None], "pred": [0, 0, 1, 1]})
    report = ps.compare("true", "pred", data=quick(table), missing="drop")
    stored = pickle.dumps(report)
    assert b"partiscore._" not in stored
    assert repr(pickle.loads(stored)) == repr(
        ps.compare("true", "pred", data=table, missing="drop")
    )
    with pytest.raises(ValueError, match=r"Contingency\(.*data="):
        report.table  # noqa: B018


@pytest.mark.parametrize(
    "kind", [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda x: dd.from_dict(x, 2)]
)
def test_frames_in_memory_go_the_usual_way(kind):
    true, pred = noisy_pair(50, 4)
    frame = kind({"true": true, "pred": pred, "weight": pred + 1})
    assert ps.Contingency("true", "pred", data=frame) == ps.Contingency(true, pred)
    found = ps.compare_many("true", "pred", data=frame, by="pred", sample_weight="weight")
    assert found == ps.compare_many(true, {"pred": pred}, by=pred, sample_weight=pred + 1)


@pytest.mark.parametrize("measures", [["ari"], SUMMARISED])
def test_a_summary_reads_the_source_once(measures):
    true, pred = noisy_pair(1000, 30)
    seen = []

    def watched(labels):
        seen.append(len(labels))
        return labels

    database = duckdb.connect()
    database.create_function(
        "watched", watched, ["BIGINT"], "BIGINT", type="arrow", side_effects=True
    )
    table = pa.table({"t": true, "p": pred})
    in_duckdb = database.from_arrow(table).select("watched(t) AS t, p")
    in_polars = pl.from_arrow(table).lazy().map_batches(watched)
    for frame in (in_duckdb, in_polars):
        seen.clear()
        ps.compare("t", "p", measures, data=frame)
        assert sum(seen) == 1000


def test_the_rows_fetched_do_not_grow_with_the_clusters(quick, monkeypatch):
    fetch, lengths = engine.Cells.fetch, []
    monkeypatch.setattr(engine.Cells, "fetch", lambda *x: lengths.append(len(y := fetch(*x))) or y)
    for n in (600, 60_000):
        frame = quick(pa.table({"t": np.arange(n) // 3, "p": np.arange(n) // 2}))
        ps.compare("t", "p", SUMMARISED, data=frame)
        ps.compare_entities("t", "p", ENTITY_ROWS, data=frame)
    assert lengths[:2] == lengths[2:]
    assert max(lengths) < 10


def test_an_engines_own_failure_is_its_own_exception():
    with pytest.raises(duckdb.ConversionException):
        ps.compare("t", "t", data=duckdb.sql("SELECT ('x' || i)::INT AS t FROM range(9) r(i)"))
    with pytest.raises(pl.exceptions.InvalidOperationError):
        ps.compare("t", "t", data=pl.LazyFrame({"t": ["x"]}).cast(pl.Int64))


@pytest.mark.parametrize(
    "frame",
    [
        "duckdb.sql('SELECT i % 7 AS t FROM range(10000000000000) r(i)')",
        "pl.concat([pl.LazyFrame({'t': range(10**6)})] * 4000)",
    ],
    ids=QUICK,
)
def test_ctrl_c_in_an_engine(frame):
    printed = run_python(f"""
        import duckdb, os, polars as pl, signal, threading, time, partiscore as ps
        ps.compare("t", "t", data=duckdb.sql("SELECT 1 AS t"))
        frame = {frame}
        def press(busy=time.process_time() + 2):
            # By the work done, so that the query is under way however loaded the machine is.
            while time.process_time() < busy:
                time.sleep(0.05)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=press, daemon=True).start()
        try:
            ps.compare("t", "t", "ari", data=frame)
        except KeyboardInterrupt:
            print("stopped", flush=True)
        os._exit(0)
    """, POLARS_ENGINE_AFFINITY="streaming")  # fmt: skip
    assert printed.endswith("stopped")  # DuckDB may draw its progress bar before


def test_spark_connect():
    spark_builder()
    if importlib.metadata.version("pyspark") < "4":
        pytest.skip("this package of Spark has a client for Connect, but no server")
    printed = run_python("""
        import engines, partiscore as ps, pyarrow as pa
        builder = engines.spark_builder().config("spark.connect.grpc.binding.address", "127.0.0.1")
        with builder.remote("local[1]").getOrCreate() as session:
            table = pa.table({"t": [0, 0, 1, 1, None], "p.q": ["a", "a", "a", "b", "b"]})
            frame = session.createDataFrame(table)
            first, second = (ps.compare("t", "p.q", data=x, missing="drop") for x in (table, frame))
            print("connect" in type(frame).__module__, repr(first) == repr(second))
    """, PYTHONPATH=str(Path(__file__).parents[1]))  # fmt: skip
    assert printed.endswith("True True")


@pytest.mark.parametrize("how", ["inner", "left"])
def test_a_joined_relation_gives_the_named_columns(how):
    truth = duckdb.sql("SELECT i AS id, i // 3 AS entity FROM range(900) r(i)")
    runs = duckdb.sql("SELECT i AS id, i // 3 AS good, i % 7 AS bad FROM range(900) r(i)")
    board = ps.compare_many("entity", ["good", "bad"], ["ari"], data=truth.join(runs, "id", how))
    assert board["n_clusters"].tolist() == [300, 7]


def ids(*numbers):
    return [f"'{uuid.UUID(int=number)}'" for number in numbers]


def moments(*ends):
    return [f"'2020-01-01 00:00:00{end}'" for end in ends]


SECOND = dt.datetime(2020, 1, 1, 0, 0, 0, 2000)
NUMBERS, WORDS = ["1", "1", "2", "3"], ["'a'", "'a'", "'b'", "'c'"]
CASED = ["'a'", "'A'", "'b'", "'c'"]
DAYS = [f"'2020-01-0{day}'" for day in (1, 1, 2, 3)]
DECIMALS = ["'1.0000'", "'1'", "'1.0001'", "'1.0002'"]
# For each type: two spellings of one label, a second label and a third; and the second in Python.
IN_EVERY_SQL = {
    **dict.fromkeys(["SMALLINT", "INTEGER", "BIGINT"], (NUMBERS, 2)),
    "REAL": (["0.0", "-0.0", "2", "3"], "2"),
    "DATE": (DAYS, dt.date(2020, 1, 2)),
    "TIMESTAMP": (moments(".001", ".001", ".002", ".003"), SECOND),
}
SQL_TYPES = {
    "duckdb": {
        "VARCHAR": (WORDS, b"b"),
        "VARCHAR NOCASE": (CASED, "B"),
        "ENUM('a', 'b', 'c')": (WORDS, "b"),
        "BLOB": (WORDS, b"b"),
        "UUID": (ids(1, 1, 10, 11), uuid.UUID(int=10)),
        "UBIGINT": ([str(2**64 - x) for x in (1, 1, 2, 3)], 2**64 - 2),
        "HUGEINT": ([str(2**100 - x) for x in (1, 1, 2, 3)], 2**100 - 2),
        "DECIMAL(30, 4)": (DECIMALS, decimal.Decimal("1.0001")),
        "TIMESTAMPTZ": (
            moments(".001+00", ".001+00", ".002+00", ".003+00"),
            SECOND.replace(tzinfo=dt.UTC),
        ),
        "TIMESTAMP_NS": (
            moments(*(f".00000000{x}" for x in "1123")),
            np.datetime64("2020-01-01T00:00:00.000000002"),
        ),
        "TIME": (["'01:00'", "'01:00:00'", "'02:00'", "'03:00'"], dt.time(2)),
        "INTERVAL": (["'1 day'", "'24 hours'", "'2 hours'", "'3 hours'"], dt.timedelta(hours=2)),
    },
    "postgres": {
        "TEXT": (WORDS, "b"),
        "TEXT nocase": (CASED, "B"),
        "CITEXT": (CASED, "B"),
        "CHAR(3)": (["'a'", "'a '", "'b'", "'c'"], "b"),
        "mood": (WORDS, "b"),
        "BYTEA": (WORDS, b"b"),
        "UUID": (ids(1, 1, 10, 11), str(uuid.UUID(int=10)).upper()),
        "INET": ([f"'10.0.0.{x}'" for x in "1123"], "10.0.0.2/32"),
        "NUMERIC(30, 4)": (DECIMALS, decimal.Decimal("1.0001")),
        "NUMERIC": (
            ["1.0", "1", "1.000000000001", "1.000000000002"],
            decimal.Decimal("1.000000000001"),
        ),
        "TIMESTAMPTZ": (
            moments(".001+00", ".001+00", ".002+00", ".003+00"),
            SECOND.replace(tzinfo=dt.UTC),
        ),
        "TIME": (["'01:00'", "'01:00:00'", "'02:00'", "'03:00'"], dt.time(2)),
        "INTERVAL": (["'1 day'", "'24 hours'", "'2 hours'", "'3 hours'"], dt.timedelta(hours=2)),
    },
    "spark": {
        "STRING": (WORDS, "b"),
        "STRING UTF8_LCASE": (CASED, "B"),
        "BINARY": (WORDS, b"b"),
        "DECIMAL(30, 4)": (DECIMALS, 1.0001),
        "TIMESTAMP_NTZ": (moments(".001", ".001", ".002", ".003"), SECOND),
    },
    "sqlite": {
        "TIMESTAMP": (moments("", "", ".002000", ".003"), SECOND),
        "TINYINT": ([1, 1, 257, 513], 257),
        "NUMERIC": ([2**60, 2**60, 2**60 + 1, 2**60 + 2], 2**60 + 1),
        "DECIMAL": ([1, "1.0", 2**40, 2**40 + 1], 2**40),
        "DEC": ([1, "1.0", 1.000000000001, 2**40], decimal.Decimal("1.000000000001")),
        "FLOAT": ([1, 1, 2**30, 2**30 + 1], 2**30),
        "TEXT": (WORDS, "b"),
        "TEXT NOCASE": (CASED, "B"),
        "BLOB": (["x'61'", "x'61'", "x'62'", "x'63'"], b"b"),
    },
}
POLARS_TYPES = {
    **dict.fromkeys([pl.Int8, pl.UInt64, pl.Int128, pl.Float32], ([1, 1, 2, 3], 2)),
    **dict.fromkeys([pl.String, pl.Categorical, pl.Enum([*"abc"])], ([*"aabc"], "b")),
    pl.Binary: ([b"a", b"a", b"b", b"c"], "b"),
    pl.Decimal(30, 4): (list(map(decimal.Decimal, ["1", "1", "1.0001", "1.0002"])), "1.0001"),
    pl.Date: ([1, 1, 2, 3], "1970-01-03"),
    pl.Datetime("ns"): ([1, 1, 2, 3], np.datetime64(2, "ns")),
    pl.Datetime("ms", "Europe/Paris"): ([1, 1, 2, 3], np.datetime64(2, "ms")),
    pl.Duration("us"): ([1, 1, 2, 3], dt.timedelta(microseconds=2)),
    pl.Time: ([dt.time(x) for x in (1, 1, 2, 3)], dt.time(2)),
}
SPELLINGS, CLUSTERS = [0, 1, 0, 2, 2, 3, 3], [0, 0, 1, 1, 2, 2, 2]


def typed_frames(name, engine):
    if name == "polars":
        for kind, (labels, second) in POLARS_TYPES.items():
            column = pl.Series([labels[i] for i in SPELLINGS]).cast(kind)
            yield kind, pl.LazyFrame({"t": column, "p": CLUSTERS}), second
        return
    for kind, (labels, second) in (IN_EVERY_SQL | SQL_TYPES[name]).items():
        plain, collation = re.fullmatch(r"(.*?)( [A-Za-z]\w+)?", kind).groups()
        if collation and name == "spark" and importlib.metadata.version("pyspark") < "4":
            continue
        collate = f" COLLATE{collation}" if collation else ""
        rows = (
            f"SELECT CAST({labels[i]} AS {plain}){collate} AS t, {p} AS p"
            for i, p in zip(SPELLINGS, CLUSTERS, strict=True)
        )
        yield kind, engine.query(" UNION ALL ".join(rows)), second


def test_each_type_means_the_same_on_every_route(named_engine):
    codes, faults = [0, 0, 0, 1, 1, 2, 2], {}
    for kind, frame, second in typed_frames(*named_engine):
        for measures in (["ari"], ["ari", "accuracy"]):
            try:
                plain = ps.compare("t", "p", measures, data=frame)
                assert plain == pytest.approx(ps.compare(codes, CLUSTERS, measures))
                noisy = ps.compare("t", "p", measures, data=frame, noise_true=second)
                assert noisy == pytest.approx(ps.compare(codes, CLUSTERS, measures, noise_true=1))
                board = ps.compare_many("p", "p", measures, data=frame, by="t")
                assert sorted(board["n_samples"]) == [2, 2, 3]
                board = ps.compare_many("p", "p", measures, data=frame, by=["t", "p"])
                assert sorted(board["n_samples"]) == [1, 1, 1, 2, 2]
            except Exception as error:
                faults[f"{kind} {measures}"] = (
                    f"{traceback.extract_tb(error.__traceback__)[0].line[:12]} {error!r:.150}"
                )
    assert not faults, "\n".join(map(str, faults.items()))


def test_a_numeric_nan_is_missing(named_engine):
    name, engine = named_engine
    if name != "postgres":
        return
    frame = engine.query("SELECT t::NUMERIC(9, 1), 1 AS p FROM (VALUES ('NaN'), ('1'), ('1')) v(t)")
    assert ps.Contingency("t", "p", data=frame, missing="drop").n_dropped == 1


def test_a_decimal_option_is_not_rounded():
    one, near = decimal.Decimal("1.0000"), decimal.Decimal("1.0001")
    frame = ibis.memtable(pa.table({"t": [0, 0, 1, 1, 2, 2], "p": [one] * 2 + [near] * 4}))
    assert ps.compare("t", "p", data=frame, noise_pred=near)["ari"] == pytest.approx(4 / 9)


def test_cells_read_their_source_once():
    stream = duckdb.from_arrow(pa.table({"t": TRUE, "p": PRED}).to_reader())
    assert ps.compare_entities("t", "p", data=stream) == ps.compare_entities(TRUE, PRED)


def test_an_interval_from_an_engine():
    frame = duckdb.from_arrow(pa.table({"t": TRUE, "p": PRED}))
    assert ps.confidence_interval("t", "p", data=frame) == pytest.approx(
        ps.confidence_interval(TRUE, PRED)
    )


@pytest.mark.parametrize("dialect", [x for x in dir(ibis_compilers) if x.endswith("Compiler")])
def test_the_queries_compile_for_every_dialect(dialect):
    if dialect == "PySparkCompiler":
        pytest.importorskip("pyspark")
        assert ibis.pyspark  # which loads its options
    table = ibis.table({"t": "string", "p": "float64", "g": "int64", "w": "float64"}, name="items")
    options = {"data": table, "sample_weight": "w", "noise_pred": -1, "ignore_true": "x"}
    cells = engine.Cells.of(
        Request.of({"labels_true": "t", "labels_pred": "p", "by": "g"}, options)
    )
    compiler = getattr(ibis_compilers, dialect)()
    sums = Sums(True, True, True, True, (True, True))
    for query in (
        cells.in_one_spelling(cells.frame, cells.arguments).head(9),
        summary_query(cells, sums),
    ):
        assert "GROUP BY" in compiler.to_sqlglot(query.to_native()).sql(compiler.dialect)


def test_a_version_below_the_floor_is_named(monkeypatch):
    monkeypatch.setattr(pl, "__version__", "1.20.0")
    with pytest.raises(ImportError, match=r"polars 1\.33 or later, but 1\.20\.0"):
        ps.compare("t", "t", data=pl.LazyFrame({"t": [0]}))
    with pytest.raises(ImportError, match=r"Categorical needs polars 1\.33"):
        ps.compare(pl.Series(["a"], dtype=pl.Categorical), [0])
    assert ps.rand_score(pl.Series(["a", "b"]), [0, 1]) == 1


@pytest.mark.parametrize("kind", [pa.timestamp("ms"), pa.timestamp("s"), pa.duration("ms")])
@pytest.mark.parametrize(
    "load", [duckdb.from_arrow, lambda x: pl.from_arrow(x).lazy(), ibis.memtable]
)
def test_an_option_is_not_rounded_to_a_coarse_time(load, kind):
    table = pa.table({"t": pa.array([1, 1, 2, 2], kind), "p": [0, 0, 1, 1]})
    if load is ibis.memtable and pa.types.is_duration(kind):
        pytest.skip("Ibis cannot fetch DuckDB's intervals")
    label, frame = table["t"][0].as_py(), load(table)
    assert ps.Contingency("t", "p", data=frame, ignore_true=label).n_dropped == 2
    near = label + dt.timedelta(microseconds=1)
    assert ps.Contingency("t", "p", data=frame, ignore_true=near).n_dropped == 0


@pytest.mark.parametrize("missing", ["label", "singletons", "drop"])
def test_a_group_that_lacks_one_of_its_parts(load, missing):
    table = pa.table({"t": [0, 0, 1, 1] * 3, "p": [0, 0, 1, 1] * 2 + [1, 1, 0, 0]})
    table = table.append_column("site", [["x"] * 4 + [None] * 8]).append_column(
        "day", [[1] * 8 + [2] * 4]
    )
    assert_same(
        partial(ps.compare_many, "t", "p", ["ari"], by=["site", "day"], missing=missing),
        table,
        load(table),
    )


@pytest.mark.parametrize(
    ("declared", "values", "kind"),
    [
        ("INTEGER", (1, "''"), "text"),
        ("INTEGER", (1, 1.5), "real"),
        ("BOOLEAN", ("'t'", "'f'"), "text"),
        ("BOOLEAN", (1, 2), "integer"),
        ("NUMERIC", (0.5, 2**60), "wide integer values beside reals"),
    ],
)
def test_sqlite_may_hold_other_types_than_it_declares(declared, values, kind):
    database = ibis.sqlite.connect()
    database.con.execute(f"CREATE TABLE m (t INTEGER, p {declared})")
    database.con.execute("INSERT INTO m VALUES (0, {}), (1, {})".format(*values))
    with pytest.raises(TypeError, match=f"also holds {kind}"):
        ps.compare("t", "p", data=database.table("m"))
    database.disconnect()


@pytest.mark.parametrize("connect", [ibis.sqlite.connect, ibis.duckdb.connect])
def test_names_that_differ_only_in_case(connect):
    database = connect()
    for table, name, labels in (("a", "Cluster", TRUE), ("b", "cluster", PRED)):
        values = ", ".join(map(str, enumerate(labels)))
        database.con.execute(f'CREATE TABLE {table} (id INTEGER, "{name}" INTEGER)')
        database.con.execute(f"INSERT INTO {table} VALUES {values}")
    truth, runs = map(database.table, "ab")
    with pytest.raises(TypeError, match=r"'Cluster' and 'cluster'.*rename one"):
        ps.compare("Cluster", "cluster", data=truth.join(runs, "id").limit(999))
    renamed = truth.rename(truth="Cluster").join(runs, "id").limit(999)
    assert ps.compare("truth", "cluster", data=renamed) == pytest.approx(ps.compare(TRUE, PRED))
    database.disconnect()
