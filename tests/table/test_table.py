"""Reading, adding and storing tables and reports."""

import copy
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import partiscore as ps
from helpers import DATA, cells, labelings, noisy_pair
from partiscore import Contingency
from partiscore._inputs import order

TABLE = Contingency(list("aaabbc"), [10, 10, 20, 20, 20, 20])


def stored_tables():
    """What the version 1 fixture holds."""
    return [
        Contingency(
            ["a", "é", None, "a", "x"],
            [1, -1, -1, -1, 1],
            missing="label",
            noise_pred=-1,
            ignore_true="x",
        ),
        Contingency(np.array([0, 2**64 - 1], "u8"), np.array(["p", "qq"]), sample_weight=[0.5, 2]),
        Contingency(np.array([1, 2], "M8[D]"), [True, False], sample_weight=[2**52, 1]),
        Contingency([0.5], [b"x"], ignore_true=0.5),
    ]


def test_forms_of_a_table():
    assert (TABLE.shape, TABLE.n_samples, TABLE.n_dropped) == ((3, 2), 6, 0)
    assert (
        TABLE.to_dense().tolist()
        == TABLE.to_sparse().toarray().tolist()
        == [[2, 1], [0, 2], [0, 1]]
    )
    assert cells(TABLE) == [("a", 10, 2), ("a", 20, 1), ("b", 20, 2), ("c", 20, 1)]
    crosstab = pd.crosstab(pd.Series(list("aaabbc")), pd.Series([10, 10, 20, 20, 20, 20]))
    assert Contingency.from_matrix(crosstab) == TABLE
    repeats = scipy.sparse.coo_array(([1, 2, 0], ([2, 2, 0], [1, 1, 0])), shape=(10**9, 4))
    assert cells(Contingency.from_matrix(repeats)) == [(2, 1, 3)]


def test_a_table_is_immutable_and_owns_its_labels():
    true = np.array([3, 4])
    table = Contingency(true, true)
    true[:] = 0
    for copied in (
        table.to_dense(),
        *table.to_counts(),
        *table.classes().values(),
        table.to_sparse().data,
    ):
        copied[...] = 9
    with pytest.raises(ValueError, match="read-only"):
        table.true_labels[0] = 9
    with pytest.raises(AttributeError):
        table.n_samples = 9
    assert cells(table) == [(3, 3, 1), (4, 4, 1)]


def test_classes_and_clusters():
    classes, clusters = pd.DataFrame(TABLE.classes()), pl.DataFrame(TABLE.clusters())
    assert list(classes)[:5] == ["label", "size", "best_match", "overlap", "entropy"]
    assert classes.iloc[:, :4].to_numpy().tolist() == [
        ["a", 3, 10, 2],
        ["b", 2, 20, 2],
        ["c", 1, 20, 1],
    ]
    assert clusters[:, :4].rows() == [(10, 2, "a", 2), (20, 4, "b", 2)]
    entropies = ps.entropies(TABLE)
    assert list(classes["entropy"]) == pytest.approx([entropies.pred_given_true, 0, 0])
    assert list(clusters["entropy"]) == pytest.approx([0, entropies.true_given_pred])


@given(
    labelings(),
    st.lists(st.integers(0, 40), max_size=4),
    st.sampled_from(["drop", "label", "singletons"]),
)
def test_shards_add_up_to_the_whole(pair, cuts, missing):
    true, pred = np.array([label or None for label in pair[0]], object), np.array(pair[1], int)
    options = {"missing": missing, "noise_pred": [0, 3], "ignore_true": 2}
    whole = Contingency(true, pred, sample_weight=pred + 1, **options)
    shards = zip(
        np.split(true, sorted(cuts)),
        np.split(pred, sorted(cuts)),
        ["i1", "u8", "i8", "f4", "O"],
        strict=False,
    )
    total = sum(
        Contingency(t, p.astype(kind), sample_weight=p + 1, **options) for t, p, kind in shards
    )
    assert (total, hash(total), total.n_dropped) == (whole, hash(whole), whole.n_dropped)
    assert cells(total) == cells(whole)
    if whole.n_samples:
        assert ps.compare(total) == ps.compare(whole)


