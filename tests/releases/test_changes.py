"""Two releases: the events and the ids, in memory, in each engine and in files."""

import pickle

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import partiscore as ps
from engines import ENGINES
from reference import definitions
from shell import command, lines, refusal, rows

TEXTS = ["a", "B", "b", "é", "Z", "_x", "10", "9", "a b", "ab", "𝄞", "\uff5a"]


def releases(seed, size=None):
    """With many ties, and with items that only one has. Odd seeds give text."""
    rng = np.random.default_rng(seed)
    size, k = size or rng.integers(2, 40), rng.integers(1, 13)
    old = rng.integers(0, k, size)
    new = np.where(
        rng.random(size) < rng.choice([0.1, 0.6]),
        rng.integers(0, 12, size),
        rng.permutation(12)[old],
    )
    names = TEXTS if seed % 2 else [3 * x + 2 for x in range(12)]
    return [
        [None if i and rng.random() < 0.15 else names[x] for i, x in enumerate(side)]
        for side in (old, new)
    ]


def by_label(board, column):
    return dict(zip(board["label"].tolist(), board[column].tolist(), strict=True))


def without(labels, noise):
    return [None if x == noise else x for x in labels]


@pytest.mark.parametrize("seed", range(150))
def test_events_ids_and_rates_follow_their_definitions(seed):
    (old, new), is_text = releases(seed), seed % 2
    noise = None if seed % 3 else TEXTS[0] if is_text else 2
    options = {"new_ids": "n-" if is_text else 100, "noise": noise}
    found, clustered = (
        ps.cluster_changes(old, new, **options),
        (without(old, noise), without(new, noise)),
    )
    ids = definitions.carried_ids(*clustered, 100)
    ids = {x: f"n-{x}" if is_text and isinstance(own, int) else own for x, own in ids.items()}
    assert list(by_label(found.new, "id").items()) == list(ids.items())
    assert by_label(found.new, "event") == definitions.cluster_events(
        *clustered[::-1], "new split merged"
    )
    assert by_label(found.old, "event") == definitions.cluster_events(
        *clustered, "removed merged split"
    )
    stable = ps.relabel(
        old, new, method="stable", new_ids=options["new_ids"], noise_true=noise, noise_pred=noise
    )
    assert stable.tolist() == [ids.get(x, x) for x in new]

    both = definitions.shared(*clustered)
    kept = [a for a, b in both if ids[b] == a]
    assert by_label(found.old, "kept") == {x: kept.count(x) for x in found.old["label"].tolist()}
    for label, successor in by_label(found.old, "successor").items():
        parts = sorted(b for a, b in both if a == label)
        assert successor == (ids[max(parts, key=parts.count)] if parts else label)
    scores = ps.compare(
        old,
        new,
        ["bcubed_recall", "bcubed_precision"],
        missing="drop",
        noise_true=noise,
        noise_pred=noise,
    )
    rates = [found.summary[x] for x in ("ids_changed", "split_rate", "merge_rate")]
    assert rates == pytest.approx(
        [1 - len(kept) / len(both) if both else 0, *(1 - x for x in scores.values())], abs=1e-12
    )
    assert [found.summary["n_added"], found.summary["n_removed"]] == [
        sum(a is None and b is not None for a, b in zip(*pair, strict=True))
        for pair in ((old, new), (new, old))
    ]


@pytest.mark.parametrize("seed", range(0, 40, 2))
def test_no_order_and_no_unrelated_cluster_changes_an_id(seed):
    old, new = releases(seed)
    first = by_label(ps.cluster_changes(old, new, new_ids=100).new, "id")
    old, new = [*old, 0, 0, 1, 60], [*new, 0, 1, 1, 1]
    order = np.random.default_rng(seed).permutation(len(old))
    second = by_label(
        ps.cluster_changes(*([x[i] for i in order] for x in (old, new)), new_ids=100).new, "id"
    )
    assert {x: min(own, 100) for x, own in first.items()} == {x: min(second[x], 100) for x in first}


def test_no_retired_id_comes_back():
    rng, ids, next_id, retired = np.random.default_rng(0), np.arange(300) // 3, 100, set()
    for _ in range(10):
        new = rng.permutation(next_id + 50)[
            np.where(rng.random(300) < 0.3, rng.integers(0, next_id, 300), ids)
        ]
        after = ps.cluster_changes(ids, new, new_ids=next_id).summary["next_id"]
        stable = ps.relabel(ids, new, method="stable", new_ids=next_id)
        assert not retired & set(stable)
        assert ps.adjusted_rand_score(stable, new) == 1
        ids, next_id, retired = stable, after, retired | (set(ids) - set(stable))
    assert retired


