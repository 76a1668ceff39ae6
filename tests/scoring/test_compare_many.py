"""One truth against many predictions."""

import pickle
from functools import partial

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import partiscore as ps
from helpers import assert_row, noisy_pair, seeded_options, with_gaps

TRUE = list("aaabbbcc")
RUNS = {"<one>": [0] * 8, "good": [0, 0, 0, 1, 1, 1, 2, 2], "same": list("xxxyyyzz")}


def measures_of(board):
    return [key for key in board if key in ps.list_measures()["name"]]


@pytest.mark.parametrize("seed", range(40))
def test_every_row_is_a_fresh_count(seed):
    rng = np.random.default_rng(seed)
    true, *runs = (with_gaps(rng, 60) for _ in range(4))
    options = {**seeded_options(rng, 60), "ignore_pred": [None, 3][seed % 2]}
    weights, groups = options.pop("sample_weight"), rng.choice(["x", "b", "m"], 60)
    options["noise_pred"] = options["noise_true"]
    for by in (None, groups):
        board = ps.compare_many(true, runs, "all", by=by, sample_weight=weights, **options)
        assert ("ami" in board) == (weights is None or weights.dtype.kind == "i")
        names = [None] if by is None else sorted(set(by))
        assert board["prediction"].tolist() == np.arange(3).repeat(len(names)).tolist()
        for row, run in enumerate(board["prediction"]):
            group = names[row % len(names)]
            assert by is None or board["group"][row] == group
            kept = np.ones(60, bool) if by is None else by == group
            own = None if weights is None else weights[kept]
            table = ps.Contingency(true[kept], runs[run][kept], sample_weight=own, **options)
            assert board["n_samples"][row] == pytest.approx(table.n_samples)
            assert board["n_clusters"][row] == table.shape[1]
            assert_row(board, row, table, measures_of(board))


def test_groups_that_are_emptied_missing_or_far_apart():
    by = [5, 5, 5, -(2**63), 2**63 - 1, 2**63 - 1, None, None]
    true = [2**62, 2**62, -(2**62), 7, 1, 1, 0, 0]
    board = ps.compare_many(true, [true], ["ari"], by=by, missing="label", ignore_true=7)
    assert board["group"].tolist() == [-(2**63), 5, 2**63 - 1, None]
    np.testing.assert_array_equal(board["ari"], [np.nan, 1, 1, 1])
    assert ps.compare_many(true, [true], by=by, missing="drop")["n_samples"].tolist() == [1, 3, 2]
    with pytest.raises(ValueError, match="by has missing labels"):
        ps.compare_many(true, [true], by=by)
    with pytest.raises(ValueError, match="aggregate first"):
        board.best("ari")


def test_each_prediction_has_its_own_join():
    true = dict(zip("pqrs", "aabb", strict=True))
    runs = [{"p": 0, "q": 0, "r": 1, "extra": 1}, [{"s", "r"}, {"p", "q"}]]
    board = ps.compare_many(true, runs, "all", missing="singletons")
    for row, run in enumerate(runs):
        assert_row(board, row, ps.Contingency(true, run, missing="singletons"), measures_of(board))
    by = {"s": 1, "r": 1, "q": 0, "p": 0, "unused": 2}
    assert ps.compare_many(true, runs[1:], by=by)["group"].tolist() == [0, 1]


def test_a_dask_frame_is_read_once():
    true, pred = noisy_pair(900, 6)
    frame = pd.DataFrame({"true": true, "a": pred, "b": pred // 2, "batch": np.arange(900) // 200})
    frame["true"] = frame["true"].where(true != 3).map("type {}".format, na_action="ignore")
    made = []
    parts = [
        dask.delayed(lambda i: made.append(i) or frame[i : i + 90])(i) for i in range(0, 900, 90)
    ]
    lazy = dd.from_delayed(parts, meta=frame[:0])
    found, expected = (
        ps.compare_many(x["true"], x[["a", "b"]], by=x["batch"], missing="singletons", noise_pred=0)
        for x in (lazy, frame)
    )
    assert (found == expected, len(made)) == (True, 10)


def test_a_scoreboard_drops_into_frames_and_prints():
    board = ps.compare_many(
        TRUE,
        RUNS,
        {"F2": partial(ps.pair_f_score, beta=2), "vi": "vi", "emi": "expected_mutual_information"},
    )
    rows = pd.DataFrame(board).to_dict("records")
    assert rows == pl.DataFrame(board).to_dicts() == pa.table(board).to_pylist()
    assert board.best("F2") == board.best("vi") == rows[1]
    assert pickle.loads(pickle.dumps(board)).best("vi") == rows[1]
    assert b"partiscore._" not in pickle.dumps([board, board.best("vi")])
    assert "&lt;one&gt;" in board._repr_html_()
    with pytest.raises(ValueError, match="neither way"):
        board.best("emi")
    long = ps.compare_many(TRUE, [TRUE] * 300)
    assert len(str(long).splitlines()) == 13
    assert ("ari" in long, long.get("vi"), long.best(ps.adjusted_rand_score)["ari"]) == (
        True,
        None,
        1,
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.compare_many(TRUE, RUNS["good"]), "or use compare"),
        (lambda: ps.compare_many(TRUE, {"short": [0]}), r"predictions\[0\] \('short'\)"),
        (lambda: ps.compare_many(TRUE, RUNS, by=[0]), "labels_true and by"),
        (lambda: ps.compare_many(TRUE, RUNS, {"n_clusters": "ari"}), "rename"),
        (lambda: ps.compare_many(TRUE, RUNS, ignore_true=list("abc")), "no items are left"),
        (lambda: ps.compare_many(TRUE, RUNS, ["ami"], sample_weight=[0.5] * 8), "whole counts"),
        (lambda: ps.compare_many(TRUE, RUNS, sample_weight=[-1] * 8), "sample_weight"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()
