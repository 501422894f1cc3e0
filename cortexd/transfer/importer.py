"""Stores the records of an import, as one operation. What is there already stays as it is."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from cortexd.common.cleaning import clean
from cortexd.common.masking.files import holds_credentials
from cortexd.common.phrases import counted, first_few
from cortexd.formats import readers
from cortexd.mining import tombstones
from cortexd.mining.projects import GENERAL
from cortexd.palace import Palace
from cortexd.store import dismissals, drawer_writes, forgotten, guards, purges, work_steps
from cortexd.store.database import IN_LIST, as_list, insert_rows, scalar
from cortexd.store.documents import ID_CHARS, passage_columns
from cortexd.store.drawers import ADDED_BY_HAND
from cortexd.store.guards import GuardRow
from cortexd.store.operations import OpenOperation
from cortexd.store.rows import Fields
from cortexd.store.sources import TRANSCRIPT
from cortexd.text.commit_messages import COMMIT
from cortexd.text.outline import Reader, SkipFileError
from cortexd.text.passages import Passage, passages_as_exported, text_hash
from cortexd.text.words import extra_words
from cortexd.transcripts.passages import LABELS, reader_of_voice
from cortexd.transfer import memory_records
from cortexd.transfer.records import (
    DismissalRecord,
    DrawerRecord,
    FactRecord,
    FileRecord,
    ForgottenRecord,
    GuardRecord,
    HeaderRecord,
    LinkRecord,
    MemoryRecord,
    PatternRecord,
    Record,
    SourceRecord,
    WingRecord,
    WorkRecord,
)
from cortexd.transfer.wings import WingMapper
from cortexd.upgrade import unlearning

_ROWS_AT_ONCE = 500
_FIRST_WITH_AUTHORS = 6
"""The first export format that tells pasted text from the user's own words."""


@dataclass(frozen=True)
class ImportOptions:
    include_forgotten: bool = False
    merge_wings: bool = False


def import_records(
    palace: Palace,
    records: Iterable[Record],
    name: str,
    options: ImportOptions,
    on_progress: Callable[[int], object] = bool,
) -> tuple[OpenOperation, "Importer"]:
    with palace.miner.lock, palace.store.operation("import") as operation:
        importer = Importer(operation.db, purges.load(palace.paths.purged), palace.store.now(), options)
        for record in records:
            importer.take(record)
            on_progress(importer.outcomes.total())
        importer.finish()
        operation.summary = f"Imported {counted(importer.outcomes['new'], 'drawer')} from {name}"
    return operation, importer


