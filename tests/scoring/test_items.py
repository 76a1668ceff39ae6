"""What differs, cell by cell and item by item."""

import numpy as np
import pandas as pd
import pytest
import xarray
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import matrix, noisy_pair, seeded_matrix
from reference import oracle


def test_overlaps():
    assert pd.DataFrame(matrix([[1, 4], [0, 2]]).overlaps()).to_dict("list") == {
        "true": [0, 1, 0],
        "pred": [1, 1, 0],
        "count": [4, 2, 1],
        "share_of_class": [0.8, 1, 0.2],
        "share_of_cluster": [4 / 6, 2 / 6, 1],
        "iou": [4 / 7, 2 / 6, 0.2],
    }


def test_agreement_is_its_definition():
    for counts in map(seeded_matrix, range(40)):
        items, expected = oracle.items(counts), oracle.element_centric_cells(counts)
        assert ps.item_agreement(*np.array(items).T) == approx([expected[item] for item in items])


@pytest.mark.parametrize("k", [5, 3000])
@pytest.mark.parametrize("name", [lambda x: x, lambda x: x << 40, lambda x: x.astype(str)])
def test_the_means_are_the_measures(k, name):
    true, pred = map(name, noisy_pair(150_000, k))
    assert ps.item_agreement(true, pred).mean() == approx(ps.element_centric_score(true, pred))
    for method, measure in (
        ("majority", ps.purity_score),
        ("matching", ps.clustering_accuracy_score),
    ):
        assert np.mean(ps.relabel(true, pred, method=method) == true) == approx(measure(true, pred))


def test_gaps_noise_and_clusters_without_a_class():
    true, pred = [5, 5, 6, None, None, 6, 5], [0, 0, 0, 0, 1, -1, 2]
    assert ps.relabel(true, pred, noise_pred=-1).tolist() == [5, 5, 5, 5, None, None, 5]
    assert ps.relabel(true, pred, method="matching").tolist() == [5, 5, 5, 5, None, 6, None]
    np.testing.assert_array_equal(
        ps.relabel(np.array(true, float), pred), [5, 5, 5, 5, np.nan, 6, 5]
    )
    assert ps.relabel([1, 2, 3], [0, 0, 1], sample_weight=[1, 2, 0]).tolist() == [2, 2, None]
    found = ps.item_agreement(true, pred, missing="drop", noise_pred=-1)
    np.testing.assert_allclose(found, [2 / 3, 2 / 3, 1 / 3, np.nan, np.nan, 1 / 2, 1 / 3])


def test_results_keep_the_form_of_the_prediction():
    true, pred = (labels.reshape(6, 10) for labels in noisy_pair(60, 4))
    for function in (ps.relabel, ps.item_agreement):
        flat = function(true.ravel(), pred.ravel())
        for layout in (np.asarray, np.asfortranarray, np.ndarray.tolist):
            np.testing.assert_array_equal(
                function(layout(true), layout(pred), image=True), flat.reshape(6, 10)
            )
        series = pd.Series(pred.ravel(), name="run")[::-1]
        expected = pd.Series(flat, name="run")[::-1]
        pd.testing.assert_series_equal(
            function(pd.Series(true.ravel()), series, align="id"), expected
        )
        assert function(dict(enumerate(true.ravel())), series.to_dict()) == expected.to_dict()


def test_named_axes_come_back_in_the_order_of_the_prediction():
    true = xarray.DataArray(np.arange(210).reshape(5, 6, 7) // 40, dims=["z", "y", "x"])
    pred = (true + 10).transpose("y", "x", "z")
    assert np.array_equal(ps.relabel(true, pred), pred.values - 10)
    merged = pred // 2
    expected = ps.item_agreement(pred.values, merged.values)
    assert ps.item_agreement(true, merged) == approx(expected, abs=1e-15)
