"""Warnings that point at the user's line."""

from __future__ import annotations

import sys
import warnings


class LabelWarning(UserWarning):
    """An input is legal, but almost surely not what was meant. The message names the way out."""


def warn(message: str, category: type[Warning] = LabelWarning) -> None:
    """Blame the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("partiscore."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
