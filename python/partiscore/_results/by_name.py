"""What the results that hold scores by name have in common."""

from __future__ import annotations

from typing import Any, NoReturn, TypeVar

from partiscore._measures.naming import ALIASES
from partiscore._support.display import Grid
from partiscore._support.spelling import suggestion

Value = TypeVar("Value")


def long_name(name: Any) -> Any:
    """Also of a column that belongs to a measure, such as "ari_std"."""
    if not isinstance(name, str):
        return name
    short, mark, end = name.partition("_")
    return (
        ALIASES[short] + mark + end
        if short in ALIASES and end in ("", "std", "low", "high")
        else name
    )


class ByName(dict[str, Value]):
    """A dict, since data frames take no other mapping, that also knows the short names."""

    __slots__ = ()

    def __missing__(self, name: str) -> Value:
        if name not in self:
            hint = suggestion(name, [*self, *filter(self.__contains__, ALIASES)])
            raise KeyError(f"{name}{hint}" if hint else name)
        return self[long_name(name)]

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or super().__contains__(long_name(name))

    def __reduce__(self) -> tuple[Any, ...]:
        """A private class is stored as the dict that it is."""
        return dict, (dict(self),)

    def get(self, name: str, default: Any = None, /) -> Any:
        """Return the value of a key or a short name, or else the default."""
        return self[name] if name in self else default  # noqa: SIM401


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
