"""The lines of an export. The same models write and read them."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, model_validator

from cortexd.common import limits
from cortexd.common.cleaning import clean, clean_name, clean_tags
from cortexd.common.metadata import clean_metadata
from cortexd.mining.projects import GENERAL
from cortexd.store.drawers import ADDED_BY_HAND, DECAYED, REMOVED
from cortexd.wire import Category, FixAuthor, Kind, Layer, LinkType, MemoryKind, SourceLayer, Speaker, Voice

EXPORT_FORMAT = 9


def _seconds(value: object) -> int:
    # pydantic's own parser would read "2026" as seconds since 1970.
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and 1899 <= (moment := datetime.fromisoformat(value)).year < 9000:
            return int(moment.timestamp())
    raise ValueError("it should be a time such as 2026-03-04T09:30:00Z")


_Count = Annotated[int, Field(ge=0, le=2**31)]
_Name = Annotated[str, Field(max_length=limits.MAX_PATH_CHARS), AfterValidator(clean_name)]  # a room is a path
_Path = Annotated[str, Field(max_length=4 * limits.MAX_PATH_CHARS, pattern=r"^/[^\x00]*$")]
_Id = Annotated[str, Field(pattern="^[0-9a-f]{12}$")]
_Text = Annotated[str, Field(max_length=limits.MAX_TEXT_CHARS)]
_Title = Annotated[str, Field(max_length=limits.MAX_TITLE_CHARS)]
_Error = Annotated[str, Field(max_length=limits.MAX_QUERY_CHARS), AfterValidator(clean)]
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{16,32}$")]
_Metadata = Annotated[dict[str, Any], AfterValidator(clean_metadata)]
_Time = Annotated[int, PlainValidator(_seconds)]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class HeaderRecord(_Record):
    type: Literal["cortexd-export"] = "cortexd-export"
    format: Annotated[int, Field(ge=1, le=EXPORT_FORMAT)]
    version: str | None = None
    drawers: _Count | None = None


class WingRecord(_Record):
    type: Literal["wing"] = "wing"
    name: _Name
    project: _Path
    origin: _Hash | None = None
    first_commit: Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")] | None = None


class SourceRecord(_Record):
    type: Literal["source"] = "source"
    path: _Path
    is_folder: bool
    wing: _Name | None
    layer: SourceLayer


class ForgottenRecord(_Record):
    type: Literal["forgotten"] = "forgotten"
    path: _Path
    wing: _Name
    text_hash: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    length: _Count
    opening: _Count


def staleness(stale: int) -> dict[str, bool]:
    return {"stale": bool(stale), "decayed": stale == DECAYED}


class FiledRecord(_Record):
    """What drawers, memories and facts have in common."""

    id: _Id | None = None
    wing: _Name = GENERAL
    room: _Name | None = None
    timestamp: _Time | None = None
    tags: Annotated[list[_Name], Field(max_length=limits.MAX_TAGS), AfterValidator(clean_tags)] = []
    importance: Annotated[float, Field(ge=0, le=1)] | None = None
    pinned: bool = False
    stale: bool = False
    decayed: bool = False
    accesses: _Count = 0
    accessed_at: _Time | None = None

    @property
    def stale_value(self) -> int:
        return DECAYED if self.decayed else REMOVED * self.stale


class DrawerRecord(FiledRecord):
    type: Literal["drawer"] = "drawer"
    text: _Text
    source: _Path | Literal["added"] = ADDED_BY_HAND
    note: Annotated[str, Field(max_length=limits.MAX_NAME_CHARS)] | None = None
    """An id that the passages of one text which was added by hand share."""
    position: _Count = 0
    lines: Annotated[list[_Count], Field(min_length=2, max_length=2)] = [1, 1]
    heading: Annotated[str, Field(max_length=limits.MAX_NAME_CHARS)] = ""
    page: _Count | None = None
    speaker: Voice | None = None
    conversation: _Name | None = None
    chapter: Annotated[int, Field(gt=-(2**53), lt=0)] | None = None
    layer: Layer = "recall"
    kind: Kind = "memory"
    labels: Annotated[str, Field(max_length=limits.MAX_QUERY_CHARS)] | None = None
    """What the drawer is found by besides its text: its file's name and its tags."""
    changed: list[tuple[_Name, _Name | None]] = []
    """For a commit, each file that it changed, with the path that it was renamed from."""


