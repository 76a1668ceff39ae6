"""Pictures of tables, of scores and of many clusterings. They need the extra `plot`.

Each takes `ax=`, and returns the axes that it drew on. A new figure is sized to its content.
"""

from partiscore._plots.curves import consensus, tradeoff
from partiscore._plots.flow import flow
from partiscore._plots.matrices import contingency, similarity
from partiscore._plots.objects import objects
from partiscore._plots.scores import scores
from partiscore._plots.stability import stability

__all__ = [
    "consensus",
    "contingency",
    "flow",
    "objects",
    "scores",
    "similarity",
    "stability",
    "tradeoff",
]

for _name in __all__:
    globals()[_name].__module__ = __name__


def __dir__() -> list[str]:
    return __all__
