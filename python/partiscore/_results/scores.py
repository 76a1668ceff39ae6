"""What a scoreboard knows of each of its columns of scores."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from partiscore._measures.naming import Chosen, find

SHARE = (0.0, 1.0)

_DETAILS = {"tp", "fp", "fn", "low", "high", "mean_rank"}


class Score(NamedTuple):
    better: str | None
    limits: tuple[float, float] = (-math.inf, math.inf)
    bounds: tuple[str, str] | None = None
    """The columns of its confidence interval."""
    level: float = 0.95
    deviation: str | None = None
    """The column of its standard deviation."""
    subject: str = ""
    """The measure that it is a statistic of, if its own name does not say."""
    is_detail: bool = False
    """Whether it only goes with another score, as a count or a bound does."""

    @classmethod
    def of(cls, chosen: Chosen) -> Score:
        return cls(chosen.entry.better, chosen.formula.bounds)


def inferred(better: Mapping[str, str | None], columns: Collection[str]) -> dict[str, Score]:
    """From the names alone, for a board that was stored with no more, or has become a frame."""
    scores = {}
    for key, way in better.items():
        start = "" if key in ("estimate", "mean") else f"{key}_"
        bounds = f"{start}low", f"{start}high"
        stem, _, end = str(key).rpartition("_")
        scores[key] = Score(
            way,
            entry.bounds if (entry := find(key)) else Score(way).limits,
            bounds if all(name in columns for name in bounds) else None,
            deviation=f"{key}_std" if f"{key}_std" in columns else None,
            is_detail=key in _DETAILS or (stem in columns and end in ("std", "low", "high")),
        )
    return scores
