"""Errors whose parts are fields, so that the command can put them in its own words."""

from __future__ import annotations

from typing import Literal, Self

Topic = Literal[
    "abstention",
    "fraction",
    "image",
    "mask",
    "minus one",
    "missing",
    "missing truth",
    "nothing left",
    "other",
]
"""The faults whose way out depends on what was called."""


class ArgumentError(ValueError):
    """An argument cannot be scored."""

    argument = problem = way_out = ""
    topic: Topic = "other"

    @classmethod
    def of(
        cls,
        argument: str,
        problem: str,
        way_out: str = "",
        topic: Topic = "other",
        wording: str = "{} {}; {}",
    ) -> Self:
        error = cls(wording.format(argument, problem, way_out).rstrip("; "))
        error.argument, error.problem, error.way_out = argument, problem, way_out
        error.topic = topic
        return error


class InvalidParameterError(ArgumentError, TypeError):
    """An argument has the wrong type or value."""
