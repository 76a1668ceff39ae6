"""The known names that a pattern, or a misspelt name, stands for."""

from __future__ import annotations

import difflib
import fnmatch
from collections.abc import Iterable, Sequence

_LEAST_LIKENESS = 0.7
_ALMOST_EQUAL = 0.9


def matching(pattern: str, known: Sequence[str]) -> list[str]:
    """As in a shell, but brackets are first tried as themselves, since names often hold them."""
    for form in (pattern.replace("[", "[[]"), pattern):
        if found := [name for name in known if name and fnmatch.fnmatchcase(name, form)]:
            return found
    return []


def nearest(name: object, known: Iterable[str]) -> list[str]:
    """The known names that are closest, best first."""
    if not isinstance(name, str):
        return []
    by_folded = {each.casefold(): each for each in known}
    folded = name.casefold().replace("-", "_").replace(" ", "_")
    completions = sorted((each for each in by_folded if each.startswith(f"{folded}_")), key=len)
    # An ending that most names have says nothing of which one was meant.
    by_stem = {each.removesuffix("_score"): each for each in by_folded}
    stems = difflib.get_close_matches(
        folded.removesuffix("_score"), by_stem, cutoff=_LEAST_LIKENESS
    )
    close = completions + [by_stem[stem] for stem in stems]
    close += difflib.get_close_matches(folded, by_folded, cutoff=_ALMOST_EQUAL)
    close += [each for each in by_folded if folded.startswith(f"{each}_")]
    return [by_folded[each] for each in dict.fromkeys(close)][:3]


def suggestion(name: object, known: Iterable[str]) -> str:
    """The end of a message, or nothing if no known name is close."""
    close = nearest(name, known)
    return f"; did you mean {close[0]!r}?" if close else ""
