"""Masks in TIFF, PNG, NIfTI and NumPy files, read as each file declares."""

from __future__ import annotations

import contextlib
import logging
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import numpy as np

from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.files import check_file
from partiscore._cli.reading.stored import load_array
from partiscore._inputs.forms import Array
from partiscore._support.extras import require
from partiscore._table.layout import physical_memory

FORMATS = "TIFF, PNG, NIfTI or .npy"
_SUFFIXES = (".tif", ".tiff", ".png", ".npy", ".nii", ".nii.gz")
_ORIENTATION = 274
"""The tag of TIFF and Exif. Each value means a swap of the axes or not, and then two steps."""
_TURNS = {
    2: (0, 1, -1),
    3: (0, -1, -1),
    4: (0, -1, 1),
    5: (1, 1, 1),
    6: (1, 1, -1),
    7: (1, -1, -1),
    8: (1, -1, 1),
}


class Mask(NamedTuple):
    """Its pixels are expanded only on demand."""

    path: str
    n_bytes: int
    load: Callable[[], Array]
    axes: str = ""
    """Those that the file names, as they are once loaded. Time comes first."""
    grid: Any = None
    """Where its voxels lie in space."""


def suffix_of(name: str) -> str:
    return next((suffix for suffix in _SUFFIXES if name.lower().endswith(suffix)), "")


def read_masks(paths: Sequence[str]) -> tuple[list[Array], str]:
    """The pixels of a truth and its predictions, and the axes that any of them names."""
    with contextlib.ExitStack() as stack:
        first, *others = masks = [_open(path, stack) for path in paths]
        if (n_bytes := sum(mask.n_bytes for mask in masks)) > physical_memory():
            size = f"{n_bytes / 2**30:,.0f} GiB of pixels"
            raise CommandError(f"{' and '.join(paths)} declare {size}, more than memory holds")
        arrays = list(map(_pixels, masks))
    for other, pixels in zip(others, arrays[1:], strict=True):
        if (first.grid is None) != (other.grid is None):
            problem = f"only one of {first.path} and {other.path} says how it lies in space"
            raise CommandError(f"{problem}; save both as NIfTI, or neither")
        if pixels.shape != arrays[0].shape:
            shapes = f"{first.path} has shape {arrays[0].shape} and {other.path} {pixels.shape}"
            raise CommandError(f"{shapes}; they must be equal")
        if first.grid is not None and not np.allclose(first.grid, other.grid, 1e-4, 1e-3):
            problem = f"{first.path} and {other.path} lie on different grids in space"
            raise CommandError(f"{problem}; resample one, or save it with the other's affine")
    named = {mask.axes for mask in masks if set(mask.axes) & set("TZ")}
    if len(named) > 1:
        listed = " and ".join(f"{x.path} has the axes {x.axes}" for x in masks if x.axes in named)
        raise CommandError(f"{listed}; save them alike")
    return arrays, next(iter(named), "")


def _open(path: str, stack: contextlib.ExitStack) -> Mask:
    check_file(path)
    if not (suffix := suffix_of(path)):
        raise CommandError(f"{path} is not a {FORMATS} file; save the mask as one of those")
    with reading(path):
        if suffix == ".npy":
            return Mask(path, 0, lambda: load_array(path))
        if suffix.startswith(".nii"):
            return _open_nifti(path)
        return _open_png(path, stack) if suffix == ".png" else _open_tiff(path, stack)


def _pixels(mask: Mask) -> Array:
    with reading(mask.path):
        pixels = mask.load()
    kind = pixels.dtype.kind
    if kind not in "biuf" or (kind == "f" and not np.isfinite(pixels).all()):
        raise CommandError(f"{mask.path} holds something other than numbers; give each pixel an id")
    return pixels


def _colour_error(path: str) -> CommandError:
    return CommandError(f"{path} is a colour image, or has several channels; save one id a pixel")


def _as_shown(pixels: Array, palette: Any, orientation: int | None) -> Array:
    """A grey palette holds the ids. A coloured one only paints them."""
    if palette is not None and (palette == palette[:, :1]).all():
        greys, used = palette[:, 0], np.unique(pixels)
        if used[-1] < greys.size and np.unique(greys[used]).size == used.size:
            pixels = greys[pixels]
    is_swapped, down, right = _TURNS.get(orientation or 1, (0, 1, 1))
    return (pixels.swapaxes(-1, -2) if is_swapped else pixels)[..., ::down, ::right]


