"""What the socket returns. `cortex --json` prints these objects, and `Client` returns them.

Fields are only ever added. Times are ISO 8601 with the local offset.
"""

from typing import Literal, NotRequired, TypedDict

Layer = Literal["recall", "knowledge"]
Kind = Literal["memory", "document", "code"]
IndexState = Literal["starting", "fetching", "ready", "unavailable"]
SourceState = Literal["watching", "polling", "paused", "missing", "mined"]


class Progress(TypedDict):
    phase: str
    done: int
    total: int


class Drawer(TypedDict):
    id: str
    text: str
    source: str
    lines: list[int]
    heading: str
    wing: str
    room: str
    layer: Layer
    kind: Kind
    timestamp: str
    tags: list[str]
    importance: float
    pinned: bool
    stale: bool


class Hit(Drawer):
    score: float
    explain: NotRequired[dict[str, float]]


class SearchResult(TypedDict):
    results: list[Hit]
    mode: Literal["hybrid", "keyword"]
    tokens: int
    notices: list[str]


class DrawerDetail(Drawer):
    accesses: int
    accessed_at: str | None
    before: list[Drawer]
    after: list[Drawer]


class Listing(TypedDict):
    results: list[Drawer]
    total: int


class Added(TypedDict):
    id: str
    ids: list[str]
    wing: str
    room: str
    operation: str
    notices: list[str]


class Changed(TypedDict):
    summary: str
    drawers: int
    operation: str | None
    notices: list[str]


class Skipped(TypedDict):
    path: str
    reason: str


class MineResult(TypedDict):
    files: int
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


class Source(TypedDict):
    path: str
    watched: bool
    state: SourceState
    wings: list[str]
    layer: Layer
    files: int
    drawers: int
    skipped: int
    scanned_at: str | None


class Sources(TypedDict):
    sources: list[Source]


class Wing(TypedDict):
    name: str
    drawers: int
    rooms: int


class IndexStatus(TypedDict):
    state: IndexState
    since: str
    model: str
    problem: str | None
    worker_pid: int | None
    embedded: int


class Schedule(TypedDict):
    name: str
    cron: str
    last_run: str | None
    last_ok: bool | None
    next_run: str | None


class Identity(TypedDict):
    pid: int
    version: str
    home: str
    socket: str


class Status(Identity):
    started_at: str
    drawers: int
    pending: int
    pending_files: int
    pending_passages: int
    wings: list[Wing]
    sources: list[Source]
    paused: list[str]
    storage_bytes: int
    last_remine: str | None
    backups: int
    last_backup: str | None
    index: IndexStatus
    dmn: list[Schedule]
    notices: list[str]


class InitResult(MineResult):
    home: str
    index: IndexStatus


class Check(TypedDict):
    name: str
    ok: bool
    detail: str
    files: NotRequired[list[Skipped]]


class Health(TypedDict):
    ok: bool
    checks: list[Check]
    repaired: list[str]
    notices: list[str]


class Operation(TypedDict):
    id: str
    timestamp: str
    kind: str
    summary: str
    undoes: str | None
    undone: bool


class History(TypedDict):
    operations: list[Operation]


class Reloaded(TypedDict):
    config: str
    changed: list[str]


class Backup(TypedDict):
    id: str
    path: str
    timestamp: str
    trigger: str
    note: str | None
    base: str | None
    size_bytes: int


class Backups(TypedDict):
    backups: list[Backup]
    notices: list[str]


class BackupCheck(TypedDict):
    id: str
    ok: bool
    problem: str | None


class Verified(TypedDict):
    ok: bool
    backups: list[BackupCheck]


class Pruned(TypedDict):
    summary: str
    removed: list[str]
    kept: int


class RolledBack(TypedDict):
    summary: str
    restore_point: str
    timestamp: str
    removed: int | None
    restored: int
    changed: int | None
    lost_drawers: list[Drawer]
    lost_operations: list[Operation]
    backup: str | None
    set_aside: str | None
    notices: list[str]


class Exported(TypedDict):
    summary: str
    path: str
    drawers: int


class Imported(Changed):
    present: int
    left_out: int
    embedded: int
