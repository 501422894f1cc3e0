"""What a reader is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cortexd.common.wire import Kind
from cortexd.mining.chunking import CutFinder


class SkipFileError(Exception):
    """A file is not read. The message is the reason that the user sees."""


@dataclass(frozen=True)
class Section:
    """A stretch of text that no passage crosses."""

    start: int
    end: int
    heading: str = ""
    timestamp: int | None = None


@dataclass(frozen=True)
class Outline:
    sections: Sequence[Section]
    tags: Sequence[str] = ()


def one_section(text: str) -> Outline:
    return Outline([Section(0, len(text))])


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
