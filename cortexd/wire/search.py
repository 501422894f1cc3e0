"""Results of `search`."""

from typing import Literal, NotRequired, TypedDict

from cortexd.wire.drawers import Drawer, Related, Standing
from cortexd.wire.memories import Memory


class Hit(Drawer, Standing, Related):
    score: float
    explain: NotRequired[dict[str, float]]
    marks: NotRequired[list[list[int]]]
    memory: NotRequired[Memory]


class SearchResult(TypedDict):
    results: list[Hit]
    mode: Literal["hybrid", "keyword"]
    tokens: int
    notices: list[str]
