"""Pairs the masks of several folders by their names."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.masks import FORMATS, suffix_of


def pair_files(paths: Sequence[str], may_lack_truth: bool) -> tuple[list[Sequence[str]], int]:
    """The files of each image, the truth first; and how many predicted files have no truth."""
    if not any(Path(path).is_dir() for path in paths):
        return [paths], 0
    truth, *others = sides = [_by_stem(folder) for folder in paths]
    if not all(truth.keys() <= other.keys() for other in others):
        sides = list(map(_without_shared_ends, sides))
    truth, *others = map(_by_number, sides)
    for folder, other in zip(paths[1:], others, strict=True):
        for own, partners, place in ((truth, other, folder), (other, truth, paths[0])):
            alone = [path for key, path in own.items() if key not in partners]
            if alone and (own is truth or not may_lack_truth):
                way_out = "" if own is truth else "; if only some have a truth, pass --missing drop"
                raise CommandError(
                    f"{alone[0]} has no partner in {place} ({len(alone)} in all); files pair as "
                    f"man_seg007.tif does with mask7.png{way_out}"
                )
    rows: list[Sequence[str]] = [[x[key] for x in (truth, *others)] for key in sorted(truth)]
    return rows, sum(len(other) - len(truth) for other in others)


def _by_stem(folder: str) -> dict[str, str]:
    if not Path(folder).is_dir():
        raise CommandError(f"{folder} is not a folder; give only folders, or only files")
    with reading(folder):
        paths = [
            x for x in sorted(Path(folder).iterdir()) if suffix_of(x.name) and x.name[0] != "."
        ]
    if not paths:
        raise CommandError(f"{folder} holds no {FORMATS} file")
    return _keyed([x.name[: -len(suffix_of(x.name))] for x in paths], list(map(str, paths)))


def _without_shared_ends(files: dict[str, str]) -> dict[str, str]:
    keys = list(files)
    for _ in ("start", "end"):
        shared = re.split(r"\d", os.path.commonprefix(keys))[0]  # noqa: RUF071
        keys = [key[len(shared) :][::-1] for key in keys]
    return _keyed(keys, list(files.values()))


def _by_number(files: dict[str, str]) -> dict[str, str]:
    """Padded alike, numbers pair and sort by their value."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), key) for key in files]
    return _keyed(keys, list(files.values()))


def _keyed(keys: Sequence[str], paths: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, path in zip(keys, paths, strict=True):
        if found.setdefault(key, path) != path:
            raise CommandError(f"{found[key]} and {path} have one name; keep one of them")
    return found
