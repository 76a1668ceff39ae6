"""Frames, patterns, groups of several columns, ids on runs, and categories."""

import pickle

import anndata
import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import partiscore as ps
from helpers import ARI, PRED, TRUE, N

T, P, ITEMS, IDS = np.array(TRUE), np.array(PRED), np.arange(N), [f"r{i}" for i in range(N)]
FRAME = pd.DataFrame(
    {"t": T, "run_a": P, "run_b": T, "site": ITEMS % 2, "day": np.where(ITEMS % 3, "x", "y")}
)
ORDER = [str(i) for i in range(20)]


def test_anndata_in_and_out(tmp_path):
    columns = dict.fromkeys(["type", "leiden_a", "leiden_b"], pd.Categorical(T.astype(str), ORDER))
    data = anndata.AnnData(obs=pd.DataFrame(columns, pd.Index(IDS, dtype=object)))
    data.obs["consensus"] = ps.consensus_labels("leiden_*", data=data)
    data.obs["named"] = ps.relabel("type", "consensus", data=data)
    assert data.obs["consensus"].cat.ordered
    assert data.obs["named"].equals(data.obs["type"])
    assert list(ps.cluster_stability("type", "leiden_*", data=data)["label"]) == ORDER
    data.write_h5ad(tmp_path / "cells.h5ad")


def test_a_pattern_matches_no_column_that_has_another_role():
    board = ps.compare_many("t", "*", ["ari"], data=FRAME.drop(columns="day"), by="site")
    assert board["prediction"].tolist() == ["run_a", "run_a", "run_b", "run_b"]
    assert ps.compare("t", "*_a", data=FRAME)["ari"] == pytest.approx(ARI)
    assert ps.compare_many("t*", "*", ["ari"], data=FRAME.drop(columns="day"), by="s*") == board
    with pytest.raises(ValueError, match="matches 2 columns; name one"):
        ps.compare("t", "run_*", data=FRAME)
    with pytest.raises(ValueError, match="which data lacks"):
        ps.consensus_labels("leiden_*", data=FRAME)


@pytest.mark.parametrize("measure", ["ari", "accuracy"])
@pytest.mark.parametrize(
    "hold", [pd.DataFrame, pl.LazyFrame, duckdb.from_df, lambda x: dd.from_pandas(x, 3)]
)
def test_groups_of_several_columns_are_tuples(hold, measure):
    frame = FRAME.assign(day=FRAME["day"].where(ITEMS > 5))
    board = ps.compare_many(
        "t", "run_a", measure, data=hold(frame), by=["site", "day"], missing="drop"
    )
    assert board["group"].tolist() == [(0, "x"), (0, "y"), (1, "x"), (1, "y")]
    expected = [
        ps.compare(x.t, x.run_a, measure)[measure] for _, x in frame.groupby(["site", "day"])
    ]
    assert board[measure] == pytest.approx(expected)
    with pytest.raises(ValueError, match="by has missing labels"):
        ps.compare_many("t", "run_a", measure, data=hold(frame), by=["site", "day"])


def test_brackets_in_a_pattern_are_first_tried_as_themselves():
    data = {"t": T, "p[1]_0": P, "p1_0": P, "p2_0": P}
    assert ps.compare_many("t", "p[1]_*", data=data)["prediction"].tolist() == ["p[1]_0"]
    assert ps.compare_many("t", "p[12]_*", data=data)["prediction"].tolist() == ["p1_0", "p2_0"]


def test_groups_of_several_columns_keep_the_order_of_categories():
    frame = FRAME.assign(day=pd.Categorical(FRAME["day"].where(ITEMS > 5), ["y", "x"]))
    board = ps.compare_many("t", "run_a", data=frame, by=["site", "day"], missing="label")
    assert board["group"].tolist() == [(0, "y"), (0, "x"), (1, "y"), (1, "x"), None]


def test_series_of_subsamples_join():
    whole = pd.Series(T, IDS)
    runs = [whole.sample(frac=0.8, random_state=seed) for seed in range(8)]
    assert ps.cluster_stability(whole, runs, align="id")["jaccard"].min() == 1
    assert ps.consensus_index(runs, align="id") == pytest.approx(1)
    assert ps.compare(whole, ps.consensus_labels(runs, align="id"), align="id")["ari"] == 1
    with pytest.raises(ValueError, match="align='id'"):
        ps.consensus_labels(runs)


@pytest.mark.parametrize(
    "labels", [pd.Categorical([*"baab"], [*"cba"]), pl.Series([*"baab"], dtype=pl.Enum([*"cba"]))]
)
def test_categories_keep_their_order(labels):
    table = ps.Contingency(labels, [0, 1, 1, 2])
    for each in (table, table + table, pickle.loads(pickle.dumps(table))):
        assert each.classes()["label"].tolist() == ["b", "a"]
    assert ps.compare_many(labels, [labels], by=labels)["group"].tolist() == ["b", "a"]
    assert ps.contingency_matrix(labels, [0, 1, 1, 2]).tolist() == [[0, 2, 0], [1, 0, 1]]
    named = ps.relabel(labels, [0, 1, 1, -1], noise_pred=-1)
    assert named.dtype == labels.dtype
    assert [x if x == x else None for x in named] == [*"baa", None]


@pytest.mark.parametrize("method", ["majority", "matching"])
def test_a_mixed_cluster_gets_no_name(method):
    true, pred = [*"aaabbbcc"], [0, 0, 0, 0, 1, 1, 1, 2]
    named = ps.relabel(true, pred, method=method, min_share=0.75)
    assert named.tolist() == [*"aaaa", None, None, None, "c"]


def test_a_matched_class_must_fill_the_share_itself():
    named = ps.relabel([*"aaaaaaab"], [0] * 4 + [1] * 4, method="matching", min_share=0.7)
    assert named.tolist() == [*"aaaa", None, None, None, None]


@pytest.mark.parametrize("seed", range(20))
def test_labels_from_pairs_are_the_components(seed):
    rng = np.random.default_rng(seed)
    (left, right), scores = rng.integers(0, 60, (2, 70)), rng.random(70).astype("f4")
    kept = scores >= 0.4
    graph = sparse.coo_array((kept[kept], (left[kept], right[kept])), (60, 60))
    expected = sparse.csgraph.connected_components(graph, directed=False)[1].tolist()
    assert ps.labels_from_pairs(left, right, 60, scores=scores, threshold=0.4).tolist() == expected
    ids = np.array(IDS[:60])
    assert (
        ps.labels_from_pairs(ids[left[kept]], pl.Series(ids[right[kept]]), ids).tolist() == expected
    )


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (([0], [3], 3), {}, "right has 3 in row 0"),
        ((["a"], ["b"], 3), {}, "list them all in items"),
        ((["a"], ["x"], ["a", "b"]), {}, "the id 'x' in row 0, which items lacks"),
        ((["a"], ["b"], ["a", "b", "a"]), {}, "repeated id 'a'"),
        (([0, 1], [1], 3), {}, "inconsistent numbers"),
        (([0], [1], 3), {"scores": [1]}, "go together"),
        (([0], [1], 3), {"scores": [np.nan], "threshold": 0}, "NaN"),
    ],
)
def test_bad_pairs(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        ps.labels_from_pairs(*arguments, **options)