@pytest.mark.parametrize("name", ENGINES)
def test_every_engine_gives_what_memory_gives(name):
    with ENGINES[name]() as engine:
        for seed in range(2 if name == "spark" else 8):
            table = pa.table(releases(seed, 30), ["old", "new"])
            options = {
                "new_ids": ["a" * (seed == 5) or "n-", 100][1 - seed % 2],
                "noise": [2, "Z"] if seed < 4 else None,
            }
            try:
                expected = ps.cluster_changes("old", "new", data=table, **options)
            except ValueError:
                with pytest.raises(ValueError, match="already in use"):
                    ps.cluster_changes("old", "new", data=engine.load(table), **options)
                continue
            found = ps.cluster_changes("old", "new", data=(frame := engine.load(table)), **options)
            assert found.summary == pytest.approx(expected.summary, abs=1e-12)
            for lazy, board in zip(found[1:], expected[1:], strict=True):
                assert type(lazy) is type(frame)
                fetched = nw.from_native(lazy).collect(backend="pyarrow").to_native()
                assert fetched.sort_by("label").to_pydict() == {
                    k: x.tolist() for k, x in board.items()
                }


@pytest.mark.parametrize(
    ("name", "collation"), [("duckdb", "NOCASE"), ("postgres", '"und-x-icu"'), ("sqlite", "NOCASE")]
)
def test_ties_go_by_code_point_under_any_collation(name, collation):
    query = " UNION ALL ".join(
        f"SELECT CAST('{x}' AS TEXT) COLLATE {collation} AS t, 1 AS p" for x in "aB"
    )
    with ENGINES[name]() as engine:
        found = ps.cluster_changes("t", "p", new_ids="n", data=engine.query(query)).new
        assert nw.from_native(found).collect(backend="pyarrow")["id"].to_list() == ["B"]


def test_series_join_by_id_and_keep_their_categories():
    old = pd.Series(["T", "T", "B", "B", "B"], list("abcde"), pd.CategoricalDtype(["T", "B", "NK"]))
    new = pd.Series([1, 1, 0, 2, 2, 5], list("edcbaz"))
    found = ps.relabel(old, new, method="stable", new_ids="run2-", align="id")
    assert found.to_dict() == dict(
        zip("edcbaz", ["B", "B", "run2-0", "T", "T", "run2-5"], strict=True)
    )
    assert found.cat.categories.tolist() == ["T", "B", "NK", "run2-0", "run2-5"]


def test_a_result_is_stored_whole_and_goes_into_frames():
    found = ps.cluster_changes([1.0, 1.0, np.nan], [4, 5, 6], new_ids=2)
    assert pickle.loads(pickle.dumps(found)) == found
    assert b"partiscore._" not in pickle.dumps(found)
    assert pl.DataFrame(found.new)["id"].to_list() == [1, 2, 3]
    with pytest.raises(TypeError, match="read-only"):
        found.summary["new"] = 0


