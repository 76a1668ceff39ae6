"""Values from high-precision arithmetic."""

import mpmath
import numpy as np
import pytest
import scipy.sparse
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import MEANS, matrix, stored
from reference import generate

SMALL, HARD = stored("small_tables"), stored("hard_cases")


@pytest.mark.parametrize("name", SMALL)
def test_small_tables_as_tables_and_as_labels(name):
    table = matrix(SMALL[name]["table"])
    true, pred, counts = table.to_counts()
    for function, options, expected in SMALL[name]["expected"]:
        for arguments in ([table], [true.repeat(counts), pred.repeat(counts).tolist()]):
            value = getattr(ps, function)(*arguments, **options)
            assert value == approx(expected, abs=1e-14, rel=0), (function, options)


@pytest.mark.parametrize("name", HARD)
def test_hard_cases(name):
    case = HARD[name]
    blocks = [scipy.sparse.kron(scipy.sparse.eye(n), block) for block, n in case["blocks"]]
    table = matrix(scipy.sparse.block_diag(blocks))
    assert table.n_samples == case["n_samples"]
    for function in ("mutual_info_score", "expected_mutual_information"):
        assert getattr(ps, function)(table) == approx(case[function], rel=1e-14, abs=0)
    for function in ("normalized_mutual_info_score", "adjusted_mutual_info_score"):
        for method, expected in case[function].items():
            value = getattr(ps, function)(table, average_method=method)
            assert value == approx(expected, abs=1e-14, rel=0)
    assert ps.adjusted_rand_score(table) == approx(case["adjusted_rand_score"], rel=1e-14, abs=0)


@pytest.mark.parametrize("name", SMALL)
def test_the_generator_gives_the_small_tables(name):
    made = generate.small_table(SMALL[name])["expected"]
    for (*call, found), (*_, kept) in zip(made, SMALL[name]["expected"], strict=True):
        assert found == approx(kept, rel=1e-15, abs=1e-38), call


@pytest.mark.parametrize("name", HARD)
def test_the_generator_gives_the_hard_cases(name, thorough):
    if not thorough and name not in list(HARD)[:5]:
        pytest.skip("takes minutes; pass --thorough")
    assert generate.hard_case(HARD[name]) == HARD[name]


@pytest.mark.parametrize(
    ("shape", "per_cell"),
    [((2, 2), 10), ((3, 7), 10), ((20, 20), 12), ((2, 3), 3000), ((2, 2), 10**5)],
)
@pytest.mark.parametrize("seed", range(3))
def test_ami_keeps_its_relative_accuracy_near_zero(shape, per_cell, seed):
    counts = np.random.default_rng(seed).poisson(per_cell, shape)
    exact = generate.Exact([[counts.tolist(), 1]])
    for mean in MEANS:
        found = ps.adjusted_mutual_info_score(matrix(counts), average_method=mean)
        assert found == approx(float(exact.ami(mean)), rel=1e-12, abs=0)


@pytest.mark.parametrize("seed", range(30))
def test_skewed_tables_against_sixty_digits(seed):
    rng = np.random.default_rng(seed)
    counts = np.floor(10 ** rng.uniform(-0.5, rng.uniform(1, 3), (3, 3))).astype(np.int64)
    counts[np.diag_indices(3)] += [int(10 ** rng.uniform(0, 15.9)), 1, 1]
    table, total = matrix(counts), int(counts.sum())
    rows, cols = counts.sum(1).tolist(), counts.sum(0).tolist()
    with mpmath.workdps(60):

        def entropy(sizes):
            return mpmath.fsum(n * mpmath.log(mpmath.mpf(total) / n) for n in sizes if n) / total

        x, y, joint = entropy(rows), entropy(cols), entropy(counts.ravel().tolist())
        mutual = x + y - joint
        expected = (
            mpmath.fsum(generate.expected_term(a, b, total) for a in rows for b in cols) / total
        )
        bounds = [min(x, y), mpmath.sqrt(x * y), (x + y) / 2, max(x, y)]
        adjusted = [float((mutual - expected) / (bound - expected)) for bound in bounds]
        entropies = [float(value) for value in (x, y, joint, joint - y, joint - x)]
    assert ps.entropies(table) == approx(entropies, rel=1e-14, abs=1e-45)
    assert ps.mutual_info_score(table) == approx(float(mutual), rel=1e-13, abs=0)
    assert ps.expected_mutual_information(table) == approx(float(expected), rel=1e-13, abs=0)
    found = [ps.adjusted_mutual_info_score(table, average_method=mean) for mean in MEANS]
    assert found == approx(adjusted, abs=1e-14, rel=0)


def test_pairs_are_exact_up_to_the_largest_total():
    a, b, c = 2**52, 2**51 + 12345, 2**51 - 12346
    table = matrix([[a, b], [c, 1]])
    tp = sum(n * (n - 1) // 2 for n in (a, b, c))
    fp, fn, tn = a * c + b, a * b + c, a + b * c
    assert ps.pair_counts(table) == (tp, fp, fn, tn)
    assert ps.mirkin_distance(table) == 2 * (fp + fn)
    assert ps.pair_confusion_matrix(table).tolist() == [[2 * tn, 2 * fp], [2 * fn, 2 * tp]]
    ari = 2 * (tp * tn - fp * fn) / ((tp + fn) * (fn + tn) + (tp + fp) * (fp + tn))
    assert ps.adjusted_rand_score(table) == approx(ari, rel=1e-15)


@pytest.mark.parametrize("counts", [[[2**53, 1]], [[2**53 + 1]], [[10**400]], [[1e300]]])
def test_a_larger_total_is_refused(counts):
    with pytest.raises(ValueError, match=r"matrix.*2\*\*53"):
        matrix(counts)


def test_huge_means_follow_the_chi_square_limit():
    table = matrix(np.arange(1, 13).reshape(3, 4) * 10**13)
    assert ps.expected_mutual_information(table) == approx(3 / table.n_samples, rel=1e-12, abs=0)
