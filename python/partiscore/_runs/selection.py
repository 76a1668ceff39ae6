"""Chooses the number of clusters by the consensus index."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from partiscore._counting.items import encode
from partiscore._inputs.policy import Policy
from partiscore._measures.naming import Named
from partiscore._partiscore import Measure
from partiscore._results.ranking import TIE
from partiscore._runs.experiment import NOISE, UNSEEN, Experiment, Run, as_rows
from partiscore._runs.pairwise import pair_scores, similarity
from partiscore._runs.reading import read_all
from partiscore._support.aliases import LabelOrList
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._support.keywords import MeasureOptions
from partiscore._support.options import BOOLEAN, Rule, generator_of, integer, invalid
from partiscore._support.progress import progress_bar

_FUNCTION = "select_n_clusters"

_CLUSTERER = Rule(
    "a scikit-learn estimator or a callable (X, candidate, seed) -> labels",
    lambda x: not isinstance(x, type) and (callable(x) or hasattr(x, "get_params")),
)


class Selection(NamedTuple):
    """The best candidate, and each candidate's mean and standard deviation of the pair scores."""

    best: Any
    candidates: list[Any]
    index: NDArray[np.float64]  # type: ignore[assignment]
    std: NDArray[np.float64]


def select_n_clusters(
    clusterer: Any,
    X: Any,
    candidates: Iterable[Any],
    *,
    param: str = "n_clusters",
    n_runs: int = 100,
    perturbation: Literal["subsample", "projection"] = "subsample",
    fraction: float = 0.8,
    measure: Named | None = None,
    n_components: int | None = None,
    precomputed: bool = False,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **measure_options: Unpack[MeasureOptions],
) -> Selection:
    """Find the candidate whose clusterings of perturbed data agree best with each other.

    Every candidate sees the same perturbations. A tie goes to the candidate whose runs found the
    most clusters. One whose runs are all trivial (noise aside, at most one cluster or all
    singletons) gets NaN, and cannot win.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    clusterer : estimator or callable
        A scikit-learn estimator, which is cloned, or `(X, candidate, seed) -> labels`. Each
        `random_state` that an estimator leaves at None gets the seed of the run.
    X : array-like, sparse matrix or data frame
        One item in each row.
    candidates : iterable
        Numbers of clusters, resolutions, or other values of `param`.
    param : str
        The estimator's parameter that takes the candidate.
    n_runs : int
        Clusterings for each candidate, at least 2.
    perturbation : {"subsample", "projection"}
        Draw items without replacement, or project the features with a Gaussian matrix.
    fraction : float
        The share of the items, or of the features, that a run keeps; rounded up.
    measure : str or callable, optional
        As for `consensus_index`.
    n_components : int, optional
        The number of features after a projection, in place of `fraction`.
    precomputed : bool
        Whether `X` holds distances or affinities between the items, so that a subsample cuts both
        axes. An estimator whose tags or metric say so needs no telling.
    noise, ignore : label or list of labels, optional
        As for `consensus_index`. A scikit-learn estimator implies `noise=-1`.
    random_state : int, Generator or RandomState, optional
        One value gives one result, for any `n_jobs`.
    n_jobs : int, optional
        Fits to run at once, through joblib and its active backend.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **measure_options
        The options of the measure.

    Returns
    -------
    Selection
        `best`, `candidates`, and for each candidate the `index` and the `std` of its pair scores.

    See Also
    --------
    consensus_index : The index of clusterings that you already have.

    References
    ----------
    Vinh, Epps and Bailey (2010). Information theoretic measures for clusterings comparison. JMLR
    11.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(150, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> ps.select_n_clusters(KMeans(), X, range(2, 6), n_runs=10, random_state=0).best
    3
    """
    _CLUSTERER.check(_FUNCTION, "clusterer", clusterer)
    integer(2).check(_FUNCTION, "n_runs", n_runs)
    BOOLEAN.or_none().check(_FUNCTION, "progress", progress)
    formula = similarity(measure, measure_options, _FUNCTION)
    choices = list(candidates) if isinstance(candidates, Iterable) else []
    if not choices or isinstance(candidates, str):
        raise invalid(_FUNCTION, "candidates", "a non-empty list of values to try", candidates)
    if hasattr(clusterer, "get_params") and param not in clusterer.get_params():
        rule = f"one of the clusterer's parameters, {sorted(clusterer.get_params())}"
        raise invalid(_FUNCTION, "param", rule, param)
    data = as_rows(X)
    BOOLEAN.check(_FUNCTION, "precomputed", precomputed)
    policy = Policy.of({"noise": noise, "ignore": ignore}, "", _FUNCTION, needs_rule=True)
    if policy.refuses_minus_one and hasattr(clusterer, "get_params"):
        policy = replace(policy, noise=(-1,))
    experiment = Experiment.of(
        clusterer, param, data, perturbation, fraction, n_components, precomputed, policy
    )
    seeds = generator_of(random_state, _FUNCTION).choice(2**31 - 1, n_runs, replace=False).tolist()
    joblib = require("joblib", "select", _FUNCTION)

    index, std, found = np.full((3, len(choices)), np.nan)
    with (
        joblib.Parallel(n_jobs) as parallel,
        progress_bar(progress, len(choices) * n_runs, "fit") as report,
    ):
        for i, candidate in enumerate(choices):
            fit = joblib.delayed(experiment.run)
            runs = parallel(fit(data, candidate, run, seed) for run, seed in enumerate(seeds))
            if (
                not all(run.is_trivial for run in runs)
                and (scores := _scores(runs, formula, policy)).size
            ):
                index[i], std[i] = scores.mean(), scores.std()
                found[i] = np.mean([run.n_clusters for run in runs])
            report((i + 1) * n_runs)
    if np.isnan(index).all():
        problem = "gave one cluster or all singletons in every run"
        raise ArgumentError.of("every candidate", problem, "try other candidates")
    best = np.where(index >= np.nanmax(index) - TIE, found, -1).argmax()
    return Selection(choices[best], choices, index, std)


def _scores(runs: list[Run], formula: Measure, policy: Policy) -> NDArray[np.float64]:
    """Of all pairs of runs, or none if `ignore` leaves some pair nothing to compare."""
    named = {f"run {i}": np.ma.masked_equal(run.codes, UNSEEN) for i, run in enumerate(runs)}
    encoded = encode(read_all(named, {"missing": "drop", "noise": NOISE}, _FUNCTION))
    try:
        return pair_scores(encoded, formula)
    except ValueError:
        if not policy.ignore:
            raise
        return np.zeros(0)
