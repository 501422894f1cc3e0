"""Results of `dmn` and `report`."""

from typing import Literal, NotRequired, TypedDict

ScheduleName = Literal["nightly", "weekly"]
OptionalJob = Literal["remine", "consolidate", "patterns", "connections", "prune", "audit", "decay", "health", "report"]
Job = Literal["backup", OptionalJob]
RunName = Literal[ScheduleName, Job]
Trigger = Literal["schedule", "manual"]
Difference = Literal["negation", "number", "name", "word"]
SectionName = Literal["promotions", "rules", "contradictions", "files", "decay", "health"]


class Schedule(TypedDict):
    name: str
    cron: str
    last_run: str | None
    last_ok: bool | None
    next_run: str | None


class JobRun(TypedDict):
    """One job's outcome. Only `dmn_run` gives `examples`, since the stored record keeps no memory text."""

    job: Job
    ok: bool
    summary: str
    changed: int
    operations: list[str]
    seconds: float
    examples: list[str]


class Run(TypedDict):
    """One run of the DMN. `finished_at` is null while it runs, and if it was cut short."""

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
    """One item of a report. `title`, `evidence` and the labels are Markdown. `ids` are the drawers it quotes.

    An item of `review` has its `id` and `kind` there, and its `rank` from 1.
    """

    ids: list[str]
    wing: str | None
    title: str
    evidence: list[str]
    actions: list[Action]
    id: NotRequired[str]
    rank: NotRequired[int]
    kind: NotRequired[str]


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