def test_adding_never_merges_different_labels():
    columns = [
        np.array([-1]),
        np.array([2**64 - 1], "u8"),
        np.array([2.0**64]),
        np.array(["-1"]),
        np.array([b"-1"]),
    ]
    columns += [np.array([-1], "M8[ns]"), np.array(["9000-01-01"], "M8[D]")]
    for first in columns:
        for second in columns:
            total = Contingency(first, [0]) + Contingency(second, [0])
            assert total.shape == (1 if first is second else 2, 1)


def test_equality_needs_the_same_labels_and_counts():
    assert Contingency([0, 1], [0, 1]) != Contingency([0, 1], [1, 0])
    assert Contingency([0, 1], [0, 1]) != Contingency([0, 2], [0, 1])
    assert TABLE != "a table"
    with pytest.raises(TypeError):
        TABLE + 1


def test_a_sum_of_tables_is_held_to_the_limit():
    half = Contingency.from_matrix([[2**52 + 1]])
    with pytest.raises(ValueError, match=r"2\*\*53"):
        half + half


def assert_whole(found, expected):
    assert (found, found.n_dropped, cells(found)) == (expected, expected.n_dropped, cells(expected))
    assert found.true_labels.dtype == expected.true_labels.dtype
    if expected.n_samples:
        assert ps.compare(found) == ps.compare(expected)
    else:
        with pytest.raises(ValueError, match="no items are left"):
            ps.compare(found)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickles_round_trip(protocol):
    for table in [*stored_tables(), Contingency(*noisy_pair(5000, 900))]:
        assert_whole(pickle.loads(pickle.dumps(table, protocol)), table)
        assert_whole(copy.deepcopy(table), table)


def test_version_1_pickles_open():
    stored = (DATA / "contingency_v1.pickle").read_bytes()
    for found, expected in zip(pickle.loads(stored), stored_tables(), strict=True):
        assert_whole(found, expected)


def test_pickles_name_nothing_private():
    stored = pickle.dumps(ps.compare(TABLE))
    assert b"partiscore._" not in stored
    assert b"numpy" not in stored
    assert pickle.loads(stored) == ps.compare(TABLE)


def restore(state):
    table = Contingency.__new__(Contingency)
    table.__setstate__(state)
    return table


def test_a_newer_version_is_refused():
    with pytest.raises(pickle.UnpicklingError, match=r"version 2.*upgrade"):
        restore({**TABLE.__getstate__(), "version": 2})


@pytest.mark.parametrize(
    "change",
    [
        {"version": "1"},
        {"rows": b"\0"},
        {"rows": bytes(16)},
        {"cols": b"\xff" * 16},
        {"counts": np.array([1, 1, 1, -1.0]).tobytes()},
        {"counts": np.array([1, 1, 1, np.nan]).tobytes()},
        {"counts": np.array([1, 1, 1, 0.5]).tobytes()},
        {"dropped": -1.0},
        {"dropped": 1.7e308},
        {"axes": None},
        {"axes": [{"dtype": "|O", "values": bytes(8)}] * 2},
    ],
)
def test_malformed_states_are_refused(change):
    with pytest.raises(pickle.UnpicklingError, match="malformed"):
        restore({**TABLE.__getstate__(), **change})


@pytest.mark.parametrize("dtype", ["<M8", "<M8[0s]", "<m8[0s]"])
def test_stored_times_need_a_unit(dtype):
    state = Contingency([1, 2], [1, 2]).__getstate__()
    state["axes"][0]["dtype"] = dtype
    with pytest.raises(pickle.UnpicklingError, match="malformed"):
        restore(state)


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.binary()
    | st.text()
    | st.from_regex(r"[<|][biufmMSUO]\d{0,12}", fullmatch=True),
    st.lists,
    max_leaves=4,
)


