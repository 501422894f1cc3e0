"""Results of `search`."""

from typing import Literal, NotRequired, TypedDict

from cortexd.wire.drawers import Drawer, Related, Standing
from cortexd.wire.memories import Memory


class Hit(Drawer, Standing, Related):
    """`replies_to` is the end of the agent's turn before a short reply of the user's."""

    score: float
    replies_to: NotRequired[str]
    explain: NotRequired[dict[str, float]]
    marks: NotRequired[list[list[int]]]
    memory: NotRequired[Memory]


class SearchResult(TypedDict):
    results: list[Hit]
    mode: Literal["hybrid", "keyword"]
    tokens: int
    notices: list[str]
