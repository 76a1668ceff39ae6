"""Checks that fresh ids are of the right type, and really unused."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal

from partiscore._inputs.values import with_casts
from partiscore._support.errors import ArgumentError, InvalidParameterError

Kind = Literal["integer", "text", "other"]
NewIds = int | str


def check_kind(new_ids: object, kind: Kind, old: str) -> None:
    """`kind` is that of the labels of the argument `old`."""
    if kind == "other":
        problem = "holds neither integers nor text alone, so it has no ids to carry over"
        raise InvalidParameterError.of(
            old, problem, "cast it to text, as with astype('string'), which keeps gaps"
        )
    if kind == "integer" and (not isinstance(new_ids, Integral) or isinstance(new_ids, bool)):
        problem = f"is {new_ids!r}, but the old ids are integers"
        raise InvalidParameterError.of("new_ids", problem, "give the first id that was never used")
    if kind == "text" and not (isinstance(new_ids, str) and new_ids):
        problem = f"is {new_ids!r}, but the old ids are text"
        way_out = "give a prefix that no release has used, such as 'r2-'"
        raise InvalidParameterError.of("new_ids", problem, way_out)


def next_id(first: int, n_fresh: int, largest: Any, limit: float, reserved: Sequence[Any]) -> int:
    """The first id that is still unused. `limit` is the largest that their type holds."""
    after = first + n_fresh
    if largest is not None and first <= largest:
        problem = f"is {first}, but the old release has the id {int(largest)}"
        way_out = "give the first id that no release has used, such as the last summary's next_id"
        raise ArgumentError.of("new_ids", problem, way_out)
    if max(first, after - 1) > limit:
        problem = f"gives ids up to {max(first, after - 1)}, but the old ids' type ends at {limit}"
        raise ArgumentError.of("new_ids", problem, "cast the old labels to a wider type")
    for label in with_casts(reserved):
        if isinstance(label, Integral) and first <= int(label) < after:
            problem = f"gives the id {label}, which stands for no cluster"
            raise ArgumentError.of("new_ids", problem, "begin above it")
    return after


def clash_error(fresh: str) -> ArgumentError:
    problem = f"gives the id {fresh!r}, which is already in use"
    return ArgumentError.of("new_ids", problem, "give each release a prefix of its own")
