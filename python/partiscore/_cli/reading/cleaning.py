"""Gives a column one type and one spelling for each label, a batch at a time."""

from __future__ import annotations

import re
import unicodedata
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from partiscore._cli.arguments import as_number
from partiscore._cli.messages import CommandError, shown
from partiscore._cli.reading.files import arrow
from partiscore._cli.reading.headings import as_compared

Role = Literal["truth", "label", "group", "weight", "id", "as written", "row name", "sign"]
"""A sign is a column that is read only to see whether two files pair by position."""

WHOLE = r"^-?\d+(\.0+)?$"
FRACTION = r"^[-+]?(\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?|\d+(\.0*)?[eE]-\d+)$"
_SAVED_BY_NUMPY = r"^-?\d\.\d{18}e[-+]\d\d$"
_ROUND_IN_R = r"^-?[1-9](\.\d{0,3}[1-9])?e\+(0[5-9]|1[0-4])$"
"""R writes 100000 as 1e+05, among numbers that it writes in full."""
_INTEGER = r"^(0|-?[1-9]\d{0,18})$"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_OPEN_QUOTE = r'^"|^[^"]*("[^"]*"[^"]*)*"$'
_FAULTS = {
    r"[\r\n]": "a line break; a quote may be stray, or follow a blank",
    _OPEN_QUOTE: "a quote left on it; a quote may be stray, or follow a blank",
    r"^\d[.,]\d{4,14}E\+(1[1-9]|[2-9]\d)$": "digits that a spreadsheet cut off; export it as text",
}
_MARKED_AS_TEXT = r"^'([=+@-])"
"""As this command, and others, write an id that a spreadsheet would take for a formula."""
_ZEROS = r"^(-?\d+)[.,]0+$"
_WEIGHT_FORMS = {
    "whole": r"^\d+$",
    "thousands": r"^[1-9]\d{0,2}\.\d{3}$",
    "padded": r"^[1-9]\d{0,2}\.\d\d0$",
    "fraction": r"^(0?|\d{4,})\.|\.(\d{0,2}|\d{4,})$|[eE]",
}


class NotAllWholeError(Exception):
    """Some labels were respelt as whole numbers, in a column that has other text too."""


