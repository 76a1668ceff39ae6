"""`--require`: conditions that the scores must meet."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore import Scoreboard
from partiscore._cli.messages import CommandError
from partiscore._results.scoreboard import key_columns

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

    def failures(self, board: Scoreboard, key: str = "", rows: Any = True) -> list[str]:
        """A message for each of some rows in which a column fails this. NaN never passes."""
        if (values := board.get(key or self.name)) is None or values.dtype.kind not in "iuf":
            known = ", ".join(name for name, x in board.items() if x.dtype.kind in "iuf")
            raise CommandError(f"--require: there is no score {self.name!r}; there are {known}")
        fails = ~(values >= self.bound if self.sign == ">=" else values <= self.bound)
        messages = []
        for row in np.flatnonzero(fails & rows):
            names = [f"{name} {board[name].item(row)!r}" for name in key_columns(board)]
            where = f" for {', '.join(names)}" if names else ""
            messages.append(f"{self.name}{self.sign}{self.bound} fails{where}: it is {values[row]}")
        return messages


class Outcome(NamedTuple):
    """What a command found."""

    board: Scoreboard
    failures: Sequence[str] = ()

    @classmethod
    def of(cls, board: Scoreboard, requirements: Sequence[Requirement]) -> Outcome:
        """Each requirement names a column."""
        return cls(board, [failure for each in requirements for failure in each.failures(board)])
