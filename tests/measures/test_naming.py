"""Naming measures, and the reports that come back."""

import copy
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import partiscore as ps
from helpers import DATA, matrix
from reference.results import stored_results

TABLE = matrix([[5, 1, 2], [1, 4, 0], [0, 1, 3]])
F2 = partial(ps.pair_f_score, beta=2)


def test_functions_partials_and_dicts():
    report = ps.compare(TABLE, {"F2": F2, "<b>": ps.purity_score, "ari": "fmi"})
    assert report == {"F2": F2(TABLE), "<b>": 12 / 17, "ari": ps.fowlkes_mallows_score(TABLE)}
    assert report["ari"] == ps.fowlkes_mallows_score(TABLE)
    assert "&lt;b&gt;" in report._repr_html_()
    for same in (pickle.loads(pickle.dumps(report)), copy.copy(report)):
        assert str(same) == str(report)
    assert ps.compare(TABLE, [F2, "accuracy"]) == {
        "pair_f_score": F2(TABLE),
        "clustering_accuracy_score": 12 / 17,
    }
    runs = [[0, 0, 1, 1], [0, 0, 1, 2]]
    assert ps.pairwise_scores(runs, measure=F2).tolist() == [[1, F2(*runs)], [F2(*runs[::-1]), 1]]


def test_symmetry_follows_the_options():
    runs = np.random.default_rng(0).integers(0, 2, (3, 40)) + np.arange(40) // 10 * 2
    reduced = ps.normalized_reduced_mutual_info_score
    with pytest.raises(ValueError, match="symmetric similarity"):
        ps.consensus_index(runs, measure=reduced)
    assert 0 < ps.consensus_index(runs, measure=partial(reduced, symmetric=True)) < 1


def test_a_report_drops_into_a_frame_and_stays_read_only():
    report, other = ps.compare(TABLE, ["ari", "vi"]), ps.compare([0, 1], [0, 1], ["ari", "vi"])
    assert pd.Series(report).to_dict() == report
    assert pd.DataFrame({"a": report, "b": other})["b"].tolist() == [1, 0]
    assert ("ari" in report, "ami" in report, report.get("ami", 7)) == (True, False, 7)
    assert report.get("vi") == ps.variation_of_information(TABLE)
    assert ps.compare(TABLE, measures=other) == report
    for change in (
        report.clear,
        report.popitem,
        partial(report.update, x=1),
        partial(report.__setitem__, "x", 1),
        partial(report.__ior__, {}),
    ):
        with pytest.raises(TypeError, match="read-only"):
            change()


def test_the_list_of_measures():
    listed = pd.DataFrame(ps.list_measures()).set_index("name")
    assert list(listed.index) == list(ps.compare(TABLE, "all"))
    assert listed.loc["adjusted_rand_score"].to_dict() == {
        "family": "pairs",
        "better": "higher",
        "symmetric": True,
        "low": -0.5,
        "high": 1,
    }


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.compare(TABLE, ["arii"]), "such as 'ari'"),
        (lambda: ps.compare(TABLE, ["pair_set"]), "such as 'pair_sets_score'"),
        (lambda: ps.compare(TABLE, [ps.pair_counts]), "single-number"),
        (lambda: ps.compare(TABLE, ["pair_f_score", F2]), "pass a dict"),
        (lambda: ps.compare(TABLE, [partial(ps.pair_f_score, bta=2)]), "did you mean 'beta'"),
        (lambda: ps.compare(TABLE, measure="ari"), "did you mean 'measures'"),
        (lambda: ps.compare([0], [0], mising="drop"), "did you mean 'missing'"),
        (lambda: ps.compare([0], [0], beta=2), "functools.partial"),
        (lambda: ps.Contingency([0], [0], noise=-1), "did you mean 'noise_"),
        (lambda: ps.rand_score(y_true=[0], y_pred=[0]), "did you mean 'labels_true'"),
        (lambda: ps.purity_score([0], [0], missing="drop"), r"Contingency\(.*missing="),
        (lambda: ps.compare(TABLE)["purty"], "did you mean 'purity_score'"),
        (lambda: ps.adjusted_rand_index, "did you mean 'adjusted_rand_score'"),
    ],
)
def test_a_wrong_name_gets_the_right_one(call, words):
    with pytest.raises((TypeError, ValueError, KeyError, AttributeError), match=words):
        call()


def test_results_stored_by_format_1_open():
    found = pickle.loads((DATA / "results_v1.pickle").read_bytes())
    assert all(type(result) is getattr(ps, name) for name, result in found.items())
    table = ps.Contingency(
        ["a", "a", "b", "b", None], [0, 1, 1, -1, 1], missing="drop", noise_pred=-1
    )
    assert found["Contingency"] == found["Report"].table == table
    assert list(found["Report"]) == list(ps.compare(table))
    assert dict(found["Report"]) == pytest.approx(dict(ps.compare(table)), abs=1e-15)
    assert found["PairCounts"] == ps.pair_counts(table)
    assert found["Entropies"] == pytest.approx(ps.entropies(table))
    assert found["Bounds"] == pytest.approx(ps.expected_mutual_information_bounds(table))
    assert all(map(np.array_equal, found["CellCounts"], table.to_counts()))
    assert (found["Selection"].best, found["Selection"].index.tolist()) == (3, [1, 1])
    assert b"partiscore._" not in pickle.dumps(found)


def test_type_checkers_take_a_sum_and_catch_a_misspelt_option(tmp_path):
    pytest.importorskip("mypy")
    program = """import partiscore as ps
total = sum([ps.Contingency([0], [0]), ps.Contingency([1], [1])])
ps.compare(total, missing="drop")
ps.compare([0], [0], mising="drop")
ps.Contingency.from_counts([0], [0], [1], missing="skip")
"""
    command = [sys.executable, "-m", "mypy", "--strict", "-c", program]
    printed = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    assert [line.split(":")[1] for line in printed.splitlines() if ": error" in line] == ["4", "5"]


def test_results_stored_by_the_release_with_scoreboards_open():
    found = pickle.loads((DATA / "results_fcea7bd.pickle").read_bytes())
    made = stored_results()
    assert list(found) == list(made)
    for name, result in found.items():
        assert type(result) is type(made[name])
        # The formula of an interval has changed since.
        assert name == "Interval" or repr(result) == repr(made[name]), name
    assert found["runs"].best("vi")["prediction"] == "fine"
    assert found["Report"].table == made["Report"].table
    with pytest.raises(ValueError, match="aggregate"):
        found["groups"].best("ari")
