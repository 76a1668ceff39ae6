"""Scorers, and the choice of a setting where there is noise or a precomputed matrix."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.neighbors import RadiusNeighborsTransformer
from sklearn.pipeline import make_pipeline

import partiscore as ps

X, Y = make_blobs(150, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)


@pytest.mark.parametrize("measure", ["ari", "vi", ps.normalized_information_distance])
def test_a_search_finds_the_best_in_either_direction(measure):
    search = GridSearchCV(
        KMeans(random_state=0), {"n_clusters": [2, 3, 6]}, scoring=ps.make_scorer(measure)
    )
    assert search.fit(X, Y).best_params_ == {"n_clusters": 3}
    stored = pickle.dumps(search)
    assert b"partiscore._" not in stored
    assert pickle.loads(stored).score(X, Y) == search.score(X, Y)


def test_a_clusterer_without_predict_is_cloned_and_fitted():
    model, scorer = DBSCAN(eps=0.5), ps.make_scorer(["ari", "vi"], noise_pred=-1)
    expected = ps.compare(Y, DBSCAN(eps=0.5).fit_predict(X), noise_pred=-1)
    assert scorer(model, X, Y) == {"ari": expected["ari"], "vi": -expected["vi"]}
    assert not hasattr(model, "labels_")
    found = cross_validate(model, X, Y, cv=2, scoring=ps.make_scorer({"mine": "ami"}))
    assert found["test_mine"].shape == (2,)


@pytest.mark.parametrize(
    ("measure", "options"),
    [("expected_mutual_information", {}), ("arj", {}), ([], {}), ("ari", {"missing": "skip"})],
)
def test_a_bad_scorer_is_refused_when_it_is_made(measure, options):
    with pytest.raises(ValueError, match="make_scorer"):
        ps.make_scorer(measure, **options)


def test_a_setting_that_is_all_noise_cannot_win():
    settings = {"param": "eps", "n_runs": 5, "random_state": 0}
    found = ps.select_n_clusters(DBSCAN(), X, [0.01, 0.3, 3], noise=-1, **settings)
    assert found.best == 3
    assert np.isnan(found.index[0])
    assert np.isnan(ps.select_n_clusters(DBSCAN(), X, [0.01, 3], ignore=-1, **settings).index[0])


def test_a_scorer_refuses_what_gives_no_labels():
    with pytest.raises(ValueError, match="neither predict nor fit_predict"):
        ps.make_scorer("ari")(BaseEstimator(), X, Y)


class Tagged(BaseEstimator):
    def __init__(self, n_clusters=2):
        self.n_clusters = n_clusters

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags

    def fit_predict(self, distances):
        return by_distances(distances, self.n_clusters, 0)


def by_distances(distances, eps, seed):
    return DBSCAN(eps, metric="precomputed").fit_predict(distances)


def test_a_subsample_of_a_precomputed_matrix_cuts_both_axes():
    distances = pairwise_distances(X)
    assert ps.select_n_clusters(by_distances, distances, [3], n_runs=3, precomputed=True).index == 1
    assert ps.select_n_clusters(Tagged(), distances, [3], n_runs=3).index == 1
    with pytest.raises(ValueError, match="square"):
        ps.select_n_clusters(by_distances, X, [3], precomputed=True)


CLASSES = np.arange(120) % 2
POINTS = np.random.default_rng(0).normal(size=(120, 1)) + 2 * CLASSES[:, None]
WEIGHTS = np.where(np.arange(120) % 3, 1, 20)


def searched(model, grid, X, y, scoring=None, cv=2, **fit):
    scoring = scoring or ps.make_scorer("ari")
    search = GridSearchCV(model, grid, scoring=scoring, refit=False, cv=cv, error_score="raise")
    return search.fit(X, y, **fit).cv_results_


def test_weights_reach_a_scorer_alone_in_a_dict_and_by_routing():
    pytest.importorskip("sklearn", "1.7")
    means, given = KMeans(n_init=2, random_state=0), ({"n_clusters": [2]}, POINTS, CLASSES)
    one = searched(means, *given, sample_weight=WEIGHTS)["mean_test_score"]
    named = searched(means, *given, {"x": ps.make_scorer("ari")}, sample_weight=WEIGHTS)
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = ps.make_scorer("ari").set_score_request(sample_weight=True)
        means.set_fit_request(sample_weight=True)
        routed = searched(means, *given, pickle.loads(pickle.dumps(scorer)), sample_weight=WEIGHTS)
    assert one == named["mean_test_x"] == routed["mean_test_score"]
    assert one != searched(means, *given)["mean_test_score"]


def test_a_precomputed_matrix_is_not_refitted():
    with pytest.raises(ValueError, match=r"precomputed.*compare_many"):
        searched(DBSCAN(metric="precomputed"), {"eps": [3]}, abs(POINTS - POINTS.T), CLASSES)


def test_a_pipeline_may_make_its_own_graph():
    model = DBSCAN(0.2, metric="precomputed")
    pipeline = make_pipeline(RadiusNeighborsTransformer(radius=0.2), model)
    expected = ps.adjusted_rand_score(CLASSES, DBSCAN(0.2).fit_predict(POINTS))
    assert ps.make_scorer("ari")(pipeline, POINTS, CLASSES) == pytest.approx(expected)
    with pytest.raises(ValueError, match="precomputed"):
        ps.make_scorer("ari")(make_pipeline("passthrough", model), POINTS, CLASSES)


def test_a_fold_of_one_class_names_shuffled_folds():
    order = np.argsort(CLASSES)
    given = KMeans(n_init=2, random_state=0), {"n_clusters": [1, 2]}, POINTS[order], CLASSES[order]
    with pytest.raises(ValueError, match="shuffle"):
        searched(*given)
    assert searched(*given, cv=KFold(2, shuffle=True, random_state=0))["rank_test_score"][1] == 1
