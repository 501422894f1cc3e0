"""Types that the results of many methods share."""

from typing import Literal, TypedDict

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
Kind = Literal[MemoryKind, "fact", "document", "code", "conversation", "pattern", "commit"]
Speaker = Literal["user", "agent"]
Voice = Literal[Speaker, "tool", "script", "pasted"]


class Progress(TypedDict):
    phase: str
    done: int
    total: int


class Changed(TypedDict):
    summary: str
    drawers: int
    operation: str | None
    notices: list[str]


class Skipped(TypedDict):
    path: str
    reason: str
