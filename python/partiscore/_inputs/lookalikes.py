"""Signs that a legal input is not what was meant. Each is judged from a small sample."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from pathlib import PurePath
from typing import Any

import numpy as np

from partiscore._inputs.containers import FOR_MEMBERS, Shape, is_array, to_host
from partiscore._inputs.forms import Array, as_objects, is_missing
from partiscore._inputs.groups import Groups, attribute
from partiscore._support.kinds import is_dask_column, is_igraph, is_stored_array
from partiscore._support.warn import PendingWarnings

_LEAST_ROWS = 8
"""Anything smaller could be a toy image."""
_LEAST_MEASUREMENTS = 10
_SAMPLED_LABELS = 256
_SAMPLED_ROWS = 64
_SAMPLED_MEMBERS = 10_000
_SHORT_AXIS = 4
_LEAST_COMPARED_ROWS = 16
_COMPARED_ROWS = 1024
_ITEMS_PER_RUN = 8
"""An image is seldom this many times as wide as it is high."""
_LEAST_PIXELS = 64
"""In anything smaller, a single object is no sign of a binary mask."""
_BINARY = (1, 255)


def looks_like_members(source: object, may_repeat_within: bool = False) -> bool:
    """Whether these are nested lists or tuples in which no value repeats."""
    rows = source.values() if isinstance(source, Mapping) else source
    if not isinstance(source, (list, tuple, Mapping)) or not source:
        return False
    try:
        members = list(itertools.islice(_flatten(rows, may_repeat_within), _SAMPLED_MEMBERS))
        return None not in members and len(set(members)) == len(members) > 0
    except (TypeError, ValueError):
        return False


def _flatten(rows: Any, is_distinct: bool) -> Iterator[Any]:
    for row in rows:
        if isinstance(row, np.ndarray) and row.ndim == 1:
            row = row[:_SAMPLED_MEMBERS].tolist()
        if not isinstance(row, (list, tuple)):
            yield None
            return
        yield from dict.fromkeys(row) if is_distinct else row


def of_sources(
    sources: Mapping[str, Any], shapes: Mapping[str, Shape], are_runs: bool = False
) -> PendingWarnings:
    """Warnings about sources of labels, given the shapes of those that pair by position."""
    raised = {}
    if len(sources) > 1 and all(map(looks_like_members, sources.values())):
        raised["members"] = (
            f"{' and '.join(sources)} are nested lists in which no value repeats, and are scored "
            f"as one label for each entry; {FOR_MEMBERS}"
        )
        return PendingWarnings(raised)
    for name, source in sources.items():
        if len(shape := shapes.get(name, ())) > 1 and (found := _of_axes(source, shape, are_runs)):
            raised[f"shape of {name}"] = f"{name} looks like {found}"
    return PendingWarnings(raised)


def _of_axes(source: Any, shape: Shape, is_run: bool) -> str | None:
    """What an array is if one of its axes does not run over items, and the way out."""
    if _is_colour(source, shape):
        return (
            "a colour image, and each channel is scored as an item; give one id a pixel, such as "
            "image[..., :3].astype(int) @ [65536, 256, 1]"
        )
    if (axis := _class_axis(source, shape)) is not None:
        return (
            "one-hot or soft assignments, and each entry is scored as an item; take "
            f"argmax(axis={axis}) for one label an item, or use compare_memberships"
        )
    if (axis := mixed_axis(source, shape)) is not None:
        return (
            "different things side by side (ids and labels, channels, or a linkage), and each "
            f"entry is scored as an item; pass only the labels, as in [{'..., ' * -axis}1], or "
            "give a linkage to compare_cuts"
        )
    is_listed = is_run or isinstance(source, (list, tuple))
    if is_listed and len(shape) == 2 and 1 < shape[0] < shape[1] / _ITEMS_PER_RUN:
        return (
            f"{shape[0]} runs, and is scored as one run of all their entries; pass each run apart, "
            "or all of them to compare_many, or as a flat array if that is meant"
        )
    return None


def mixed_axis(source: Any, shape: Shape) -> int | None:
    """A short first or last axis whose slices differ in kind, as no slices of one image do."""
    for axis in (-1, 0) if isinstance(source, (np.ndarray, list, tuple)) else ():
        n_rows = math.prod(shape) // max(shape[axis], 1)
        if 2 <= shape[axis] <= _SHORT_AXIS and n_rows >= _LEAST_COMPARED_ROWS:
            array = (
                np.asarray(source) if isinstance(source, np.ndarray) else np.array(source, object)
            )
            rows = np.moveaxis(array, axis, -1)
            # In two dimensions the first rows do, and repeat their labels more often.
            spread = n_rows if len(shape) > 2 else min(n_rows, _COMPARED_ROWS)
            picked = np.linspace(0, spread - 1, min(n_rows, _COMPARED_ROWS)).astype(np.intp)
            slices = rows[np.unravel_index(picked, rows.shape[:-1])].T.tolist()
            slices = [[None if is_missing(x) else x for x in each] for each in slices]
            pairs = itertools.permutations(slices, 2)
            if any(_differ_in_kind(*pair, is_image=len(shape) > 2) for pair in pairs):
                return axis
    return None


def _differ_in_kind(first: list[Any], second: list[Any], is_image: bool) -> bool:
    if _are_fractions(first) and not any(map(_is_fraction, second)):
        return True
    size, own, other = len(first), len(set(first)), len(set(second))
    if own == size:
        is_unsorted = _is_sorted(first) and not _is_sorted(second)
        return is_unsorted or size - other >= max(size // 16, _LEAST_ROWS)
    # The second names the kinds of the first's objects.
    is_coarser = 1 < other < own <= size / 4 and len(set(zip(first, second, strict=True))) == own
    return is_coarser and (not is_image or all(map(_are_both_zero_or_not, first, second)))


def _are_both_zero_or_not(first: Any, second: Any) -> bool:
    return bool((first == 0) == (second == 0))


def _is_sorted(values: list[Any]) -> bool:
    return set(map(type, values)) <= {int, float} and sorted(values) in (values, values[::-1])


def _is_fraction(value: object) -> bool:
    return isinstance(value, (float, np.floating)) and bool(value % 1 > 0)


def _are_fractions(values: Sequence[Any]) -> bool:
    return 2 * sum(map(_is_fraction, values)) > len(values)


def _is_colour(source: Any, shape: Sequence[int]) -> bool:
    is_image = len(shape) > 2 and shape[-1] in (3, 4) and min(shape[-3:-1]) >= _LEAST_ROWS
    return is_image and str(getattr(source, "dtype", "")).endswith("uint8")


def _class_axis(source: Any, shape: Sequence[int]) -> int | None:
    """An axis along which the entries are shares that add up to 1."""
    if isinstance(source, list) and len(shape) == 2 and not is_array(source[0]):
        source = np.array(source[:: max(1, shape[0] // _SAMPLED_ROWS)], object)
        if not set(map(type, source.flat)) <= {bool, int, float}:
            return None
    elif not isinstance(source, np.ndarray) or source.dtype.kind not in "biuf":
        return None
    for axis in (-1, 0, 1) if len(shape) > 2 else (-1,):
        rows = np.moveaxis(np.asarray(source), axis, -1)
        count = rows.size // max(shape[axis], 1)
        if shape[axis] < 2 or count < _LEAST_ROWS:
            continue
        # One row clears nearly every real image, and may be long.
        if _are_shares(rows[(0,) * (rows.ndim - 1)][None]):
            picked = np.linspace(0, count - 1, min(count, _SAMPLED_ROWS)).astype(np.intp)
            sample = rows[np.unravel_index(picked, rows.shape[:-1])]
            if _are_shares(sample) and not _is_thin_line(sample.astype(float), shape):
                return axis
    return None


def _are_shares(rows: Array) -> bool:
    rows = rows.astype(float)
    return bool(((rows >= 0) & (rows <= 1)).all() and np.allclose(rows.sum(-1), 1, atol=1e-2))


def _is_thin_line(rows: Array, shape: Sequence[int]) -> bool:
    """A binary image can have one pixel in each row: along a column, or across a square."""
    is_hard = bool((rows % 1 == 0).all())
    return is_hard and (np.ptp(rows.argmax(-1)) == 0 or tuple(shape) == (shape[0], shape[0]))


def check_measurements(distinct: Array, n_items: float, name: str) -> PendingWarnings:
    """Notice labels that are floats, are not whole, and are mostly distinct."""
    if distinct.dtype.kind not in "fO" or 2 * distinct.size <= n_items:
        return PendingWarnings()
    sample = distinct[:: distinct.size // _SAMPLED_LABELS + 1].tolist()
    return of_fractions(distinct.size, distinct.size * _are_fractions(sample), n_items, name)


def of_fractions(n_labels: float, n_fractions: float, n_items: float, name: str) -> PendingWarnings:
    """The same, given how many distinct labels there are, and how many of them are not whole."""
    if 2 * n_labels <= max(n_items, _LEAST_MEASUREMENTS) or 2 * n_fractions <= n_labels:
        return PendingWarnings()
    return PendingWarnings({
        f"values of {name}": f"{name} looks like measurements or scores, and each distinct value "
        "is scored as a cluster; turn them into labels by binning, a threshold or argmax, or "
        "give a matrix of probabilities to compare_memberships"
    })  # fmt: skip


def of_vertices(sources: Mapping[str, Any], is_joined: bool) -> PendingWarnings:
    """igraph numbers vertices as it meets them, so their names may be other numbers."""
    names = {}
    for name, source in sources.items():
        graph: Any = None if type(source) is np.ndarray else attribute(source, "graph")
        if is_igraph(graph) and (keys := {"name", "_nx_name"} & {*graph.vs.attributes()}):
            names[name] = min(keys), graph.vs[min(keys)]
    for name, (key, own) in names.items():
        are_numbers = all(isinstance(x, Integral) for x in own) and own != list(range(len(own)))
        has_ids = is_joined and len(names) < len(sources)
        if (has_ids and are_numbers) or any(own != other for _, other in names.values()):
            return PendingWarnings({
                "vertices": f"{name} is read by the positions of its vertices, which are not their "
                f"names; pass [set(graph.vs[each][{key!r}]) for each in it] to go by name"
            })  # fmt: skip
    return PendingWarnings()


def of_cover(source: Any, groups: Groups) -> str | None:
    """What the groups of a cover are, if they do not hold ids, and the way out."""
    sizes, sample = groups.sizes, groups.ids[: _SAMPLED_ROWS * _SAMPLED_ROWS]
    sample = sample if isinstance(sample, list) else sample.tolist()
    is_matrix = sizes.size > 0 and sizes.min() == sizes.max()
    if set(map(type, sample)) != {int} and any(map(_is_fraction, sample)):
        return "soft memberships; use compare_memberships, or scipy.sparse.csr_array(matrix > 0.5)"
    if is_matrix and sizes[0] > 2 and all(np.isscalar(x) and x in (0, 1) for x in sample):
        return "a matrix of memberships; pass scipy.sparse.csr_array(matrix), with items as rows"
    if is_matrix and isinstance(source, np.ndarray) and mixed_axis(source, source.shape) == -1:
        return "rows of an id and its group; gather the ids of each group"
    # Real covers seldom have more groups than items.
    most_ids = sizes.size - 1 if groups.names else sizes.size // 4 * (sizes.size >= 2 * _LEAST_ROWS)
    with contextlib.suppress(TypeError):  # numbering the ids gives the clear error
        is_few = 0 < len(set(sample)) <= most_ids
        if is_few and len(set(groups.ids[: _LEAST_ROWS * sizes.size])) <= most_ids:
            return "the groups of each id; turn it round, so that it gives the ids of each group"
    return None


def of_objects(ids: Array, background: Sequence[Any], mask: Any, n_met: int) -> str | None:
    """What a mask is if its `ids` are not those of objects, and the way out.

    `n_met` is how many objects of the other side its objects meet.
    """
    sample = as_objects(ids[:_SAMPLED_LABELS]).tolist()
    texts = (str, bytes, PurePath)
    if (
        background
        and not any(isinstance(x, texts) for x in background)
        and sample
        and all(isinstance(x, texts) for x in sample)
    ):
        return (
            "text, and each string is an object; read the files into arrays, or name the background"
        )
    if any(map(_is_fraction, sample)):
        return (
            "probabilities or a blurred mask, and each value is an object; give each object an id"
        )
    if ids.dtype.kind in "if" and background and (ids < 0).any():
        return (
            f"it marks pixels with {ids.min()}, which is scored as an object; name that in "
            "background= or, for unlabelled truth in match_instances, in void="
        )
    if len(sample) == 1 and sample[0] in _BINARY and (n_met > 1 or _has_pieces(mask, sample[0])):
        return (
            "a binary mask, and is scored as one object; give each object an id, as "
            "scipy.ndimage.label does or, for a stack with a mask for each, as "
            "stack.any(0) * (stack.argmax(0) + 1) does"
        )
    return None


def _has_pieces(mask: Any, label: Any) -> bool:
    """Whether the pixels of a label surely fall into separate pieces."""
    if not is_in_memory(mask) or (image := to_host(mask)).ndim < 2 or image.size < _LEAST_PIXELS:
        return False
    inside = np.asarray(image == label)
    for stack in (inside, np.moveaxis(inside, -1, 0)) if inside.ndim > 2 else ():
        n_filled = np.count_nonzero(stack.any(tuple(range(1, stack.ndim))))
        if n_filled > 1 and not (stack[1:] & stack[:-1]).any():
            return True
    shadow = np.pad(inside.any(tuple(range(inside.ndim - 2))), 1)
    tall, wide = shadow[1:] | shadow[:-1], shadow[:, 1:] | shadow[:, :-1]
    corners, edges = (tall[:, 1:] | tall[:, :-1]).sum(), tall.sum() + wide.sum()
    # Euler's number is the pieces less the holes. Rings hide from it, but not from an empty line.
    n_bands = max(np.count_nonzero(np.diff(shadow.any(axis))) // 2 for axis in (0, 1))
    return bool(max(corners - edges + shadow.sum(), n_bands) > 1)


def is_in_memory(source: Any) -> bool:
    is_elsewhere = (
        is_stored_array(source) or is_dask_column(source) or isinstance(source, np.memmap)
    )
    return isinstance(source, list) or (is_array(source) and not is_elsewhere)
