"""The events and ids of two releases, as queries that leave every cell in its engine."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from partiscore._counting.engine import INFINITE, MINUS_ONE, NOT_WHOLE, PRED, TRUE, Cells
from partiscore._counting.expressions import first_that_holds, narwhals
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS
from partiscore._inputs.containers import listed
from partiscore._inputs.contract import fraction_error, infinite_error, minus_one_error
from partiscore._inputs.request import Request
from partiscore._partiscore import EVENTS
from partiscore._releases.ids import Kind, NewIds, check_kind, clash_error, next_id
from partiscore._support.errors import ArgumentError

OLD, NEW = TRUE, PRED
_OTHER = {OLD: NEW, NEW: OLD}


def changes_in_engine(request: Request, new_ids: NewIds | None) -> tuple[dict[str, Any], Any, Any]:
    """The summary, and lazy frames of the new clusters and of the old."""
    nw, col = narwhals(), narwhals().col
    policies = {name: replace(x, missing="drop") for name, x in request.policies.items()}
    cells = Cells.of(request._replace(policies=policies))
    if new_ids is not None:
        check_kind(new_ids, _kind_of(cells.types[OLD]), cells.arguments[OLD])
    links = _links(cells)
    from_old = _seen_from(links, OLD)
    found = _fetch_row(cells, from_old.select(**_totals(cells, new_ids)))
    summary = _summary(cells, found)
    old, new = _clusters(from_old, OLD), _clusters(_seen_from(links, NEW), NEW)
    tables = {
        NEW: {"n_added": col("unshared"), "n_sources": col("partners"), "kept": col("kept")},
        OLD: {"n_removed": col("unshared"), "n_parts": col("partners"), "kept": col("kept")},
    }
    if new_ids is not None:
        new = new.with_columns(is_fresh=_count(col("kept") == 0))
        if isinstance(new_ids, str):
            id_type = nw.String
            fresh = nw.concat_str(nw.lit(new_ids), _as_id(cells, NEW).cast(nw.String))
        else:
            id_type = nw.Int64() if cells.types[OLD].is_float() else cells.types[OLD]
            n_fresh, policy = int(found["n_fresh"]), policies[cells.arguments[NEW]]
            summary["next_id"] = next_id(
                int(new_ids),
                n_fresh,
                found["largest"],
                _limit(id_type),
                [*policy.noise, *policy.ignore],
            )
            new = new.with_columns(number=col("is_fresh").cum_sum().over(order_by=f"{NEW}_key"))
            first = nw.lit(str(new_ids)).cast(id_type)
            fresh = (first + (col("number") - 1).clip(0).cast(id_type)).cast(id_type)
        own = col(OLD).cast(id_type)
        new = new.with_columns(id=first_that_holds([(col("is_fresh") == 1, fresh)], own))
        if found.get("has_prefix"):
            _check_clashes(cells, old, new)
        old = old.join(new.select(NEW, "id"), on=NEW, how="left")
        tables[NEW]["id"] = col("id")
        tables[OLD]["successor"] = first_that_holds([(col("partners") == 0, own)], col("id"))
    new, old = (
        frame.select(label=col(side), event=_event_name(side), size=col("size"), **tables[side])
        for frame, side in ((new, NEW), (old, OLD))
    )
    return summary, new.to_native(), old.to_native()


def _count(test: Any) -> Any:
    return first_that_holds([(test, 1)], 0).cast(narwhals().Int64)


def _is(side: str, rule: int) -> Any:
    return narwhals().col(f"{side}_rule") == rule


def _links(cells: Cells) -> Any:
    """The cells, with their items that both releases have, and those that both put in a cluster."""
    nw = narwhals()
    frame, n = cells.in_one_spelling(cells.frame, cells.arguments), nw.col("n").cast(nw.Int64)
    for side in _OTHER:
        is_text = _kind_of(cells.types[side]) == "text"
        key = nw.col(side).cast(nw.String) if is_text else nw.col(side)
        frame = frame.with_columns(key.alias(f"{side}_key"))
        if is_text:
            frame = nw.from_native(cells.engine.by_code_point(frame.to_native(), f"{side}_key"))
    link = _count(_is(OLD, KEEP) & _is(NEW, KEEP))
    shared = n * _count(~_is(OLD, DROP) & ~_is(NEW, DROP))
    return frame.with_columns(n=n, link=link, linked=n * link, falling=n * link * -1, shared=shared)


def _seen_from(links: Any, own: str) -> Any:
    """Each cell, with what is known of its two clusters. The largest of a cluster is its head."""
    nw, col, other = narwhals(), narwhals().col, _OTHER[own]

    def is_head(side: str) -> Any:
        order = ["falling", f"{_OTHER[side]}_key"]
        return col(side).is_first_distinct().over(order_by=order).cast(nw.Int32)

    frame = links.with_columns(
        other_size=col("n").sum().over(other),
        other_shared=col("shared").sum().over(other),
        other_partners=col("link").sum().over(other),
        is_others_head=is_head(other),
    ).with_columns(rivals=col("other_partners") * col("link"))
    frame = frame.with_columns(
        size=col("n").sum().over(own),
        own_shared=col("shared").sum().over(own),
        own_linked=col("linked").sum().over(own),
        partners=col("link").sum().over(own),
        rivals=col("rivals").max().over(own),
        is_head=is_head(own),
    )
    has_one, is_alone = col("partners") == 1, col("rivals") == 1
    is_whole = (col("size") == col("n")) & (col("other_size") == col("n"))
    tests = [
        col("partners") == 0,
        has_one & is_alone & is_whole,
        has_one & is_alone,
        has_one,
        is_alone,
    ]
    return frame.with_columns(
        event=first_that_holds([(test, i) for i, test in enumerate(tests)], len(tests)),
        kept=col("linked") * col("is_others_head") * col("is_head"),
        is_cluster=_count(_is(own, KEEP) & (col("is_head") == 1)),
    )


def _clusters(frame: Any, own: str) -> Any:
    nw = narwhals()
    counts = {name: nw.col(name) for name in ("size", "partners", "kept")}
    counts["unshared"] = nw.col("size") - nw.col("own_linked")
    heads = frame.filter(nw.col("is_cluster") == 1)
    wide = {name: count.cast(nw.Int64) for name, count in counts.items()}
    return heads.select(OLD, NEW, f"{own}_key", "event", **wide)


def _event_name(side: str) -> Any:
    nw, (*names, last) = narwhals(), EVENTS[side == NEW]
    choices = [(nw.col("event") == i, nw.lit(name)) for i, name in enumerate(names)]
    return first_that_holds(choices, nw.lit(last))


def _totals(cells: Cells, new_ids: NewIds | None) -> dict[str, Any]:
    """Over the cells as the old release sees them."""
    nw, col = narwhals(), narwhals().col
    is_new_cluster = _count(_is(NEW, KEEP) & (col("is_others_head") == 1))
    terms = {
        "n_shared": col("shared"),
        "n_added": col("n") * _count(_is(OLD, DROP) & ~_is(NEW, DROP)),
        "n_removed": col("n") * _count(_is(NEW, DROP) & ~_is(OLD, DROP)),
        **{name: col("is_cluster") * _count(col("event") == i) for i, name in enumerate(EVENTS[0])},
        "new": is_new_cluster * (1 - col("link")),
        "n_fresh": is_new_cluster - _count(col("kept") > 0),
        "n_linked": col("linked"),
        "n_kept": col("kept"),
    }
    for name, side, size in (("split", OLD, "own_shared"), ("merge", NEW, "other_shared")):
        n, whole = col("shared").cast(nw.Float64), col(size).cast(nw.Float64).clip(1.0)
        together = first_that_holds([(_is(_OTHER[side], SINGLETONS), 1.0)], n)
        terms[f"{name}_rate"] = n * (whole - together) / whole * _count(_is(side, KEEP))
    totals = {name: term.sum().cast(nw.Float64) for name, term in terms.items()}
    totals |= {f"{side}_worst": col(f"{side}_rule").max() for side in _OTHER}
    if isinstance(new_ids, str):
        totals["has_prefix"] = _count(col(OLD).cast(nw.String).str.starts_with(new_ids)).max()
    elif new_ids is not None:
        totals["largest"] = nw.when(_is(OLD, KEEP)).then(col(OLD)).max()
    return totals


def _fetch_row(cells: Cells, query: Any) -> dict[str, Any]:
    found = cells.fetch(query)
    return {name: next(iter(listed(found[name], name)), None) for name in query.columns}


def _summary(cells: Cells, found: dict[str, Any]) -> dict[str, Any]:
    for side, name in cells.arguments.items():
        if (worst := found[f"{side}_worst"]) == MINUS_ONE:
            raise minus_one_error(name, cells.request.policies[name])
        if worst in (INFINITE, NOT_WHOLE):
            raise infinite_error(name) if worst == INFINITE else fraction_error(name)
    if not found["n_shared"]:
        way_out = "check that neither has only gaps, and that they were joined on the same ids"
        raise ArgumentError.of("the two releases", "share no item", way_out)
    counts = ["n_shared", "n_added", "n_removed", *EVENTS[0], "new"]
    return {
        **{name: int(found[name]) for name in counts},
        "ids_changed": (found["n_linked"] - found["n_kept"]) / max(found["n_linked"], 1),
        **{name: found[name] / found["n_shared"] for name in ("split_rate", "merge_rate")},
    }


def _check_clashes(cells: Cells, old: Any, new: Any) -> None:
    nw = narwhals()
    used = old.select(id=nw.col(OLD).cast(nw.String))
    clashes = new.filter(nw.col("is_fresh") == 1).select("id").join(used, on="id", how="inner")
    if (fresh := _fetch_row(cells, clashes.head(1))["id"]) is not None:
        raise clash_error(fresh)


def _kind_of(dtype: Any) -> Kind:
    if type(dtype).__name__ in ("String", "Categorical", "Enum"):
        return "text"
    return "integer" if dtype.is_numeric() and not getattr(dtype, "scale", 0) else "other"


def _as_id(cells: Cells, side: str) -> Any:
    label = narwhals().col(side)
    return label.cast(narwhals().Int64) if cells.types[side].is_float() else label


def _limit(dtype: Any) -> float:
    if dtype.is_decimal():
        return int(10**dtype.precision - 1)
    name = type(dtype).__name__.lower()
    return math.inf if "128" in name else np.iinfo(name).max
