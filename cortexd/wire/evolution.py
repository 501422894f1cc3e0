"""Results of `evolve`, `fix` and `evolve-review`."""

from typing import Literal, TypedDict

from cortexd.wire.common import Changed

FixAuthor = Literal["person", "instructions", "agent", "unknown", "elsewhere"]
Outcome = Literal["passed", "failed", "unknown", "refused"]
PatternState = Literal["tracked", "ready", "promoted", "dismissed"]


class KnownFix(TypedDict):
    """`advice` is `fix` in terms of the command that failed. It `worked` so often, of the times that it was `tried`."""

    pattern: str
    fix: str
    advice: str
    cause: str | None
    count: int
    worked: int
    tried: int
    confidence: float
    error: str
    learned: bool
    wing: str


class Fixes(TypedDict):
    matches: list[KnownFix]
    notices: list[str]


class Observed(Fixes):
    learned: list[str]


class Pattern(TypedDict):
    """A recurring error, or a correction, whose `error` is what the user keeps saying. `rule` is as in its file."""

    pattern: str
    kind: Literal["error", "correction"]
    error: str
    command: str | None
    fix: str | None
    cause: str | None
    confidence: float | None
    count: int
    conversations: int
    flaky: int
    state: PatternState
    first_seen: str | None
    last_seen: str | None
    promoted_at: str | None
    promoted_to: str | None
    rule: str | None
    since_promotion: int | None
    files: list[str]
    wing: str
    project: str | None


class Evolved(Changed, Pattern):
    pass


class Review(TypedDict):
    patterns: list[Pattern]
    ready: list[Pattern]
    counts: dict[PatternState, int]
    promote_after: int
    notices: list[str]


class PatternCounts(TypedDict):
    tracked: int
    ready: int
    promoted: int
