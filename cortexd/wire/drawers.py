"""Drawers, and what is known about them."""

from typing import Any, Literal, TypedDict

from cortexd.wire.common import Kind, Layer, Voice

LinkType = Literal[
    "depends_on",
    "contains",
    "implements",
    "blocked_by",
    "subtask_of",
    "relates_to",
    "supersedes",
    "about",
    "came_from",
    "changed",
]
FileState = Literal["same", "changed", "gone"]


class Drawer(TypedDict):
    """`commit` is the hash of a drawer of that kind."""

    id: str
    text: str
    source: str
    lines: list[int]
    page: int | None
    heading: str
    speaker: Voice | None
    conversation: str | None
    commit: str | None
    wing: str
    room: str
    layer: Layer
    kind: Kind
    timestamp: str
    tags: list[str]
    importance: float
    pinned: bool
    stale: bool


class NamedFile(TypedDict):
    path: str
    state: FileState


class Standing(TypedDict):
    """Whether a memory still holds. `cautions` says in words why not to rely on it."""

    status: str | None
    superseded_by: str | None
    successor_title: str | None
    files: list[NamedFile]
    cautions: list[str]


class Node(TypedDict):
    id: str
    kind: Kind
    title: str
    status: str | None
    wing: str
    conversation: str | None
    stale: bool
    superseded: bool


class Link(TypedDict):
    from_id: str
    type: LinkType
    to_id: str


class Edge(Link):
    """A link with its details. `strength` is null unless the DMN made the link."""

    strength: float | None
    metadata: dict[str, Any]


class Neighbour(Edge):
    other: Node


class Copy(TypedDict):
    id: str
    source: str
    lines: list[int]
    page: int | None
    heading: str
    timestamp: str


class Related(TypedDict):
    """A drawer's duplicates and links. `origins` is empty, or starts with this drawer; `copies` counts all."""

    copies: int
    origins: list[Copy]
    links: list[Neighbour]
    faded: bool


class DrawerDetail(Drawer, Standing, Related):
    """In a team, `read_only` says that the caller may not change it."""

    accesses: int
    accessed_at: str | None
    before: list[Drawer]
    after: list[Drawer]
    read_only: bool


class Listing(TypedDict):
    results: list[Drawer]
    total: int