def _open_png(path: str, stack: contextlib.ExitStack) -> Mask:
    # Unlike `Image.open`, this has no limit of its own, which whole slides would pass.
    png = require("PIL.PngImagePlugin", "images", "reading PNG")
    image = stack.enter_context(png.PngImageFile(path))
    if len(image.getbands()) > 1:
        raise _colour_error(path)
    if getattr(image, "n_frames", 1) > 1:
        raise CommandError(f"{path} is an animation; save the volume as TIFF")

    def load() -> Array:
        palette = np.reshape(image.getpalette(), (-1, 3)) if image.mode == "P" else None
        return _as_shown(np.asarray(image), palette, image.getexif().get(_ORIENTATION))

    return Mask(path, image.width * image.height * 4, load)


def _open_tiff(path: str, stack: contextlib.ExitStack) -> Mask:
    with _refusing_damage(path):
        file = stack.enter_context(require("tifffile", "images", "reading TIFF").TiffFile(path))
        first, *others = series = file.series
    if others and {(each.axes, each.shape) for each in series} != {("YX", first.shape)}:
        raise CommandError(f"{path} holds {len(series)} different images; save one in each file")
    if "C" in first.axes:
        problem = f"declares the axes {first.axes}, of which C is several channels"
        raise CommandError(
            f"{path} {problem}; save one, or if they are planes, declare the axes ZYX"
        )
    if "S" in first.axes:
        raise _colour_error(path)
    for name in {getattr(each.keyframe.compression, "name", "") for each in series}:
        if "JP" in name or name.startswith("WEBP"):
            problem = f"has {name} compression, which can be lossy and then invents ids"
            raise CommandError(f"{path} {problem}; save the original mask with zlib or LZW")
    page, axes = first.keyframe, "ZYX" if others else first.axes
    order = sorted(range(len(axes)), key=lambda i: {"T": 0, "Z": 2, "Y": 3, "X": 4}.get(axes[i], 1))

    def load() -> Array:
        with _refusing_damage(path):
            pixels = np.stack([each.asarray() for each in series]) if others else first.asarray()
        # ImageJ's tables of colours are only for show.
        palette = None if page.colormap is None or file.is_imagej else page.colormap.T >> 8
        return _as_shown(pixels, palette, page.tags.valueof(_ORIENTATION)).transpose(order)

    n_bytes = sum(math.prod(each.shape) * each.dtype.itemsize for each in series)
    return Mask(path, n_bytes, load, "".join(axes[i] for i in order))


@contextlib.contextmanager
def _refusing_damage(path: str) -> Iterator[None]:
    """tifffile reads on past a damaged or missing plane, and only logs that."""
    logger, log = logging.getLogger("tifffile"), BufferingHandler(sys.maxsize)
    logger.addHandler(log)
    try:
        yield
    finally:
        logger.removeHandler(log)
    for each in log.buffer:
        fault = each.getMessage()
        if each.levelno >= logging.ERROR or any(x in fault for x in ("missing", "series")):
            raise CommandError(f"{path} is damaged, cut short or lacks planes: {fault}")


def _open_nifti(path: str) -> Mask:
    nibabel = require("nibabel", "images", "reading NIfTI")
    image = nibabel.load(path)
    if math.prod(image.shape[4:]) > 1 or image.get_data_dtype().names:
        raise _colour_error(path)
    shape = (*image.shape, 1, 1, 1)[:4]
    turn = nibabel.io_orientation(image.affine)
    grid = image.affine @ nibabel.orientations.inv_ornt_aff(turn, shape[:3])

    def load() -> Array:
        voxels = nibabel.apply_orientation(np.asarray(image.dataobj).reshape(shape), turn).T
        return np.asarray(voxels if shape[3] > 1 else voxels[0])

    n_bytes = math.prod(shape) * image.get_data_dtype().itemsize
    return Mask(path, n_bytes, load, "TZYX" if shape[3] > 1 else "ZYX", grid)
