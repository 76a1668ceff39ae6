"""The private paths that pickles of format 1 name, which must load wherever the classes move."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from types import ModuleType

_PICKLED_FROM = {
    "Bounds": "partiscore._measures.information",
    "CellCounts": "partiscore._table.contingency",
    "Entropies": "partiscore._measures.information",
    "PairCounts": "partiscore._measures.pairs",
    "Selection": "partiscore._selection",
}


def keep_pickled_paths(public: Mapping[str, object]) -> None:
    """Call this last, when every module that really exists has been imported."""
    for name, path in _PICKLED_FROM.items():
        setattr(sys.modules.setdefault(path, ModuleType(path)), name, public[name])
