"""What every reader asks first: is this a file, of what kind, and is it whole?"""

from __future__ import annotations

import gzip
import io
import sys
from pathlib import Path
from typing import IO, TextIO, cast

from partiscore._cli.messages import CommandError
from partiscore._support.extras import require

_OTHER_KINDS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or a zip archive; save its table as CSV",
    (b"ARROW1", b"FEA1"): "a Feather file; save it as Parquet or CSV",
    (b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\xff\xd8\xff"): (
        "an image; score masks with partiscore objects"
    ),
    (b"\x89HDF",): "an HDF5 file; if it is AnnData, end its name in .h5ad",
    (b"PAR1\x15",): "a Parquet file; end its name in .parquet",
    (b"\x93NUMPY",): "a NumPy array; end its name in .npy",
    (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"BZh91AY", b"\xfd7zXZ"): (
        "an archive; unpack it, or end its name in .gz or .zst if it is one of those"
    ),
}
_BYTES_AT_ONCE = 1 << 20


def check_file(path: str) -> None:
    if not Path(path).is_file():
        raise CommandError(f"{path} is not a file")
    if not Path(path).stat().st_size:
        raise CommandError(f"{path} is empty: it has no rows")


def compression_of(path: str) -> str:
    return {".gz": "gzip", ".zst": "zstd"}.get(Path(path).suffix.lower(), "none")


def open_bytes(path: str) -> IO[bytes]:
    if (compression := compression_of(path)) == "zstd":
        module = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
        return cast(IO[bytes], require(module, "cli", "reading .zst").open(path))
    return cast(IO[bytes], gzip.open(path)) if compression == "gzip" else open(path, "rb")


def check_text(path: str) -> None:
    """Refuse another kind of file, and an archive that is cut short, which DuckDB would not."""
    check_file(path)
    with open_bytes(path) as stream:
        start = stream.read(16)
        for signatures, kind in _OTHER_KINDS.items():
            if start.startswith(signatures):
                raise CommandError(f"{path} is not text, but {kind}")
        while compression_of(path) != "none" and stream.read(_BYTES_AT_ONCE):
            pass


def open_text(path: str, encoding: str, errors: str = "strict") -> TextIO:
    return io.TextIOWrapper(
        open_bytes(path), "utf-8-sig" if encoding == "utf-8" else encoding, errors
    )
