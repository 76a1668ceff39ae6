"""Swaps the drop-in functions into scikit-learn."""

from __future__ import annotations

from typing import Any

from partiscore._measures import information, matrices, pairs
from partiscore._support.extras import require

_REPLACEMENTS = (
    information.adjusted_mutual_info_score,
    pairs.adjusted_rand_score,
    information.completeness_score,
    information.expected_mutual_information,
    pairs.fowlkes_mallows_score,
    information.homogeneity_completeness_v_measure,
    information.homogeneity_score,
    information.mutual_info_score,
    information.normalized_mutual_info_score,
    pairs.rand_score,
    information.v_measure_score,
    matrices.contingency_matrix,
    matrices.pair_confusion_matrix,
)

_replaced: list[tuple[dict[str, Any], str, Any]] = []


def patch_sklearn() -> None:
    """Make `sklearn.metrics`, and its scorer strings, use partiscore in this process.

    Call it before importing code that does `from sklearn.metrics import ...`, since such code
    keeps the function that it imported.

    Read more in [Moving from scikit-learn](from-sklearn.md).

    Examples
    --------
    >>> import sklearn.metrics
    >>> ps.patch_sklearn()
    >>> sklearn.metrics.adjusted_rand_score is ps.adjusted_rand_score
    True
    >>> ps.unpatch_sklearn()
    """
    metrics = require("sklearn.metrics", "sklearn", "patch_sklearn")
    if _replaced:
        return
    for function in _REPLACEMENTS:
        name = function.__name__
        for namespace, replacement in (
            (vars(metrics), function),
            (vars(metrics.cluster), function),
            (metrics._scorer._SCORERS, metrics.make_scorer(function)),
        ):
            if name in namespace:
                _replaced.append((namespace, name, namespace[name]))
                namespace[name] = replacement


def unpatch_sklearn() -> None:
    """Undo `patch_sklearn`."""
    while _replaced:
        namespace, name, original = _replaced.pop()
        namespace[name] = original
