"""Study a measure on the parametric family of Dom, and of Rosenberg and Hirschberg (2007)."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from partiscore._measures.naming import choose, find
from partiscore._support.errors import ArgumentError
from partiscore._support.options import BOOLEAN, NON_NEGATIVE, Rule, integer, real
from partiscore._table.contingency import Contingency

__all__ = ["parametric_table", "property_rates"]

_ERRORS = Rule(
    "three non-negative floats whose sum is below 1",
    lambda x: (
        isinstance(x, (Sequence, np.ndarray))
        and len(x) == 3
        and all(map(NON_NEGATIVE.accepts, x))
        and math.fsum(x) < 1
    ),
)

_CLASSES = 5
_NOISE_MASSES = (0, 0.066, 0.133, 0.2)
_GRID: dict[str, Sequence[float]] = {
    "P2": range(2, 12),  # useful clusters; P1 while they are fewer than the classes
    "P3": range(7),  # noise clusters
    "P6": range(7),  # noise classes
    "P4": (0, 0.033, 0.066, 0.1),
    "P5": _NOISE_MASSES,
    "P7": _NOISE_MASSES,
}
"""The values of each parameter, under the property that raising it tests."""
_LEAST_CHANGE = 1e-12


def __dir__() -> list[str]:
    return __all__


def parametric_table(
    n_classes: int,
    n_clusters: int,
    *,
    noise_classes: int = 0,
    noise_clusters: int = 0,
    errors: Sequence[float] = (0, 0, 0),
    n_samples: float = 500,
) -> Contingency:
    """Make the table of a clustering with known faults.

    The larger useful set is cut into consecutive runs, each matched with one member of the
    smaller. The counts are not rounded, so the table usually holds fractions.

    Read more in [How measures respond to faults](which-measure.md).

    Parameters
    ----------
    n_classes, n_clusters : int
        The useful classes and clusters.
    noise_classes, noise_clusters : int
        Classes spread evenly over the useful clusters, and the converse. They come last.
    errors : three floats
        The shares of items in unmatched useful cells, in noise clusters and in noise classes.
    n_samples : float
        The total.

    Examples
    --------
    >>> from partiscore.study import parametric_table
    >>> parametric_table(2, 2, errors=(0.2, 0, 0), n_samples=10).to_dense()
    array([[4, 1],
           [1, 4]])
    """
    for name, value, rule in (
        ("n_classes", n_classes, integer(1)),
        ("n_clusters", n_clusters, integer(1)),
        ("noise_classes", noise_classes, integer(0)),
        ("noise_clusters", noise_clusters, integer(0)),
        ("errors", errors, _ERRORS),
        ("n_samples", n_samples, real("(0.0, inf)", lambda x: x > 0)),
    ):
        rule.check("parametric_table", name, value)
    matched = _matches(n_classes, n_clusters)
    n_matched = matched.sum(axis=1, keepdims=True)
    for mass, cells, remedy in (
        (errors[0], n_clusters - n_matched.max(), "at least 2 classes and 2 clusters"),
        (errors[1], noise_clusters, "noise_clusters above 0"),
        (errors[2], noise_classes, "noise_classes above 0"),
    ):
        if mass and not cells:
            problem = f"has the mass {mass}, which has no cell to go to"
            raise ArgumentError.of("errors", problem, f"it needs {remedy}")
    shares = np.zeros((n_classes + noise_classes, n_clusters + noise_clusters))
    shares[:n_classes, :n_clusters] = np.where(
        matched,
        (1 - math.fsum(errors)) / (n_classes * n_matched),
        errors[0] / (n_classes * np.maximum(n_clusters - n_matched, 1)),
    )
    shares[:n_classes, n_clusters:] = errors[1] / (n_classes * max(noise_clusters, 1))
    shares[n_classes:, :n_clusters] = errors[2] / (max(noise_classes, 1) * n_clusters)
    counts = n_samples * shares
    whole = counts.round()
    only_rounding = (np.abs(counts - whole) <= 8 * np.finfo(float).eps * counts).all()
    return Contingency.from_matrix(whole if only_rounding else counts)


def property_rates(
    measure: str | Callable[[Contingency], float], *, greater_is_better: bool | None = None
) -> dict[str, float]:
    """Find how often a measure moves the right way when one fault grows.

    On a grid of 14,440 tables with five classes, more useful clusters should be better up to
    five (P1) and worse from there (P2). More noise clusters (P3), more noise classes (P6), and
    more of each kind of error (P4, P5, P7) should be worse.

    Read more in [How measures respond to faults](which-measure.md).

    Parameters
    ----------
    measure : str or callable
        The name of a measure, or a function of a `Contingency`. The tables hold fractions, so a
        measure built on the expected mutual information cannot be studied.
    greater_is_better : bool, optional
        By default, the known direction of a partiscore measure, and True for any other.

    Returns
    -------
    dict
        For "P1" to "P7", the share of tests passed.

    Examples
    --------
    >>> from partiscore.study import property_rates
    >>> property_rates("rand_score")["P3"]
    0.0
    """
    BOOLEAN.or_none().check("property_rates", "greater_is_better", greater_is_better)
    is_ours = find(measure) or getattr(measure, "__module__", None) == "partiscore"
    if not callable(measure) or is_ours:
        entry, options, _ = choose(measure, "property_rates", "measure")
        measure = partial(entry.function, **options)
        if greater_is_better is None:
            greater_is_better = entry.better != "lower"
    sign = 1 if greater_is_better is None or greater_is_better else -1
    scores = {point: sign * float(measure(table)) for point, table in _grid_tables().items()}
    outcomes: dict[str, list[bool]] = {f"P{number}": [] for number in range(1, 8)}
    for point, score in scores.items():
        for axis, name in enumerate(_GRID):
            raised = scores.get((*point[:axis], point[axis] + 1, *point[axis + 1 :]))
            if raised is not None:
                improves = name == "P2" and _GRID[name][point[axis]] < _CLASSES
                change = raised - score if improves else score - raised
                outcomes["P1" if improves else name].append(
                    change > _LEAST_CHANGE * max(1, abs(score))
                )
    return {name: sum(passed) / len(passed) for name, passed in outcomes.items()}


def _matches(n_classes: int, n_clusters: int) -> NDArray[np.bool_]:
    fewer, more = sorted((n_classes, n_clusters))
    run_lengths = more // fewer + (np.arange(fewer) < more % fewer)
    matched = np.eye(fewer, dtype=bool).repeat(run_lengths, axis=1)
    return matched if n_classes <= n_clusters else matched.T


@cache
def _grid_tables() -> dict[tuple[int, ...], Contingency]:
    """The table at each point, by its position along each parameter."""
    tables = {}
    for point in itertools.product(*(range(len(values)) for values in _GRID.values())):
        values = [values[i] for values, i in zip(_GRID.values(), point, strict=True)]
        clusters, noise_clusters, noise_classes = map(int, values[:3])
        if bool(noise_clusters) == bool(values[4]) and bool(noise_classes) == bool(values[5]):
            tables[point] = parametric_table(
                _CLASSES,
                clusters,
                noise_classes=noise_classes,
                noise_clusters=noise_clusters,
                errors=values[3:],
            )
    return tables
