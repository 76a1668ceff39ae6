"""Tables in the formats of other programs: NumPy, AnnData and CD-HIT's clusters."""

from __future__ import annotations

import contextlib
import importlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from partiscore._cli.messages import CommandError, in_own_words
from partiscore._cli.reading.files import arrow, check_file, lines_of
from partiscore._cli.reading.headings import FIRST_ROWS, Batches, Headings, TableFile
from partiscore._inputs.contract import check_image, check_one_hot, slabs
from partiscore._support.extras import require

_MEMBER = re.compile(r"\d+\s+\d+(?:aa|nt), >(.*)\.\.\.(?: \*| at .*)?")


def load_array(path: str) -> Any:
    check_file(path)
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except ValueError as error:
        if "objects" not in str(error):
            raise
        way_out = "save the labels as a plain array"
        raise CommandError(
            f"{path} holds pickled objects, which are never opened; {way_out}"
        ) from None


def open_array(path: str, is_image: bool) -> TableFile:
    array = np.atleast_1d(load_array(path))
    if not is_image:
        with in_own_words({"array": path}):
            check_image(array, "array")
            check_one_hot(array, None, "array", is_mask=False)

    def read(columns: list[int]) -> Batches:
        for slab in slabs(array):
            flat = (
                slab.ravel()
                if slab.dtype.kind in "biuf"
                else slab.ravel().astype(str).astype(object)
            )
            yield [arrow().array(flat.astype(flat.dtype.newbyteorder("="), copy=False))]

    return TableFile(Headings(path, [Path(path).stem]), read, tuple, shape=array.shape)


def open_anndata(path: str) -> TableFile:
    anndata = require("anndata", "h5ad", "reading AnnData")
    if Path(path).is_dir():
        stored = require("zarr", "h5ad", "reading .zarr").open_group(path, mode="r")
    else:
        check_file(path)
        with contextlib.suppress(ImportError):
            importlib.import_module("hdf5plugin")  # which teaches HDF5 zstd
        stored = require("h5py", "h5ad", "reading .h5ad").File(path, "r")
    if "obs" not in stored:
        raise CommandError(f"{path} has no obs, so it is no AnnData file")
    obs = stored["obs"]
    if obs.attrs.get("encoding-version") == "0.2.0":
        # Column by column, so that one which cannot be read stops no other.
        keys = [obs.attrs["_index"], *obs.attrs["column-order"]]
        return _by_column(path, keys, lambda key: anndata.io.read_elem(obs[key]), "obs_names")
    frame = anndata.read_h5ad(path, backed="r").obs
    columns = {frame.index.name or "_index": frame.index, **dict(frame.items())}
    return _by_column(path, list(columns), columns.__getitem__, "obs_names")


def open_clstr(path: str, encoding: str) -> TableFile:
    columns: dict[str, list[str]] = {"id": [], "cluster": []}
    cluster = None
    for number, line in enumerate(map(str.strip, lines_of(path, encoding)), 1):
        if line.startswith(">Cluster "):
            cluster = line.split()[1]
        elif cluster is not None and (member := _MEMBER.fullmatch(line)):
            columns["id"].append(member[1])
            columns["cluster"].append(cluster)
        elif line:
            raise CommandError(f"{path}, line {number}: this is no cluster or member of CD-HIT's")
    return _by_column(path, list(columns), columns.__getitem__, "id")


def _by_column(path: str, keys: list[str], fetch: Callable[[str], Any], index: str) -> TableFile:
    """The first key is that of the index, which has the given name unless it has its own."""
    keys = list(dict.fromkeys(keys))

    def column(number: int) -> Any:
        try:
            return arrow().array(fetch(keys[number]), from_pandas=True)
        except Exception as error:
            way_out = "if it is compressed with zstd, install hdf5plugin"
            cause = f"{way_out} ({error})" if isinstance(error, OSError) else error
            raise CommandError(f"cannot read {keys[number]!r} in {path}: {cause}") from None

    def read(columns: list[int]) -> Batches:
        yield list(map(column, columns))

    def first_rows() -> Iterator[tuple[int, list[Any]]]:
        for number in range(len(keys)):
            with contextlib.suppress(CommandError):
                yield number, column(number)[:FIRST_ROWS].to_pylist()

    names = [index if key == "_index" else key for key in keys]
    return TableFile(Headings(path, names, [0]), read, first_rows)
