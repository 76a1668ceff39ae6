"""References to items, by position or by id."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.columns import check_indexes
from partiscore._inputs.containers import check_shapes, not_flat, read, shape_of
from partiscore._inputs.contract import check_id_types
from partiscore._inputs.counts import read_scores
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.join import number_ids
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import WITHOUT_OPTIONS
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_series

Positions = NDArray[np.int64]


def read_pairs(
    left: Any, right: Any, scores: Any, is_by_position: bool = False
) -> tuple[dict[str, Any], Array | None]:
    """The two ends in memory, but not yet read, and the scores if there are any."""
    given = {"left": left, "right": right} | ({} if scores is None else {"scores": scores})
    if name := next((name for name, source in given.items() if isinstance(source, str)), None):
        way_out = f"data= holds only the items, so pass the column, as in pairs[{given[name]!r}]"
        raise InvalidParameterError.of(name, "is a name, not a value for each pair", way_out)
    ends = dict(computed(given))
    if not is_by_position:
        check_indexes(ends, WITHOUT_OPTIONS)
    strengths = None if scores is None else read_scores(ends["scores"], "scores")
    if all(map(shape_of, ends.values())):
        check_shapes({name: shape_of(source)[:1] for name, source in ends.items()})
    if strengths is not None and np.isnan(strengths.max(initial=0)):
        problem = f"is NaN or missing in row {np.isnan(strengths).argmax()}"
        raise ArgumentError.of("scores", problem, "leave that pair out")
    return {name: ends[name] for name in ("left", "right")}, strengths


def read_positions(source: Any, name: str, n_items: int, for_ids: str) -> Positions:
    labels, shape = read(source, name)
    if len(shape) != 1:
        raise not_flat(name, shape)
    dtype = getattr(source, "dtype", None)
    is_plain = (
        (type(source) is np.ndarray or is_series(source))
        and isinstance(dtype, np.dtype)
        and dtype.kind in "iu"
    )
    values, missing = (np.asarray(source), np.zeros(0, bool)) if is_plain else labels.per_item()
    if missing.any():
        raise ArgumentError.of(
            name, f"has no value in row {missing.argmax()}", "leave that pair out"
        )
    if values.dtype.kind == "O" and set(map(type, values)) == {int, float}:
        values = values.astype(np.float64)
    if values.size and values.dtype.kind not in "iuf":
        problem = f"must hold positions, but row 0 has {as_objects(values[:1])[0]!r}"
        raise ArgumentError.of(name, problem, f"for ids, {for_ids}")
    has_fractions = values.dtype.kind == "f" and (values != values.round()).any()
    if values.size and (has_fractions or values.min() < 0 or values.max() >= n_items):
        row = ((values < 0) | (values >= n_items) | (values != values.round())).argmax()
        problem = f"has {values[row]} in row {row}, which is no position among the {n_items} items"
        raise ArgumentError.of(name, problem, f"count from 0 or, for ids, {for_ids}")
    return np.require(values, np.int64, ["C_CONTIGUOUS", "ALIGNED"])


def check_positions(labels: Any, references: Sequence[Positions]) -> None:
    """Refuse positions that are all ids in the index of a Series too, but of other items."""
    if not is_series(labels) or labels.index.dtype.kind not in "iuf":
        return
    ids = np.asarray(labels.index)
    if (is_in_place := ids == np.arange(ids.size)).all():
        return
    is_id = np.zeros(ids.size, bool)
    is_id[ids[(ids >= 0) & (ids < ids.size)].astype(np.intp)] = True
    if all(is_id[x].all() for x in references) and not all(
        is_in_place[x].all() for x in references
    ):
        problem = "fit both as positions and as ids in the index of labels_true"
        raise ArgumentError.of("left and right", problem, "choose align='id' or align='position'")


def find_ids(
    ids: Any, name: str, references: Mapping[str, Any], places: Array, way_out: str
) -> list[Positions]:
    """The place of the item that each reference names, given the place of each of `ids`."""
    numbered = number_ids({name: ids, **references})
    place_of = np.full(numbered.n_ids, -1)
    place_of[numbered.codes[0]] = places
    if (is_repeat := place_of[numbered.codes[0]] != places).any():
        repeated = numbered.id_of(numbered.codes[0][is_repeat.argmax()])
        raise ArgumentError.of(name, f"has the repeated id {repeated!r}", "list each id once")
    found = [place_of[codes] for codes in numbered.codes[1:]]
    for own, codes, positions in zip(references, numbered.codes[1:], found, strict=True):
        if (positions < 0).any():
            row = int(positions.argmin())
            if numbered.codes[0].size and (positions < 0).all():
                examples = [numbered.id_of(x[0]) for x in (numbered.codes[0], codes)]
                check_id_types([name, own], examples)
            problem = f"has the id {numbered.id_of(codes[row])!r} in row {row}, which {name} lacks"
            raise ArgumentError.of(own, problem, way_out)
    return found
