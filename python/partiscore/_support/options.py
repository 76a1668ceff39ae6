"""Checks of options, with errors in the form that scikit-learn's users match on."""

from __future__ import annotations

import math
import reprlib
import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from partiscore._support.errors import InvalidParameterError


class Rule(NamedTuple):
    """What an option may be."""

    description: str
    accepts: Callable[[Any], bool]

    def check(self, function: str, name: str, value: object) -> None:
        if not self.accepts(value):
            raise invalid(function, name, self.description, value)

    def or_none(self) -> Rule:
        return Rule(f"{self.description} or None", lambda x: x is None or self.accepts(x))


def invalid(function: str, name: str, description: str, value: object) -> InvalidParameterError:
    problem = f"must be {description}. Got {reprlib.repr(value)} instead."
    wording = f"The {{!r}} parameter of {function} {{}}"
    return InvalidParameterError.of(name, problem, wording=wording)


def one_of(*words: str) -> Rule:
    listed = ", ".join(map(repr, words))
    return Rule(f"a str among {{{listed}}}", lambda x: isinstance(x, str) and x in words)


def real(description: str, within: Callable[[Any], bool]) -> Rule:
    def accepts(value: Any) -> bool:
        if not isinstance(value, (float, int, Real)):
            return False
        finite = (
            abs(value) <= sys.float_info.max if isinstance(value, int) else math.isfinite(value)
        )
        return finite and within(value)

    return Rule(f"a float in the range {description}", accepts)


def integer(least: int) -> Rule:
    return Rule(
        f"an int in the range [{least}, inf)",
        lambda x: isinstance(x, Integral) and not isinstance(x, bool) and int(x) >= least,
    )


BOOLEAN = Rule("an instance of 'bool'", lambda x: isinstance(x, (bool, np.bool_)))
NON_NEGATIVE = real("[0.0, inf)", lambda x: x >= 0)
BASE = real("(1.0, inf)", lambda x: x > 1).or_none()
LEVEL = real("(0.0, 1.0)", lambda x: 0 < x < 1)
MEAN = one_of("min", "geometric", "arithmetic", "max")
BOUND = one_of("min", "geometric", "arithmetic", "max", "joint")
MISSING = one_of("raise", "drop", "label", "singletons")
MISSING_OR_ABSENT = one_of("raise", "drop", "label", "singletons", "absent")
ALIGN = one_of("position", "id").or_none()


def generator_of(random_state: Any, function: str) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    elif not isinstance(random_state, np.random.Generator):
        rule = Rule("a non-negative int, a Generator, a RandomState", integer(0).accepts)
        rule.or_none().check(function, "random_state", random_state)
    return np.random.default_rng(random_state)
