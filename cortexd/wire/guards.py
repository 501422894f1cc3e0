"""Results of `guard`."""

from typing import TypedDict

from cortexd.wire.common import Changed


class Guard(TypedDict):
    id: str
    wing: str
    command: str
    reason: str
    created_at: str
    fired: int
    last_fired: str | None


class GuardChange(Changed, Guard):
    pass


class Guards(TypedDict):
    """`unchecked` counts the commands that ran without a check, in all projects."""

    results: list[Guard]
    unchecked: int
    notices: list[str]


class GuardCounts(TypedDict):
    active: int
    fired: int
    unchecked: int