@dataclass(eq=False)
class Column:
    """One column of a file in one role, and what its batches have shown so far."""

    number: int
    role: Role
    name: str
    path: str
    gaps: Sequence[str]
    is_text: bool
    """Whether its file is, so that a quote or a line break may be a fault of the file."""
    flagged: Sequence[str] = ()
    """The labels that a flag names."""
    is_whole: bool = True
    is_integer: bool = True
    """Whether all of it can be 64-bit integers."""
    has_fractions: bool = False
    was_respelt: bool = False
    is_boolean: bool = False
    first_gap: int | None = None
    like_flagged: set[str] = field(default_factory=set)
    """Its labels that equal a flagged one, but for letter case or zeros after a number."""
    weight_forms: dict[str, str] = field(default_factory=dict)
    """An example of each way in which its weights are written."""

    @property
    def key(self) -> str:
        """Its name in a query. No name that a user chose ever becomes SQL."""
        return f"{self.role[:2]}{self.number}"

    @property
    def title(self) -> str:
        return f"column {shown(self.name)} of {self.path}"

    def __str__(self) -> str:
        return self.title

    def clean(self, values: Any, n_before: int) -> Any:
        """Integers stay as they are, and labels of any other type become text."""
        types = arrow().types
        if self.role == "as written":
            return values.dictionary_decode() if types.is_dictionary(values.type) else values
        if types.is_dictionary(values.type) and not types.is_string(values.type.value_type):
            values = values.dictionary_decode()
        is_real = types.is_floating(values.type) and self.role in ("group", "weight")
        if types.is_integer(values.type) or is_real:
            cleaned = self._of_numbers(values)
        elif self.role in ("id", "weight", "row name", "sign"):
            cleaned = self._of_text(self._as_text(values), None, n_before)
        else:
            coded = values if types.is_dictionary(values.type) else self._coded(values)
            labels = self._of_text(text := self._as_text(coded.dictionary), coded.indices, n_before)
            if labels is not text:
                labels = labels.dictionary_encode()
                coded = arrow().DictionaryArray.from_arrays(
                    labels.indices.take(coded.indices), labels.dictionary
                )
            elif text is not coded.dictionary:
                coded = arrow().DictionaryArray.from_arrays(coded.indices, text)
            cleaned = coded.cast(arrow().dictionary("int32", "string"))
        if self.first_gap is None and cleaned.null_count:
            self.first_gap = n_before + cleaned.is_null().index(True).as_py() + 1
        return self._weights(cleaned, n_before) if self.role == "weight" else cleaned

    def _coded(self, values: Any) -> Any:
        is_plain = arrow().types.is_string(values.type) or values.type in ("float", "double")
        return (values if is_plain else self._as_text(values)).dictionary_encode()

    def _of_numbers(self, values: Any) -> Any:
        compute, is_real = arrow("compute"), arrow().types.is_floating(values.type)
        values = values.cast("double") if is_real else values
        self.is_integer &= not is_real and values.type != "uint64"
        is_gap = compute.is_nan(values) if is_real else None
        for gap in (x for x in map(as_number, self.gaps) if x is not None):
            is_this = compute.equal(values.cast("string"), str(int(gap) if gap % 1 == 0 else gap))
            is_gap = is_this if is_gap is None else compute.or_(is_gap, is_this)
        return values if is_gap is None else compute.if_else(is_gap, None, values)

    def _as_text(self, values: Any) -> Any:
        compute, kind = arrow("compute"), values.type
        self.is_boolean |= kind == "bool"
        if arrow().types.is_nested(kind) and self.role == "sign":
            return arrow().nulls(len(values), "string")
        if arrow().types.is_nested(kind):
            raise CommandError(f"{self.title} holds {kind}; give one plain label for each row")
        if arrow().types.is_floating(kind):
            values = values.cast("float") if kind == "halffloat" else values
            if self.role != "sign" and compute.any(compute.is_inf(values)).as_py():
                raise CommandError(f"{self.title} has an infinite label; make it finite, or empty")
            is_whole = compute.and_(
                compute.equal(values, compute.floor(values)),
                compute.less(compute.abs(values), 2.0**63),
            )
            whole = compute.if_else(is_whole, values, None).cast("int64", safe=False).cast("string")
            return compute.if_else(
                compute.is_nan(values), None, compute.coalesce(whole, values.cast("string"))
            )
        if "binary" in str(kind) or "uuid" in str(kind):
            return arrow().array(map(_of_bytes, values.to_pylist()), "string", size=len(values))
        return values if kind == "string" else values.cast("string")

    def _of_text(self, text: Any, codes: Any, n_before: int) -> Any:
        """`text` itself if it is clean. `codes` place it among the rows, if it is distinct."""
        compute = arrow("compute")

        def any_like(pattern: str) -> bool:
            return bool(compute.any(compute.match_substring_regex(text, pattern)).as_py())

        def all_like(pattern: str) -> bool:
            return compute.all(compute.match_substring_regex(text, pattern)).as_py() is not False

        are_integers = _are_integers(text)
        if not are_integers:
            if not compute.all(compute.string_is_ascii(text), min_count=0).as_py():
                text = arrow().array(
                    [x and unicodedata.normalize("NFKC", x) for x in text.to_pylist()], "string"
                )
            if any_like(r"^[ \t]|[ \t]$"):
                text = compute.utf8_trim(text, " \t")
            may_be_faulty = self.is_text and self.role not in ("sign", "weight")
            for pattern, fault in _FAULTS.items() if may_be_faulty else ():
                if (found := compute.match_substring_regex(text, pattern).index(True).as_py()) >= 0:
                    row = n_before + (found if codes is None else codes.index(found).as_py()) + 1
                    raise CommandError(
                        f"row {row:,} of {self.title} has {shown(text[found])}, with {fault}"
                    )
            if self.role == "id" and any_like(_MARKED_AS_TEXT):
                text = compute.replace_substring_regex(text, _MARKED_AS_TEXT, r"\1")
        gaps = [x for gap in map(as_compared, self.gaps) for x in (gap, f"{gap}.0")]
        if compute.any(is_gap := compute.is_in(text, arrow().array(["", *gaps]))).as_py():
            text = compute.if_else(is_gap, None, text)
        if not are_integers and self.role != "weight":
            if self.is_whole and all_like(_SAVED_BY_NUMPY) and text.null_count < len(text):
                text = self._as_text(text.cast("double"))
            if self.is_whole and any_like(_ROUND_IN_R):
                is_round = compute.match_substring_regex(text, _ROUND_IN_R)
                in_full = self._as_text(compute.if_else(is_round, text, None).cast("double"))
                text, self.was_respelt = compute.coalesce(in_full, text), True
            if self.is_whole and not all_like(WHOLE):
                self.is_whole = False
                if self.was_respelt:
                    raise NotAllWholeError
            if self.is_whole and any_like(r"\."):
                text, self.was_respelt = compute.replace_substring_regex(text, r"\.0+$", ""), True
            self.is_integer &= self.is_whole and _are_integers(text)
            self.has_fractions |= not self.is_whole and any_like(FRACTION)
        if self.role == "weight" and self.is_text and "fraction" not in self.weight_forms:
            for form, pattern in _WEIGHT_FORMS.items():
                if (found := compute.match_substring_regex(text, pattern).index(True).as_py()) >= 0:
                    self.weight_forms.setdefault(form, text[found].as_py())
        if self.flagged:
            folded = compute.replace_substring_regex(compute.utf8_lower(text), _ZEROS, r"\1")
            is_alike = compute.is_in(folded, arrow().array(map(_folded, self.flagged), "string"))
            self.like_flagged.update(text.filter(is_alike).to_pylist())
        return text

    def _weights(self, values: Any, n_before: int) -> Any:
        try:
            return values.cast("double")
        except arrow().ArrowInvalid:
            cells = enumerate(values.to_pylist(), n_before + 1)
            odd = ((row, x) for row, x in cells if x is not None and not _NUMBER.fullmatch(str(x)))
            row, cell = next(odd, (n_before + 1, "past 2**53"))
            raise CommandError(
                f"row {row:,} of {self.title} has the weight {shown(cell)}; write it as 1.5 is"
            ) from None

    def named_labels(self, flag: str) -> list[str]:
        """The labels that its flag names, as they are spelt once it is clean."""
        labels = []
        for label in self.flagged:
            if self.is_boolean:
                labels.append({"0": "false", "1": "true"}.get(label, label.lower()))
                continue
            label = label.partition(".")[0] if self.is_whole and re.match(WHOLE, label) else label
            alike = sorted(x for x in self.like_flagged if _folded(x) == _folded(label))
            if re.fullmatch(r"-\d+", _folded(label)):
                labels += alike  # "1.0" may be a subcluster of "1", but "-1.0" is none
            elif alike and label not in alike:
                raise CommandError(
                    f"{flag} {label!r} matches no label in {self.title}, which has "
                    f"{shown(alike[0])}; write it in just that way"
                )
            labels.append(label)
        return labels


def _folded(label: str) -> str:
    return re.sub(_ZEROS, r"\1", label.lower())


def _are_integers(text: Any) -> bool:
    """Whether they are all written as 64-bit integers are, which leaves nothing to clean."""
    compute = arrow("compute")
    if text.null_count < len(text) and not re.match(_INTEGER, text.drop_null()[0].as_py()):
        return False
    try:
        return (
            compute.all(compute.equal(text.cast("int64").cast("string"), text)).as_py() is not False
        )
    except arrow().ArrowInvalid:
        return False


def _of_bytes(value: bytes | uuid.UUID | None) -> str | None:
    if not isinstance(value, bytes):
        return None if value is None else str(value)
    # Every byte but a letter, a digit or a mark is spelt out, so no two values become one.
    return value.decode("latin-1").encode("unicode_escape").decode().replace(" ", "\\x20")