@given(st.sampled_from(stored_tables()), st.data())
def test_a_damaged_state_is_refused_or_is_a_sound_table(table, data):
    state = table.__getstate__()
    for _ in range(data.draw(st.integers(1, 2))):
        part = data.draw(st.sampled_from([state, *table.__getstate__()["axes"]]))
        key = data.draw(st.sampled_from(sorted(part)))
        if isinstance(part[key], bytes) and part[key] and data.draw(st.booleans()):
            damaged = bytearray(part[key])
            damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
            part[key] = bytes(damaged)
        else:
            part[key] = data.draw(JUNK)
        if part is not state:
            state["axes"] = [part, table.__getstate__()["axes"][1]][
                :: data.draw(st.sampled_from([1, -1]))
            ]
    try:
        restored = restore(state)
    except pickle.UnpicklingError:
        return
    assert restore(restored.__getstate__()) == restored
    if restored.n_samples:
        assert np.isfinite(list(ps.compare(restored, measures="all").values())).all()


def test_the_default_report():
    report = ps.compare(["a", "a", "b", None], [0, 1, 1, 1], missing="drop")
    assert len(report) == 33
    assert "accuracy" not in report
    assert report["ari"] == report["adjusted_rand_score"] == ps.adjusted_rand_score(report.table)
    assert list(ps.compare(TABLE, measures=["vi", "rand_score"])) == [
        "variation_of_information",
        "rand_score",
    ]
    for shown in (str(report), report._repr_html_()):
        assert all(words in shown for words in ("1 item dropped", "Pairs", "lower is better"))


def test_labels_stay_text_in_html():
    page = Contingency(["<script>"], ["a&b"])._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert "a&amp;b" in page


@pytest.mark.parametrize("kind", [np.int64, np.uint64, np.float32, str, object])
def test_labels_are_sorted_in_many_steps_as_in_one(kind, monkeypatch):
    monkeypatch.setattr(order, "_NUMBERS_AT_ONCE", 70)
    monkeypatch.setattr(order, "_OTHERS_AT_ONCE", 50)
    true, pred = np.random.default_rng(0).integers(-450, 450, (2, 3000)).astype(kind)
    expected = sorted(Counter(zip(true.tolist(), pred.tolist(), strict=True)).items())
    found = zip(*(each.tolist() for each in Contingency(true, pred).to_counts()), strict=True)
    assert [((row, col), count) for row, col, count in found] == expected


def test_many_strings_that_begin_alike_are_sorted_as_python_sorts_them():
    rng, letters = np.random.default_rng(0), ["\0", "a", "é", "\uffff", "😀"]
    ends = (
        "".join(letters[i] for i in row[: row[0] + 5]) for row in rng.integers(0, 5, (99_000, 9))
    )
    names = [
        start + end
        for start, end in zip(["", "abcdefg", "abcdefghijklmnop"] * 33_000, ends, strict=True)
    ]
    assert Contingency(names, [0] * len(names)).true_labels.tolist() == sorted(set(names))


@pytest.mark.parametrize("n_labels", [3, 30, 300, 30_000])
def test_sums_of_sparse_tables_and_of_full_ones(n_labels):
    true, pred = np.random.default_rng(0).integers(0, n_labels, (2, 12, 900))
    options = {"noise_true": 1, "noise_pred": 2, "ignore_true": 0}
    total = sum(Contingency(*pair, **options) for pair in zip(true, pred, strict=True))
    whole = Contingency(true, pred, **options)
    assert ps.compare(total) == ps.compare(whole)
    assert cells(total) == cells(whole)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", "u8"])
def test_sums_at_both_ends_of_an_integer_type(dtype):
    limits = np.iinfo(dtype)
    for first in (limits.min, limits.max - 255):
        labels = np.array(range(first, first + 256), dtype)
        total = Contingency(labels, labels) + Contingency(labels[::2], labels[::2])
        assert total.true_labels.dtype == dtype
        assert total.true_labels.tolist() == labels.tolist()
        assert total.to_dense().diagonal().tolist() == [2, 1] * 128
