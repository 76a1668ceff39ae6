"""Makes the threads known to threadpoolctl, whenever that is imported, without importing it."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from partiscore import _partiscore


def announce_threads() -> None:
    if (threadpoolctl := sys.modules.get("threadpoolctl")) is not None:
        _register(threadpoolctl)
    else:
        sys.meta_path.insert(0, _ImportWatcher())


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # before 3.2
        return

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


class _ImportWatcher:
    """threadpoolctl has no entry points, so this waits for its import, and then leaves."""

    _searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "threadpoolctl" or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    _register(module)
                    # A new list, since another thread's import may be walking the old one.
                    sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec
