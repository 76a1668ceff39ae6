"""Pictures of tables, of scores and of many clusterings. They need the extra `plot`.

Each takes `ax=`, and returns the axes that it drew on.
"""

from partiscore._plots.curves import consensus, scores, tradeoff
from partiscore._plots.flow import flow
from partiscore._plots.matrices import contingency, similarity

__all__ = ["consensus", "contingency", "flow", "scores", "similarity", "tradeoff"]

for _name in __all__:
    globals()[_name].__module__ = __name__


def __dir__() -> list[str]:
    return __all__
