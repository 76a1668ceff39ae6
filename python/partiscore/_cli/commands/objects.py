"""`partiscore objects`: `match_instances` and `object_matches`, on masks or folders of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, counted, in_own_words, say
from partiscore._cli.output import write_board
from partiscore._cli.reading.folders import pair_files
from partiscore._cli.reading.masks import read_masks
from partiscore._cli.report import picture, start_report, table, text, write_page
from partiscore._inputs.forms import Array
from partiscore._measures.naming import names_among
from partiscore._objects.scores import DETECTIONS, OBJECT_MEASURES
from partiscore._results.scoreboard import key_columns, scores_of, stacked
from partiscore._support.progress import progress_bar

_WORST_IMAGES = 3


class _DataSet:
    """Each use reads the files anew, so that only one image is ever in memory."""

    def __init__(self, arguments: Arguments) -> None:
        self.files, self.n_dropped = pair_files(arguments.files, arguments.missing == "drop")
        self.places: list[tuple[Sequence[str], int | None]] = []
        """The files and the frame of each image."""
        self.shapes: set[tuple[int, ...]] = set()
        self.options: dict[str, Any] = {
            name: [x for x in getattr(arguments, name) if x is not None]
            for name in ("background", "void")
        }
        self._first = [read_masks(self.files[0])]
        pixels, axes = self._first[0]
        # A short axis is refused unless the file says that it is depth.
        is_thin = "Z" in axes and any(1 < length <= 4 for length in pixels[0].shape[-3:])
        self.options["image"] = arguments.image or is_thin

    def sides(self) -> list[Iterator[Array]]:
        """The truths, and the masks of each prediction. They must be taken in step."""
        latest: list[Array] = []

        def truths() -> Iterator[Array]:
            for latest[:] in self._images():
                yield latest[0]
                latest.clear()

        def predictions(number: int) -> Iterator[Array]:
            while latest:
                yield latest[number]

        return [truths(), *map(predictions, range(1, len(self.files[0])))]

    def _images(self) -> Iterator[list[Array]]:
        self.places = []
        with progress_bar(None, len(self.files), "file") as show:
            for done, paths in enumerate(self.files):
                show(done)
                arrays, axes = self._first.pop() if self._first else read_masks(paths)
                for frame in range(len(arrays[0])) if axes.startswith("T") else [None]:
                    self.places.append((paths, frame))
                    self.shapes.add(arrays[0].shape[frame is not None :])
                    yield arrays if frame is None else [each[frame] for each in arrays]
                del arrays

    def names(self) -> Array:
        named = [
            Path(paths[0]).name + ("" if t is None else f", frame {t}") for paths, t in self.places
        ]
        return np.array(named, object)


def run(arguments: Arguments) -> Outcome:
    if len(set(arguments.files[1:])) < max(len(arguments.files) - 1, 1):
        raise CommandError("give the true masks, and then each prediction once")
    with in_own_words():
        names = DETECTIONS
        if arguments.measures:
            names = names_among(arguments.named_measures, OBJECT_MEASURES, "partiscore")
    with in_own_words({"measures": "--require"}):
        gated = [names_among(x.name, OBJECT_MEASURES, "partiscore")[0] for x in arguments.require]
    start_report(arguments)
    masks, names = _DataSet(arguments), list(dict.fromkeys([*names, *gated]))
    board = _score(masks, names, arguments, arguments.by_image or arguments.across_groups)
    shown = _with_names(board, masks)
    failures = [
        x
        for test, key in zip(arguments.require, gated, strict=True)
        for x in test.failures(shown, key)
    ]
    shapes = [" x ".join(map(str, shape)) for shape in sorted(masks.shapes)]
    sizes = " to ".join(dict.fromkeys([shapes[0], shapes[-1]]))
    what_was_read = f"read {counted(len(masks.places), 'image')} of {sizes} pixels"
    if Path(arguments.files[0]).is_dir():
        what_was_read += f", pairing {' with '.join(masks.files[0])} and so on"
    if masks.n_dropped:
        what_was_read += f"; {counted(masks.n_dropped, 'predicted file')} without a truth left out"
    if arguments.write_true or arguments.write_pred:
        _write_objects(masks, arguments)
    if arguments.report is not None:
        _write_report(masks, names, arguments, board, what_was_read)
    if arguments.across_groups:
        with in_own_words():
            shown = board.across_groups(_ranked_by(board))
    say(what_was_read)
    return Outcome(shown, failures)


def _titles(arguments: Arguments) -> dict[str, str]:
    true, *others = arguments.files
    return {
        "labels_true": true,
        "labels_pred": others[0],
        **{f"labels_pred[{x!r}]": x for x in others},
    }


def _score(
    masks: _DataSet, names: list[str], arguments: Arguments, by_image: bool
) -> ps.Scoreboard:
    truths, *others = masks.sides()
    pred: Any = dict(zip(arguments.files[1:], others, strict=True)) if others[1:] else others[0]
    with in_own_words(_titles(arguments)):
        return ps.match_instances(
            truths,
            pred,
            names,
            by_image=by_image,
            thresholds=arguments.thresholds,
            progress=False,
            **masks.options,
        )


def _ranked_by(board: ps.Scoreboard) -> list[str]:
    scores = scores_of(board)
    return [key for key in scores if not scores[key].is_detail] or list(scores)


def _with_names(board: ps.Scoreboard, masks: _DataSet) -> ps.Scoreboard:
    """With the name of each image in place of its number."""
    renamed = {key: "image" if key == "group" else key for key in board}
    columns = {
        new: masks.names()[board[old]] if new == "image" else board[old]
        for old, new in renamed.items()
    }
    return ps.Scoreboard(columns, scores_of(board), [renamed[x] for x in key_columns(board)], False)


def _first_threshold(arguments: Arguments) -> float:
    return (arguments.thresholds or [0.5])[0]


def _write_objects(masks: _DataSet, arguments: Arguments) -> None:
    found, predictions = [], arguments.files[1:]
    for number, name in enumerate(predictions, 1):
        sides, settings = masks.sides(), {"threshold": _first_threshold(arguments), **masks.options}
        with in_own_words({**_titles(arguments), "labels_pred": name}):
            found.append(ps.object_matches(sides[0], sides[number], progress=False, **settings))
    for boards, path in zip(
        zip(*found, strict=True), (arguments.write_true, arguments.write_pred), strict=True
    ):
        if path:
            board = stacked(boards, "prediction", predictions) if boards[1:] else boards[0]
            write_board(_with_names(board, masks), path)


def _write_report(
    masks: _DataSet,
    names: list[str],
    arguments: Arguments,
    board: ps.Scoreboard,
    what_was_read: str,
) -> None:
    is_apart = "group" in board
    other = _score(masks, names, arguments, not is_apart)
    pooled, apart = (other, board) if is_apart else (board, other)
    key, threshold = "f1" if "f1" in names else _ranked_by(board)[0], _first_threshold(arguments)
    sign = 1 if scores_of(board)[key].better == "lower" else -1
    rows = np.flatnonzero(pooled["threshold"] == threshold)
    rows = rows[np.argsort(sign * pooled[key][rows], kind="stable")]
    true, *predictions = arguments.files
    best = pooled["prediction"][rows[0]] if predictions[1:] else predictions[0]
    parts = [
        text("p", f"From {', '.join(arguments.files)}, partiscore {what_was_read}."),
        text("h2", f"The scores at an IoU of {threshold:g}, ranked by {key}"),
        text("p", "These pool the objects of all images."),
        table(pooled, rows),
    ]
    if len(masks.places) > 1 and not np.isnan(apart[key]).all():
        ranked = apart.across_groups(key)
        about = f"This is the mean {key} with every image alike, and its 95% confidence interval."
        parts += [text("p", about), table(ranked, ranked["threshold"] == threshold)]
    if rows.size < pooled[key].size:
        curves = picture(ps.plot.scores(pooled, key), f"{key} against the threshold")
        parts += [text("h2", "The scores at every threshold"), curves, table(pooled)]
    is_own = (apart["threshold"] == threshold) & (apart.get("prediction", best) == best)
    worst = apart["group"][is_own][np.argsort(-sign * apart[key][is_own], kind="stable")]
    parts.append(text("h2", f"The images on which {best} fared worst"))
    for image in worst[:_WORST_IMAGES]:
        own = (apart["threshold"] == threshold) & (apart["group"] == image)
        parts += [text("h3", masks.names()[image]), table(_with_names(apart, masks), own)]
        parts += _outlines(masks, image, predictions, threshold)
    write_page(
        str(arguments.report), f"{true} against {counted(len(predictions), 'prediction')}", parts
    )


def _outlines(masks: _DataSet, image: int, names: list[str], threshold: float) -> Iterator[str]:
    paths, frame = masks.places[image]
    true, *others = (np.squeeze(x if frame is None else x[frame]) for x in read_masks(paths)[0])
    if true.ndim != 2:
        yield text("p", "Only flat images are outlined; --write-true lists the errors of others.")
        return
    for name, pred in zip(names, others, strict=True):
        ax = ps.plot.objects(true, pred, threshold=threshold, **{**masks.options, "image": True})
        yield text("p", f"The objects of {name}:") + picture(
            ax, f"The outlines of {name}'s objects"
        )
