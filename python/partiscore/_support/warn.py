"""Warnings that point at the user's line."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field


class LabelWarning(UserWarning):
    """An input is legal, but almost surely not what was meant. The message names the way out."""


def warn(message: str, category: type[Warning] = LabelWarning) -> None:
    """Blame the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("partiscore."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


@dataclass(frozen=True)
class PendingWarnings:
    """What the parts of an input suggest. A topic that any part clears gets no warning."""

    raised: Mapping[str, str] = field(default_factory=dict)
    """The warning for each topic."""
    cleared: frozenset[str] = frozenset()

    def __or__(self, other: PendingWarnings) -> PendingWarnings:
        if not (other.raised or other.cleared):
            return self
        return PendingWarnings({**other.raised, **self.raised}, self.cleared | other.cleared)

    def messages(self) -> list[str]:
        return [message for topic, message in self.raised.items() if topic not in self.cleared]

    def about_one_table(self) -> PendingWarnings:
        """What stands, which another table then cannot clear."""
        return PendingWarnings({message: message for message in self.messages()})

    def warn(self) -> None:
        for message in self.messages():
            warn(message)
