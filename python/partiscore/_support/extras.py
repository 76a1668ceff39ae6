"""Optional dependencies."""

from __future__ import annotations

import importlib
import re
import sys
from typing import Any

_LEAST_VERSIONS = {
    "duckdb": "2.0",
    "ibis": "12.0",
    "narwhals": "2.31",
    "polars": "1.33",
    "pyarrow": "18",
    "pyspark": "3.5",
}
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
        check_version(package, purpose)
    return found


def check_version(package: str, purpose: str) -> None:
    """Refuse a package that has been imported, if it is older than its floor."""
    installed, least = sys.modules[package].__version__, _LEAST_VERSIONS[package]
    own, wanted = (list(map(int, re.findall(r"\d+", x)[:2])) for x in (installed, least))
    if own < wanted:
        raise ImportError(
            f"{purpose} needs {package} {least} or later, but {installed} is installed; upgrade it"
        )
