"""Results of `history`, `backup` and `rollback`."""

from typing import TypedDict

from cortexd.wire.drawers import Drawer, LinkType, Node


class Operation(TypedDict):
    """`description` is the `summary` with names for its ids. An undo can still meet a later change in its way."""

    id: str
    timestamp: str
    kind: str
    summary: str
    description: str
    undoes: str | None
    undone: bool
    can_undo: bool


class History(TypedDict):
    operations: list[Operation]
    total: int


class LinkedNodes(TypedDict):
    origin: Node
    type: LinkType
    target: Node


class Touched(TypedDict):
    drawers: list[Node]
    links: list[LinkedNodes]
    left_out: int


class OperationDetail(Operation, Touched):
    pass


class Texts(TypedDict):
    texts: list[str]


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
