"""What every reader asks first: is this a file, of what kind, and is it whole?"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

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
LONGEST_LINE = 16 << 20
_BLOCK = 1 << 21
_LINE_END = re.compile(r"\r+\n|\r")


def arrow(module: str = "") -> Any:
    """PyArrow, or one of its modules."""
    return require(f"pyarrow.{module}".rstrip("."), "cli", "the partiscore command")


def check_file(path: str) -> None:
    if not Path(path).is_file():
        way_out = "; if it is a pipe, save what it gives" if Path(path).exists() else ""
        raise CommandError(f"{path} is not a file{way_out}")
    if not Path(path).stat().st_size:
        raise CommandError(f"{path} is empty: it has no rows")


def open_text(path: str, encoding: str, errors: str = "strict") -> TextIO:
    """Perhaps compressed. Another kind of file is refused, and line ends are left as they are."""
    check_file(path)
    compression = {".gz": "gzip", ".zst": "zstd"}.get(Path(path).suffix.lower())
    opened = arrow().input_stream(path, compression) if compression else io.FileIO(path)
    stream = io.BufferedReader(opened)
    for signatures, kind in _OTHER_KINDS.items():
        if stream.peek(16).startswith(signatures):
            stream.close()
            raise CommandError(f"{path} is not text, but {kind}")
    return io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, errors, "")


def whole_lines(path: str, encoding: str, size: int | None = None) -> Iterator[str]:
    """The text in blocks of whole lines, each of which ends in a plain line feed."""
    with open_text(path, encoding) as text:
        rest = ""
        # Reads grow with an unfinished line, since each of them copies and scans it.
        while more := text.read(max(size or _BLOCK, min(len(rest), _BLOCK))):
            block = rest + more
            # A carriage return at the very end may be the first of several.
            end = block.rfind("\n") + 1 or block.rstrip("\r").rfind("\r") + 1
            first_end = min(
                (i for mark in "\r\n" if (i := block.find(mark)) >= 0), default=len(block)
            )
            if first_end > LONGEST_LINE:
                raise CommandError(f"{path} has a line of more than 16 MB, so it is no table")
            if "\0" in more:
                raise UnicodeError
            if end:
                yield _LINE_END.sub("\n", block[:end]) if "\r" in block else block[:end]
            rest = block[end:]
        if rest:
            yield _LINE_END.sub("\n", f"{rest}\n")


def lines_of(path: str, encoding: str) -> Iterator[str]:
    return (line for block in whole_lines(path, encoding) for line in block[:-1].split("\n"))
