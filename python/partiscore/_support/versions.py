"""What to paste into a bug report."""

from __future__ import annotations

import platform

from partiscore import _partiscore

_PACKAGES = ("numpy", "scipy", "scikit-learn", "pandas", "polars", "pyarrow", "dask", "matplotlib")


def show_versions() -> None:
    """Print the versions, the number of threads and the vector instructions in use."""
    from importlib import metadata  # slow to import, and needed only here

    facts = {
        "partiscore": _partiscore.VERSION,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "threads": str(_partiscore.get_num_threads()),
        "vector instructions": _partiscore.instructions(),
    }
    for package in _PACKAGES:
        try:
            facts[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            facts[package] = "not installed"
    for name, fact in facts.items():
        print(f"{name:>19}: {fact}")
