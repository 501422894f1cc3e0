"""A reader's description, and the outline of sections that it makes of a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cortexd.text.chunking import CutFinder
from cortexd.wire import Kind

UNREADABLE = "unreadable"
TOO_LARGE = "too large"
"""`health` lists the files whose skip reason starts with this or with `UNREADABLE`."""

HEADING_JOINT = " > "


class SkipFileError(Exception):
    """A file is not read. The message is the reason that the user sees."""


def unreadable(cause: str) -> SkipFileError:
    return SkipFileError(f"{UNREADABLE}: {cause}")


def too_large(cause: str) -> SkipFileError:
    return SkipFileError(f"{TOO_LARGE}: {cause}")


@dataclass(frozen=True)
class TextSection:
    """A stretch of text that no passage crosses."""

    start: int
    end: int
    heading: str = ""
    timestamp: int | None = None
    page: int | None = None
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Outline:
    sections: Sequence[TextSection]
    tags: Sequence[str] = ()


def one_section(text: str) -> Outline:
    return Outline([TextSection(0, len(text))])


def collapse_spaces(text: str) -> str:
    return "\n".join(" ".join(words) for line in text.split("\n") if (words := line.split()))


@dataclass(frozen=True)
class Reader:
    version: str
    """Part of each file's fingerprint: change it, and the files it read are read again."""
    kind: Kind
    cuts: Sequence[CutFinder]
    outline: Callable[[str], Outline] = one_section
    plain: Callable[[str], str] = collapse_spaces
    prepare: Callable[[str], str] = str
    """A step that runs before masking. It must keep each line in its place."""
    parser: str | None = None
    """The name of the parser that extracts the file's text in a child process, if it needs one."""
    whole_up_to: int = 0
    """A text of up to this many characters is one passage, also where the model must read it in windows."""