@pytest.mark.parametrize("where", ["memory", "duckdb"])
@pytest.mark.parametrize(
    ("old", "new", "options", "words"),
    [
        ([1, None], [None, 1], {}, "share no item"),
        ([1, 1], [1, 2], {"new_ids": "a"}, "old ids are integers"),
        (["a", "a"], [1, 2], {"new_ids": 5}, "old ids are text"),
        ([True, True], [1, 2], {"new_ids": 5}, "astype"),
        ([7, 7], [1, 2], {"new_ids": 7}, "has the id 7"),
        (["a", "a", "n2"], [1, 2, 3], {"new_ids": "n"}, "'n2', which is already in use"),
        (np.int8([7, 7, 7]), [1, 2, 3], {"new_ids": 127}, "ends at 127"),
        ([7, 7], [1, 2], {"new_ids": 9, "noise": 9}, "stands for no cluster"),
        ([7, 7], [1, -1], {}, "noise=-1"),
        ([7, 7], [1, 0.5], {}, "fractions"),
    ],
)
def test_errors_name_the_cause(where, old, new, options, words):
    with ENGINES["duckdb"]() as engine:
        table = pa.table({"old": old, "new": new})
        with pytest.raises((ValueError, TypeError), match=words):
            ps.cluster_changes(
                "old", "new", data=table if where == "memory" else engine.load(table), **options
            )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "stable"}, "needs new_ids"),
        ({"new_ids": 9}, "goes with"),
        ({"method": "stable", "new_ids": 2, "noise_true": 2}, "stands for no cluster"),
        ({"method": "stable", "new_ids": 9, "missing": "label"}, "leave it out"),
        ({"method": "stable", "new_ids": 9, "noise_pred": 1}, "also an id"),
    ],
)
def test_errors_of_stable_labels(options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        ps.relabel([1, 1, 2], [0, 0, 1], **options)


def test_a_repeated_id():
    with pytest.raises(ValueError, match="'a'"):
        ps.cluster_changes(pd.Series([1, 2], ["a", "a"]), {"a": 1})


@pytest.mark.parametrize("memory", [[], ["--max-memory", "200MB"]])
@pytest.mark.parametrize("seed", range(4))
def test_the_command_writes_what_the_library_gives(tmp_path, seed, memory):
    sides = [
        {f"r{i}": x for i, x in enumerate(side) if x is not None} for side in releases(seed, 30)
    ]
    sides = [
        {key: x.replace("\uff5a", "z") if seed % 2 else x for key, x in side.items()}
        for side in sides
    ]
    old, new = sides[0], dict(reversed(sides[1].items()))
    files = {
        name: lines(x, x.values(), header=("id", "c"))
        for name, x in (("old.csv", old), ("new.csv", new))
    }
    new_ids, noise = ("n-", "a") if seed % 2 else (100, 2)
    outputs = [
        x for name in ("items", "new", "old") for x in (f"--write-{name}", f"{name}.parquet")
    ]
    flags = "--id", "id", "--new-ids", new_ids, "--noise-pred", noise, *outputs, *memory
    expected = ps.cluster_changes(old, new, new_ids=new_ids, noise=noise)
    assert rows(command(tmp_path, files, "changes", *files, *flags)) == [
        pytest.approx(expected.summary)
    ]
    stable = ps.relabel(
        old, new, method="stable", new_ids=new_ids, noise_true=noise, noise_pred=noise
    )
    written = {
        name: pq.read_table(tmp_path / f"{name}.parquet").to_pydict()
        for name in ("items", "new", "old")
    }
    assert written["items"] == {"id": list(stable), "stable_id": list(stable.values())}
    for name in ("new", "old"):
        assert written[name] == {key: x.tolist() for key, x in getattr(expected, name).items()}


def test_the_commands_gate_and_errors(tmp_path):
    files = {"a.csv": "id,c\n1,5\n2,5\n3,6\n", "b.csv": "id,c\n1,0\n2,1\n3,1\n"}
    words = "changes", *files, "--id", "id"
    assert command(tmp_path, files, *words, "--require", "ids_changed<=0.1").returncode == 1
    assert "--new-ids" in refusal(command(tmp_path, files, *words, "--write-items", "x.csv"))
    assert "--new-ids is 6" in refusal(command(tmp_path, files, *words, "--new-ids", 6))


def test_whole_floats_in_an_engine_are_integer_ids():
    frame = pl.LazyFrame({"old": [1.0, 1.0, 2.0, None], "new": [1, 2, 3, 3]})
    found = ps.cluster_changes("old", "new", new_ids=100, data=frame).new.sort("label").collect()
    assert found["id"].to_list() == [1, 100, 2]


def test_noise_among_text_ids_is_text():
    found = ps.relabel([*"aabb"], [5, -1, 6, 6], method="stable", new_ids="x", noise_pred=-1)
    assert found.tolist() == ["a", "-1", "b", "b"]


def test_the_commands_ids_past_63_bits(tmp_path):
    files, first = (
        {"a.csv": lines("ab", [2**63] * 2, header="rc"), "b.csv": "r,c\na,1\nb,2\n"},
        2**63 + 5,
    )
    pq.write_table(pa.table({"r": [*"ab"], "c": np.uint64([2**63] * 2)}), tmp_path / "a.parquet")
    flags = "b.csv", "--id", "r", "--pred", "c", "--new-ids", first
    assert "a prefix" in refusal(command(tmp_path, files, "changes", "a.csv", *flags))
    assert rows(command(tmp_path, files, "changes", "a.parquet", *flags))[0]["next_id"] == first + 1
