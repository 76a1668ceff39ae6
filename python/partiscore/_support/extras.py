"""Optional dependencies."""

from __future__ import annotations

import importlib
import re
from typing import Any

_LEAST_VERSIONS = {"duckdb": "2.0", "narwhals": "2.31", "pyarrow": "18"}
"""Of the packages whose older releases fail in ways that do not name the cause."""


def require(module: str, extra: str, purpose: str) -> Any:
    """Import a module, or say which extra provides it."""
    package = module.partition(".")[0]
    try:
        found = importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {package}, which could not be imported; "
            f"install the extra partiscore[{extra}]"
        ) from error
    if package in _LEAST_VERSIONS:
        check_version(importlib.import_module(package), _LEAST_VERSIONS[package], purpose)
    return found


def check_version(package: Any, least: str, purpose: str) -> None:
    own, wanted = (list(map(int, re.findall(r"\d+", x)[:2])) for x in (package.__version__, least))
    if own < wanted:
        raise ImportError(
            f"{purpose} needs {package.__name__} {least} or later, but {package.__version__} is "
            "installed; upgrade it"
        )
