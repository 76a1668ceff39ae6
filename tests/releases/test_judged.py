"""Pairs to judge, and the verdict that they give."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import partiscore as ps
from helpers import noisy_pair
from reference import definitions


@pytest.mark.parametrize("seed", range(6))
def test_each_pair_is_drawn_by_its_share_of_the_change(seed):
    old, new = (x.tolist() for x in noisy_pair(14, 4, seed, noise=0.4))
    old[0], n_draws = None, 200_000
    pairs = ps.sample_changes(old, new, n_draws, noise=3, random_state=seed)
    sides, weights = [definitions.apart(x, 3)[1:] for x in (old, new)], {}
    for i, j in itertools.permutations(range(13), 2):
        before, after = ((x[i] == x[j]) / x.count(x[i]) for x in sides)
        if before != after:
            weights[i + 1, j + 1, "kept" if before * after else "merged" if after else "split"] = (
                after - before
            ) / 13
    drawn = Counter(zip(*(pairs[x].tolist() for x in ("left", "right", "change")), strict=True))
    total = sum(map(abs, weights.values()))
    assert drawn.keys() == weights.keys()
    assert (
        stats.chisquare(
            [drawn[x] for x in weights], [abs(x) / total * n_draws for x in weights.values()]
        ).pvalue
        > 1e-4
    )
    for row in range(50):
        weight = weights[pairs["left"][row], pairs["right"][row], pairs["change"][row]]
        assert pairs["weight"][row] == pytest.approx(np.sign(weight) * total)
    assert pairs["base"][0] == pytest.approx((len(set(sides[1])) - len(set(sides[0]))) / 13)


@pytest.mark.parametrize("kind", ["mixed", "bad merges", "bad splits"])
def test_the_bounds_cover_the_real_change(kind):
    rng = np.random.default_rng(0)
    true = rng.integers(0, 3000, 9000)
    merged = np.where(true % 50, true, true + 1)
    split = true + 5000 * (true % 40 == 7) * rng.integers(0, 2, 9000)
    old, new = {
        "mixed": (merged, split),
        "bad merges": (true, merged),
        "bad splits": (true, split),
    }[kind]
    real = ps.bcubed_precision_score(true, new) - ps.bcubed_precision_score(true, old)
    frame = pd.DataFrame(ps.sample_changes(old, new, 300 * 200, random_state=0))
    frame["same"] = true[frame["left"]] == true[frame["right"]]
    boards = [ps.estimate_change(frame[i::300], "same") for i in range(300)]
    assert np.mean([x["low"][0] - 1e-12 <= real <= x["high"][0] + 1e-12 for x in boards]) >= 0.93
    assert ps.estimate_change(frame, "same")["estimate"][0] == pytest.approx(real, abs=3e-4)


def test_the_bounds_by_hand():
    pairs = {
        "change": ["split"] * 6 + ["merged"] * 4,
        "weight": [-0.1] * 6 + [0.1] * 4,
        "base": [0.02] * 10,
    }
    board = ps.estimate_change(
        pl.DataFrame(pairs), [1, 0, 0, 0, 0, 0, 1, 1, 1, 0], confidence_level=0.9
    )
    reach = stats.norm.isf(0.05) * ((6 / 12 - (2 / 12) ** 2) / 12) ** 0.5
    assert board["estimate"] == pytest.approx([0.04, 5 / 6, 3 / 4])
    wilson = [stats.binomtest(*x).proportion_ci(0.9, "wilson") for x in ((5, 6), (3, 4))]
    expected = [0.02 + 0.1 * (2 / 12 + np.array([-reach, reach])), *wilson]
    assert np.transpose([board["low"], board["high"]]) == pytest.approx(np.array(expected))


def test_pairs_name_the_ids_and_follow_no_name_of_a_label():
    old, new = pd.Series([1, 1, 2, 3], list("abcd")), pd.Series([5, 6, 6, 7], list("zcba"))
    pairs = ps.sample_changes(old, new, 50, align="id", random_state=1)
    assert {"".join(sorted(x)) for x in zip(pairs["left"], pairs["right"], strict=True)} == {
        "ab",
        "bc",
    }
    assert pairs == ps.sample_changes(9 - old, new.astype(str), 50, align="id", random_state=1)


PAIRS = ps.sample_changes([0, 0, 1], [0, 1, 1], 3, random_state=0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.sample_changes([0, 0, 1], [5, 5, 3], 9), "no pair to judge"),
        (lambda: ps.sample_changes([0, 0], [0, 1], 10**12), "limit"),
        (lambda: ps.estimate_change(PAIRS, [True, None, False]), "no verdict for 1"),
        (lambda: ps.estimate_change(PAIRS, [True, False]), "2 verdicts for 3"),
        (lambda: ps.estimate_change(PAIRS, ["yes", "no", "no"]), "True or False"),
        (lambda: ps.estimate_change({"left": [1]}, [True]), "needs the columns"),
        (lambda: ps.estimate_change({**PAIRS, "base": [0, 1, 1]}, [1, 1, 1]), "different releases"),
        (lambda: ps.estimate_change(pd.DataFrame(PAIRS), pd.Series([1, 1, 0])[::-1]), "indexes"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()
