"""What the socket returns. `cortex --json` prints these objects, and `Client` returns them.

Fields are only ever added. Times are ISO 8601 with the local offset.
"""

from typing import Any, Literal, NotRequired, TypedDict

Reason = Literal[
    "invalid",
    "not_found",
    "ambiguous",
    "conflict",
    "too_large",
    "config",
    "newer_format",
    "damaged",
    "storage",
    "unavailable",
    "internal",
    "unauthorized",
    "forbidden",
]
SourceLayer = Literal["recall", "knowledge"]
Layer = Literal[SourceLayer, "evolution"]
MemoryKind = Literal["memory", "component", "task", "decision", "convention", "finding", "diary"]
Kind = Literal[MemoryKind, "fact", "document", "code", "conversation", "pattern"]
Category = Literal["naming", "architecture", "testing", "style", "security", "documentation", "tooling", "other"]
LinkType = Literal[
    "depends_on", "contains", "implements", "blocked_by", "subtask_of", "relates_to", "supersedes", "about"
]
Speaker = Literal["user", "agent"]
Voice = Literal[Speaker, "tool", "script", "pasted"]
FixAuthor = Literal["person", "instructions", "agent", "unknown", "elsewhere"]
Maker = Literal["cortexd", "mempalace"]
ContextGroup = Literal["conventions", "decisions", "tasks", "diary", "relevant"]
Tone = Literal["frustrated", "urgent", "confused", "satisfied"]
Outcome = Literal["passed", "failed", "unknown", "refused"]
PatternState = Literal["tracked", "ready", "promoted", "dismissed"]
ScheduleName = Literal["nightly", "weekly"]
OptionalJob = Literal["remine", "consolidate", "patterns", "connections", "prune", "audit", "decay", "health", "report"]
Job = Literal["backup", OptionalJob]
RunName = Literal[ScheduleName, Job]
Trigger = Literal["schedule", "manual"]
Difference = Literal["negation", "number", "name", "word"]
SectionName = Literal["promotions", "rules", "contradictions", "files", "decay", "health"]
FileState = Literal["same", "changed", "gone"]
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
    page: int | None
    heading: str
    speaker: Voice | None
    conversation: str | None
    wing: str
    room: str
    layer: Layer
    kind: Kind
    timestamp: str
    tags: list[str]
    importance: float
    pinned: bool
    stale: bool


class NamedFile(TypedDict):
    path: str
    state: FileState


class Standing(TypedDict):
    """What has become of a memory. `cautions` says in words why not to rely on it."""

    status: str | None
    superseded_by: str | None
    files: list[NamedFile]
    cautions: list[str]


class Node(TypedDict):
    id: str
    kind: Kind
    title: str
    status: str | None
    wing: str
    stale: bool


class Link(TypedDict):
    from_id: str
    type: LinkType
    to_id: str


class Edge(Link):
    """`strength` is null unless the DMN made the link."""

    strength: float | None
    metadata: dict[str, Any]


class Neighbour(Edge):
    other: Node


class Copy(TypedDict):
    id: str
    source: str
    lines: list[int]
    page: int | None
    heading: str
    timestamp: str


class Related(TypedDict):
    """`origins` is empty unless others are folded into it. It then starts with this drawer, and `copies` counts all."""

    copies: int
    origins: list[Copy]
    links: list[Neighbour]
    faded: bool


class Hit(Drawer, Standing, Related):
    score: float
    explain: NotRequired[dict[str, float]]
    marks: NotRequired[list[list[int]]]
    memory: NotRequired["Memory"]


class SearchResult(TypedDict):
    results: list[Hit]
    mode: Literal["hybrid", "keyword"]
    tokens: int
    notices: list[str]


class DrawerDetail(Drawer, Standing, Related):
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
    layer: SourceLayer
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
    url: str | None
    embedded: int


class Schedule(TypedDict):
    name: str
    cron: str
    last_run: str | None
    last_ok: bool | None
    next_run: str | None


class Membership(TypedDict):
    user: str
    admin: bool
    projects: list[str]


class Identity(TypedDict):
    """Only a team's daemon gives `team`. Over HTTP, `home` and `socket` are empty."""

    pid: int
    version: str
    home: str
    socket: str
    team: NotRequired[Membership]


class FactCounts(TypedDict):
    active: int
    expired: int
    upcoming: int


class PatternCounts(TypedDict):
    tracked: int
    ready: int
    promoted: int


class InstructionFile(TypedDict):
    path: str
    lines: int
    tokens: int
    imported_by: str | None


class Instructions(TypedDict):
    files: list[InstructionFile]
    lines: int
    tokens: int
    budget: int
    over_budget: bool
    notices: list[str]


class Status(Identity):
    started_at: str
    drawers: int
    facts: FactCounts
    patterns: PatternCounts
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
    total: int


