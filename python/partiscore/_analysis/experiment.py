"""Perturbs data and clusters it: one run of `select_n_clusters`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partiscore._counting.blocks import shape_of
from partiscore._inputs.door import LIKE_SKLEARN, Request, enter
from partiscore._support.extras import is_instance, require
from partiscore._support.options import integer, invalid, one_of, real

_FUNCTION = "select_n_clusters"


class Run(NamedTuple):
    codes: NDArray[np.int32]
    """For all items, with -1 where the run gave no label."""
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

    @classmethod
    def of(
        cls,
        clusterer: Any,
        param: str,
        data: Any,
        perturbation: str,
        fraction: float,
        n_components: int | None,
    ) -> Experiment:
        one_of("subsample", "projection").check(_FUNCTION, "perturbation", perturbation)
        real("(0.0, 1.0]", lambda x: 0 < x <= 1).check(_FUNCTION, "fraction", fraction)
        integer(1).or_none().check(_FUNCTION, "n_components", n_components)
        projects, shape = perturbation == "projection", shape_of(data)
        settings = clusterer.get_params() if hasattr(clusterer, "get_params") else {}
        is_pairwise = any(
            str(settings.get(k)).startswith("precomputed") for k in ("metric", "affinity")
        )
        if not projects and n_components is not None:
            raise ValueError(
                "n_components needs perturbation='projection'; set that, or leave it out"
            )
        if projects and (len(shape) != 2 or is_pairwise):
            raise ValueError("a projection needs X as a 2-D matrix of features; use 'subsample'")
        # Rounded first, so that 0.07 of 100 is 7 and not 8.
        size = n_components or max(1, math.ceil(round(fraction * shape[projects], 6)))
        return cls(clusterer, param, projects, size, is_pairwise)

    def run(self, data: Any, candidate: Any, run: int, seed: int) -> Run:
        n_items = shape_of(data)[0]
        # A stream of its own, which a clusterer that uses the seed cannot repeat.
        kept, perturbed = self._perturb(data, np.random.default_rng([seed, 1]))
        try:
            found = {"the clusterer's labels": self._fit(perturbed, candidate, seed)}
            (labels,) = enter(Request.of(found, LIKE_SKLEARN)).labels
        except Exception as error:
            raise RuntimeError(
                f"the fit failed for candidate {candidate!r} in run {run} (seed {seed}): "
                f"{type(error).__name__}: {error}"
            ) from error
        codes, _, missing = labels.factorize()
        if codes.size != kept.size:
            raise ValueError(
                f"the clusterer gave {codes.size} labels for {kept.size} items for candidate "
                f"{candidate!r} in run {run}; it must label each row of the X that it is given"
            )
        spread = np.full(n_items, -1, np.int32)
        spread[kept] = np.where(missing[codes], -1, codes.astype(np.int32))
        n_clusters = int(np.count_nonzero(~missing))
        return Run(
            spread, n_clusters, n_clusters <= 1 or n_clusters == np.count_nonzero(spread >= 0)
        )

    def _perturb(self, data: Any, rng: np.random.Generator) -> tuple[NDArray[np.intp], Any]:
        shape = shape_of(data)
        if self.projects:
            matrix = rng.normal(scale=self.size**-0.5, size=(shape[1], self.size))
            return np.arange(shape[0]), (data if _is_sparse(data) else np.asarray(data)) @ matrix
        kept = np.sort(rng.choice(shape[0], self.size, replace=False))
        if isinstance(data, list):
            return kept, [data[item] for item in kept]
        if self.is_pairwise:
            return kept, (data if _is_sparse(data) else np.asarray(data))[kept][:, kept]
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


def _is_sparse(data: object) -> bool:
    return is_instance(data, "scipy.sparse", "spmatrix", "sparray")


def as_rows(X: Any) -> Any:
    """The data in a form whose rows can be picked."""
    if isinstance(X, (str, bytes)) or shape_of(X)[:1] < (2,):
        raise invalid(_FUNCTION, "X", "an array-like of at least 2 items", X)
    if hasattr(X, "shape"):
        return X.tocsr() if _is_sparse(X) else X
    try:
        array = np.asarray(X)
    except ValueError:  # ragged
        return list(X)
    return array if array.dtype.kind in "biuf" else list(X)
