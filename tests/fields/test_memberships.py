"""Soft memberships and rare classes, against their literal definitions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import partiscore as ps
from helpers import noisy_pair
from partiscore import _partiscore
from reference import definitions

FORMS = [
    np.asarray,
    np.asfortranarray,
    np.ndarray.tolist,
    pd.DataFrame,
    pl.DataFrame,
    sparse.coo_array,
]


def soft(rng, n, k):
    values = rng.dirichlet(np.full(k, 0.3), n) * rng.choice([1, 1, 0.5, 0], (n, 1))
    values[:2] = 1 / k
    return np.where(values > 0.5 / k, values, 0)


def literal(u, v):
    scores = definitions.fuzzy_ari, definitions.expected_ari, definitions.membership_accuracy
    return pytest.approx([score(u, v) for score in scores], abs=1e-10)


@pytest.mark.parametrize("seed", range(72))
def test_every_form_follows_the_definitions(seed):
    rng = np.random.default_rng(seed)
    u, v = (soft(rng, 150, rng.choice([2, 3, 9, 21, 90])) for _ in range(2))
    assert list(
        ps.compare_memberships(FORMS[seed % 6](u), FORMS[seed // 6 % 6](v)).values()
    ) == literal(u, v)
    hard = rng.integers(-1, rng.choice([3, 140]), 150)
    found = ps.compare_memberships(hard, v.astype("f4"), noise=-1)
    assert list(found.values()) == literal(
        1.0 * (hard[:, None] == np.arange(140)), v.astype("f4").astype("f8")
    )


@pytest.mark.parametrize(("n", "k"), [(1, 1), (5, 1), (4, 900), (300, 7), (200_000, 70_000)])
def test_hard_labels_score_as_partitions(n, k):
    true, pred = noisy_pair(n, k)
    report = ps.compare(true, pred, ["ari", "accuracy"])
    expected = [report["ari"], report["ari"], report["accuracy"]]
    assert list(ps.compare_memberships(true, pred).values()) == pytest.approx(expected, abs=1e-10)


def test_all_noise_agrees_only_with_all_noise():
    nothing = np.zeros((4, 2))
    assert set(ps.compare_memberships(nothing, [-1] * 4, noise=-1).values()) == {1}
    assert set(ps.compare_memberships(nothing, [0, 0, 1, 1]).values()) == {0}


def test_threads_and_instructions_change_nothing():
    u, v = (soft(np.random.default_rng(seed), 40_000, 11) for seed in (0, 1))
    found = []
    for threads, level in enumerate(_partiscore.instruction_levels() * 2, 1):
        ps.set_num_threads(threads)
        _partiscore.use_instructions(level)
        found.append(ps.compare_memberships(u, v))
    assert all(each == found[0] for each in found)


@pytest.mark.parametrize(
    "form", [np.asarray, pd.DataFrame, lambda x: sparse.csr_array(np.pad(x, ((0, 0), (0, 99))))]
)
@pytest.mark.parametrize(
    ("value", "words"),
    [(-0.1, "negative"), (np.nan, "missing"), (1.06, "more than 1"), (np.inf, "more than 1")],
)
def test_what_is_no_probability_names_its_row(form, value, words):
    values = np.tile([0.0, 1.0], (3000, 1))
    values[[1500, 2900]] = [value, 0]
    with pytest.raises(ValueError, match=f"memberships_pred .*{words}.* in row 1500; .*softmax"):
        ps.compare_memberships(np.arange(3000) % 90, form(values))


def test_other_bad_memberships():
    with pytest.raises(ValueError, match="different indexes"):
        ps.compare_memberships(pd.DataFrame(np.eye(2)), pd.Series([0, 1], [1, 0]))
    with pytest.raises(ValueError, match="inconsistent numbers"):
        ps.compare_memberships(np.eye(2), np.eye(3))
    with pytest.raises(ValueError, match=r"missing label.* in row 1"):
        ps.compare_memberships([0, None], np.eye(2))
    with pytest.raises(ValueError, match="past the limit"):
        ps.compare_memberships(np.full((2, 400_000), 1e-6), [0, 1])


@pytest.mark.parametrize("seed", range(60))
def test_balanced_ari_and_the_columns_of_classes(seed):
    rng = np.random.default_rng(seed)
    true, pred = (x.tolist() for x in noisy_pair(rng.integers(2, 30), rng.integers(1, 9), seed))
    table = ps.Contingency(true, pred, noise_true=1, noise_pred=2)
    expected = definitions.balanced_ari(definitions.apart(true, 1), definitions.apart(pred, 2))
    assert ps.balanced_adjusted_rand_score(table) == pytest.approx(float(expected), abs=1e-13)
    for found, n in ((table.classes(), table.to_dense()), (table.clusters(), table.to_dense().T)):
        a, b = n.sum(1), n.sum(0)
        assert found["share"] == pytest.approx(n.max(1) / a)
        assert found["share_of_match"] == pytest.approx(n.max(1) / b[n.argmax(1)])
        assert found["best_f"] == pytest.approx((2 * n / np.add.outer(a, b)).max(1))
        assert found["n_led"].tolist() == np.bincount(n.argmax(0), minlength=a.size).tolist()


def test_a_column_of_labels_is_noticed():
    with pytest.raises(ValueError, match="pass labels flat"):
        ps.compare_memberships([0, 0, 1, 1], [[0], [0], [1], [1]])
