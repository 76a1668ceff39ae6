"""The measures that a user names: by string, by function, by `partial` or in a dict."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from partiscore._measures.registry import MEASURES, Entry
from partiscore._partiscore import Measure
from partiscore._support.errors import ArgumentError
from partiscore._support.options import invalid
from partiscore._support.spelling import nearest

Named = str | Callable[..., float]
Measures = Named | Iterable[Named] | Mapping[str, Named] | None

ALIASES = {
    "ari": "adjusted_rand_score",
    "ami": "adjusted_mutual_info_score",
    "nmi": "normalized_mutual_info_score",
    "nid": "normalized_information_distance",
    "nvi": "normalized_variation_of_information",
    "vi": "variation_of_information",
    "fmi": "fowlkes_mallows_score",
    "accuracy": "clustering_accuracy_score",
}


_FILLING = re.compile(r"[\W_]+|(?<=info)rmation|score")


def folded(name: str) -> str:
    """What all the printed forms of a name share, such as "B-cubed F" and "bcubed_f_score"."""
    return _FILLING.sub("", name.casefold())


_BY_FOLDED_NAME = {
    folded(name): MEASURES[ALIASES.get(name, name)] for name in [*MEASURES, *ALIASES]
}


class Chosen(NamedTuple):
    entry: Entry
    options: Mapping[str, Any]
    formula: Measure


def find(name: object) -> Entry | None:
    """The measure that a string, a function or a `partial` of one stands for."""
    if isinstance(name, str):
        return MEASURES.get(ALIASES.get(name, name)) or _BY_FOLDED_NAME.get(folded(name))
    if isinstance(name, partial):
        return None if name.args else find(name.func)
    entry = MEASURES.get(getattr(name, "__name__", ""))
    return entry if entry and entry.function is name else None


def choose(name: object, function: str, parameter: str, /, **options: Any) -> Chosen:
    if (entry := find(name)) is None:
        close = nearest(getattr(name, "__name__", name), [*MEASURES, *ALIASES])
        examples = ", ".join(map(repr, close or ["purity_score", *ALIASES]))
        rule = f"one of partiscore's single-number measures or its name, such as {examples}"
        raise invalid(function, parameter, rule, name)
    options = {**name.keywords, **options} if isinstance(name, partial) else options
    return Chosen(entry, options, entry.with_options(**options))


def is_open(measures: object) -> bool:
    """Whether the choice is left to us, so that what is undefined may be left out."""
    return measures is None or (isinstance(measures, str) and measures == "all")


def choose_all(measures: Any, function: str, default: Iterable[str]) -> dict[str, Chosen]:
    """Each measure, under its key in the result."""
    if is_open(measures):
        return _with_defaults(tuple(default if measures is None else MEASURES)).copy()
    # Any other mapping, such as an earlier report, names its measures by its keys.
    if isinstance(measures, Mapping) and any(
        isinstance(name, str) or callable(name) for name in measures.values()
    ):
        if not all(isinstance(key, str) for key in measures):
            raise invalid(function, "measures", "a dict whose keys are strings", measures)
        return {key: choose(name, function, "measures") for key, name in measures.items()}
    several = isinstance(measures, Iterable) and not isinstance(measures, str)
    chosen: dict[str, Chosen] = {}
    for name in measures if several else [measures]:
        each = choose(name, function, "measures")
        if chosen.setdefault(each.entry.name, each).options != each.options:
            problem = f"names {each.entry.name} twice, with different options"
            way_out = "pass a dict, which gives each a key of its own"
            raise ArgumentError.of("measures", problem, way_out)
    return chosen


@cache
def _with_defaults(names: tuple[str, ...]) -> dict[str, Chosen]:
    return {name: Chosen(MEASURES[name], {}, MEASURES[name].default) for name in names}


def names_measures(value: object) -> bool:
    """Whether an argument that should be labels or nothing is a choice of measures."""
    if isinstance(value, str) or callable(value):
        return True
    listed = value.values() if isinstance(value, Mapping) else value
    return isinstance(value, (list, tuple, Mapping)) and all(
        isinstance(name, str) or callable(name)
        for name in listed  # type: ignore[attr-defined]
    )


def for_fractions(chosen: Mapping[str, Chosen], measures: object) -> dict[str, Chosen]:
    """Without the measures that need whole counts, unless the user named them."""
    return {
        key: each
        for key, each in chosen.items()
        if not (is_open(measures) and each.entry.spec.needs_whole_counts)
    }


def names_among(measures: Any, known: Sequence[str], function: str) -> list[str]:
    """A choice among a field's own scores."""
    if is_open(measures):
        return list(known)
    is_several = isinstance(measures, Iterable) and not isinstance(measures, str)
    names, by_folded = [], {folded(name): name for name in known}
    for given in measures if is_several else [measures]:
        if (name := by_folded.get(folded(given)) if isinstance(given, str) else None) is None:
            examples = ", ".join(map(repr, nearest(given, known) or known))
            raise invalid(function, "measures", f"one of its measures, such as {examples}", given)
        names.append(name)
    return list(dict.fromkeys(names))
