"""Makes the store hold what an entry's values say."""

import json
import os
import sqlite3
from collections import Counter
from typing import Any

from pydantic import ValidationError

from cortexd.common.dates import utc
from cortexd.common.errors import CortexError
from cortexd.memories.records import RecordLocation, new_location
from cortexd.mining import named_files
from cortexd.store import dismissals, drawer_writes, drawers, guards, links, sources, work_steps
from cortexd.store.database import insert_rows, scalar, update_row
from cortexd.store.rows import Fields
from cortexd.sync import fields, reading
from cortexd.sync.entries import Values
from cortexd.sync.projects import ProjectMap
from cortexd.text.passages import text_hash
from cortexd.transfer import memory_records, records

_ROWS_AT_ONCE = 500


class MustWaitError(Exception):
    """An entry cannot be shown before the one that `awaited` names has come or changed."""

    def __init__(self, awaited: str) -> None:
        super().__init__(awaited)
        self.awaited = awaited


class StoreWriter:
    """New passages are inserted in batches, so call `flush` before anything else reads the store."""

    def __init__(self, db: sqlite3.Connection, places: ProjectMap, now: int) -> None:
        self._db, self._places, self._now = db, places, now
        self._new: dict[str, Fields] = {}
        self._files: list[tuple[int, Values, str]] = []
        self._transcripts: dict[str, int] = {}

    def flush(self) -> None:
        if not self._new:
            return
        drawer_writes.insert(self._db, list(self._new.values()))
        lengths = Counter[int]()
        for row in self._new.values():
            lengths[row["document"]] += len(row["text"])
        self._db.executemany("UPDATE documents SET length = length + ?2 WHERE key = ?1", lengths.items())
        for document, values, wing in self._files:
            self._name_files(document, values, wing)
        self._new, self._files = {}, []

    def put(self, name: str, values: Values, *, is_alone: bool = False) -> None:
        """`is_alone` says of a note's later passage that the first one is gone."""
        kind, _, key = name.partition("/")
        wing = self._places.wing_of(values["wing"]) if "wing" in values else ""
        if wing is None:
            raise MustWaitError(values["wing"])
        if values.get("type") == fields.PASSAGE:
            if "text" not in values:
                raise MustWaitError(name)
            self._put_passage(key, values, wing, is_alone=is_alone)
        elif kind == "item":
            self._put_typed(key, values, wing)
        else:
            self._put_other(kind, key, values, wing)

    def _put_other(self, kind: str, key: str, values: Values, wing: str) -> None:
        db = self._db
        match kind:
            case "link":
                ends: Any = key.split("/")
                links.add(db, ends[0], ends[1], ends[2], self._now)
                links.set_metadata(db, ends[0], ends[1], ends[2], dict(fields.members(values, "metadata")))
            case "dismissal":
                dismissals.add(db, key)
            case "guard":
                guards.save(db, guards.GuardRow(key, wing, values["created_at"], values["command"], values["reason"]))
                db.execute("UPDATE guards SET wing = ? WHERE id = ?", [wing, key])
            case "work":
                work_steps.add(db, [work_steps.WorkStep(wing=wing, **values["row"])], None)
                db.execute("UPDATE work_steps SET wing = ?1 WHERE mark = ?2 AND wing != ?1", [wing, key])
            case _:
                self._put_failure(values["row"])

    def _put_failure(self, row: Fields) -> None:
        if reading.is_counted_by_a_fork(self._db, row):
            return
        if stored := self._db.execute("SELECT * FROM occurrences WHERE mark = ?", [row["mark"]]).fetchone():
            update_row(self._db, "occurrences", stored, row)
        else:
            insert_rows(self._db, "occurrences", [row])

    def _put_passage(self, item_id: str, values: Values, wing: str, *, is_alone: bool) -> None:
        head = reading.head_of(self._db, item_id)
        columns = {name: values[name] for name in (*fields.PASSAGE_COLUMNS, "room", "kind", "timestamp", "importance")}
        columns |= {"wing": wing, "vector_hash": text_hash(values["plain"]), **_usage(values, head)}
        columns["tags"] = json.dumps(fields.members(values, "tags"), ensure_ascii=False)
        if head and not head["part_of"] and head["text"] == values["text"]:
            drawer_writes.update(self._db, head, columns)
            return
        if not head and scalar(self._db, "SELECT 1 FROM drawers WHERE id = ?", [item_id]):
            raise MustWaitError(reading.ITEM + item_id)
        if head and not head["part_of"]:
            document = head["document"]
        else:
            document = self._document_for(item_id, values, is_alone=is_alone)
        if head:
            self._delete(head, keep_document=not head["part_of"])
        columns |= {name: values.get(name) for name in reading.PLACE}
        self._new[item_id] = {"id": item_id, "document": document, **columns}
        self._files += [(document, values, wing)] * ("files" in values)
        if len(self._new) >= _ROWS_AT_ONCE:
            self.flush()

    def _document_for(self, item_id: str, values: Values, *, is_alone: bool) -> int:
        if path := values.get("source"):
            if path not in self._transcripts:
                # A file here that only has the same path would drop these turns when it is read again.
                is_taken = scalar(
                    self._db, "SELECT 1 FROM documents WHERE path = ? AND length AND NOT transcript", [path]
                )
                sql = """INSERT INTO documents (path, transcript) VALUES (?1, ?2)
                         ON CONFLICT (path) DO UPDATE SET transcript = max(transcript, ?2) RETURNING key"""
                self._transcripts[path] = scalar(
                    self._db, sql, [f"/synced{path}" if is_taken else path, sources.TRANSCRIPT]
                )
            return self._transcripts[path]
        if values["note"] == item_id or is_alone:
            return new_location(self._db, item_id).document
        if waiting := self._new.get(values["note"]):
            return int(waiting["document"])
        if (first := reading.head_of(self._db, values["note"])) and not first["part_of"]:
            return int(first["document"])
        raise MustWaitError(reading.ITEM + values["note"])

    def _put_typed(self, item_id: str, values: Values, wing: str) -> None:
        head = reading.head_of(self._db, item_id)
        self._db.execute("SAVEPOINT typed")
        try:
            place = RecordLocation(item_id, head["document"]) if head else new_location(self._db, item_id)
            memory_records.write(self._db, self._record(values, wing, head), place, self._now)
        except (ValidationError, CortexError, sqlite3.IntegrityError) as error:  # two edits together pass a limit
            self._db.execute("ROLLBACK TO typed")
            raise MustWaitError(reading.ITEM + item_id) from error
        finally:
            self._db.execute("RELEASE typed")
        if head and values["accessed_at"] > (head["accessed_at"] or 0):
            drawer_writes.update(self._db, drawers.by_id(self._db, item_id), {"accessed_at": values["accessed_at"]})
        if "told" in values:
            self._db.execute("UPDATE patterns SET told = 1 WHERE drawer = ? AND NOT told", [item_id])
        if values.keys() & {"told", "confirmed", "promoted_to"}:  # it no longer goes with the transcript that taught it
            self._db.execute("UPDATE documents SET source = NULL WHERE key = ? AND source NOT NULL", [place.document])
        self._name_files(place.document, values, wing)

    def _record(self, values: Values, wing: str, head: sqlite3.Row | None) -> Any:
        usage = _usage(values, head)
        record = {"content": values.get("text", ""), **values, **usage, **records.staleness(usage["stale"])}
        record |= {"wing": wing, "timestamp": utc(values["timestamp"]), "accessed_at": utc(usage["accessed_at"])}
        record |= {name: fields.members(values, name) for name in ("tags", "evidence", "fixes")}
        record |= {name: dict(fields.members(values, name)) for name in ("sections", "metadata")}
        record |= dict(zip(reading.PERIOD, values.get("period", ()), strict=False))
        record["files"] = values.get("failing_files", "")
        if path := values.get("promoted_to"):
            record["promoted_to"] = self._places.local(path, wing)
        return records.BY_TYPE[values["type"]].model_validate(record)

    def _name_files(self, document: int, values: Values, wing: str) -> None:
        """Takes over the files that a memory names, as far as this machine has them."""
        found = (
            named_files.NamedFileRow(name, self._places.local(path, wing), size, "", content_hash)
            for name, path, size, content_hash in values.get("files", ())
        )
        if here := [file for file in found if file.content_hash and os.path.isfile(file.path)]:
            named_files.save(self._db, document, here)

    def remove(self, name: str) -> None:
        kind, _, key = name.partition("/")
        match kind:
            case "item":
                self.flush()
                if head := reading.head_of(self._db, key):
                    self._delete(head, keep_document=bool(head["path"]))
            case "link":
                sql = "DELETE FROM links WHERE (from_id, type, to_id) = (?, ?, ?) AND strength IS NULL"
                self._db.execute(sql, key.split("/"))
            case "dismissal":
                dismissals.lift(self._db, key)
            case "guard":
                guards.remove(self._db, key)
            case "work":
                self._db.execute("DELETE FROM work_steps WHERE mark = ?", [key])
            case _:
                self._db.execute("DELETE FROM occurrences WHERE mark = ? AND pattern NOT NULL", [key])

    def _delete(self, head: sqlite3.Row, *, keep_document: bool) -> None:
        if head["part_of"]:
            drawer_writes.delete_documents(self._db, [head["document"]])
        drawer_writes.delete(self._db, [head["key"]])
        if not (keep_document or scalar(self._db, "SELECT 1 FROM drawers WHERE document = ?", [head["document"]])):
            self._db.execute("DELETE FROM documents WHERE key = ?", [head["document"]])


def _usage(values: Values, head: sqlite3.Row | None) -> Fields:
    """The columns that use and decay also change. Decay is each machine's own, and a later use elsewhere ends it."""
    used_at, is_decayed = values["accessed_at"], values.get("decayed", False)
    if head:
        is_decayed = head["stale"] == drawers.DECAYED and used_at <= (head["accessed_at"] or 0)
        used_at = max(used_at, head["accessed_at"] or 0)
    return {
        "pinned": values["pinned"],
        "stale": drawers.REMOVED if values["stale"] else drawers.DECAYED * (is_decayed and not values["pinned"]),
        "accesses": head["accesses"] if head else values["accesses"],
        "accessed_at": used_at or None,
    }
