"""Reads masks, or a data set of them one image at a time, and checks that they hold objects."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._counting.labelled import LabelledTable
from partiscore._inputs.axis import Axis
from partiscore._inputs.containers import is_array, shape_of
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.forms import Array, as_objects, comparable
from partiscore._inputs.policy import as_labels
from partiscore._inputs.request import WITH_TABLE, Request
from partiscore._inputs.values import Mask, kind_of
from partiscore._objects.pieces import has_pieces
from partiscore._partiscore import Table
from partiscore._support.aliases import LabelOrList
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_series
from partiscore._support.options import BOOLEAN
from partiscore._support.progress import progress_bar
from partiscore._table.contingency import Contingency, labelled_of
from partiscore._table.layout import Layout

_TRUE = "labels_true"
_ADVICE = WITH_TABLE._replace(
    for_missing="give them the background's label or, if they are unknown and not background, "
    "score Contingency(labels_true, labels_pred, missing='drop')"
)
_END = object()


class MaskOptions(NamedTuple):
    function: str
    background: tuple[Any, ...]
    void: tuple[Any, ...]
    is_image: bool
    progress: bool | None

    @classmethod
    def of(
        cls,
        function: str,
        background: LabelOrList,
        void: LabelOrList,
        image: bool,
        progress: bool | None,
    ) -> MaskOptions:
        BOOLEAN.check(function, "image", image)
        labels = as_labels(background, function, "background"), as_labels(void, function, "void")
        return cls(function, *labels, image, progress)


class Image(NamedTuple):
    """A true mask against a predicted one, as a table without marked singletons."""

    table: Table
    axes: tuple[Axis, Axis]
    background: list[Mask]
    void: Mask

    @property
    def marked(self) -> tuple[Table, list[Mask], Mask]:
        """As the core takes it."""
        return self.table, self.background, self.void


@dataclass
class _Side:
    """What the images so far show of whether one side is a binary mask."""

    name: str
    only_id: Any = None
    has_several: bool = False
    has_pieces: bool = False
    is_table: bool = False

    def see(self, ids: Array, mask: Any) -> None:
        if self.has_several or not ids.size:
            return
        label, self.is_table = as_objects(ids[:1])[0], mask is None
        is_other = not self.is_table and self.only_id not in (None, label)
        self.only_id, self.has_several = label, ids.size > 1 or is_other
        if not (self.has_several or self.has_pieces):
            self.has_pieces = self.is_table or has_pieces(mask, label)

    def check(self) -> None:
        if self.has_several or not self.has_pieces:
            return
        seen = "in each table" if self.is_table else "in separate pieces"
        way_out = (
            "give each object an id, as scipy.ndimage.label does; if it is one object, pass "
            "image=True"
        )
        raise ArgumentError.of(
            self.name, f"has one id {seen}, as a binary mask has", way_out, "mask"
        )


def is_data_set(source: Any) -> bool:
    """Whether this holds several images or tables, and is no image itself."""
    if is_array(source) or isinstance(source, (str, bytes, Mapping)):
        return False
    if not isinstance(source, (list, tuple)):
        return isinstance(source, Iterable) and not isinstance(source, range)
    return bool(source) and (isinstance(source[0], Contingency) or len(shape_of(source[0])) > 1)


def read_images(
    true: Any,
    predictions: Mapping[str, Any],
    options: MaskOptions,
    in_order: bool = False,
    is_several: bool | None = None,
) -> Iterator[list[Image]]:
    """For each image, its table against each prediction. A prediction is None beside tables."""
    return map(itemgetter(1), read_entries(true, predictions, options, in_order, is_several))


def read_entries(
    true: Any,
    predictions: Mapping[str, Any],
    options: MaskOptions,
    in_order: bool = False,
    is_several: bool | None = None,
    more: Mapping[str, Any] = {},
) -> Iterator[tuple[Mapping[str, Any], list[Image]]]:
    """The same, after the image's entry of each source. `more` holds further sources."""
    sources = {_TRUE: true, **predictions, **more}
    sides = {name: _Side(name) for name in sources}
    is_several = is_data_set(true) if is_several is None else is_several
    total = len(true) if isinstance(true, Sized) and is_several else None
    done = 0
    with progress_bar(options.progress if is_several else False, total, "image") as report:
        for masks in in_step(sources) if is_several else [sources]:
            own = options._replace(progress=False) if is_several else options
            yield masks, [_image(masks, name, sides, own, in_order) for name in predictions]
            del masks  # before the next are read
            report(done := done + 1)
    if not done:
        raise ArgumentError.of(
            _TRUE, "holds no image or table", "a generator can be used only once"
        )
    for side in sides.values():
        side.check()


