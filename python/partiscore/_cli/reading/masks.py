"""Masks in TIFF, PNG and NumPy files, and the pairs of files in two folders."""

from __future__ import annotations

import logging
import math
import os
import re
import sys
from logging.handlers import BufferingHandler
from pathlib import Path

import numpy as np

from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.files import check_file
from partiscore._inputs.forms import Array
from partiscore._support.extras import require
from partiscore._table.layout import physical_memory

_SUFFIXES = (".tif", ".tiff", ".png", ".npy")


def read_mask(path: str) -> Array:
    check_file(path)
    if (suffix := Path(path).suffix.lower()) not in _SUFFIXES:
        raise CommandError(f"{path} is not a TIFF, PNG or .npy file; save the mask as one of those")
    with reading(path):
        if suffix == ".npy":
            return np.asarray(np.load(path, mmap_mode="r"))
        return _read_png(path) if suffix == ".png" else _read_tiff(path)


def _read_png(path: str) -> Array:
    # Unlike `Image.open`, this has no limit of its own, which whole slides would pass.
    with require("PIL.PngImagePlugin", "images", "reading PNG").PngImageFile(path) as image:
        _check(path, len(image.getbands()) > 1, image.width * image.height * 4)
        if getattr(image, "n_frames", 1) > 1:
            raise CommandError(f"{path} is an animation; save the volume as TIFF")
        return np.asarray(image)


def _read_tiff(path: str) -> Array:
    tifffile, log = require("tifffile", "images", "reading TIFF"), BufferingHandler(sys.maxsize)
    logging.getLogger("tifffile").addHandler(log)
    try:
        with tifffile.TiffFile(path) as file:
            if len(file.series) != 1:
                raise CommandError(f"{path} holds {len(file.series)} images; save one in each file")
            (series,) = file.series
            _check(
                path,
                not {"S", "C"}.isdisjoint(series.axes),
                math.prod(series.shape) * series.dtype.itemsize,
            )
            mask: Array = series.asarray()
    finally:
        logging.getLogger("tifffile").removeHandler(log)
    # It reads on past a damaged page, and only logs that.
    if faults := [each.getMessage() for each in log.buffer if each.levelno >= logging.ERROR]:
        raise CommandError(f"{path} is damaged or cut short: {faults[0]}")
    return mask


def _check(path: str, has_channels: bool, n_bytes: int) -> None:
    if has_channels:
        raise CommandError(
            f"{path} is a colour image, or has several channels; save the mask with one id a pixel"
        )
    if n_bytes > physical_memory():
        raise CommandError(
            f"{path} declares {n_bytes / 2**30:,.0f} GiB of pixels, more than memory holds"
        )


def pair_masks(true: str, pred: str) -> list[tuple[str, str]]:
    if not (Path(true).is_dir() or Path(pred).is_dir()):
        return [(true, pred)]
    sides = [_by_key(true), _by_key(pred)]
    for own, other, folder in zip(sides, sides[::-1], (pred, true), strict=True):
        if alone := [path for key, path in own.items() if key not in other]:
            raise CommandError(
                f"{alone[0]} has no partner in {folder} ({len(alone)} in all); files pair by name, "
                "less the start and the end that all in a folder share"
            )
    return [(path, sides[1][key]) for key, path in sorted(sides[0].items())]


def _by_key(folder: str) -> dict[str, str]:
    if not Path(folder).is_dir():
        raise CommandError(f"{folder} is not a folder; give two folders, or two files")
    with reading(folder):
        paths = [x for x in sorted(Path(folder).iterdir()) if x.suffix.lower() in _SUFFIXES]
    if not (paths := [path for path in paths if not path.name.startswith(".")]):
        raise CommandError(f"{folder} holds no TIFF, PNG or .npy file")
    keys = _without_shared_start([path.stem for path in paths])
    keys = [key[::-1] for key in _without_shared_start([key[::-1] for key in keys])]
    # Padded alike, numbers pair and sort by their value.
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), key) for key in keys]
    found: dict[str, str] = {}
    for key, path in zip(keys, map(str, paths), strict=True):
        if found.setdefault(key, path) != path:
            raise CommandError(f"{found[key]} and {path} have one name; keep one of them")
    return found


def _without_shared_start(names: list[str]) -> list[str]:
    shared = re.split(r"\d", os.path.commonprefix(names))[0]  # noqa: RUF071
    return [name[len(shared) :] for name in names]
