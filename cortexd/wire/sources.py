"""Results of `init`, `watch`, `mine` and `sources`."""

from typing import Literal, NotRequired, TypedDict

from cortexd.wire.common import Skipped, SourceLayer

IndexState = Literal["starting", "fetching", "ready", "unavailable"]
SourceState = Literal["watching", "polling", "paused", "missing", "mined"]


class IndexStatus(TypedDict):
    state: IndexState
    since: str
    model: str
    problem: str | None
    worker_pid: int | None
    url: str | None
    embedded: int


class Found(TypedDict):
    """What the mined conversations have taught, in all. `examples` are the rules that were said most often."""

    conversations: int
    rules: int
    candidates: int
    fixes: int
    examples: list[str]


class MineResult(TypedDict):
    """`found` is there if agents' transcripts brought something new."""

    files: int
    commits: int
    drawers: int
    embedded: int
    changed: int
    added: int
    removed: int
    forgotten: int
    skipped: list[Skipped]
    ignored: list[Skipped]
    wings: list[str]
    pending: int
    notices: list[str]
    found: NotRequired[Found]


class InitResult(MineResult):
    home: str
    index: IndexStatus


class Source(TypedDict):
    path: str
    watched: bool
    state: SourceState
    wings: list[str]
    layer: SourceLayer
    files: int
    drawers: int
    skipped: int
    scanned_at: str | None


class Sources(TypedDict):
    sources: list[Source]
