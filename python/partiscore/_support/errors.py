"""Errors whose parts are fields, so that the command can put them in its own words."""

from __future__ import annotations

from typing import Literal, TypeVar

Topic = Literal["missing", "indexes", "nothing left", "other"]
"""The faults whose way out depends on what was called."""
Error = TypeVar("Error", bound="ArgumentError")


class ArgumentError(ValueError):
    """An argument cannot be scored."""

    argument = problem = way_out = ""
    topic: Topic = "other"

    @classmethod
    def of(
        cls: type[Error],
        argument: str,
        problem: str,
        way_out: str = "",
        topic: Topic = "other",
        wording: str = "{} {}; {}",
    ) -> Error:
        error = cls(wording.format(argument, problem, way_out))
        error.argument, error.problem, error.way_out = argument, problem, way_out
        error.topic = topic
        return error


class InvalidParameterError(ArgumentError, TypeError):
    """An argument has the wrong type or value."""
