"""Perturbs data and clusters it: one run of `select_n_clusters`."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partiscore._counting.labelled import DROP, KEEP
from partiscore._counting.tables import treatments_of
from partiscore._inputs.axis import Axis
from partiscore._inputs.columns import read_columns
from partiscore._inputs.containers import shape_of
from partiscore._inputs.contract import check_labels
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import Request
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._support.kinds import is_sparse
from partiscore._support.options import integer, invalid, one_of, real

_FUNCTION = "select_n_clusters"
UNSEEN, NOISE = -1, -2
"""The codes of an item that a run does not label, and of one that it calls noise."""


class Run(NamedTuple):
    codes: NDArray[np.int32]
    """For all items."""
    n_clusters: int
    is_trivial: bool


@dataclass(frozen=True)
class Experiment:
    clusterer: Any
    param: str
    projects: bool
    size: int
    """The items, or the features, that a run keeps."""
    is_pairwise: bool
    """Whether the data are distances or affinities between the items."""
    policy: Policy

    @classmethod
    def of(
        cls,
        clusterer: Any,
        param: str,
        data: Any,
        perturbation: str,
        fraction: float,
        n_components: int | None,
        precomputed: bool,
        policy: Policy,
    ) -> Experiment:
        one_of("subsample", "projection").check(_FUNCTION, "perturbation", perturbation)
        real("(0.0, 1.0]", lambda x: 0 < x <= 1).check(_FUNCTION, "fraction", fraction)
        integer(1).or_none().check(_FUNCTION, "n_components", n_components)
        projects, shape = perturbation == "projection", _shape(data)
        is_pairwise = precomputed or takes_pairs(clusterer)
        if is_pairwise and not projects and shape != (shape[0], shape[0]):
            raise invalid(_FUNCTION, "X", "a square matrix, since it is precomputed", shape)
        if not projects and n_components is not None:
            problem = "needs perturbation='projection'"
            raise ArgumentError.of("n_components", problem, "set that, or leave it out")
        if projects and (len(shape) != 2 or is_pairwise):
            problem = "must be a 2-D matrix of features for a projection"
            raise ArgumentError.of("X", problem, "use perturbation='subsample'")
        # Rounded first, so that 0.07 of 100 is 7 and not 8.
        size = n_components or max(1, math.ceil(round(fraction * shape[projects], 6)))
        return cls(clusterer, param, projects, size, is_pairwise, policy)

    def run(self, data: Any, candidate: Any, run: int, seed: int) -> Run:
        n_items = _shape(data)[0]
        # A stream of its own, which a clusterer that uses the seed cannot repeat.
        kept, perturbed = self._perturb(data, np.random.default_rng([seed, 1]))
        try:
            found = {"the clusterer's labels": self._fit(perturbed, candidate, seed)}
            (labels,) = read_columns(Request.of(found, is_like_sklearn=True)).labels.values()
        except Exception as error:
            raise RuntimeError(
                f"the fit failed for candidate {candidate!r} in run {run} (seed {seed}): "
                f"{type(error).__name__}: {error}"
            ) from error
        codes, keys = labels.column.encode()
        if codes.size != kept.size:
            problem = (
                f"gave {codes.size} labels for {kept.size} items for candidate {candidate!r} in "
                f"run {run}"
            )
            way_out = "it must label each row of the X that it is given"
            raise ArgumentError.of("the clusterer", problem, way_out)
        axis = Axis.of(labels, keys)
        treatments = treatments_of(axis, replace(self.policy, missing="drop"))
        is_cluster = treatments == KEEP
        check_labels(axis, is_cluster, "the clusterer's result", self.policy)
        renamed = np.where(
            is_cluster, np.arange(keys.size), np.where(treatments == DROP, UNSEEN, NOISE)
        )
        spread = np.full(n_items, UNSEEN, np.int32)
        spread[kept] = renamed[codes]
        n_clusters = int(np.count_nonzero(is_cluster))
        is_trivial = n_clusters <= 1 or n_clusters == np.count_nonzero(spread >= 0)
        return Run(spread, n_clusters, bool(is_trivial))

    def _perturb(self, data: Any, rng: np.random.Generator) -> tuple[NDArray[np.intp], Any]:
        shape = _shape(data)
        if self.projects:
            matrix = rng.normal(scale=self.size**-0.5, size=(shape[1], self.size))
            return np.arange(shape[0]), (data if is_sparse(data) else np.asarray(data)) @ matrix
        kept = np.sort(rng.choice(shape[0], self.size, replace=False))
        if isinstance(data, list):
            return kept, [data[item] for item in kept]
        if self.is_pairwise:
            return kept, (data if is_sparse(data) else np.asarray(data))[kept][:, kept]
        return kept, getattr(data, "iloc", data)[kept]

    def _fit(self, data: Any, candidate: Any, seed: int) -> Any:
        if not hasattr(self.clusterer, "get_params"):
            return self.clusterer(data, candidate, seed)
        model = require("sklearn.base", "sklearn", "cloning an estimator").clone(self.clusterer)
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        model.set_params(**{**dict.fromkeys(unseeded, seed), self.param: candidate})
        if hasattr(model, "fit_predict"):
            return model.fit_predict(data)
        model.fit(data)
        return model.labels_ if hasattr(model, "labels_") else model.predict(data)


def _shape(data: Any) -> tuple[int, ...]:
    """The items of a list need not be alike."""
    return shape_of(data)[: 1 if isinstance(data, (list, tuple)) else None]


def takes_pairs(clusterer: Any) -> bool:
    """Several of scikit-learn's clusterers leave this out of their tags, and say it by a metric."""
    settings = clusterer.get_params() if hasattr(clusterer, "get_params") else {}
    named = ((*name.rpartition("__"), way) for name, way in settings.items())
    ways = [(step, way) for step, _, name, way in named if name in ("metric", "affinity")]
    # In a pipeline, the first step with a metric may turn features into a graph for the next.
    if any(step == ways[0][0] and str(way).startswith("precomputed") for step, way in ways):
        return True
    with contextlib.suppress(AttributeError):
        return bool(clusterer.__sklearn_tags__().input_tags.pairwise)
    return False


def as_rows(X: Any) -> Any:
    """The data in a form whose rows can be picked."""
    if isinstance(X, (str, bytes)) or _shape(X)[:1] < (2,):
        raise invalid(_FUNCTION, "X", "an array-like of at least 2 items", X)
    if hasattr(X, "shape"):
        return X.tocsr() if is_sparse(X) else X
    try:
        array = np.asarray(X)
    except ValueError:  # ragged
        return list(X)
    return array if array.dtype.kind in "biuf" else list(X)
