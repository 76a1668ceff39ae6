"""Many clusterings, and the choice of their number."""

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from dask.distributed import Client
from hypothesis import given
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import partiscore as ps
from helpers import labelings, noisy_pair
from partiscore._measures.registry import MEASURES

RUNS = np.array([noisy_pair(300, k, seed=k)[1] for k in (2, 3, 5, 290)])


def singly(name, rows, cols, missing="raise", **options):
    tables = [[ps.Contingency(a, b, missing=missing) for b in cols] for a in rows]
    return [[getattr(ps, name)(table, **options) for table in row] for row in tables]


@pytest.mark.parametrize("name", MEASURES)
def test_each_entry_is_the_single_call(name):
    assert ps.pairwise_scores(RUNS, measure=name).tolist() == singly(name, RUNS, RUNS)
    assert ps.pairwise_scores(RUNS[:3], RUNS[2:], measure=name).tolist() == singly(
        name, RUNS[:3], RUNS[2:]
    )
    if "beta" in MEASURES[name].rules:
        assert ps.pairwise_scores(RUNS, measure=name, beta=2).tolist() == singly(
            name, RUNS, RUNS, beta=2
        )


@given(labelings(count=3))
def test_missing_labels(triple):
    gaps = {0: None, 2: np.nan}
    runs = [[5, *(gaps.get(label, label) for label in labels)] for labels in triple]
    for missing in ("drop", "label", "singletons"):
        expected = singly("adjusted_mutual_info_score", runs, runs, missing)
        assert ps.pairwise_scores(runs, missing=missing).tolist() == expected


def test_many_pairs_on_threads():
    runs = np.random.default_rng(0).integers(0, 12, (40, 3000))
    ps.set_num_threads(5)
    assert ps.pairwise_scores(runs).tolist() == singly("adjusted_mutual_info_score", runs, runs)


def test_containers():
    named = {f"run {i}": labels for i, labels in enumerate(RUNS)}
    for runs in (
        named,
        pd.DataFrame(named),
        pl.DataFrame(named),
        pa.table(named),
        RUNS.tolist(),
        iter(RUNS),
    ):
        assert np.array_equal(ps.pairwise_scores(runs), ps.pairwise_scores(RUNS))
    assert ps.pairwise_scores([]).shape == (0, 0)


def test_progress_counts_the_pairs(capsys):
    ps.pairwise_scores(RUNS)
    assert not capsys.readouterr().err
    ps.pairwise_scores(RUNS, progress=True)
    assert "10/10" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("runs", "ami", "ari"),
    [
        (["00001111", "11100000", "00101110"], 0.163136693348, 0.179123711340),
        (["0000111_", "_1100000", "001_1110"], 0.160719319923, 0.192406692407),
    ],
)
def test_consensus_index(runs, ami, ari):
    runs = [[None if label == "_" else label for label in run] for run in runs]
    assert ps.consensus_index(runs) == pytest.approx(ami, abs=1e-12)
    assert ps.consensus_index(runs, measure="ari") == pytest.approx(ari, abs=1e-12)


def blobs(positions, size=60):
    directions = np.random.default_rng(0).normal(size=(len(positions), 8))
    return make_blobs(size * len(positions), centers=directions * np.c_[positions], random_state=0)[
        0
    ]


X = blobs([20, 20, 20], 30)


def select(clusterer=None, data=X, candidates=(2, 3, 4), **options):
    options = {"n_runs": 5, "random_state": 0, **options}
    return ps.select_n_clusters(
        KMeans(n_init=3) if clusterer is None else clusterer, data, candidates, **options
    )


@pytest.mark.parametrize("perturbation", ["subsample", "projection"])
@pytest.mark.parametrize("positions", [[20] * 4, [10, 10, 15, 80, 300]])
def test_the_true_number_of_blobs_is_found(perturbation, positions):
    result = select(
        data=blobs(positions), candidates=range(1, 9), n_runs=10, perturbation=perturbation
    )
    assert result.best == len(positions)
    assert np.isnan(result.index[0])
    assert (result.index[result.best - 1], result.std[result.best - 1]) == (1, 0)


def test_one_seed_gives_one_result_on_any_backend():
    estimator = KMeans(n_init=1)
    settings = dict(vars(estimator))
    expected = select(estimator).index
    assert vars(estimator) == settings
    assert np.array_equal(select(estimator, n_jobs=2).index, expected)
    cluster = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**cluster), joblib.parallel_config(backend="dask"):
        assert np.array_equal(select(estimator, n_jobs=2).index, expected)
    assert not np.array_equal(select(estimator, random_state=1).index, expected)


def test_kinds_of_clusterer_and_data():
    assert select(GaussianMixture(), param="n_components").best == 3
    assert select(make_pipeline(StandardScaler(), KMeans()), param="kmeans__n_clusters").best == 3
    assert (
        select(
            AgglomerativeClustering(metric="precomputed", linkage="average"), pairwise_distances(X)
        ).best
        == 3
    )
    for data in (X.tolist(), pd.DataFrame(X), pl.DataFrame(X), scipy.sparse.coo_array(X)):
        assert select(data=data).best == select(data=data, perturbation="projection").best == 3


def test_a_callable_sees_the_same_perturbations_for_every_candidate():
    seen = {0.5: [], 2.0: []}

    def by_resolution(data, resolution, seed):
        seen[resolution].append((data.tobytes(), data.shape, seed))
        return [f"bin {x * resolution // 30}" for x in data[:, 0]]

    select(by_resolution, candidates=list(seen))
    assert seen[0.5] == seen[2.0]
    assert len(set(seen[0.5])) == 5
    assert seen[0.5][0][1] == (72, 8)


def test_a_failed_fit_is_named():
    with pytest.raises(RuntimeError, match="candidate 500 in run 0"):
        select(candidates=[2, 500])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.pairwise_scores([[0, 1], [0, None]]), r"labelings\[1\] has missing"),
        (
            lambda: ps.pairwise_scores([[0, None], [None, 1]], missing="drop"),
            "0 and 1 both label 0",
        ),
        (lambda: ps.pairwise_scores([[0, 1]], [[0]]), r"inconsistent.*others\[0\]"),
        (lambda: ps.pairwise_scores([0, 1]), "a single run"),
        (
            lambda: ps.pairwise_scores([pd.Series([0, 1]), pd.Series([0, 1], [1, 0])]),
            "different indexes",
        ),
        (lambda: ps.pairwise_scores(RUNS, measure="pair_counts"), "single-number measure"),
        (lambda: ps.pairwise_scores(RUNS, measure="ari", beta=2), "no option 'beta'"),
        (lambda: ps.consensus_index(RUNS[:1]), "at least 2"),
        (lambda: ps.consensus_index([[0, 0, None], [None, 1, 1]]), "at least 2 are needed"),
        (lambda: ps.consensus_index(RUNS, measure="nid"), "symmetric similarity"),
        (
            lambda: ps.consensus_index(RUNS, measure="v_measure_score", beta=2),
            "symmetric similarity",
        ),
        (lambda: select(KMeans), "'clusterer'"),
        (lambda: select(param="k"), "'param'"),
        (lambda: select(candidates=[]), "'candidates'"),
        (lambda: select(candidates=[1]), "one cluster or all singletons"),
        (lambda: select(n_runs=1), "'n_runs'"),
        (lambda: select(fraction=0), "'fraction'"),
        (lambda: select(n_components=2), "perturbation='projection'"),
        (lambda: select(lambda data, k, seed: [0]), "1 labels for 72 items"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()
