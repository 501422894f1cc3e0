"""Results of `add`, `memory` and `diary`."""

from typing import Any, Literal, NotRequired, TypedDict

from cortexd.wire.common import Changed, MemoryKind, Speaker
from cortexd.wire.drawers import Edge, Neighbour, Node, Standing

Category = Literal["naming", "architecture", "testing", "style", "security", "documentation", "tooling", "other"]


class Added(TypedDict):
    id: str
    ids: list[str]
    wing: str
    room: str
    operation: str
    notices: list[str]


class Section(TypedDict):
    label: str
    body: str


class Origin(TypedDict):
    speaker: Speaker
    conversation: str | None
    passage: str


class Memory(Standing):
    """A typed memory or a note. Unless it is `titled`, its `title` is the start of its text."""

    id: str
    kind: MemoryKind
    title: str
    titled: bool
    content: str
    sections: list[Section]
    rationale: str | None
    category: Category | None
    wing: str
    room: str
    tags: list[str]
    timestamp: str
    updated_at: str
    importance: float
    pinned: bool
    stale: bool
    accesses: int
    accessed_at: str | None
    freshness: float
    mentions: int
    accepted: bool
    origin: Origin | None
    metadata: dict[str, Any]
    score: float | None


class MemoryDetail(Memory):
    links: list[Neighbour]
    read_only: bool
    notices: list[str]


class Memories(TypedDict):
    results: list[Memory]
    total: int
    notices: list[str]


class Written(Changed):
    id: str
    wing: str


class Linked(Changed):
    link: Edge


class Decayed(Changed):
    memories: list[Node]


class Children(TypedDict):
    results: list[Node]


class Graph(TypedDict):
    root: str | None
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool
    notices: list[str]


class Turn(TypedDict):
    speaker: Speaker
    text: str
    id: NotRequired[str]
    timestamp: NotRequired[str]


class Statement(TypedDict):
    id: str | None
    kind: MemoryKind
    title: str
    rationale: str | None
    category: Category | None
    speaker: Speaker
    accepted: bool
    outcome: Literal["added", "strengthened", "accepted", "known"]
    supersedes: list[str]


class Extracted(Changed):
    statements: list[Statement]
