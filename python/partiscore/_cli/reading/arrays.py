"""NumPy and AnnData files, as the names of their columns, an Arrow table, and other facts."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from partiscore._cli.messages import CommandError, say_warning
from partiscore._inputs import lookalikes
from partiscore._support.extras import require

Stored = tuple[list[str], Any, dict[str, Any]]


def read_array(path: str) -> Stored:
    array = np.load(path, mmap_mode="r")
    flat = np.asarray(array).reshape(-1)
    if flat.dtype.kind == "f":
        flat = flat.astype(np.promote_types(flat.dtype, "f4"), copy=False)
    elif flat.dtype.kind not in "biu":
        flat = flat.astype(str).astype(object)
    if found := lookalikes.of_sources({path: array}, {path: array.shape}).messages():
        say_warning(found[0])
    column = np.require(flat, flat.dtype.newbyteorder("="), "C")
    return [Path(path).stem], _arrow().table({"c0": column}), {"shape": array.shape}


def read_obs(path: str) -> Stored:
    anndata, h5py = (require(name, "h5ad", "reading .h5ad") for name in ("anndata", "h5py"))
    with h5py.File(path, "r") as stored, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if "obs" not in stored:
            raise CommandError(f"{path} has no obs, so it is no AnnData file")
        obs = stored["obs"]
        if obs.attrs.get("encoding-version") == "0.2.0":
            # Column by column, so that one which cannot be read stops no other.
            keys = list(dict.fromkeys([obs.attrs["_index"], *obs.attrs["column-order"]]))
            return _table_of(keys, lambda key: anndata.io.read_elem(obs[key]))
        older = anndata.read_h5ad(path, backed="r")
        older.file.close()
    frame, index = older.obs, older.obs.index.name or "_index"
    keys = list(dict.fromkeys([index, *frame]))
    return _table_of(keys, lambda key: frame[key].array if key in frame else frame.index.to_numpy())


def _table_of(keys: list[str], read_column: Callable[[str], Any]) -> Stored:
    """The first key is that of the index."""
    columns, faults = {}, {}
    for number, key in enumerate(keys):
        try:
            column = _arrow().array(read_column(key), from_pandas=True)
            is_half = column.type == _arrow().float16()
            columns[number] = column.cast(_arrow().float32()) if is_half else column
        except Exception as error:
            if not number:
                raise
            columns[number], faults[number] = _arrow().nulls(len(columns[0])), str(error)
    names = ["obs_names" if key == "_index" else key for key in keys]
    return names, _arrow().table({f"c{i}": x for i, x in columns.items()}), {"faults": faults}


def _arrow() -> Any:
    return require("pyarrow", "cli", "the partiscore command")
