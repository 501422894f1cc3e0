"""Results of `context`, `hook`, `told` and `recent`."""

from typing import Literal, NotRequired, TypedDict

from cortexd.wire.common import Kind

AgentName = Literal["claude", "codex", "gemini", "cursor", "copilot", "opencode"]
ContextGroup = Literal["conventions", "decisions", "pitfalls", "tasks", "diary", "relevant"]
Tone = Literal["frustrated", "urgent", "confused", "satisfied"]


class ContextItem(TypedDict):
    id: str
    group: ContextGroup
    kind: Kind
    text: str
    status: str | None
    source: str
    timestamp: str
    cautions: list[str]


class Context(TypedDict):
    text: str
    tokens: int
    wing: str
    tone: Tone | None
    items: list[ContextItem]
    left_out: int
    notices: list[str]


class Hooked(TypedDict):
    """With `deny`, the command must not run, and `text` is the reason."""

    text: str
    deny: NotRequired[bool]


class ToldItem(TypedDict):
    """One thing that an agent was told unasked. `stop` is the command that stops it for good."""

    id: str
    kind: str
    text: str
    why: str
    tokens: int
    timestamp: str
    wing: str
    conversation: str
    pattern: str | None
    stop: str | None
    stopped: bool


class Told(TypedDict):
    results: list[ToldItem]
    total: int
    tokens: int
    notices: list[str]


class RecentConversation(TypedDict):
    """`id` is its diary entry's. `latest` is the last thing that was asked for, if that is not the goal."""

    id: str
    conversation: str
    wing: str
    timestamp: str
    running: bool
    goal: str
    latest: str
    outcome: str
    left: str
    files: list[str]


class Recent(TypedDict):
    results: list[RecentConversation]
    wing: str
    notices: list[str]