class SayingRecord(_Record):
    conversation: _Name
    lineage: _Name
    timestamp: _Time
    branch: _Name | None = None


class MemoryRecord(FiledRecord):
    type: Literal["memory"] = "memory"
    kind: MemoryKind = "memory"
    title: _Title = ""
    content: _Text = ""
    sections: Annotated[dict[_Name, _Text], Field(max_length=limits.MAX_SECTIONS)] = {}
    status: _Name | None = None
    category: Category | None = None
    mentions: _Count = 1
    accepted: bool = True
    speaker: Speaker | None = None
    conversation: _Name | None = None
    passage: _Text | None = None
    updated_at: _Time | None = None
    metadata: _Metadata = {}
    evidence: Annotated[list[SayingRecord], Field(max_length=limits.MAX_EVIDENCE)] = []
    is_cited: bool = False
    confirmed: bool = False
    everywhere: bool = False
    promoted_at: _Time | None = None
    promoted_to: _Path | None = None


class FactRecord(FiledRecord):
    type: Literal["fact"] = "fact"
    subject: _Name
    predicate: _Name
    object: _Name
    valid_from: _Time | None = None
    valid_to: _Time | None = None
    learned_at: _Time | None = None
    invalidated_at: _Time | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.valid_from is not None and self.valid_to is not None and self.valid_to < self.valid_from:
            raise ValueError("valid_to is before valid_from")
        return self


class FixRecord(_Record):
    text: Annotated[str, Field(max_length=limits.MAX_FIX_CHARS)]
    error: _Error | None = None
    site: _Error = ""
    cause: _Error | None = None
    learned: bool = False
    edited: _Error = ""
    author: FixAuthor | None = None


class OccurrenceRecord(_Record):
    mark: _Hash
    fork_mark: _Hash | None = None
    signature: _Hash
    conversation: _Name | None = None
    lineage: _Name | None = None
    timestamp: _Time
    ending: Literal["cured", "flaky"] | None = None
    helped: _Hash | None = None
    failed: _Hash | None = None


class PatternRecord(FiledRecord):
    type: Literal["pattern"] = "pattern"
    error: _Error
    command: _Error = ""
    cause: _Error | None = None
    files: _Text = ""
    dismissed: bool = False
    promoted_at: _Time | None = None
    promoted_to: _Path | None = None
    fixes: Annotated[list[FixRecord], Field(max_length=100)] = []
    occurrences: list[OccurrenceRecord] = []


class LinkRecord(_Record):
    type: Literal["link"] = "link"
    from_id: _Id
    link: LinkType
    to_id: _Id
    metadata: _Metadata = {}


class FileRecord(_Record):
    type: Literal["file"] = "file"
    drawer: _Id
    name: _Name
    path: _Path
    size: Annotated[int, Field(ge=0, lt=2**63)]
    modified: _Title = ""
    content_hash: _Title | None = None
    checkout: _Path | None = None
    project: _Path | None = None


class GuardRecord(_Record):
    type: Literal["guard"] = "guard"
    id: _Id
    wing: _Name
    created_at: _Time
    command: Annotated[str, Field(max_length=limits.MAX_RULE_CHARS), AfterValidator(clean_name)]
    reason: Annotated[str, Field(max_length=limits.MAX_RULE_CHARS), AfterValidator(clean_name)]


class WorkRecord(_Record):
    type: Literal["work"] = "work"
    mark: _Hash
    conversation: _Name
    wing: _Name
    timestamp: _Time
    path: _Name | None = None
    subject: _Id | None = None
    ended_at: _Time | None = None


class DismissalRecord(_Record):
    type: Literal["dismissal"] = "dismissal"
    item: _Name


TypedRecord = MemoryRecord | FactRecord | PatternRecord
Record = (
    HeaderRecord
    | WingRecord
    | SourceRecord
    | ForgottenRecord
    | LinkRecord
    | FileRecord
    | DrawerRecord
    | GuardRecord
    | DismissalRecord
    | WorkRecord
    | TypedRecord
)
BY_TYPE: dict[str, type[Record]] = {model.model_fields["type"].default: model for model in get_args(Record)}