class LinkedNodes(TypedDict):
    origin: Node
    type: LinkType
    target: Node


class OperationDetail(Operation):
    drawers: list[Node]
    links: list[LinkedNodes]
    left_out: int


class Reloaded(TypedDict):
    config: str
    changed: list[str]
    notices: list[str]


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


class Section(TypedDict):
    label: str
    body: str


class Origin(TypedDict):
    speaker: Speaker
    conversation: str | None
    passage: str


class Memory(Standing):
    """Unless it is `titled`, its `title` is the start of its text."""

    id: str
    kind: MemoryKind
    title: str
    titled: bool
    content: str
    sections: list[Section]
    rationale: str | None
    category: Category | None
    wing: str
    room: str
    tags: list[str]
    timestamp: str
    updated_at: str
    importance: float
    pinned: bool
    stale: bool
    accesses: int
    accessed_at: str | None
    freshness: float
    mentions: int
    accepted: bool
    origin: Origin | None
    metadata: dict[str, Any]
    score: float | None


class MemoryDetail(Memory):
    links: list[Neighbour]
    notices: list[str]


class Memories(TypedDict):
    results: list[Memory]
    total: int
    notices: list[str]


class Written(Changed):
    id: str
    wing: str


class Linked(Changed):
    link: Edge


class Decayed(Changed):
    memories: list[Node]


class Children(TypedDict):
    results: list[Node]


class Graph(TypedDict):
    root: str | None
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool
    notices: list[str]


class Turn(TypedDict):
    speaker: Speaker
    text: str
    id: NotRequired[str]
    timestamp: NotRequired[str]


class Statement(TypedDict):
    id: str | None
    kind: MemoryKind
    title: str
    rationale: str | None
    category: Category | None
    speaker: Speaker
    accepted: bool
    outcome: Literal["added", "strengthened", "accepted", "known"]
    supersedes: list[str]


class Extracted(Changed):
    statements: list[Statement]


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
    text: str


class KnownFix(TypedDict):
    pattern: str
    fix: str
    cause: str | None
    count: int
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
    """The `error` of a correction is what the user keeps saying."""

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


class RuleChange(Changed):
    rule: str
    file: str
    text: str
    diff: str


class Move(TypedDict):
    file: str
    heading: str
    layer: Layer
    ranges: list[list[int]]
    lines: int
    tokens: int
    fixes: int
    id: str | None


class Slimmed(Changed):
    moves: list[Move]
    lines_before: int
    lines_after: int
    tokens_before: int
    tokens_after: int
    applied: bool
    plan: str


class JobRun(TypedDict):
    """`examples` quotes some of what it did. Only `dmn_run` gives them, since the record keeps no memory text."""

    job: Job
    ok: bool
    summary: str
    changed: int
    operations: list[str]
    seconds: float
    examples: list[str]


class Run(TypedDict):
    """`finished_at` is null while it runs, and if it was cut short."""

    name: RunName
    trigger: Trigger
    started_at: str
    finished_at: str | None
    ok: bool
    jobs: list[JobRun]


class Runs(TypedDict):
    ok: bool
    dry_run: bool
    runs: list[Run]


class DmnStatus(TypedDict):
    schedules: list[Schedule]
    running: Job | None
    runs: list[Run]
    total: int


class Action(TypedDict):
    label: str
    command: str


class ReportItem(TypedDict):
    """`title`, `evidence` and the labels are Markdown. `ids` are the drawers that it quotes."""

    ids: list[str]
    wing: str | None
    title: str
    evidence: list[str]
    actions: list[Action]


class ReportSection(TypedDict):
    name: SectionName
    total: int
    items: list[ReportItem]


class Growth(TypedDict):
    drawers: int
    wings: int
    folded: int
    connections: int
    stale: int


class Report(TypedDict):
    format: int
    week: str
    date: str
    sections: list[ReportSection]
    healthy: bool
    growth: Growth
    previous_week: str | None
    previous_growth: Growth | None


class ShownReport(Report):
    path: str | None
    markdown: str
    notices: list[str]


class ReportFile(TypedDict):
    week: str
    path: str


class Reports(TypedDict):
    reports: list[ReportFile]


class DrawerCount(TypedDict):
    """How many of today's drawers had been written by then, in each layer."""

    timestamp: str
    recall: int
    knowledge: int
    evolution: int


class Week(TypedDict):
    week: str
    date: str
    healthy: bool
    growth: Growth


class Trends(TypedDict):
    written: list[DrawerCount]
    weeks: list[Week]


class TeamUser(TypedDict):
    name: str
    admin: bool
    has_token: bool


class TeamProject(TypedDict):
    name: str
    members: list[str]


class Team(TypedDict):
    listen: str
    users: list[TeamUser]
    projects: list[TeamProject]


class TeamChanged(TypedDict):
    summary: str
    notices: list[str]


class Token(TeamChanged):
    user: str
    token: str
