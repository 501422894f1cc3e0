"""The lines of an export. The same models write and read them."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator

from cortexd.common import limits
from cortexd.common.wire import Kind, Layer
from cortexd.mining.passages import clean_name, clean_tags
from cortexd.mining.projects import GENERAL
from cortexd.store.drawers import ADDED_BY_HAND

EXPORT_FORMAT = 1


def _seconds(value: object) -> int:
    # pydantic's own parser would read "2026" as seconds since 1970.
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and 1900 < (moment := datetime.fromisoformat(value)).year < 9000:
            return int(moment.timestamp())
    raise ValueError("it should be a time such as 2026-03-04T09:30:00Z")


_Count = Annotated[int, Field(ge=0, le=2**31)]
_Name = Annotated[str, Field(max_length=limits.MAX_PATH_CHARS), AfterValidator(clean_name)]  # a room is a path
_Path = Annotated[str, Field(max_length=4 * limits.MAX_PATH_CHARS, pattern=r"^/[^\x00]*$")]
_Time = Annotated[int, PlainValidator(_seconds)]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Header(_Record):
    type: Literal["cortexd-export"] = "cortexd-export"
    format: Annotated[int, Field(ge=1, le=EXPORT_FORMAT)]
    version: str | None = None
    drawers: _Count | None = None


class Wing(_Record):
    type: Literal["wing"] = "wing"
    name: _Name
    project: _Path


class Source(_Record):
    type: Literal["source"] = "source"
    path: _Path
    is_folder: bool
    wing: _Name | None
    layer: Layer


class Forgotten(_Record):
    type: Literal["forgotten"] = "forgotten"
    path: _Path
    wing: _Name
    text_hash: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    length: _Count
    opening: _Count


class Drawer(_Record):
    type: Literal["drawer"] = "drawer"
    id: Annotated[str, Field(pattern="^[0-9a-f]{12}$")] | None = None
    text: Annotated[str, Field(max_length=limits.MAX_TEXT_CHARS)]
    source: _Path | Literal["added"] = ADDED_BY_HAND
    note: Annotated[str, Field(max_length=limits.MAX_NAME_CHARS)] | None = None
    """Shared by the passages of one text that was added by hand."""
    position: _Count = 0
    lines: Annotated[list[_Count], Field(min_length=2, max_length=2)] = [1, 1]
    heading: Annotated[str, Field(max_length=limits.MAX_NAME_CHARS)] = ""
    wing: _Name = GENERAL
    room: _Name = GENERAL
    layer: Layer = "recall"
    kind: Kind = "memory"
    timestamp: _Time | None = None
    tags: Annotated[list[_Name], Field(max_length=limits.MAX_TAGS), AfterValidator(clean_tags)] = []
    importance: Annotated[float, Field(ge=0, le=1)] | None = None
    pinned: bool = False
    stale: bool = False
    accesses: _Count = 0
    accessed_at: _Time | None = None
    labels: Annotated[str, Field(max_length=limits.MAX_QUERY_CHARS)] | None = None
    """What it is found by besides its text: its file's name and its tags."""


Record = Header | Wing | Source | Forgotten | Drawer
BY_TYPE: dict[str, type[Record]] = {
    model.model_fields["type"].default: model for model in (Header, Wing, Source, Forgotten, Drawer)
}
