"""scikit-learn is the oracle for the interface."""

import array
import collections
import inspect
import pickle
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn
import sklearn.metrics
import sklearn.metrics.cluster as sk
from hypothesis import given
from sklearn.cluster import KMeans
from sklearn.model_selection import cross_val_score

import partiscore as ps
from helpers import MEANS, labelings, noisy_pair

SCORES = [
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "completeness_score",
    "fowlkes_mallows_score",
    "homogeneity_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "rand_score",
    "v_measure_score",
]
CHECKED = [*SCORES, "homogeneity_completeness_v_measure", "pair_confusion_matrix"]
ON_LABELS = [*CHECKED, "contingency_matrix"]
PRED = [0, 0, 1, 1, 2, 0]
TRUE = np.array([3, 1, 1, 2, 2, 3])


def require_current_oracle():
    if "sparse_interface" not in sklearn.get_config():
        pytest.skip("earlier releases of scikit-learn differ in types, arguments and edge cases")


def outcome(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        value = function(*arguments, **options)
    return value, [(each.category, str(each.message)) for each in caught]


def assert_same(name, *arguments, **options):
    require_current_oracle()
    theirs, their_warnings = outcome(getattr(sk, name), *arguments, **options)
    ours, our_warnings = outcome(getattr(ps, name), *arguments, **options)
    assert type(ours) is type(theirs)
    assert getattr(ours, "dtype", None) == getattr(theirs, "dtype", None)
    assert our_warnings == their_warnings
    if scipy.sparse.issparse(ours):
        assert ours.has_canonical_format
        ours, theirs = ours.toarray(), theirs.toarray()
    assert np.shape(ours) == np.shape(theirs)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-11)


@given(labelings(min_size=1))
def test_random_labels(pair):
    for name in ON_LABELS:
        assert_same(name, *pair)
    for method in MEANS:
        assert_same("normalized_mutual_info_score", *pair, average_method=method)
        if all(len(set(labels)) < len(labels) for labels in pair):
            assert_same("adjusted_mutual_info_score", *pair, average_method=method)
    assert_same("v_measure_score", labels_true=pair[0], labels_pred=pair[1], beta=2.5)


@pytest.mark.parametrize("k", [3, 40, 700])
def test_larger_labels(k):
    for name in SCORES:
        assert_same(name, *noisy_pair(5000, k))


@pytest.mark.parametrize("name", sorted(set(ON_LABELS) - {"mutual_info_score"}))
def test_empty_labels(name):
    assert_same(name, [], [])


@pytest.mark.parametrize(
    "labels",
    [
        tuple(TRUE.tolist()),
        list(TRUE),
        range(6),
        list("cabbac"),
        [True, False, False, True, True, True],
        [1, 2.0, 2, 1.0, 3, 3],
        [1, 2.5, 2.5, 1, 3, 3],
        [np.array(label) for label in TRUE],
        array.array("h", TRUE),
        collections.deque(TRUE),
        TRUE * 0.5,
        TRUE * 1.0,
        TRUE.astype(np.float16) / 2,
        TRUE.astype(np.longdouble) / 2,
        TRUE.astype(">i2"),
        TRUE.astype(object),
        (TRUE / 2).astype(object),
        TRUE.astype(str),
        TRUE.astype("M8[D]"),
        TRUE.astype("m8[s]"),
        np.ma.array(TRUE),
        pd.Series(TRUE, index=range(6, 0, -1)),
        pd.Series(TRUE / 2, dtype="Float64"),
        pd.Series(TRUE / 2, dtype="category"),
        pd.Categorical(list("cabbac"), categories=list("zcba")),
        pd.Index(list("cabbac")),
        pa.array(TRUE),
    ],
    ids=lambda labels: f"{type(labels).__name__}-{getattr(labels, 'dtype', '')}",
)
def test_kinds_of_input(labels):
    for name in ON_LABELS:
        assert_same(name, labels, PRED)
        assert_same(name, np.array(PRED) / 2, labels)


@pytest.mark.parametrize(
    "options",
    [{"eps": 0.5}, {"eps": 1}, {"sparse": True}, {"sparse": np.True_, "dtype": np.float32}]
    + [{"dtype": dtype} for dtype in (bool, "uint8", float, None)],
)
def test_contingency_matrix_options(options):
    assert_same("contingency_matrix", TRUE, PRED, **options)
    with sklearn.config_context(sparse_interface="sparray"):
        assert_same("contingency_matrix", TRUE, PRED, **options)


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        scipy.sparse.csr_matrix,
        scipy.sparse.coo_array,
        scipy.sparse.lil_array,
        pd.DataFrame,
        list,
    ],
)
def test_given_contingency(convert):
    counts = [[3, 0, 1], [0, 0, 0], [1, 2, 5]]
    assert_same("mutual_info_score", None, None, contingency=convert(counts))
    expected = sk.expected_mutual_information(np.array(counts), 12)
    found = ps.expected_mutual_information(contingency=convert(counts), n_samples=12)
    assert found == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("name", ON_LABELS)
def test_signatures_and_pickling(name):
    require_current_oracle()
    ours = inspect.signature(getattr(ps, name)).parameters
    for position, theirs in enumerate(inspect.signature(getattr(sk, name)).parameters.values()):
        assert (list(ours)[position], ours[theirs.name].kind) == (theirs.name, theirs.kind)
        assert theirs.default in (theirs.empty, ours[theirs.name].default)
    assert pickle.loads(pickle.dumps(getattr(ps, name))) is getattr(ps, name)


