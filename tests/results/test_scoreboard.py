"""Rankings that are fair, names that are found, and results that go into other libraries."""

import io
import itertools
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import partiscore as ps
from helpers import DATA, PRED, TRUE, N
from partiscore._measures.registry import MEASURES
from partiscore._plots.names import measure_title
from partiscore._results.by_name import short_name

T, P, ITEMS = np.array(TRUE), np.array(PRED), np.arange(N)


def test_groups_of_one_item_do_not_lift_random_labels():
    runs = [np.random.default_rng(0).integers(0, 3, N)]
    board = ps.compare_many(ITEMS % 3, runs, ["ari"], by=np.maximum(ITEMS - 109, ITEMS % 2))
    ranked = board.across_groups("ari")
    assert ranked["n_groups"] == 2
    assert ranked["mean"] < 0.2


@pytest.mark.parametrize(("n_gaps", "is_fair"), [(2, True), (3, False)])
def test_the_limit_of_abstaining_is_one_item_in_a_hundred(n_gaps, is_fair):
    items = np.arange(200)
    runs = {"full": items % 3, "picky": np.where(items < n_gaps, np.nan, items % 4)}
    calls = [
        lambda: ps.compare_many(items % 4, runs, missing="drop").best("ari")["prediction"],
        lambda: ps.compare_many(items % 4, runs, missing="drop", by=items // 50).across_groups(
            "ari"
        )["prediction"][0],
        lambda: ps.compare_settings(
            {k: [x] for k, x in runs.items()}, items % 4, missing="drop"
        ).best("ari")["setting"],
    ]
    for call in calls:
        if is_fair:
            assert call() == "picky"
        else:
            with pytest.raises(ValueError, match="'picky' was scored on 197 items"):
                call()


def test_no_run_wins_by_abstaining_in_small_groups():
    items = np.arange(2000)
    full = np.where(np.isin(items, [2, 3, 6, 7]), 1 - items % 2, items % 2)
    runs = {"full": full, "picky": np.where(full == items % 2, full, np.nan)}
    score = partial(ps.compare_many, items % 2, runs, ["ari"], by=np.minimum(items // 4, 2))
    with pytest.raises(ValueError, match=r"'picky' was scored on 66\.6.*missing_pred='singletons'"):
        score(missing_pred="drop").across_groups("ari")
    assert score(missing_pred="singletons").across_groups("ari")["mean"].max() < 0.5


def test_a_tie_in_the_consensus_index_goes_to_more_clusters():
    board = ps.compare_settings({0.1: [T // 2] * 2, 0.3: [T] * 2, 0.2: [T // 4] * 2})
    assert board.best("consensus_index")["setting"] == 0.3


def test_the_table_for_a_paper():
    rng = np.random.default_rng(3)
    true, by = rng.integers(0, 4, 900), np.arange(900) % 9
    runs = {
        x: np.where(rng.random(900) < x, rng.integers(0, 4, 900), true)
        for x in (0.3, 0.2, 0.22, 0.4)
    }
    board = ps.compare_many(true, runs, ["ari", "vi"], by=by)
    both = pd.DataFrame(board.across_groups(["ari", "vi"]))
    assert list(both)[:2] == ["prediction", "measure"]
    for name, found in both.groupby("measure"):
        alone = pd.DataFrame(board.across_groups(name))
        assert found.drop(columns="measure").reset_index(drop=True).equals(alone)
        scores = dict(zip(runs, board[name].reshape(4, 9), strict=True))
        tests = {
            frozenset(x): stats.ttest_rel(*map(scores.get, x)).pvalue
            for x in itertools.combinations(runs, 2)
        }
        order = sorted(tests, key=tests.get)
        holm = np.maximum.accumulate([min(1, (6 - i) * tests[x]) for i, x in enumerate(order)])
        best, *others = found["prediction"]
        expected = [np.nan, *(holm[order.index(frozenset([best, x]))] for x in others)]
        assert list(found["p_value"]) == pytest.approx(expected, rel=1e-8, nan_ok=True)
        own = np.array([scores[x] for x in found["prediction"]])
        assert list(found["std"]) == pytest.approx(own.std(1, ddof=1))
        assert list(found["median"]) == pytest.approx(np.median(own, 1))
    with pytest.raises(ValueError, match="one measure"):
        board.across_groups(["ari", "vi"]).best("mean")


def test_bounds_over_groups_stay_within_the_range():
    pred = np.where(ITEMS == 0, 1, T)
    ranked = ps.compare_many(T, [pred, T], ["ari", "vi"], by=ITEMS % 3).across_groups(["ari", "vi"])
    assert (ranked["high"][:2].tolist(), ranked["low"][2:].tolist()) == ([1, 1], [0, 0])


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_is_found_under_every_name_that_is_printed(name):
    report, board = ps.compare(T, P, [name]), ps.compare_many(T, [P], [name])
    stem = name.removesuffix("_score")
    for printed in (short_name(name), measure_title(name), stem, f"{stem}_score"):
        assert report[printed] == board[printed] == report[name]
        assert list(ps.compare(T, P, [printed])) == [name]


def test_a_fields_scores_are_found_with_or_without_score():
    report = ps.compare_covers([{0, 1}, {2}], [{0}, {1, 2}], ["B-cubed F"])
    assert report["bcubed_f_score"] == report["bcubed_f"] == pytest.approx(2 / 3)


def test_the_best_row_keeps_its_short_keys_when_pickled():
    stored = pickle.dumps(ps.compare_many(T, [P, T]).best("ari"))
    assert pickle.loads(stored)["ari"] == 1
    assert b"partiscore._" not in stored


def test_integer_labels_beside_a_gap_go_into_parquet():
    gaps = [2**60 + 1, 2**60 + 1, 7, None]
    table = ps.Contingency(gaps, gaps, missing="label")
    board = ps.compare_many(gaps, [gaps], by=gaps, missing="label")
    for result, key, expected in [
        (board, "group", [7, 2**60 + 1, None]),
        (pickle.loads(pickle.dumps(board)), "group", [7, 2**60 + 1, None]),
        (table.classes(), "best_match", [7, 2**60 + 1, None]),
        (table.overlaps(), "true", [2**60 + 1, 7, None]),
        (table.to_counts()._asdict(), "pred", [7, 2**60 + 1, None]),
        ({"named": ps.relabel(gaps, [0, 0, 1, -1], noise_pred=-1)}, "named", gaps),
    ]:
        pl.DataFrame(result).write_parquet(stored := io.BytesIO())
        assert pl.read_parquet(stored.getvalue())[key].to_list() == expected
        assert pa.table(result)[key].to_pylist() == pd.DataFrame(result)[key].tolist() == expected
        assert b"partiscore._" not in pickle.dumps(result)


def test_results_stored_by_the_release_with_a_consensus_open():
    found = pickle.loads((DATA / "results_3c022a3.pickle").read_bytes())
    for result, printed in found.values():
        assert repr(result) == printed
    assert (
        found["groups"][0].across_groups("ari")["mean"].tolist()
        == found["across"][0]["mean"].tolist()
    )
    assert found["settings"][0].best("ari")["setting"] == 0.5
    with pytest.raises(ValueError, match="thresholds="):
        found["objects"][0].best("f1")
