"""What the results that hold scores by name have in common."""

from __future__ import annotations

from typing import Any, NoReturn, TypeVar

from partiscore._measures.naming import ALIASES
from partiscore._support.spelling import suggestion

Value = TypeVar("Value")


class ByName(dict[str, Value]):
    """A dict, since data frames take no other mapping, that also knows the short names."""

    __slots__ = ()

    def __missing__(self, name: str) -> Value:
        if name not in self:
            hint = suggestion(name, [*self, *filter(self.__contains__, ALIASES)])
            raise KeyError(f"{name}{hint}" if hint else name)
        return self[ALIASES[name]]

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or super().__contains__(ALIASES.get(name, name))

    def __reduce__(self) -> tuple[Any, ...]:
        """A private class is stored as the dict that it is."""
        return dict, (dict(self),)

    def get(self, name: str, default: Any = None, /) -> Any:
        """Return the value of a key or a short name, or else the default."""
        return self[name] if name in self else default  # noqa: SIM401


class Scores(ByName[float]):
    """Scores that cannot be changed."""

    __slots__ = ()

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} is read-only; change a copy made by dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse
