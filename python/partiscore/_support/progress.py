"""Progress bars."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from partiscore._support.extras import require
from partiscore._support.options import BOOLEAN

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(
    progress: bool | None, total: int | None, unit: str
) -> Iterator[Callable[[int], object]]:
    """Yield a function that takes the amount done so far."""
    BOOLEAN.or_none().check("this call", "progress", progress)
    if not (_is_watched() if progress is None else progress):
        yield lambda done: None
        return
    tqdm = require("tqdm.auto", "progress", "progress=True").tqdm
    delay = 0 if progress else _QUIET_SECONDS
    with tqdm(total=total, unit=unit, delay=delay, leave=bool(progress)) as bar:
        yield lambda done: bar.update(done - bar.n)


def _is_watched() -> bool:
    interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return interactive and importlib.util.find_spec("tqdm") is not None


@contextmanager
def share_bar(progress: bool | None) -> Iterator[Callable[[float], object]]:
    """Yield a function that takes the share of the work done so far."""
    with progress_bar(progress, 100, "%") as report:
        yield lambda share: report(int(100 * share))
        report(100)
