"""The types of the methods' parameters. They check and clean text before any feature sees it."""

import os
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator

from cortexd.common import limits, remote_paths
from cortexd.common.cleaning import clean_name, clean_tags, storable
from cortexd.common.errors import CortexError
from cortexd.common.metadata import TooLargeError, clean_metadata
from cortexd.wire import Speaker


def _string(value: object, maximum: int, what: str) -> str:
    # pydantic's own `str` refuses lone surrogates, which pasted text and file names can hold.
    if not isinstance(value, str):
        raise ValueError("it should be a string")
    if len(value) > maximum:
        raise CortexError("too_large", f"{what} has {len(value):,} characters; the limit is {maximum:,}. Shorten it.")
    return value


def _prompt(value: object) -> str:
    return storable(_string(value, limits.MAX_QUERY_CHARS, "The query").replace("\0", " "))


def _query(value: object) -> str:
    if not (query := _prompt(value)).strip():
        raise ValueError("it is empty; say what to look for")
    return query


def _name(value: object) -> str:
    return clean_name(_string(value, limits.MAX_NAME_CHARS, "A name"))


def _metadata(value: object) -> dict[str, Any]:
    try:
        return clean_metadata(value)
    except TooLargeError as error:
        raise CortexError("too_large", f"Bad metadata: {error}. Put long text in the content.") from error


def _title(value: object) -> str:
    """Checks a title, but leaves masking to the feature, which tells the user of it."""
    title = _string(value, limits.MAX_TITLE_CHARS, "A title, subject or object")
    clean_name(title)
    return title


def _path(value: object) -> str:
    path = _string(value, limits.MAX_PATH_CHARS, "A path")
    if not os.path.isabs(path) or "\0" in path:
        raise ValueError("give an absolute path; the daemon does not know your folder")
    return remote_paths.resolved(path)


Text = Annotated[str, PlainValidator(lambda value: _string(value, limits.MAX_TEXT_CHARS, "The text"))]
QueryText = Annotated[str, PlainValidator(_query)]
Prompt = Annotated[str, PlainValidator(_prompt)]
Title = Annotated[str, PlainValidator(_title)]
FixText = Annotated[str, PlainValidator(lambda value: _string(value, limits.MAX_FIX_CHARS, "A fix or a cause"))]
RuleText = Annotated[str, PlainValidator(lambda value: clean_name(_string(value, limits.MAX_RULE_CHARS, "The rule")))]
Entity = Annotated[str, PlainValidator(lambda value: clean_name(_title(value)))]
Name = Annotated[str, PlainValidator(_name)]
Status = Annotated[str, PlainValidator(lambda value: "" if value == "" else _name(value))]
Metadata = Annotated[dict[str, Any], PlainValidator(_metadata)]
Path = Annotated[str, PlainValidator(_path)]
Tags = Annotated[list[Name], Field(max_length=limits.MAX_TAGS), AfterValidator(clean_tags)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[int, Field(ge=1, le=limits.MAX_RESULTS)]
Count = Annotated[int, Field(ge=0, le=2**31)]
Time = Annotated[float, Field(gt=0)]
Days = Annotated[int, Field(ge=1, le=18_000)]
Files = Annotated[list[Path], Field(max_length=limits.MAX_NAMED_FILES)]


class SectionParameter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Name
    body: Text


class TurnParameter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    speaker: Speaker
    text: Text
    id: Name | None = None
    timestamp: Name | None = None


Sections = Annotated[list[SectionParameter], Field(max_length=limits.MAX_SECTIONS)]
Turns = Annotated[list[TurnParameter], Field(max_length=limits.MAX_TURNS)]
