"""`--require`: conditions that the scores must meet."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partiscore._inputs.forms import as_objects
from partiscore._inputs.values import Mask
from partiscore._results.scoreboard import Scoreboard, key_columns

_CONDITION = re.compile(r"\s*(\w+)\s*(>=|<=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*")


class Requirement(NamedTuple):
    name: str
    sign: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Requirement:
        if not (found := _CONDITION.fullmatch(text.lower())):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not like 'ari>=0.9' or 'vi<=1'; write decimals with a point, and in "
                "a shell put it in quotes"
            )
        return cls(found[1], found[2], float(found[3]))

    def failures(self, board: Scoreboard, key: str, rows: Mask | None = None) -> list[str]:
        """A message for each row in which a column fails this. NaN never passes."""
        values = board[key]
        fails = ~(values >= self.bound if self.sign == ">=" else values <= self.bound)
        messages = []
        for row in np.flatnonzero(fails if rows is None else fails & rows):
            names = [f"{k} {as_objects(board[k][row : row + 1])[0]!r}" for k in key_columns(board)]
            where = f" for {', '.join(names)}" if names else ""
            messages.append(f"{self.name}{self.sign}{self.bound} fails{where}: it is {values[row]}")
        return messages


class Outcome(NamedTuple):
    """What a command found."""

    board: Scoreboard
    failures: Sequence[str] = ()
