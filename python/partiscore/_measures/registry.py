"""The single-number measures: each core `Spec`, with the function that carries its name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import Function, checks_keywords
from partiscore._support.options import BASE, BOOLEAN, BOUND, MEAN, NON_NEGATIVE, Rule, one_of
from partiscore._support.spelling import suggestion

_OPTION_OF_SETTING = {
    "Mean": ("average_method", MEAN),
    "Bound": ("average_method", BOUND),
    "Beta": ("beta", NON_NEGATIVE),
    "Base": ("base", BASE),
    "Normalize": ("normalize", BOOLEAN),
    "Scale": ("normalize", one_of("log_n", "log_k").or_none()),
    "Symmetric": ("symmetric", BOOLEAN),
}


class Entry:
    function: Callable[..., float]

    def __init__(self, spec: _partiscore.Spec) -> None:
        self.spec = spec
        self.name, self.family, self.better = spec.name, spec.family, spec.better
        self.symmetric, self.bounds = spec.symmetric, spec.bounds
        self.rules: Mapping[str, Rule] = dict(_OPTION_OF_SETTING[each] for each in spec.settings)

    @cached_property
    def default(self) -> _partiscore.Measure:
        """The core's measure with the defaults of the function."""
        return _partiscore.Measure(self.name, **self._defaults)

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters
        return {option: parameters[option].default for option in self.rules}

    def with_options(self, **options: Any) -> _partiscore.Measure:
        if not options:
            return self.default
        for option, value in options.items():
            if option not in self.rules:
                own = ", ".join(self.rules) or "no options"
                way_out = f"it takes {own}{suggestion(option, self.rules)}"
                raise InvalidParameterError.of(self.name, f"has no option {option!r}", way_out)
            if value is not self._defaults[option]:
                self.rules[option].check(self.name, option, value)
        return _partiscore.Measure(self.name, **{**self._defaults, **options})


MEASURES = {spec.name: Entry(spec) for spec in _partiscore.specs()}
FAMILIES = list(dict.fromkeys(entry.family for entry in MEASURES.values()))


def measure(function: Function) -> Function:
    """Tie a function to the spec of its name."""
    checked = checks_keywords()(function)
    MEASURES[function.__name__].function = checked
    return checked


def list_measures() -> dict[str, NDArray[Any]]:
    """List every single-number measure.

    Returns
    -------
    dict of arrays
        `name`; `family`; `better`, which is "higher", "lower" or None; and, with the default
        options, whether it is `symmetric` and its range from `low` to `high`.

    See Also
    --------
    compare : Computes any of them from one count.

    Examples
    --------
    >>> measures = ps.list_measures()
    >>> measures["name"][measures["family"] == "items"].tolist()[:2]
    ['bcubed_precision_score', 'bcubed_recall_score']
    """
    entries = MEASURES.values()
    columns = {
        field: np.array([getattr(entry, field) for entry in entries], kind)
        for field, kind in (
            ("name", object),
            ("family", object),
            ("better", object),
            ("symmetric", bool),
        )
    }
    low, high = np.array([entry.bounds for entry in entries]).T.copy()
    return {**columns, "low": low, "high": high}
