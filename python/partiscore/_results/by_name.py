"""What the results that hold scores by name have in common."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NoReturn, TypeVar

from partiscore._measures.naming import ALIASES, find, folded
from partiscore._support.display import Grid
from partiscore._support.spelling import suggestion

Value = TypeVar("Value")

_SHORT_NAMES = {name: short for short, name in ALIASES.items()}


def key_for(name: object, keys: Collection[str]) -> str | None:
    """The key that a measure, or a column such as "ari_std", has under any of its names."""
    if isinstance(name, str) and name in keys:
        return name
    forms = [entry.name] if (entry := find(name)) else []
    if isinstance(name, str):
        stem, _, end = name.rpartition("_")
        forms += [f"{entry.name}_{end}", name] if (entry := find(stem)) else [name]
    by_folded = {folded(key): key for key in keys if isinstance(key, str)}
    for form in forms:
        if found := form if form in keys else by_folded.get(folded(form)):
            return found
    return None


def short_name(key: str) -> str:
    """Also of a column that belongs to a measure, such as its deviation."""
    name, _, end = key.rpartition("_")
    return f"{_SHORT_NAMES[name]}_{end}" if name in _SHORT_NAMES else _SHORT_NAMES.get(key, key)


class ByName(dict[str, Value]):
    """A dict, since data frames take no other mapping, that knows every name of a measure."""

    __slots__ = ()

    def __missing__(self, name: str) -> Value:
        if (key := key_for(name, self.keys())) is None:
            hint = suggestion(name, [*self, *filter(self.__contains__, ALIASES)])
            raise KeyError(f"{name}{hint}" if hint else name)
        return self[key]

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or key_for(name, self.keys()) is not None

    def get(self, name: str, default: Any = None, /) -> Any:
        """Return the value of a key or a short name, or else the default."""
        return self[name] if name in self else default  # noqa: SIM401


class Row(ByName[Any]):
    """One row of a scoreboard."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


# Pickles name it, so it has a path that never moves.
Row.__module__, Row.__qualname__ = "partiscore", "_Row"


class Shown(ByName[Value]):
    """A result that shows as a table, also where a notebook would print it as the dict it is."""

    __slots__ = ()

    def _grid(self) -> Grid:
        raise NotImplementedError

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return self._grid().html()


class Scores(Shown[float]):
    """Scores that cannot be changed."""

    __slots__ = ()

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} is read-only; change a copy made by dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse
