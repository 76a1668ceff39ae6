"""The single-number measures by name, and what is known of each."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from partiscore import _partiscore
from partiscore._support.options import InvalidParameterError, Rule, invalid

Function = TypeVar("Function", bound=Callable[..., float])
Family = Literal["information", "pairs", "matching", "items"]

ALIASES = {
    "ari": "adjusted_rand_score",
    "ami": "adjusted_mutual_info_score",
    "nmi": "normalized_mutual_info_score",
    "nid": "normalized_information_distance",
    "nvi": "normalized_variation_of_information",
    "vi": "variation_of_information",
}


@dataclass(frozen=True)
class Entry:
    function: Callable[..., float]
    family: Family
    better: Literal["higher", "lower"] | None
    symmetric: bool
    """With the default options."""
    bounds: tuple[float, float]
    rules: Mapping[str, Rule]
    """One for each option."""

    @cached_property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def default(self) -> _partiscore.Measure:
        """The core's measure with the defaults of the function."""
        return self.with_options()

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters
        return {option: parameters[option].default for option in self.rules}

    def with_options(self, **options: Any) -> _partiscore.Measure:
        for option, value in options.items():
            if option not in self.rules:
                own = ", ".join(self.rules) or "no options"
                raise InvalidParameterError(f"{self.name} has no option {option!r}; it takes {own}")
            self.rules[option].check(self.name, option, value)
        return _partiscore.Measure(self.name, **{**self._defaults, **options})

    def is_symmetric(self, options: Mapping[str, Any]) -> bool:
        return self.symmetric and options.get("beta", 1) == 1


MEASURES: dict[str, Entry] = {}


def measure(
    family: Family,
    better: Literal["higher", "lower"] | None,
    *,
    symmetric: bool,
    bounds: tuple[float, float] = (0, 1),
    **rules: Rule,
) -> Callable[[Function], Function]:
    """Register a function under its own name, which is also that of its formula in the core."""

    def register(function: Function) -> Function:
        MEASURES[function.__name__] = Entry(function, family, better, symmetric, bounds, rules)
        return function

    return register


def look_up(name: object, function: str, parameter: str) -> Entry:
    """The measure that a user named."""
    for entry in MEASURES.values():
        if name is entry.function or (
            isinstance(name, str) and ALIASES.get(name, name) == entry.name
        ):
            return entry
    close = (
        difflib.get_close_matches(name.lower(), [*MEASURES, *ALIASES])
        if isinstance(name, str)
        else []
    )
    examples = ", ".join(map(repr, close or ["purity_score", *ALIASES]))
    raise invalid(
        function, parameter, f"the name of a single-number measure, such as {examples}", name
    )
