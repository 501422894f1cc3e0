"""Reads the JSON lines that a coding agent appends to, from where they were left."""

import hashlib
import io
import json
import os
import sys
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, TYPE_CHECKING, BinaryIO, NamedTuple

from cortexd import agents
from cortexd.agents.fields import Record, record_in
from cortexd.common.decoding import json_text
from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_RECORD_BYTES
from cortexd.formats.parsers.archives import check_ratio
from cortexd.formats.parsers.blocks import ParserProgress
from cortexd.text.outline import SkipFileError, unreadable
from cortexd.transcripts import claude_code, codex, copilot, cursor, gemini
from cortexd.transcripts.turns import BATCH_CHARS, TranscriptState, TranscriptTurn

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_AGENTS = {"claude": claude_code, "codex": codex, "gemini": gemini, "copilot": copilot, "cursor": cursor}
_DECODER = json.JSONDecoder(strict=False)
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_OF_A_PROMPT = regex(rb'"(?:user|user_message|UserMessage|session_meta|thread_rolled_back)"')
_STEP_CHARS = 100
_CHECKED_BYTES = 4096
_STRETCH_BYTES = 8 * 2**20
_MAX_LINES_UNRECOGNISED = 1000


@dataclass(frozen=True)
class Bookmark:
    offset: int = 0
    line: int = 0
    check: str = ""
    """A hash of the first bytes and of those before `offset`, which tells a file that was rewritten."""
    session: TranscriptState = field(default_factory=TranscriptState)

    @classmethod
    def of(cls, fields: Record) -> "Bookmark":
        return replace(cls(**fields), session=TranscriptState(**fields["session"]))


class TurnBatch(NamedTuple):
    turns: list[TranscriptTurn]
    bookmark: "DataclassInstance | None"
    """Where to go on after this batch. None for a file that can only be read from its start."""
    skipped: Mapping[str, int] = {}
    """How many records were not understood, by agent."""


def _check(file: BinaryIO, offset: int) -> str:
    size = min(offset, _CHECKED_BYTES)
    ends = os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
    return hashlib.sha256(ends).hexdigest()[:24]


def resumable(file: BinaryIO, bookmark: Bookmark) -> Bookmark:
    """`bookmark` if the file still has what was read, or else its start."""
    return bookmark if bookmark.offset and bookmark.check == _check(file, bookmark.offset) else Bookmark()


def _lines(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each line with its size. One that is too long is skipped in pieces, and comes empty."""
    while line := stream.readline(MAX_RECORD_BYTES):
        size, whole = len(line), line
        while len(line) == MAX_RECORD_BYTES and not line.endswith(b"\n"):
            line = stream.readline(MAX_RECORD_BYTES)
            size, whole = size + len(line), b"\n" * line.endswith(b"\n")
        yield whole, size


class _Unpacking(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._packed_size = os.fstat(file.fileno()).st_size
        self._stream = zstd.ZstdFile(file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        check_ratio(self._stream.tell(), self._packed_size)
        try:
            return self._stream.readinto(buffer)
        except (zstd.ZstdError, EOFError) as error:
            raise unreadable("it is cut short or damaged") from error


def is_plain(file: BinaryIO) -> bool:
    """Whether a file is uncompressed UTF-8, as its agent writes it, so that offsets into it hold."""
    head = os.pread(file.fileno(), 2**16, 0)
    is_converted = not json.detect_encoding(head).startswith("utf-8") or (b"\r{" in head and b"\n" not in head)
    return not (is_converted or head.startswith(_ZSTANDARD))


def _converted_lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    if os.pread(file.fileno(), 4, 0) == _ZSTANDARD:
        return _lines(io.BufferedReader(_Unpacking(file), 2**16))
    texts = iter(partial(json_text(file).readline, MAX_RECORD_BYTES), "")
    return ((text.rstrip("\n").encode(errors="replace") + b"\n", len(text)) for text in texts)


def _record(line: bytes) -> Record:
    with suppress(ValueError, RecursionError):
        text = line.decode(errors="replace").lstrip("\ufeff\0 \t")
        return record_in(_DECODER.raw_decode(text)[0])
    return {}


@dataclass
class _LineReader:
    path: str
    modified: int | None = None
    skipped: int = 0

    def turns(self, line: bytes, number: int, session: TranscriptState) -> list[TranscriptTurn]:
        record = _record(line)
        if not session.agent:
            session.agent = next((name for name, agent in _AGENTS.items() if agent.recognises(record)), None)
            if not session.agent:
                return []
            _AGENTS[session.agent].locate(self.path, session)
        if not agents.named(session.agent).dates_its_turns:
            session.time = self.modified
        try:
            self.skipped += bool(line.strip()) and not _AGENTS[session.agent].understands(record)
            return list(_AGENTS[session.agent].turns(record, number, session))
        except (TypeError, ValueError, AttributeError, KeyError):  # a field has changed its type
            self.skipped += 1
            return []


def prompts_in(file: BinaryIO) -> Iterator[TranscriptTurn]:
    """Only the prompts and rewinds of a plain file, which is many times quicker than parsing all of it."""
    session, reader = TranscriptState(), _LineReader("")
    for number, (line, _) in enumerate(_lines(file), 1):
        if _OF_A_PROMPT.search(line) and b'"tool_result"' not in line:
            yield from reader.turns(line, number, session)


def parse(file: BinaryIO, start: Bookmark, path: str = "") -> Generator[TurnBatch | ParserProgress]:
    converted, size = None if is_plain(file) else _converted_lines(file), os.fstat(file.fileno()).st_size
    file.seek(start.offset)
    offset, number, session = start.offset, start.line, replace(start.session)
    reader = _LineReader(path, int(os.fstat(file.fileno()).st_mtime))
    turns: list[TranscriptTurn] = []

    def batch() -> TurnBatch:
        is_resumable = session.agent and not converted
        bookmark = Bookmark(offset, number, _check(file, offset), replace(session)) if is_resumable else None
        skipped, reader.skipped = reader.skipped, 0
        return TurnBatch(turns, bookmark, {session.agent: skipped} if session.agent else {})

    chars, stretch_start = 0, offset
    for line, length in converted or _lines(file):
        if not line.endswith(b"\n"):  # it may be half written, so the next reading starts before it
            turns += replace(reader).turns(line, number + 1, replace(session))
            break
        offset, number = offset + length, number + 1
        turns += (new := reader.turns(line, number, session))
        chars += sum(len(turn.text) or _STEP_CHARS for turn in new)
        if not session.agent and number > _MAX_LINES_UNRECOGNISED:
            break
        if chars > BATCH_CHARS or offset - stretch_start > _STRETCH_BYTES:
            yield ParserProgress(min(file.tell(), size) // 1024, size // 1024)
            yield batch()
            turns, chars, stretch_start = [], 0, offset
    if number and not session.agent and not turns:
        raise SkipFileError("JSON lines that hold no conversation of a known agent")
    yield batch()
