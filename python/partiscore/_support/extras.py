"""Optional dependencies."""

from __future__ import annotations

import importlib
import sys
from typing import Any


def require(module: str, extra: str, purpose: str) -> Any:
    """Import a module, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which could not be imported; "
            f"install the extra partiscore[{extra}]"
        ) from error


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Like `isinstance`, without an import: no instance exists before its module is loaded."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c, ()) for c in classes))
