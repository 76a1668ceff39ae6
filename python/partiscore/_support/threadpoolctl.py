"""Makes the threads known to threadpoolctl, without importing it."""

from __future__ import annotations

import functools
import sys
from typing import Any

from partiscore import _partiscore


def announce_threads() -> None:
    """threadpoolctl has no entry points, so this is tried at import and at each general call."""
    if hasattr(threadpoolctl := sys.modules.get("threadpoolctl"), "register"):
        _register(threadpoolctl)


@functools.cache
def _register(threadpoolctl: Any) -> None:
    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "partiscore"
        filename_prefixes = ("_partiscore",)

        def get_num_threads(self) -> int:
            return _partiscore.get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            _partiscore.set_num_threads(max(num_threads, 1))

        def get_version(self) -> str:
            return _partiscore.VERSION

    threadpoolctl.register(Controller)
