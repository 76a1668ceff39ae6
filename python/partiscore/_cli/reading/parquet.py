"""Tables in a Parquet file, or in a folder of parts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from partiscore._cli.messages import CommandError
from partiscore._cli.reading.files import arrow, check_file
from partiscore._cli.reading.headings import FIRST_ROWS, Batches, Headings, TableFile
from partiscore._inputs.order import natural_order

_ROWS_AT_ONCE = 1 << 18
_HIDDEN = (".", "_")


def open_parquet(path: str) -> TableFile:
    """One file, or a folder of parts, whose own folders may name columns, as in day=1."""
    parquet, root = arrow("parquet"), Path(path)
    parts = _checked_parts(root) if root.is_dir() else [root]
    check_file(str(parts[0]))
    schema = parquet.read_schema(parts[0])
    others = [each for each in map(parquet.read_schema, parts[1:]) if each != schema]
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
        kinds = {
            name: _one_type(
                [x.field(name) for x in (schema, *others) if x.get_field_index(name) >= 0]
            )
            for name in (own if others else ())
        }
        for part in parts:
            with parquet.ParquetFile(part, pre_buffer=False, buffer_size=1 << 20) as file:
                if lacking := set(own) - set(file.schema_arrow.names):
                    raise CommandError(f"{part} lacks the column {lacking.pop()!r}")
                for batch in file.iter_batches(size, columns=own):
                    found = dict(zip(batch.schema.names, batch.columns, strict=True))
                    found |= {name: found[name].cast(kind) for name, kind in kinds.items()}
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
        batch = next(read(plain, FIRST_ROWS), []) if plain else []
        return ((i, column.to_pylist()) for i, column in zip(plain, batch, strict=False))

    partitions = {tuple(_folder_keys(part, root).values()) for part in parts}
    headings = Headings(path, names, range(len(ranges) + len(index)))
    return TableFile(headings, read, first_rows, is_ordered=len(partitions) == 1)


def parts_of(folder: Path) -> list[Path]:
    """Known by their first bytes too, since Hive gives them no suffix. Links are followed."""
    found: list[Path] = []
    seen: dict[Path, Path] = {}
    for place, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        paths = (Path(place, name) for name in names if not name.startswith(_HIDDEN))
        parts = list(filter(_is_parquet, paths))
        for path in (Path(place), *parts):
            if (other := seen.setdefault(path.resolve(), path)) != path:
                raise CommandError(f"{path} is {other} under another name; remove the link")
        found += parts
    return [found[i] for i in natural_order(np.array(list(map(str, found)), object))]


def _raise(error: OSError) -> None:
    raise error


def _is_parquet(path: Path) -> bool:
    if (is_named := path.suffix.lower() in (".parquet", ".pq")) or not path.is_file():
        return is_named
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _checked_parts(folder: Path) -> list[Path]:
    if not (found := parts_of(folder)):
        raise CommandError(f"{folder} is a folder, but holds no Parquet parts and is no .zarr")
    if (folder / "_delta_log").exists() or (folder / "metadata").is_dir():
        raise CommandError(f"{folder} is a Delta or Iceberg table, which keeps old rows; export it")
    return found


def _one_type(fields: list[Any]) -> Any:
    """That holds a column of every part. pandas makes floats of the integers beside a gap."""
    try:
        schemas = [arrow().schema([field]) for field in fields]
        return arrow().unify_schemas(schemas, promote_options="permissive")[0].type
    except (arrow().ArrowTypeError, arrow().ArrowInvalid):
        return arrow().string()


def _folder_keys(part: Path, root: Path) -> dict[str, str]:
    pairs = (name.partition("=") for name in part.relative_to(root).parts[:-1])
    return {
        key: "" if x == "__HIVE_DEFAULT_PARTITION__" else unquote(x)
        for key, mark, x in pairs
        if mark
    }
