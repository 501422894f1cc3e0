"""Results of `ping`, `status`, `health` and `reload`."""

from typing import NotRequired, TypedDict

from cortexd.wire.common import Skipped
from cortexd.wire.dmn import Schedule
from cortexd.wire.evolution import PatternCounts
from cortexd.wire.facts import FactCounts
from cortexd.wire.guards import GuardCounts
from cortexd.wire.identity import Instructions
from cortexd.wire.sources import IndexStatus, Source
from cortexd.wire.team import Membership


class Wing(TypedDict):
    name: str
    drawers: int
    rooms: int


class Identity(TypedDict):
    """Which daemon answered. Only a team's daemon gives `team`. Over HTTP, `home` and `socket` are empty."""

    pid: int
    version: str
    home: str
    socket: str
    team: NotRequired[Membership]


class Status(Identity):
    started_at: str
    drawers: int
    facts: FactCounts
    patterns: PatternCounts
    guards: GuardCounts
    last_evolve: str | None
    identity: Instructions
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


class Check(TypedDict):
    name: str
    ok: bool
    detail: str
    files: NotRequired[list[Skipped]]
    last_heard: NotRequired[str | None]


class Health(TypedDict):
    ok: bool
    checks: list[Check]
    repaired: list[str]
    notices: list[str]


class Reloaded(TypedDict):
    config: str
    changed: list[str]
    notices: list[str]