def in_step(sources: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The entry of each data set for one image after another. None stands for all images."""
    given = {name: source for name, source in sources.items() if source is not None}
    for name, source in given.items():
        if not isinstance(source, Iterable) or isinstance(source, (str, Mapping)):
            problem = f"must have an entry for each image of {_TRUE}"
            raise InvalidParameterError.of(name, problem, "pass a list")
    iterators = list(map(iter, given.values()))
    for done in itertools.count():
        entries = dict(zip(given, (next(each, _END) for each in iterators), strict=True))
        if ended := [name for name, entry in entries.items() if entry is _END]:
            if others := [name for name in entries if name not in ended]:
                problem = f"has {done:,} images, but {others[0]} has more"
                raise ArgumentError.of(ended[0], problem, "give each the same images, in one order")
            return
        yield dict.fromkeys(sources) | entries
        del entries


def _image(
    masks: Mapping[str, Any],
    name: str,
    sides: Mapping[str, _Side],
    options: MaskOptions,
    in_order: bool,
) -> Image:
    counted = _counted(masks[_TRUE], masks[name], name, options)
    table, axes = counted.table, counted.axes
    if not table.total:
        raise no_items_error()
    n_plain = [len(axis) - np.count_nonzero(axis.singletons) for axis in axes]
    if in_order or n_plain != list(map(len, axes)):
        layout = Layout(counted)
        table, axes = layout.table, layout.axes
    void = axes[0].is_among(options.void)
    background = [
        axes[0].is_among(options.background) & ~void,
        axes[1].is_among(options.background),
    ]
    no_objects = [background[0] | void, background[1]]
    if options.is_image:
        return Image(table, axes, background, void)
    if options.background and counted.dropped and not all(side.any() for side in no_objects):
        problem = "has lost its background, which shrinks the objects that reach into it"
        way_out = "count it without ignore_true or ignore_pred; if it had none, pass image=True"
        raise ArgumentError.of("this table", problem, way_out, "mask")
    for own, axis, marks, end in zip((_TRUE, name), axes, no_objects, n_plain, strict=True):
        # The singletons come last, and were asked for.
        ids = axis.values[:end][~(marks | axis.missing)[:end]]
        _check_ids(ids, own, options)
        sides[own].see(ids, None if masks[name] is None else masks[own])
    return Image(table, axes, background, void)


def _counted(true: Any, pred: Any, name: str, options: MaskOptions) -> LabelledTable:
    if isinstance(true, Contingency) != (pred is None):
        way_out = (
            "pass two masks, or two lists of them; or as labels_true alone, a Contingency or an "
            "iterable of them"
        )
        raise InvalidParameterError.of(f"{_TRUE} and {name}", "do not go together", way_out)
    if pred is None:
        return labelled_of(true)
    for own, source in ((_TRUE, true), (name, pred)):
        values = (
            source.values() if isinstance(source, Mapping) else source if is_series(source) else ()
        )
        if getattr(next(iter(values), None), "ndim", 0) > 1:
            way_out = "pass a data set as a list; only match_instances takes a dict of models"
            raise InvalidParameterError.of(own, "holds several masks under names", way_out)
    settings = {"image": options.is_image, "progress": options.progress}
    sources = {_TRUE: true, name: pred}
    return count(Request.of(sources, settings, options.function, _ADVICE, is_mask=True))


def _check_ids(ids: Array, name: str, options: MaskOptions) -> None:
    if ids.dtype.kind not in "biuf":
        kinds = {kind_of(type(label)) for label in as_objects(ids) if label is not None}
        if tuple in kinds:
            problem = "has tuples as ids, as a stacked table has, whose background is unknown"
            raise ArgumentError.of(name, problem, "pass the list of its parts")
        named = {kind_of(type(comparable(label))) for label in options.background}
        if named and kinds - named:
            problem = f"holds {as_objects(ids[:1])[0]!r}, which is no whole id"
            way_out = (
                "read the files into arrays, or name the label of the background in background="
            )
            raise InvalidParameterError.of(name, problem, way_out)
        ids = np.array([x for x in as_objects(ids) if isinstance(x, (int, float))], float)
    if ids.size and ids.min() < 0:
        way_out = "name it in background= or, for unlabelled truth, in void="
        raise ArgumentError.of(name, f"has the negative id {ids.min():.0f}", way_out, "mask")