class Importer:
    def __init__(self, db: sqlite3.Connection, purged: purges.PurgeList, now: int, options: ImportOptions) -> None:
        self._db = db
        self._options = options
        self._wings = WingMapper(db, merge=options.merge_wings)
        self._is_of_old_rules = False
        self._now = now
        self._purged = {mark for drawer in purged.drawers for mark in (drawer.id, (drawer.path, drawer.text_hash))}
        self._buried = {tuple(row) for row in db.execute("SELECT path, text_hash FROM tombstones")}
        self._notes: dict[str, int] = {}
        self._documents: set[int] = set()
        self._waiting: dict[str, Fields] = {}
        self._new_sources: list[str] = []
        self._links: list[LinkRecord] = []
        self._files: list[FileRecord] = []
        self._links_left_out = 0
        self._new_guards = 0
        self.outcomes: Counter[str] = Counter()

    def take(self, record: Record) -> None:
        match record := self._wings.placed(record):
            case HeaderRecord():
                self._is_of_old_rules = record.format < _FIRST_WITH_AUTHORS
            case MemoryRecord() | FactRecord() | PatternRecord():
                self._save()  # so that its id is held against those that wait
                outcome, document = memory_records.take(self._db, record, self._purged, self._is_forgotten, self._now)
                self._documents.update(filter(None, [document]))
                self.outcomes[outcome] += self._passages_in(document) if document else 1
            case LinkRecord():
                self._links.append(record)
            case FileRecord():
                self._files.append(record)
            case GuardRecord():
                self._take_guard(GuardRow(**record.model_dump(exclude={"type"})))
            case DismissalRecord():
                dismissals.add(self._db, record.item)
            case WorkRecord():
                if work_steps.owner_of(record.conversation) not in self._purged:
                    work_steps.add(self._db, [work_steps.WorkStep(**record.model_dump(exclude={"type"}))], None)
            case _:
                self._take_plain(record)

    def _take_guard(self, guard: GuardRow) -> None:
        known = guards.every(self._db)
        if not any(one.id == guard.id or (one.wing, one.command) == (guard.wing, guard.command) for one in known):
            guards.save(self._db, guard)
            self._new_guards += 1

    def _is_forgotten(self, item_id: str) -> bool:
        if self._options.include_forgotten:
            forgotten.lift(self._db, [item_id])
        return bool(forgotten.among(self._db, [item_id]))

    def _passages_in(self, document: int) -> int:
        return int(scalar(self._db, "SELECT count(*) FROM drawers WHERE document = ?", [document]))

    def _take_plain(self, record: Record) -> None:
        fields = record.model_dump() if not isinstance(record, DrawerRecord) else {}
        match record:
            case DrawerRecord():
                passages = _passages_of(record)
                self.outcomes.update(self._file(record, *numbered) for numbered in enumerate(passages))
                self.outcomes["empty"] += not passages
            case WingRecord():
                self._wings.take(record)
            case SourceRecord():
                # Retired: a file from elsewhere must not decide which of this machine's folders are read.
                sql = """INSERT OR IGNORE INTO sources (path, is_folder, wing, layer, mode)
                         VALUES (:path, :is_folder, :wing, :layer, 'retired')"""
                self._new_sources += [record.path] * self._db.execute(sql, fields).rowcount
            case ForgottenRecord() if (record.path, record.text_hash) not in self._buried:
                # What a user keeps here is not dropped because it was forgotten there.
                if not self._is_mined_here(record.path):
                    self._buried.add((record.path, record.text_hash))
                    insert_rows(self._db, "tombstones", [record.model_dump(exclude={"type"})])

    def _is_mined_here(self, path: str) -> bool:
        sql = """SELECT 1 FROM documents JOIN sources ON sources.key = source
                 WHERE documents.path = ? AND mode != 'retired' AND (length OR skip_reason IS NULL)"""
        return bool(scalar(self._db, sql, [path]))

    def _file(self, record: DrawerRecord, part: int, passage: Passage) -> str:
        path = None if record.source == ADDED_BY_HAND else record.source
        if not path and scalar(self._db, "SELECT part_of FROM drawers WHERE id = ?", [record.note or record.id]):
            return "present"  # and edited here since
        # An id that stands for other text here gives way to one made from the text, the same each time.
        for drawer_id in _ids_for(record, part, passage):
            if (stored := self._stored(drawer_id)) is None or stored["text"] == passage.text:
                break
        if stored:
            if record.note and not path:
                self._notes.setdefault(record.note, stored["document"])
            return "present"
        if reason := self._why_left_out(record, drawer_id, path, passage.text):
            return reason
        document = self._document(path, record.note or record.id or text_hash(record.text))
        self._documents.add(document)
        self._waiting[drawer_id] = {"id": drawer_id, "document": document, **_columns(record, part, passage, self._now)}
        own = {"document": document, "drawer": drawer_id, "timestamp": self._waiting[drawer_id]["timestamp"]}
        changed = [own | {"path": path, "renamed_from": former} for path, former in record.changed if not part]
        insert_rows(self._db, "commit_files", changed)
        if len(self._waiting) >= _ROWS_AT_ONCE:
            self._save()
        return "new"

    def _why_left_out(self, record: DrawerRecord, drawer_id: str, path: str | None, text: str) -> str | None:
        mark = (path, text_hash(text.strip()))
        if drawer_id in self._purged or mark in self._purged or mark in self._buried:
            return "forgotten"
        if (record.speaker or record.kind == "commit") and tombstones.covers_turn(self._db, text):
            return "forgotten"
        if path and holds_credentials(path):
            return "credentials"
        if not path:
            return "forgotten by hand" if self._is_forgotten(drawer_id) else None
        # A turn outlives its place in the file.
        return "outdated" if not record.speaker and self._is_mined_here(path) else None

    def _stored(self, drawer_id: str) -> Fields | None:
        row = self._db.execute("SELECT text, document FROM drawers WHERE id = ?", [drawer_id]).fetchone()
        return dict(row) if row else self._waiting.get(drawer_id)

    def _document(self, path: str | None, note: str) -> int:
        key = scalar(self._db, "SELECT key FROM documents WHERE path = ?", [path]) if path else self._notes.get(note)
        key = key or scalar(self._db, "INSERT INTO documents (path) VALUES (?) RETURNING key", [path])
        return int(key if path else self._notes.setdefault(note, key))

    def _save(self) -> None:
        drawer_writes.insert(self._db, list(self._waiting.values()))
        self._waiting = {}

    def finish(self) -> None:
        self._save()
        length = "(SELECT sum(length(text)) FROM drawers WHERE document = documents.key)"
        self._db.execute(f"UPDATE documents SET length = {length} WHERE key {IN_LIST}", [as_list(self._documents)])
        holds_turns = "EXISTS (SELECT 1 FROM drawers WHERE document = documents.key AND speaker NOT NULL)"
        sql = f"UPDATE documents SET transcript = ? WHERE key {IN_LIST} AND NOT transcript AND {holds_turns}"
        self._db.execute(sql, [TRANSCRIPT, as_list(self._documents)])
        memory_records.take_files(self._db, self._files, self._documents)
        self._links_left_out = memory_records.take_links(self._db, self._links, self._now)
        if self._is_of_old_rules:
            unlearning.unlearn(self._db, self._documents)

    def notices(self) -> list[str]:
        reasons = {
            "forgotten": "forgotten or purged here",
            "forgotten by hand": "that came from no file and were forgotten here (--include-forgotten takes them)",
            "outdated": "from files that are mined here and no longer hold that text",
            "credentials": "from files that hold credentials",
            "empty": "with no text, or only private text",
        }
        left_out = {why: self.outcomes[key] for key, why in reasons.items()}
        notices = [f"Left out {counted(count, 'drawer')} {why}." for why, count in left_out.items() if count]
        notices += self._wings.notices()
        if self._new_guards:
            notices.append(f"Turned on {counted(self._new_guards, 'guard')}. `cortex guard list` shows them.")
        if self._links_left_out:
            why = "an end is not here, or two memories would supersede each other"
            notices.append(f"Left out {counted(self._links_left_out, 'link')}: {why}.")
        if named := first_few(self._new_sources):
            notices.append(f"An import reads no folder. To keep these current, run `cortex watch PATH`: {named}.")
        return notices


