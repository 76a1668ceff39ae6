"""Scores over seeds, and over groups."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import partiscore as ps

RNG = np.random.default_rng(0)
TRUE = RNG.integers(0, 4, 80)
RUNS = {
    error: [np.where(RNG.random(80) < error, RNG.integers(-1, 5, 80), TRUE) for _ in range(3)]
    for error in (0.6, 0.2)
}


def test_each_row_is_the_mean_of_its_runs():
    board = ps.compare_settings(RUNS, TRUE, ["vi", "ari"], noise_pred=-1, ignore_true=0)
    for row, runs in enumerate(RUNS.values()):
        scores = ps.compare_many(TRUE, runs, noise_pred=-1, ignore_true=0)["ari"]
        assert (board["ari"][row], board["ari_std"][row]) == (scores.mean(), scores.std(ddof=1))
        assert board["consensus_index"][row] == ps.consensus_index(runs, noise=-1)
        assert board["n_clusters"][row] == np.mean([len(set(run) - {-1}) for run in runs])
    assert board.best("vi")["setting"] == board.best("consensus_index")["setting"] == 0.2


def test_a_frame_of_settings_and_seeds():
    frame = pd.DataFrame({(key, seed): x[seed] for seed in range(3) for key, x in RUNS.items()})
    assert ps.compare_settings(frame, TRUE, noise_pred=[]) == ps.compare_settings(
        RUNS, TRUE, noise_pred=[]
    )
    assert list(ps.compare_settings(frame, noise_pred=-1)) == [
        "setting",
        "n_runs",
        "n_samples",
        "n_clusters",
        "consensus_index",
    ]


def test_one_run_or_only_trivial_ones_have_no_index():
    runs = {"one": [[0, 0, 1, 1]], "trivial": [[0, 0, -1, -1], [0, 1, 2, 3]]}
    assert np.isnan(ps.compare_settings(runs, noise_pred=-1)["consensus_index"]).all()


@pytest.mark.parametrize(
    ("runs", "options", "words"),
    [
        ({}, {}, "a dict of each setting"),
        ({"a": []}, {}, r"runs\['a'\].*at least 1"),
        ({"a": [0, 1, 1]}, {}, "a single run"),
        (RUNS, {"measures": ["ari"]}, "needs labels_true"),
    ],
)
def test_bad_settings(runs, options, words):
    with pytest.raises(ValueError, match=words):
        ps.compare_settings(runs, **options)


@pytest.mark.parametrize(("measure", "sign"), [("ari", -1), ("vi", 1)])
def test_across_groups_is_students_interval(measure, sign):
    groups = np.arange(80) % 6
    runs = {"a": RUNS[0.6][0], "b": RUNS[0.2][0], "c": RUNS[0.2][0]}
    board = ps.compare_many(
        np.where(groups == 5, None, TRUE), runs, [measure], by=groups, missing="drop"
    )
    scores = board[measure].reshape(3, 6)[[1, 2, 0], :5]
    found = board.across_groups(measure, confidence_level=0.9)
    assert (found["prediction"].tolist(), found["n_groups"].tolist()) == ([*"bca"], [5] * 3)
    # The closed form for four degrees of freedom, since older SciPy is right to eight digits only.
    root = np.sqrt(4 * 0.95 * 0.05)
    quantile = 2 * np.sqrt(np.cos(np.arccos(root) / 3) / root - 1)
    bounds = [scores.mean(1) + side * quantile * stats.sem(scores, 1) for side in (-1, 1)]
    bounds = np.clip(bounds, *{"ari": (-0.5, 1), "vi": (0, None)}[measure])
    assert np.array([found["low"], found["high"]]) == pytest.approx(np.array(bounds), abs=1e-10)
    assert found["mean_rank"] == pytest.approx(stats.rankdata(sign * scores, axis=0).mean(1))
    assert found.best("mean")["prediction"] == "b"
    with pytest.raises(ValueError, match=r"aggregate first.*across_groups"):
        board.best(measure)


def test_one_group_has_no_interval_and_none_is_an_error():
    assert np.isnan(ps.compare_many(TRUE, [TRUE], by=TRUE * 0).across_groups("ari")["low"]).all()
    with pytest.raises(ValueError, match="by="):
        ps.compare_many(TRUE, [TRUE]).across_groups("ari")


@pytest.mark.parametrize("truth", [None, [0, 0, 1, 1, 2, 2]])
def test_the_rule_for_gaps_holds_for_the_index_too(truth):
    runs = {
        "picky": [[0, 0, 1, 1, None, None], [0, 0, None, None, 1, 1]],
        "full": [[0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 2, 3]],
    }
    board = ps.compare_settings(runs, truth, missing_pred="singletons")
    expected = [ps.consensus_index(each, missing="singletons") for each in runs.values()]
    assert board["consensus_index"] == pytest.approx(expected)
    assert board.best("consensus_index")["setting"] == "full"
