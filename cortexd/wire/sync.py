"""Results of the `sync` commands."""

from typing import TypedDict


class SyncMachine(TypedDict):
    """`last_heard` is when it wrote the newest file that has come. A machine with nothing new writes none."""

    id: str
    name: str
    is_this: bool
    last_heard: str
    has_newer_format: bool


class SyncStatus(TypedDict):
    """`folder` is null if this machine does not sync. `problem` says why the last round failed.

    `unsent` changes are not in the folder yet, and `waiting` ones need a file that has not come. `conflicts` are in
    `review`. `damaged` has the names of files, and `excluded` those of wings.
    """

    folder: str | None
    machines: list[SyncMachine]
    excluded: list[str]
    unsent: int
    waiting: int
    conflicts: int
    damaged: list[str]
    problem: str | None
    notices: list[str]


class Synced(SyncStatus):
    summary: str
    sent: int
    received: int


class SyncStarted(Synced):
    key: str
