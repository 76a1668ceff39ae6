"""Chooses how the sources are paired, and where they are counted."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from partiscore._counting.blocks import count_blocks, wants_blocks
from partiscore._counting.dask import count_dask, is_dask
from partiscore._counting.labelled import Labelled
from partiscore._counting.policy import Policy
from partiscore._inputs.items import Sources, by_position, check_indexes
from partiscore._inputs.join import Keyed, by_id

_ALIGN_ADVICE = "pass align='id' to join them by index, or align='position' to pair them in order"


def count_sources(sources: Sources, policy: Policy, align: str | None) -> Labelled:
    for name, source in sources.items():
        if isinstance(source, (Keyed, Mapping)):
            if align == "position":
                raise ValueError(
                    f"{name} is keyed by id, which contradicts align='position'; "
                    "leave align out, or pass lists of labels"
                )
            align = "id"
    count = partial(_count_in_memory, policy=policy, align=align)
    if any(map(is_dask, sources.values())):
        return count_dask(sources, count, by_id=align == "id")
    if align != "id" and any(map(wants_blocks, sources.values())):
        return count_blocks(sources, count)
    return count(sources)


def _count_in_memory(sources: Sources, policy: Policy, align: str | None) -> Labelled:
    if align is None:
        check_indexes(sources, _ALIGN_ADVICE)
    return policy.count(by_id(sources) if align == "id" else by_position(sources))
