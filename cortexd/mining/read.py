"""Reads the files of one scan. It holds no lock and writes nothing, so a slow file keeps nobody waiting."""

import hashlib
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, BinaryIO

import structlog

from cortexd.agents.fields import json_record_in
from cortexd.common import masking
from cortexd.common.errors import CortexError
from cortexd.common.masking.private import unclosed_notice
from cortexd.common.paths import printable
from cortexd.common.settings import Mining
from cortexd.formats import block_passages, files, readers
from cortexd.formats.parsers.blocks import Block, ParserProgress, PartialRead
from cortexd.formats.readers.data import JSON
from cortexd.mining import growth, projects
from cortexd.mining.parser import Parser
from cortexd.mining.placement import Placer
from cortexd.mining.save_turns import TurnPassages, bar_undated
from cortexd.mining.tombstones import Tombstones, vanished_paths
from cortexd.store.database import scalar
from cortexd.store.sources import SourceRow
from cortexd.store.store import Store
from cortexd.text.outline import Reader, SkipFileError, too_large, unreadable
from cortexd.text.passages import Passage, text_hash, to_passages
from cortexd.transcripts import agent_exports, agent_logs, chat_exports, opencode_database
from cortexd.transcripts.agent_logs import Bookmark, TurnBatch
from cortexd.transcripts.opencode_database import DatabaseBookmark
from cortexd.transcripts.opt_outs import applied
from cortexd.transcripts.passages import passages_of

log = structlog.get_logger()

OnStep = Callable[[ParserProgress], None]

_TEXT_PER_FILE_SIZE = 3  # a table's rows grow by the names of their columns
_READ_WITHOUT_A_CHILD_BYTES = 2**20
_READ_IN_PART = (readers.AGENT_LOG, readers.AGENT_DATABASE)


@dataclass
class FileReading:
    """What was read from a file: passages, or a batch of turns. With neither, its content is as stored."""

    path: str
    reader: Reader = readers.TEXT
    info: os.stat_result | None = None
    fingerprint: str | None = None
    found_hash: str | None = None
    """The stored `content_hash` that this reading builds on."""
    content_hash: str | None = None
    skip_reason: str | None = None
    passages: list[Passage] | None = None
    first_line: int = 1
    """Where `passages` start. What is stored of the lines before stays as it is."""
    tombstones: Tombstones | None = None
    said: list[TurnPassages] | None = None
    starts_over: bool = False
    """Whether `said` is from the start of its file."""
    is_last: bool = True
    skipped: Counter[str] = field(default_factory=Counter)
    """How many records of `said` were not understood, by agent."""

    @property
    def modified(self) -> int:
        return max(0, int(self.info.st_mtime)) if self.info else 0


def _stamp_of_log(database: str) -> str:
    """Of a database's write-ahead log. Not by its ctime, which a reader changes too."""
    with suppress(OSError):
        return f":{(info := os.stat(f'{database}-wal')).st_size}:{info.st_mtime_ns}"
    return ""


def stored_hash(db: sqlite3.Connection, path: str) -> str | None:
    found: str | None = scalar(db, "SELECT content_hash FROM documents WHERE path = ?", [printable(path)])
    return found


