"""The other tools, each with the partiscore call that must give the same answer."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import fastami
import igraph
import numpy as np
import pandas as pd
import skimage.metrics
import sklearn.metrics
from genieclust import compare_partitions as genie

import partiscore as ps
from races import group_by

# FastAMI calls a deprecated function of scikit-learn.
warnings.filterwarnings("ignore", "Function entropy is deprecated", FutureWarning)

Scorer = Callable[[Any, Any], Any]


class Peer(NamedTuple):
    run: Scorer
    ours: Scorer
    answer_of: Callable[[Any], float] = float
    """Reduces the result of `run` to one number, outside the timing."""
    tolerance: float = 1e-6


def _on_codes(run: Scorer) -> Scorer:
    """For tools that take only small integers: other labels go through `pandas.factorize`."""

    def codes(labels: Any) -> Any:
        if labels.dtype == np.int64 and labels.view(np.uint64).max() < labels.size:
            return labels
        return pd.factorize(labels)[0]

    return lambda true, pred: run(codes(true), codes(pred))


def _numpy_count(true: Any, pred: Any) -> Any:
    width = pred.max() + 1
    keys = true * width + pred
    fits_a_grid = (true.max() + 1) * width <= 4 * true.size
    return np.bincount(keys) if fits_a_grid else np.unique(keys, return_counts=True)[1]


def _pairs_within(counts: Any) -> float:
    sizes = np.asarray(counts, np.int64)
    return float(sizes @ (sizes - 1) // 2)


def _our_pairs(true: Any, pred: Any) -> float:
    return ps.pair_counts(true, pred).tp


def _igraph_ari(true: Any, pred: Any) -> float:
    return igraph.compare_communities(true.tolist(), pred.tolist(), "adjusted_rand")


PEERS = {
    "scikit-learn AMI": Peer(
        sklearn.metrics.adjusted_mutual_info_score, ps.adjusted_mutual_info_score
    ),
    "genieclust AMI": Peer(_on_codes(genie.adjusted_mi_score), ps.adjusted_mutual_info_score),
    # A Monte Carlo estimate, which aims at a standard error of 0.01.
    "FastAMI": Peer(
        _on_codes(fastami.adjusted_mutual_info_mc),
        ps.adjusted_mutual_info_score,
        lambda estimate: estimate[0],
        0.05,
    ),
    "scikit-learn ARI": Peer(sklearn.metrics.adjusted_rand_score, ps.adjusted_rand_score),
    "genieclust ARI": Peer(_on_codes(genie.adjusted_rand_score), ps.adjusted_rand_score),
    "igraph ARI": Peer(_on_codes(_igraph_ari), ps.adjusted_rand_score),
    "scikit-image VI": Peer(
        _on_codes(skimage.metrics.variation_of_information),
        ps.variation_of_information,
        lambda bits: sum(bits) * math.log(2),
    ),
    "NumPy count": Peer(_on_codes(_numpy_count), _our_pairs, _pairs_within, 0),
    "Polars count": Peer(group_by, _our_pairs, lambda cells: _pairs_within(cells["len"]), 0),
}
