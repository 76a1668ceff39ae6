"""What holds for every measure in the registry."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import partiscore as ps
from helpers import labelings, matrix, noisy_pair
from partiscore import _partiscore
from partiscore._measures.registry import MEASURES

NEED_WHOLE_COUNTS = {name for name, entry in MEASURES.items() if entry.spec.needs_whole_counts}


def all_scores(*arguments, **options):
    return dict(ps.compare(*arguments, measures="all", **options))


@given(labelings())
def test_type_range_symmetry_and_both_ways_of_calling(pair):
    report, swapped = all_scores(*pair), all_scores(*pair[::-1])
    assert list(report) == list(MEASURES)
    for name, entry in MEASURES.items():
        value = entry.function(*pair)
        assert type(value) is (int if name in ("mirkin_distance", "van_dongen_distance") else float)
        assert value == report[name] == entry.function(ps.Contingency(*pair))
        assert entry.bounds[0] <= value <= entry.bounds[1], name
        assert str(value) != "-0.0", name
        assert not entry.symmetric or swapped[name] == value, name


def test_the_other_measures_are_asymmetric():
    counts = np.array([[5, 1, 0], [3, 3, 9]])
    report, swapped = all_scores(matrix(counts)), all_scores(matrix(counts.T))
    assert {name: report[name] == swapped[name] for name in MEASURES} == {
        name: entry.symmetric for name, entry in MEASURES.items()
    }


@given(labelings(count=1))
def test_identical_partitions_are_exactly_perfect(single):
    (labels,) = single
    for name, value in all_scores(labels, [str(-label) for label in labels]).items():
        entry = MEASURES[name]
        if name == "fowlkes_mallows_score" and len(set(labels)) == len(labels):
            assert value == 0
        elif entry.better == "higher" and entry.bounds[1] == 1:
            assert value == 1, name
        elif entry.better == "lower" and name != "dom_q0":
            assert value == 0, name


@pytest.mark.parametrize("k", [4, 300, 100_000])
def test_bits_survive_renaming_shuffling_threads_and_instructions(k):
    true, pred = noisy_pair(300_000, k, noise=1 if k == 300 else 0.3)
    expected = all_scores(true, pred)
    rng = np.random.default_rng(1)
    order, names = rng.permutation(true.size), rng.integers(-(2**63), 2**63, k)
    for threads, level in zip((1, 2, 3, 16), (_partiscore.instruction_levels() * 4), strict=False):
        ps.set_num_threads(threads)
        _partiscore.use_instructions(level)
        assert all_scores(true[order], rng.permutation(k)[pred[order]]) == expected
        assert all_scores(names[true], names[pred].astype(str)) == expected
        assert ps.adjusted_mutual_info_score(true, pred) == expected["adjusted_mutual_info_score"]


@pytest.mark.parametrize("k", [30, 1000, 100_000])
def test_bits_of_weights_gaps_joins_and_sums_survive_threads(k):
    true, pred = noisy_pair(400_000, k)
    rng = np.random.default_rng(2)
    weights, order = rng.lognormal(0, 3, true.size), rng.permutation(true.size)
    ids = pd.Index(np.arange(true.size).astype(str), dtype="string[pyarrow]")
    parts = list(map(ps.Contingency, np.split(true, 8), np.split(pred, 8)))

    def scores(threads):
        ps.set_num_threads(threads)
        tables = [
            ps.Contingency(true, pred, sample_weight=weights),
            ps.Contingency(np.where(weights < 1, np.nan, true), pred, missing="drop"),
            ps.Contingency(pd.Series(true, ids), pd.Series(pred, ids).iloc[order], align="id"),
            sum(parts),
        ]
        return [dict(ps.compare(table)) for table in tables]

    assert scores(1) == scores(2) == scores(3) == scores(16)


@given(
    st.lists(st.integers(1, 10**6), min_size=2, max_size=5),
    st.lists(st.integers(1, 999), min_size=2, max_size=5),
)
def test_independent_tables_have_exactly_no_mutual_information(rows, cols):
    assert ps.mutual_info_score(matrix(np.outer(rows, cols))) == 0
    assert ps.v_measure_score(matrix(np.outer(rows, cols))) == 0


@given(labelings(min_size=1), st.sampled_from([None, 0, [0, 2]]))
def test_the_formulas_for_fractions_agree_with_those_for_whole_counts(pair, noise):
    options = {"noise_true": noise, "noise_pred": noise}
    whole = all_scores(*pair, **options)
    true, pred, weights = [*pair[0], 99], [*pair[1], 99], [1] * len(pair[0]) + [0.5]
    fractional = all_scores(true, pred, sample_weight=weights, ignore_true=99, **options)
    assert set(whole) - set(fractional) == NEED_WHOLE_COUNTS
    assert fractional == pytest.approx({name: whole[name] for name in fractional}, abs=1e-13)


@given(labelings(min_size=1))
def test_noise_scores_as_if_each_item_had_its_own_label(pair):
    apart = [[label or -1 - i for i, label in enumerate(labels)] for labels in pair]
    found = all_scores(*pair, noise_true=0, noise_pred=0)
    assert found == pytest.approx(all_scores(*apart), abs=1e-14)


def test_fractions_leave_some_measures_undefined():
    halves = ps.Contingency([0, 0, 1, 1], [0, 0, 1, 1], sample_weight=[0.5] * 4)
    for name in [*NEED_WHOLE_COUNTS, "expected_mutual_information_bounds"]:
        with pytest.raises(ValueError, match="whole counts"):
            getattr(ps, name)(halves)
    probabilities = matrix([[0.5, 0], [0, 0.5]])
    with pytest.raises(ValueError, match="negative number of pairs"):
        ps.rand_score(probabilities)
    with pytest.raises(ValueError, match="log_n"):
        ps.variation_of_information(probabilities, normalize="log_n")
    assert {MEASURES[name].family for name in all_scores(probabilities)} == {
        "information",
        "matching",
        "items",
    }


@pytest.mark.parametrize("scale", [1e-300, 1e-3, 1.5e3 + 0.1])
def test_fractions_keep_their_digits_beside_a_giant_and_at_any_scale(scale):
    for counts in (np.array([[10**12, 3], [1, 7]]), np.array([[1000, 2001], [3000, 6000]])):
        whole, scaled = matrix(counts), matrix(counts * scale)
        assert ps.entropies(scaled) == pytest.approx(ps.entropies(whole), rel=1e-13, abs=0)
        assert ps.mutual_info_score(scaled) == pytest.approx(
            ps.mutual_info_score(whole), rel=1e-10, abs=0
        )


@pytest.mark.parametrize("name", MEASURES)
def test_each_option_is_checked(name):
    for option in MEASURES[name].rules:
        with pytest.raises(ValueError, match=f"'{option}' parameter of {name}"):
            MEASURES[name].function([0, 1], [0, 1], **{option: -1})
