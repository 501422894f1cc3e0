"""Results of `project`, `conversation` and `evidence`."""

from typing import Literal, TypedDict

from cortexd.wire.common import Kind, Voice
from cortexd.wire.context import RecentConversation, ToldItem
from cortexd.wire.drawers import Node
from cortexd.wire.guards import Guard


class BriefingLine(TypedDict):
    """`line` is as it stands in the briefing."""

    id: str
    line: str
    tokens: int


class Briefing(TypedDict):
    text: str
    tokens: int
    lines: list[BriefingLine]


class ProjectRule(TypedDict):
    """A convention or a decision. `said` counts conversations. One with a `file` is loaded from there, and not told."""

    id: str
    kind: Kind
    text: str
    file: str | None
    everywhere: bool
    said: int
    told: int
    began: str | None
    stopped: bool


class ProjectPitfall(TypedDict):
    """An error with its best fix, which is `told` in briefings by `id`, and `offered` at a failure by `fix_id`."""

    id: str
    fix_id: str
    error: str
    fix: str
    file: str | None
    conversations: int
    worked: int
    tried: int
    told: int
    offered: int
    began: str | None
    stopped: bool


class RepeatWeek(TypedDict):
    """The week from the Monday `start`. A repeat counts once in a conversation, if an earlier one had the same."""

    start: str
    conversations: int
    failures: int
    corrections: int


class RuleStart(TypedDict):
    """When a rule first reached agents, and its repeats `before` and `since`. None are counted for a guard."""

    id: str
    kind: Literal["rule", "pitfall", "guard"]
    text: str
    date: str
    before: int
    since: int


class Repeats(TypedDict):
    weeks: list[RepeatWeek]
    starts: list[RuleStart]


class Project(TypedDict):
    """`totals` counts all `rules` and `pitfalls`, whatever the limit. `files` are those edited most often.

    A conversation without a handoff has an empty `id`.
    """

    wing: str
    folder: str | None
    briefing: Briefing
    rules: list[ProjectRule]
    pitfalls: list[ProjectPitfall]
    guards: list[Guard]
    totals: dict[str, int]
    conversations: list[RecentConversation]
    files: list[str]
    repeats: Repeats
    notices: list[str]


class StoredTurn(TypedDict):
    """`id` is its first drawer's, or null if the palace keeps only the sentence that it learned from."""

    id: str | None
    conversation: str | None
    speaker: Voice | None
    text: str
    timestamp: str


class Lesson(Node):
    """A memory or a fix that came of a conversation. It is not `new` if an earlier one had it.

    `stop` is the id that `dismiss` takes.
    """

    stop: str
    new: bool
    accepted: bool
    stopped: bool


class Conversation(TypedDict):
    """`turns` are a page of the `total`, from `offset`. `told` is oldest first, and `told_at` has for each of its items
    the number of turns before it.
    """

    id: str
    wing: str
    title: str
    started_at: str | None
    handoff: RecentConversation | None
    turns: list[StoredTurn]
    offset: int
    total: int
    told: list[ToldItem]
    told_at: list[int]
    learned: list[Lesson]


class Evidence(TypedDict):
    turns: dict[str, list[StoredTurn]]
