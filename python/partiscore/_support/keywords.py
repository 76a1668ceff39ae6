"""The keywords that many functions share, for type checkers and for errors at run time."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, Literal, TypedDict, TypeVar, cast

from partiscore._support.aliases import LabelOrList, Weights
from partiscore._support.spelling import suggestion

Function = TypeVar("Function", bound=Callable[..., Any])

Missing = Literal["raise", "drop", "label", "singletons"]
Align = Literal["position", "id"] | None
Mean = Literal["min", "geometric", "arithmetic", "max"]
Bound = Literal["min", "geometric", "arithmetic", "max", "joint"]


class _OfTheTruth(TypedDict, total=False):
    ignore_true: LabelOrList
    noise_true: LabelOrList
    align: Align
    sample_weight: Weights
    image: bool


class _OfThePrediction(TypedDict, total=False):
    ignore_pred: LabelOrList
    noise_pred: LabelOrList


class TruthOptions(_OfTheTruth, total=False):
    """The options of `Contingency` that need no predicted labels."""

    missing: Missing
    missing_true: Missing | None


class Options(TruthOptions, _OfThePrediction, total=False):
    """The options of `Contingency`."""

    missing_pred: Missing | None


class EntityOptions(_OfTheTruth, _OfThePrediction, total=False):
    """The same, where a side may also lack an item."""

    missing: Missing | Literal["absent"]
    missing_true: Missing | Literal["absent"] | None
    missing_pred: Missing | Literal["absent"] | None


class MeasureOptions(TypedDict, total=False):
    """The options of all measures, of which each takes its own."""

    average_method: Bound
    beta: float
    base: float | None
    normalize: bool | Literal["log_n", "log_k"] | None
    symmetric: bool


def checks_keywords(shared: Any = None) -> Callable[[Function], Function]:
    """Give a wrong keyword its right spelling or place. `shared` types the function's `**`."""

    def decorate(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        allowed = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
        allowed.update(shared.__optional_keys__ if shared else ())
        name = function.__qualname__.removesuffix(".__init__")

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if not keywords:
                return function(*arguments)
            for keyword in keywords:
                if keyword not in allowed:
                    raise TypeError(
                        f"{name}() got an unexpected keyword argument {keyword!r}"
                        + _advice(keyword, allowed)
                    )
            return function(*arguments, **keywords)

        return cast(Function, checked)

    return decorate


def _advice(keyword: str, allowed: Collection[str]) -> str:
    if keyword in Options.__optional_keys__ or keyword == "data":
        if "ignore_true" in allowed:
            return "; it has no predicted labels for that option to apply to"
        if "labels_pred" in allowed:
            return f"; pass it Contingency(labels_true, labels_pred, {keyword}=...) as the labels"
    if keyword in MeasureOptions.__optional_keys__ and {"measure", "measures"} & {*allowed}:
        return f"; name the measure as functools.partial(its function, {keyword}=...)"
    renamed = keyword.replace("y_", "labels_") if keyword.startswith("y_") else keyword
    return suggestion(renamed, sorted(allowed))
