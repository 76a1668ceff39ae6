"""Scorers for scikit-learn's searches and cross-validation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Unpack

from partiscore._inputs.request import Request
from partiscore._measures.naming import Measures, choose, choose_all
from partiscore._runs.experiment import takes_pairs
from partiscore._scoring.compare import compare
from partiscore._support.aliases import Labels, Weights
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.extras import require
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.options import invalid


@checks_keywords(Options)
def make_scorer(measure: Measures, **options: Unpack[Options]) -> Callable[..., Any]:
    """Make a scorer for `GridSearchCV`, `cross_validate` and the like.

    Higher is better, so a distance is negated. The labels come from the estimator's `predict` or,
    if it has none, as HDBSCAN has not, from `fit_predict` of a clone on the data being scored.
    It takes `sample_weight`, and has `set_score_request` for metadata routing. A fold that holds
    one class is an error, and so is a refit on a precomputed matrix.

    Read more in [Moving from scikit-learn](from-sklearn.md).

    Parameters
    ----------
    measure : str, callable, list or dict
        A measure, named as for `compare`. Several give a dict of scores from one count, keyed as
        they were named.
    **options
        As for `Contingency`. Pass `noise_pred=-1` for DBSCAN and HDBSCAN. Under `ignore_pred`, a
        setting could win a search by calling the hard items noise.

    Returns
    -------
    callable
        `scorer(estimator, X, y)`.

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> scorer = ps.make_scorer(["ari", "vi"], noise_pred=-1)
    >>> scorer(DBSCAN(eps=2, min_samples=2), [[0], [1], [9], [20]], ["a", "a", "b", "b"])
    {'ari': 0.5714..., 'vi': -0.3465...}
    """
    return _Scorer(measure, options)


class _Scorer:
    def __init__(self, measure: Any, options: Mapping[str, Any]) -> None:
        self._is_one = isinstance(measure, str) or not isinstance(measure, Iterable)
        if not isinstance(measure, Mapping):
            listed = [measure] if self._is_one else list(measure)
            chosen = [choose(each, "make_scorer", "measure") for each in listed]
            choose_all(listed, "make_scorer", ())  # refuses one measure under two sets of options
            keys = [
                x if isinstance(x, str) else c.entry.name
                for x, c in zip(listed, chosen, strict=True)
            ]
            measure = dict(zip(keys, listed, strict=True))
        self._named, self._options, self._signs = dict(measure), dict(options), {}
        for key, each in choose_all(self._named, "make_scorer", ()).items():
            if each.entry.better is None:
                raise invalid("make_scorer", "measure", "a similarity or a distance", key)
            self._signs[key] = 1 if each.entry.better == "higher" else -1
        if not self._signs:
            raise invalid("make_scorer", "measure", "at least one measure", measure)
        self._weights_alias: str | bool | None = None
        Request.of({}, options, "make_scorer")  # a search would turn a later error into NaN

    def __call__(
        self, estimator: Any, X: Any, y: Labels | None = None, sample_weight: Weights = None
    ) -> Any:
        if y is None:
            raise InvalidParameterError.of("y", "is missing", "pass the true labels to the search")
        if hasattr(estimator, "predict"):
            labels = estimator.predict(X)
        elif hasattr(estimator, "fit_predict"):
            if takes_pairs(estimator):
                problem = "has no predict, and cannot be refitted on a fold of a precomputed matrix"
                way_out = "fit each setting on the whole matrix, and rank them with compare_many"
                raise ArgumentError.of("estimator", problem, way_out)
            clone = require("sklearn.base", "sklearn", "make_scorer").clone
            labels = clone(estimator).fit_predict(X)
        else:
            problem = "has neither predict nor fit_predict"
            raise InvalidParameterError.of("estimator", problem, "end its pipeline in a clusterer")
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        report = compare(y, labels, self._named, progress=False, **{**self._options, **weights})
        if report.table.shape[0] == 1:
            way_out = "use shuffled folds, as in cv=KFold(shuffle=True) or StratifiedKFold()"
            if report.table.n_dropped:
                way_out = (
                    f"keep more items, as with noise_pred in place of ignore_pred, or {way_out}"
                )
            raise ArgumentError.of(
                "y", "holds one class in this fold, so one cluster would win", way_out
            )
        scores = {key: sign * report[key] for key, sign in self._signs.items()}
        return next(iter(scores.values())) if self._is_one else scores

    def set_score_request(self, *, sample_weight: str | bool | None) -> _Scorer:
        """Say whether, or under what name, the weights are routed here."""
        if not require("sklearn", "sklearn", "routing").get_config()["enable_metadata_routing"]:
            way_out = "call sklearn.set_config(enable_metadata_routing=True) first"
            raise RuntimeError(f"set_score_request needs metadata routing; {way_out}")
        self._weights_alias = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        routing = require("sklearn.utils.metadata_routing", "sklearn", "routing")
        request = routing.MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weights_alias)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, scikit-learn asks this of each scorer in a dict."""
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        """A stored search then names no private class."""
        state = {"_weights_alias": self._weights_alias}
        return partial(make_scorer, **self._options), (self._measure,), state

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"make_scorer({self._measure!r}{options})"

    @property
    def _measure(self) -> Any:
        return next(iter(self._named.values())) if self._is_one else self._named
