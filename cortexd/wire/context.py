"""Results of `context` and `hook`."""

from typing import Literal, NotRequired, TypedDict

from cortexd.wire.common import Kind

ContextGroup = Literal["conventions", "decisions", "pitfalls", "tasks", "diary", "relevant"]
Tone = Literal["frustrated", "urgent", "confused", "satisfied"]


class ContextItem(TypedDict):
    id: str
    group: ContextGroup
    kind: Kind
    text: str
    status: str | None
    source: str
    timestamp: str
    cautions: list[str]


class Context(TypedDict):
    text: str
    tokens: int
    wing: str
    tone: Tone | None
    items: list[ContextItem]
    left_out: int
    notices: list[str]


class Hooked(TypedDict):
    """With `deny`, the command must not run, and `text` is the reason."""

    text: str
    deny: NotRequired[bool]
