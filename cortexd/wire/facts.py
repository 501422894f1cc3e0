"""Results of `kg`."""

from typing import Literal, TypedDict

from cortexd.wire.memories import Written


class Fact(TypedDict):
    id: str
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    learned_at: str
    invalidated_at: str | None
    current: bool
    wing: str


class Facts(TypedDict):
    facts: list[Fact]
    notices: list[str]


class Timeline(Facts):
    total: int


class Conflict(Fact):
    command: str


class FactsWritten(Written):
    facts: list[Fact]
    conflicts: list[Conflict]


class FactChange(TypedDict):
    timestamp: str
    change: Literal["began", "ended"]
    fact: Fact


class FactChanges(Facts):
    changes: list[FactChange]


class FactCounts(TypedDict):
    active: int
    expired: int
    upcoming: int