@pytest.mark.parametrize(
    ("true", "pred", "words"),
    [
        (
            [0, 1],
            [0, 1, 1],
            r"Found input variables with inconsistent numbers of samples: \[2, 3\]",
        ),
        (np.arange(2), np.arange(3), "inconsistent numbers of samples"),
        ([[0, 1], [1, 0]], [0, 1], r"labels_true must be 1D: shape is \(2, 2\)"),
        ([(0, 1), (1, 0)], [0, 1], "labels_true must be 1D"),
        ([0, 1], np.zeros((2, 1), int), "labels_pred must be 1D"),
        ([0, 1], pd.DataFrame({"a": [0, 1]}), "labels_pred must be 1D"),
        ([0, np.nan], [0, 1], "Input contains NaN"),
        ([0, 1], np.array([0, np.inf]), "Input contains infinity"),
        (np.array([1j, 2]), [0, 1], "Complex data not supported"),
        (None, [0], "The 'labels_true' parameter"),
        ([0], None, "The 'labels_pred' parameter"),
        ("ab", [0, 1], "must be an array-like"),
        (3, [0], "must be an array-like"),
    ],
)
def test_errors_keep_their_wording(true, pred, words):
    for name in set(CHECKED) - {"mutual_info_score"}:
        for module in (sk, ps):
            with pytest.raises(ValueError, match=words):
                getattr(module, name)(true, pred)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("adjusted_mutual_info_score", "average_method", "joint"),
        ("normalized_mutual_info_score", "average_method", ["max"]),
        ("v_measure_score", "beta", -1),
        ("v_measure_score", "beta", np.inf),
        ("v_measure_score", "beta", "1"),
        ("homogeneity_completeness_v_measure", "beta", np.nan),
        ("contingency_matrix", "eps", -1),
        ("contingency_matrix", "sparse", "yes"),
    ],
)
def test_bad_options(name, option, value):
    for module in (sk, ps):
        with pytest.raises(ValueError, match=f"The '{option}' parameter of {name} must") as raised:
            getattr(module, name)(TRUE, PRED, **{option: value})
        assert isinstance(raised.value, TypeError)


def test_the_warning_points_at_the_caller():
    with pytest.warns(UserWarning, match="discrete") as caught:
        ps.rand_score([0.5, 1.5], [0, 1])
    assert caught[0].filename == __file__


def test_corrected_values():
    sixes = [i % 6 for i in range(15)]
    assert ps.adjusted_mutual_info_score(range(15), sixes, average_method="min") == 0.0
    large = pd.array([2**53] * 2 + [2**53 + 1] * 2, dtype="Int64")
    assert ps.adjusted_rand_score(large, [0, 0, 1, 1]) == 1.0
    assert ps.contingency_matrix([0, 0, 2**63, 2**63 + 1], [0] * 4).tolist() == [[2], [1], [1]]
    assert ps.contingency_matrix([1, "1", 1.0, True], [0] * 4).tolist() == [[3], [1]]
    for diagonal in (0.5, 5e9):
        mutual = ps.mutual_info_score(None, None, contingency=np.eye(2) * diagonal)
        assert mutual == pytest.approx(np.log(2), abs=1e-15)
    assert ps.mutual_info_score([], []) == 0.0
    assert ps.v_measure_score([0] * 4, [0, 0, 1, 1], beta=0) == 0.0


@pytest.mark.parametrize(
    "labels",
    [
        pa.chunked_array([pa.array(["a", None]).dictionary_encode()]),
        np.ma.array([0, 1], mask=[False, True]),
        ["a", np.nan],
        [0.0, np.nan],
        np.array([0, "NaT"], "M8[s]"),
    ],
)
@pytest.mark.parametrize("name", ["rand_score", "contingency_matrix"])
def test_missing_labels_are_errors(name, labels):
    with pytest.raises(ValueError, match="labels_pred has missing labels"):
        getattr(ps, name)([0, 1], labels)


def test_corrected_errors():
    with pytest.raises(ValueError, match=r"n_samples.*total, 4"):
        ps.expected_mutual_information(np.ones((2, 2), int), 5)
    for sparse in (False, True):
        with pytest.raises(ValueError, match="int8 cannot hold the count 300"):
            ps.contingency_matrix([0] * 300, [0] * 300, dtype=np.int8, sparse=sparse)
    for group in (set, frozenset):
        with pytest.raises(ValueError, match="from_groups"):
            ps.adjusted_rand_score([group({0}), group({1})], [0, 1])
    with pytest.raises(ValueError, match="Cannot set 'eps' when sparse=True"):
        ps.contingency_matrix(TRUE, PRED, eps=1.0, sparse=True)


def test_patching_reaches_scorer_strings_and_can_be_undone():
    true, pred = noisy_pair(90, 3)
    arguments = KMeans(3, random_state=0), pred[:, None] * 1.0, true
    before = cross_val_score(*arguments, scoring="adjusted_mutual_info_score")
    originals = {name: getattr(sk, name) for name in [*ON_LABELS, "expected_mutual_information"]}
    ps.patch_sklearn()
    ps.patch_sklearn()
    try:
        assert all(getattr(sk, name) is getattr(ps, name) for name in originals)
        for name in SCORES:
            assert getattr(sklearn.metrics, name) is getattr(ps, name)
            assert sklearn.metrics.get_scorer(name)._score_func is getattr(ps, name)
        after = cross_val_score(*arguments, scoring="adjusted_mutual_info_score")
    finally:
        ps.unpatch_sklearn()
    assert after == pytest.approx(before, abs=1e-12)
    assert all(getattr(sk, name) is function for name, function in originals.items())
    assert sklearn.metrics.get_scorer("rand_score")._score_func is originals["rand_score"]
