"""A tree of merges, from SciPy or scikit-learn."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.containers import to_host
from partiscore._inputs.forms import Array
from partiscore._partiscore import Merges
from partiscore._support.errors import ArgumentError, InvalidParameterError

_EXPECTED = "must be SciPy's matrix of shape (N - 1, 4), or a fitted AgglomerativeClustering"


class Linkage(NamedTuple):
    merges: Merges
    heights: Array


def read_linkage(source: Any) -> Linkage:
    if hasattr(source, "get_params"):
        children, heights = _of_model(source)
    else:
        try:
            matrix = np.ma.filled(to_host(source).astype(np.float64), np.nan)
        except (TypeError, ValueError) as error:
            raise InvalidParameterError.of("linkage", f"{_EXPECTED}: {error}") from error
        if matrix.shape != (0,) and (matrix.ndim != 2 or matrix.shape[1] != 4):
            raise InvalidParameterError.of("linkage", f"{_EXPECTED}, but has shape {matrix.shape}")
        children, heights = matrix.reshape(-1, 4)[:, :2], matrix.reshape(-1, 4)[:, 2]
    try:
        return Linkage(Merges.of_linkage(np.asarray(children, np.float64).ravel()), heights)
    except ValueError as error:
        way_out = "items are numbered from 0, and rows from N"
        raise ArgumentError.of("linkage", f"is no tree: {error}", way_out) from None


def _of_model(model: Any) -> tuple[Array, Array]:
    if not hasattr(model, "children_"):
        raise InvalidParameterError.of(
            "linkage", _EXPECTED, "this model is not fitted, or has no tree"
        )
    if len(model.children_) < model.n_leaves_ - 1:
        way_out = "fit it with compute_full_tree=True"
        raise ArgumentError.of("linkage", "has only part of its tree", way_out)
    return model.children_, getattr(model, "distances_", np.full(len(model.children_), np.nan))