def _passages_of(record: DrawerRecord) -> list[Passage]:
    label = LABELS[record.speaker] if record.speaker else ""
    passages = passages_as_exported(record.text.removeprefix(label), record.heading, record.lines, _reader_of(record))
    return [replace(passage, text=label + passage.text, page=record.page) for passage in passages]


def _reader_of(record: DrawerRecord) -> Reader:
    if record.kind == "conversation":
        return reader_of_voice(record.speaker)
    if record.kind == "commit":
        return COMMIT
    try:
        return readers.NOTE if record.source == ADDED_BY_HAND else readers.reader_for(record.source)
    except SkipFileError:
        return readers.TEXT


def _ids_for(record: DrawerRecord, part: int, passage: Passage) -> Iterator[str]:
    if record.id and not part:
        yield record.id
    seed = f"{record.id}\0{record.source}\0{record.wing}\0{record.room or GENERAL}\0{part}\0{passage.text}"
    while True:
        seed = text_hash(seed)
        yield seed[:ID_CHARS]


def _columns(record: DrawerRecord, part: int, passage: Passage, now: int) -> Fields:
    labels = record.tags if record.labels is None else [clean(record.labels)]
    return passage_columns(record.position + part, passage) | {
        **record.model_dump(
            include={"wing", "layer", "kind", "pinned", "accesses", "speaker", "conversation", "chapter"}
        ),
        "room": record.room or GENERAL,
        "stale": record.stale_value,
        "text": passage.text,
        "tags": json.dumps(record.tags, ensure_ascii=False),
        "extra_words": extra_words(passage.plain, labels),
        "importance": passage.importance if record.importance is None else round(record.importance, 3),
        "timestamp": now if record.timestamp is None else record.timestamp,
        "accessed_at": record.accessed_at,
    }
