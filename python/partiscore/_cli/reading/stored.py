"""Tables that are not text: Parquet, NumPy, AnnData and CD-HIT's clusters."""

from __future__ import annotations

import contextlib
import importlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from partiscore._cli.messages import CommandError, in_own_words
from partiscore._cli.reading.files import arrow, check_file, lines_of
from partiscore._cli.reading.headings import Batches, Headings, TableFile
from partiscore._inputs.contract import check_image, check_one_hot, slabs
from partiscore._inputs.order import natural_order
from partiscore._support.extras import require

_ROWS_AT_ONCE = 1 << 18
_FIRST_ROWS = 100
_MEMBER = re.compile(r"\d+\s+\d+(?:aa|nt), >(.*)\.\.\.(?: \*| at .*)?")


def open_parquet(path: str) -> TableFile:
    """One file, or a folder of parts, whose own folders may name columns, as in day=1."""
    parquet, root = arrow("parquet"), Path(path)
    parts = _parts_of(root) if root.is_dir() else [root]
    check_file(str(parts[0]))
    schema = parquet.read_schema(parts[0])
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    # pandas stores its index last, or as no more than the ends of a range.
    ranges = [each for each in indexes if isinstance(each, dict) and not root.is_dir()]
    index = [each for each in indexes if isinstance(each, str) and each in schema.names]
    keys = [key for key in _folder_keys(parts[0], root) if key not in schema.names]
    sources: list[Any] = [
        *ranges,
        *index,
        *(name for name in schema.names if name not in index),
        *keys,
    ]
    names = [str(x["name"] or "") if isinstance(x, dict) else x.strip() for x in sources]
    names = ["" if name == "__index_level_0__" else name for name in names]
    stored = set(schema.names)

    def read(columns: list[int], size: int = _ROWS_AT_ONCE) -> Batches:
        chosen, done = [sources[i] for i in columns], 0
        own = [each for each in chosen if isinstance(each, str) and each in stored]
        for part in parts:
            with parquet.ParquetFile(part, pre_buffer=False, buffer_size=1 << 20) as file:
                if lacking := set(own) - set(file.schema_arrow.names):
                    raise CommandError(f"{part} lacks the column {lacking.pop()!r}")
                for batch in file.iter_batches(size, columns=own):
                    found = dict(zip(batch.schema.names, batch.columns, strict=True))
                    found |= {
                        k: arrow().repeat(x, len(batch))
                        for k, x in _folder_keys(part, root).items()
                        if k in keys
                    }
                    rows, done = np.arange(done, done + len(batch)), done + len(batch)
                    yield [
                        arrow().array(x["start"] + x["step"] * rows)
                        if isinstance(x, dict)
                        else found[x]
                        for x in chosen
                    ]

    def first_rows() -> Iterator[tuple[int, list[Any]]]:
        kinds = {field.name: str(field.type) for field in schema}
        plain = [
            i for i, x in enumerate(sources) if re.match("u?int|.*string", kinds.get(str(x), ""))
        ]
        batch = next(read(plain, _FIRST_ROWS), []) if plain else []
        return ((i, column.to_pylist()) for i, column in zip(plain, batch, strict=False))

    partitions = {tuple(_folder_keys(part, root).values()) for part in parts}
    headings = Headings(path, names, range(len(ranges) + len(index)))
    return TableFile(headings, read, first_rows, is_ordered=len(partitions) == 1)


def _parts_of(folder: Path) -> list[Path]:
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq") and path.is_file()
        if not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    ]
    if not found:
        raise CommandError(f"{folder} is a folder, but holds no Parquet parts and is no .zarr")
    if (folder / "_delta_log").exists() or (folder / "metadata").is_dir():
        raise CommandError(f"{folder} is a Delta or Iceberg table, which keeps old rows; export it")
    return [found[i] for i in natural_order(np.array(list(map(str, found)), object))]


def _folder_keys(part: Path, root: Path) -> dict[str, str]:
    pairs = (name.partition("=") for name in part.relative_to(root).parts[:-1])
    return {
        key: "" if x == "__HIVE_DEFAULT_PARTITION__" else unquote(x)
        for key, mark, x in pairs
        if mark
    }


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
                yield number, column(number)[:_FIRST_ROWS].to_pylist()

    names = [index if key == "_index" else key for key in keys]
    return TableFile(Headings(path, names, [0]), read, first_rows)
