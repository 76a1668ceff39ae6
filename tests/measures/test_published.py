"""Claims from the papers that define the measures."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import BOUNDS, MEANS, labelings, matrix, stored
from partiscore.study import parametric_table, property_rates

TABLES = {name: matrix(case["table"]) for name, case in stored("small_tables").items()}


def detour_gain(distance, u, v, via, method):
    """Positive where the triangle inequality fails."""
    uv, ux, xv = (
        distance(list(a), list(b), average_method=method) for a, b in ((u, v), (u, via), (via, v))
    )
    return uv - ux - xv


def test_seventeen_documents():
    table = TABLES["seventeen documents"]
    assert ps.pair_counts(table) == (20, 20, 24, 72)
    scores = ps.pair_precision_score(table), ps.pair_recall_score(table), ps.pair_f_score(table)
    assert scores == (1 / 2, 5 / 11, 10 / 21)


def test_the_matching_problem():
    tables = [TABLES[f"matching problem {letter}"] for letter in "ABCD"]
    assert [ps.set_f_score(table) for table in tables] == approx([0.6, 0.6, 0.5, 0.5])
    assert [round(ps.v_measure_score(table), 3) for table in tables] == [0.135, 0.387, 0.3, 0.413]


@given(labelings(min_size=1))
def test_v_measure_ignores_scale_and_is_the_arithmetic_nmi(pair):
    expected = ps.homogeneity_completeness_v_measure(*pair)
    for scale in (7, 0.3):
        scaled = matrix(ps.contingency_matrix(*pair) * scale)
        assert ps.homogeneity_completeness_v_measure(scaled) == approx(expected, abs=1e-14)
    assert expected[2] == ps.normalized_mutual_info_score(*pair)


@given(labelings())
def test_order_of_the_bounds(pair):
    gaps = [0, *(ps.information_distance(*pair, average_method=method) for method in BOUNDS)]
    chance = [ps.expected_mutual_information(*pair), *ps.expected_mutual_information_bounds(*pair)]
    assert min(*np.diff(gaps), *np.diff(chance)) >= -1e-15


def test_emi_is_the_mean_over_all_shuffles():
    true, pred = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2]
    mean = np.mean([ps.mutual_info_score(true, each) for each in itertools.permutations(pred)])
    assert [mean, ps.expected_mutual_information(true, pred)] == approx(
        [0.503096332297] * 2, abs=1e-12
    )


@given(labelings(count=3))
def test_metrics_obey_the_triangle_inequality(triple):
    for distance in (ps.information_distance, ps.normalized_information_distance):
        assert all(detour_gain(distance, *triple, method) <= 1e-14 for method in ("max", "joint"))


def test_the_other_distances_do_not():
    triple = "0011", "0101", "0123"
    assert all(detour_gain(ps.information_distance, *triple, m) > 0.01 for m in MEANS[:2])
    assert all(
        detour_gain(ps.normalized_information_distance, *triple, m) > 0.01 for m in MEANS[:3]
    )


def test_adjusted_distances_are_no_metrics():
    def gains(tail):
        triple = [labels + tail for labels in ("31112", "22312", "21112")]
        return [detour_gain(ps.adjusted_information_distance, *triple, method) for method in MEANS]

    expected = [0.432984956070, 0.193572143825, 0.177512975921, 0.036106295289]
    assert gains("") == approx(expected, abs=1e-12)
    assert min(gains("a") + gains("abcdefghij")) > 0


def test_skewed_classes():
    balanced, skewed = (
        TABLES[f"skewed classes, {kind} clusters"] for kind in ("balanced", "skewed")
    )
    assert ps.mutual_info_score(balanced) > ps.mutual_info_score(skewed)
    for function, sign, methods in (
        (ps.normalized_mutual_info_score, 1, BOUNDS),
        (ps.adjusted_mutual_info_score, 1, MEANS),
        (ps.information_distance, -1, BOUNDS),
        (ps.normalized_information_distance, -1, BOUNDS),
        (ps.adjusted_information_distance, -1, MEANS),
    ):
        for method in methods:
            lead = function(balanced, average_method=method) - function(
                skewed, average_method=method
            )
            assert (sign * lead > 0) == (method == "min")


@pytest.mark.parametrize(("k", "nmi"), [(10, 0.018), (100, 0.123), (1000, 0.343)])
def test_chance(k, nmi):
    rng, true = np.random.default_rng(0), np.arange(100 * k) % k
    reports = [ps.compare(true, rng.permutation(true), ["ami", "ari", "nmi"]) for _ in range(40)]
    assert np.mean([list(each.values()) for each in reports], axis=0) == approx(
        [0, 0, nmi], abs=2e-3
    )
    assert round(ps.expected_mutual_information(true, true) / np.log(k), 3) == nmi


def test_the_correction_fades_as_items_grow():
    tables = [matrix(np.array([[5, 1], [2, 4]]) * 100**power) for power in range(5)]
    gaps = [ps.normalized_mutual_info_score(t) - ps.adjusted_mutual_info_score(t) for t in tables]
    assert all(0 < later < earlier / 50 for earlier, later in itertools.pairwise(gaps))


TESTS = {"P1": 4332, "P2": 8664, "P3": 11400, "P4": 10830, "P5": 9120, "P6": 11400, "P7": 9120}
RAND = {"P2": 7238, "P3": 0, "P5": 7740, "P6": 0, "P7": 7862}


@pytest.mark.parametrize(
    ("measure", "passes"),
    [
        ("rand_score", RAND),
        ("mirkin_distance", RAND),
        ("fowlkes_mallows_score", {"P3": 2349, "P6": 2094}),
        ("hubert_gamma_score", {"P3": 1254, "P6": 703}),
        ("pair_jaccard_score", {"P3": 2935, "P6": 2745}),
        ("set_f_score", {"P3": 0}),
        ("dom_q0", {}),
        ("vi", {}),
        ("v_measure_score", {}),
        (ps.variation_of_information, {}),
        (lambda table: -ps.dom_q0(table), {}),
    ],
)
def test_property_rates(measure, passes):
    assert property_rates(measure) == {name: passes.get(name, n) / n for name, n in TESTS.items()}


def test_a_direction_can_be_given():
    assert set(
        property_rates(lambda table: ps.dom_q0(table), greater_is_better=False).values()
    ) == {1}


def test_the_parametric_example():
    noise = {"noise_classes": 1, "noise_clusters": 1}
    table = parametric_table(3, 2, **noise, errors=(0.1, 0.2, 0.1), n_samples=60)
    assert table == TABLES["parametric example"]


@pytest.mark.parametrize(
    ("size", "errors"),
    [((1, 3), (0.1, 0, 0)), ((3, 3), (0, 0.1, 0)), ((3, 3), (0, 0, 0.1)), ((3, 3), (1, 0, 0))],
)
def test_errors_without_a_cell_are_refused(size, errors):
    with pytest.raises(ValueError, match="errors"):
        parametric_table(*size, errors=errors)