class FileReader:
    def __init__(self, store: Store, source: SourceRow, settings: Mining, parser: Parser, *, full: bool) -> None:
        self._store = store
        self._source = source
        self._settings = settings
        self._parser = parser
        self._full = full
        self._vanished: dict[str, list[str]] = {}
        with store.read() as db:
            self.placer = Placer(source, projects.settled_folders(db))
        self.paths = store.paths

    def fingerprint(self, path: str, info: os.stat_result) -> str:
        log = _stamp_of_log(path) if readers.is_agent_database(path) else ""
        return f"{files.stamp(info)}{log}:{self._recipe(path, info)}"

    def _recipe(self, path: str, info: os.stat_result) -> str:
        """Everything besides its content that decides a file's drawers, or why it is skipped."""
        source, reader = self._source, readers.reader_for(path)
        place = self.placer.place(path)
        inputs: tuple[object, ...] = (reader.version, path, source.key, source.wing, source.layer, place)
        if reader.kind != "conversation":  # a turn is read once, and an upgrade masks it where it is stored
            inputs += (masking.VERSION,)
        is_oversized = info.st_size > self._settings.max_file_mb * 2**20 and reader not in _READ_IN_PART
        if reader.parser or is_oversized:
            inputs += (replace(self._settings, ignore=()),)
        return text_hash(ascii(inputs))[:12]

    def read(self, path: str, info: os.stat_result, on_step: OnStep) -> Generator[FileReading]:
        """Yields what a file holds, or nothing if it is gone by now."""
        reading = FileReading(path)
        try:
            with self._store.read() as db:
                stored = db.execute("SELECT * FROM documents WHERE path = ?", [printable(path)]).fetchone()
            reading.found_hash = stored and stored["content_hash"]
            files.check_regular(info)
            reading.reader = readers.reader_for(path)
            with files.opened(path) as file:
                yield from self._read(reading, file, stored, on_step)
        except FileNotFoundError:
            return
        except SkipFileError as reason:
            reading.skip_reason = str(reason)
        except (sqlite3.Error, CortexError):  # the store's fault, and not the file's
            raise
        except OSError as error:  # nor need this one last
            reading.fingerprint, reading.content_hash, reading.skip_reason = None, None, files.reason_for(error)
        except Exception as error:  # one odd file must not stop the rest, or be retried for ever
            log.exception("reader_failed", path=printable(path))
            reading.skip_reason = str(unreadable(f"the reader failed ({type(error).__name__})"))
        yield reading

    def _read(
        self, reading: FileReading, file: BinaryIO, stored: sqlite3.Row | None, on_step: OnStep
    ) -> Iterator[FileReading]:
        info = reading.info = os.fstat(file.fileno())
        if files.is_settled(info):
            reading.fingerprint = self.fingerprint(reading.path, info)
        if reading.reader is JSON and agent_exports.is_export(file):
            reading.reader = readers.AGENT_EXPORT
        elif reading.reader is JSON and ((stored and stored["transcript"]) or chat_exports.is_export(file)):
            reading.reader = readers.CHAT_EXPORT
        file.seek(0)
        recipe = self._recipe(reading.path, info)
        if reading.reader in _READ_IN_PART:
            read_on = self._new_lines if reading.reader is readers.AGENT_LOG else self._new_messages
            with closing(read_on(reading, file, recipe)) as items:
                yield from self._read_turns(reading, recipe, items, on_step)
        elif reading.reader.kind == "conversation":
            if not self._is_as_stored(reading, stored, f"{recipe}:{files.stamp(info)}"):
                parser, path = str(reading.reader.parser), reading.path
                arguments: dict[str, list[object]] = {
                    "chat_export": [path.lower().endswith(".zip")],
                    "agent_export": [path],
                }
                with closing(self._parser.run(parser, path, *arguments.get(parser, [Bookmark(), path]))) as items:
                    yield from self._read_turns(reading, recipe, items, on_step)
        else:
            self._read_document(reading, file, stored, on_step)

    def _is_as_stored(self, reading: FileReading, stored: sqlite3.Row | None, content_hash: str) -> bool:
        """Whether a file is unchanged. A skipped file then keeps its reason, and is not tried again."""
        reading.content_hash = content_hash
        if stored and stored["content_hash"] == content_hash and not self._full:
            reading.skip_reason = stored["skip_reason"]
            return True
        return False

    def _read_document(self, reading: FileReading, file: BinaryIO, stored: sqlite3.Row | None, on_step: OnStep) -> None:
        path, reader, info = reading.path, reading.reader, os.fstat(file.fileno())
        limit = "max_file_mb" if reader.parser in (None, "table") else "max_document_mb"
        files.check_size(info, getattr(self._settings, limit), limit)
        may_grow = growth.may_grow(reader, info.st_size)
        needs_content = may_grow or not reader.parser
        content = file.read(info.st_size + 4096) if needs_content else b""
        digest = hashlib.sha256(content).hexdigest() if needs_content else files.digest(file)
        recipe = self._recipe(path, info)
        if self._is_as_stored(reading, stored, growth.content_hash(digest, recipe, file.tell())):
            return
        if stored and may_grow and not self._full:
            with self._store.read() as db:
                reading.first_line = growth.line_to_go_on_from(db, stored, content, recipe)
        blocks = list(self._blocks(reading, on_step)) if reader.parser else []
        with self._store.read() as db:
            tombstones = Tombstones(db, [printable(path), *([] if stored else self._earlier_paths(db, path))])
        if reader.parser:
            passages = block_passages.passages_of(blocks, reader, tombstones.holes)
        elif stored and reading.first_line > 1:
            passages = growth.passages_from(
                reading.first_line, text := files.text_in(content), reader, tombstones.holes
            )
            reading.skip_reason = unclosed_notice(text) if passages or stored["length"] else stored["skip_reason"]
        else:
            passages = to_passages(text := files.text_in(content), reader, find_holes=tombstones.holes)
            reading.skip_reason = unclosed_notice(text)
        reading.tombstones, reading.passages = tombstones, tombstones.survivors(passages)

    def _blocks(self, reading: FileReading, on_step: OnStep) -> Iterator[Block]:
        megabytes = _TEXT_PER_FILE_SIZE * self._settings.max_file_mb
        room = megabytes * 2**20
        start = [reading.first_line] * (reading.first_line > 1)
        with closing(self._parser.run(str(reading.reader.parser), reading.path, *start)) as items:
            for item in items:
                if isinstance(item, ParserProgress):
                    on_step(item)
                elif isinstance(item, PartialRead):
                    reading.skip_reason = item.reason
                elif (room := room - len(item.text) - 20) < 0:  # a block costs something even when it is short
                    raise too_large(f"it holds over {megabytes:g} MB of text, three times mining.max_file_mb")
                else:
                    yield item

    def _earlier_paths(self, db: sqlite3.Connection, path: str) -> list[str]:
        wing = self.placer.wing(db, path, claim=False)
        if wing not in self._vanished:
            self._vanished[wing] = vanished_paths(db, wing)
        return self._vanished[wing]

    def _saved_bookmark(self, reading: FileReading, recipe: str) -> dict[str, Any]:
        its_recipe, _, saved = (reading.found_hash or "").partition(":")
        return json_record_in(saved) if its_recipe == recipe and not self._full else {}

    def _new_messages(self, reading: FileReading, _: BinaryIO, recipe: str) -> Generator[TurnBatch | ParserProgress]:
        start = DatabaseBookmark()
        with suppress(TypeError):
            start = DatabaseBookmark(**self._saved_bookmark(reading, recipe))
        reading.content_hash = reading.found_hash if start.time else None
        return opencode_database.parse(reading.path, start)

    def _new_lines(self, reading: FileReading, file: BinaryIO, recipe: str) -> Generator[TurnBatch | ParserProgress]:
        start = Bookmark()
        with suppress(ValueError, TypeError, KeyError):  # one that cannot be read only costs time
            start = agent_logs.resumable(file, Bookmark.of(self._saved_bookmark(reading, recipe)))
        reading.content_hash = reading.found_hash if start.offset else None
        # A turn or two is not worth a process.
        if agent_logs.is_plain(file) and os.fstat(file.fileno()).st_size - start.offset <= _READ_WITHOUT_A_CHILD_BYTES:
            return agent_logs.parse(file, start, reading.path)
        return self._parser.run("agent_log", reading.path, start, reading.path)

    def _read_turns(
        self, reading: FileReading, recipe: str, items: Iterator[TurnBatch | ParserProgress], on_step: OnStep
    ) -> Iterator[FileReading]:
        """Yields each batch of turns but the last, which stays in `reading`."""
        reading.said, bookmark = [], reading.content_hash if reading.reader is readers.AGENT_DATABASE else None
        reading.starts_over = reading.content_hash is None or reading.reader not in _READ_IN_PART
        for item in items:
            if isinstance(item, ParserProgress):
                on_step(item)
                continue
            if reading.said:
                yield replace(reading, fingerprint=None, content_hash=bookmark, is_last=False)
                reading.found_hash, reading.starts_over = bookmark, False
                reading.skipped = Counter()
            reading.skipped.update(item.skipped)
            turns = applied(self.paths, item.turns)
            reading.said = [TurnPassages(turn, passages_of(turn), self.placer.project_of(turn)) for turn in turns]
            with self._store.read() as db:
                bar_undated(db, self.paths, reading.said)
            if item.bookmark:
                bookmark = reading.content_hash = f"{recipe}:{json.dumps(asdict(item.bookmark))}"
