"""The number of threads."""

from __future__ import annotations

import contextlib
import os

from partiscore import _partiscore
from partiscore._support.options import Rule, integer

_MOST_THREADS = 1 << 16
_THREADS = Rule(
    f"an int in the range [1, {_MOST_THREADS}]",
    lambda n: integer(1).accepts(n) and n <= _MOST_THREADS,
)


def set_num_threads(n: int) -> None:
    """Set the most threads that partiscore uses in this process.

    The default is `PARTISCORE_NUM_THREADS`, else `OMP_NUM_THREADS`, else the cores available.
    No score depends on it.

    Parameters
    ----------
    n : int
        At least 1.
    """
    _THREADS.check("set_num_threads", "n", n)
    _partiscore.set_num_threads(int(n))


def get_num_threads() -> int:
    """Return the most threads that partiscore uses in this process."""
    return _partiscore.get_num_threads()


def set_threads_from_environment() -> None:
    for variable in ("PARTISCORE_NUM_THREADS", "OMP_NUM_THREADS"):
        # OpenMP takes a list, with one number for each level of nesting.
        setting = os.environ.get(variable, "").partition(",")[0].strip()
        with contextlib.suppress(ValueError):
            set_num_threads(int(setting))
            return
