"""Fills in the manual's tables of measures from the registry, when MkDocs builds it."""

from __future__ import annotations

import re
from typing import Any

from partiscore._measures.registry import MEASURES


def on_page_markdown(markdown: str, **context: Any) -> str:
    return re.sub(r"<!-- measures: (\w+) -->", lambda found: table_of(found[1]), markdown)


def table_of(family: str) -> str:
    rows = ["| function | formula | range | better | symmetric |", "|---|---|---|---|---|"]
    for name, entry in MEASURES.items():
        if entry.family == family:
            cells = [
                f"[`{name}`](api.md#partiscore.{name})",
                entry.spec.definition.replace("|", r"\|"),
                " to ".join(f"{bound:g}".replace("inf", "∞") for bound in entry.bounds),
                entry.better or "",
                "yes" if entry.symmetric else "no",
            ]
            rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)
