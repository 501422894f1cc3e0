"""Exports and imports typed memories, facts, links and named files."""

import sqlite3
from collections.abc import Callable, Collection, Container, Iterator
from dataclasses import replace
from typing import Any

from cortexd.common.cleaning import clean
from cortexd.common.dates import utc
from cortexd.memories.editing import MemoryEdit, edited
from cortexd.memories.records import DrawerFields, RecordLocation, clean_value, new_location, write_fact, write_memory
from cortexd.store import drawers, facts, links, memories, patterns
from cortexd.store.database import IN_LIST, as_list, column, insert_rows, scalar
from cortexd.store.documents import ID_CHARS
from cortexd.store.rows import Fields
from cortexd.text.passages import text_hash
from cortexd.transfer import pattern_records, records

_MemoryOrFact = records.MemoryRecord | records.FactRecord
_Content = memories.MemoryRow | facts.FactRow
_FACT_TIMES = ("valid_from", "valid_to", "learned_at", "invalidated_at")
_SINCE_FORMAT_8 = ("evidence", "is_cited", "confirmed", "everywhere", "promoted_at", "promoted_to")


def references(db: sqlite3.Connection, wing: str | None) -> Iterator[Fields]:
    for edge in links.of_wing(db, wing):
        ends = {"from_id": edge["from_id"], "link": edge["type"], "to_id": edge["to_id"]}
        yield {"type": "link", **ends, "metadata": edge["metadata"]}
    sql = """SELECT drawer, name, path, size, modified, content_hash, checkout, project FROM named_files
             JOIN drawers ON drawers.id = drawer WHERE ?1 IS NULL OR wing = ?1 ORDER BY named_files.key"""
    for row in db.execute(sql, [wing]):
        yield {"type": "file", **row}


def record_of(db: sqlite3.Connection, document: int, *, with_occurrences: bool = True) -> Fields:
    """The memory, fact or pattern whose passages these are."""
    stored = memories.load(db, document)
    label = DrawerFields.of(stored.passages)
    shared = {"id": stored.id, **vars(label), "pinned": bool(label.pinned), **records.staleness(label.stale)}
    shared |= {"timestamp": utc(label.timestamp), "accessed_at": utc(label.accessed_at)}
    if pattern := patterns.find(db, stored.id):
        del shared["kind"]
        seen = {"occurrences": pattern_records.occurrences_of(db, stored.id)} if with_occurrences else {}
        return {"type": "pattern", **pattern_records.fields_of(db, pattern), **seen, **shared}
    if known := facts.by_ids(db, [stored.id]).get(stored.id):
        del shared["kind"]
        times = {name: utc(getattr(known.fact, name)) for name in _FACT_TIMES}
        return {"type": "fact", **vars(known.fact), **times, **shared}
    shared["kind"] = label.kind if label.kind in drawers.MEMORY_KINDS else "memory"  # a repair found only its text
    evidence = [{**saying, "timestamp": utc(saying["timestamp"])} for saying in stored.memory.evidence]
    times = {"updated_at": utc(stored.updated_at), "promoted_at": utc(stored.memory.promoted_at)}
    return {"type": "memory", **vars(stored.memory), **times, "evidence": evidence, **shared}


def take(
    db: sqlite3.Connection,
    record: records.TypedRecord,
    purged: Container[object],
    is_forgotten: Callable[[str], bool],
    now: int,
) -> tuple[str, int | None]:
    """Imports one record. Returns the outcome, and its document if it is new."""
    label = _label(record, now)
    # A line keeps the id that earlier releases gave it.
    unused: Any = {"fixes": {"__all__": {"author"}}} | ({} if getattr(record, "metadata", None) else {"metadata": True})
    unused |= dict.fromkeys(_SINCE_FORMAT_8 if isinstance(record, records.MemoryRecord) else (), True)
    item_id = record.id or text_hash(record.model_dump_json(exclude=unused))[:ID_CHARS]
    if scalar(db, "SELECT 1 FROM drawers WHERE id = ?", [item_id]):
        return "present", None
    if item_id not in purged and is_forgotten(item_id):
        return "forgotten by hand", None
    if isinstance(record, records.PatternRecord):
        return ("forgotten", None) if item_id in purged else pattern_records.take(db, record, item_id, label)
    content = _content(record, label)
    if not content.text:
        return "empty", None
    if item_id in purged or (None, text_hash(content.text.strip())) in purged:
        return "forgotten", None
    place = new_location(db, item_id)
    _write_content(db, place, content, label, record)
    return "new", place.document


def write(db: sqlite3.Connection, record: records.TypedRecord, place: RecordLocation, now: int) -> None:
    """Writes a record over whatever stands in its place. A pattern's occurrences are left alone."""
    label = _label(record, now)
    if isinstance(record, records.PatternRecord):
        pattern_records.write(db, record, place, label)
    else:
        _write_content(db, place, _content(record, label), label, record)


def _content(record: _MemoryOrFact, label: DrawerFields) -> _Content:
    return _memory(record, label) if isinstance(record, records.MemoryRecord) else _fact(record, label.timestamp)


def _write_content(
    db: sqlite3.Connection, place: RecordLocation, content: _Content, label: DrawerFields, record: _MemoryOrFact
) -> None:
    if isinstance(content, facts.FactRow):
        write_fact(db, place, content, label)
    else:
        write_memory(db, place, content, label, getattr(record, "updated_at", None) or label.timestamp)


def _label(record: records.TypedRecord, now: int) -> DrawerFields:
    return DrawerFields(
        kind=record.kind if isinstance(record, records.MemoryRecord) else record.type,
        timestamp=now if record.timestamp is None else record.timestamp,
        stale=record.stale_value,
        **record.model_dump(include={"wing", "room", "tags", "importance", "pinned", "accesses", "accessed_at"}),
    )


def _memory(record: records.MemoryRecord, label: DrawerFields) -> memories.MemoryRow:
    given = memories.MemoryRow(**record.model_dump(include=set(memories.MemoryRow.__dataclass_fields__) - {"sections"}))
    edit = MemoryEdit(sections=[{"label": name, "body": body} for name, body in record.sections.items()])
    memory, _ = edited(given, label, edit)
    return replace(memory, passage=memory.passage and clean(memory.passage))


def _fact(record: records.FactRecord, timestamp: int) -> facts.FactRow:
    fact = facts.FactRow(**record.model_dump(include=set(facts.FactRow.__dataclass_fields__)))
    learned_at = timestamp if record.learned_at is None else record.learned_at
    return replace(fact, object=clean_value(fact.predicate, fact.object), learned_at=learned_at)


def take_files(db: sqlite3.Connection, files: Collection[records.FileRecord], new_documents: Collection[int]) -> None:
    """Imports the named files of the drawers that are new."""
    sql = f"""SELECT id, document FROM drawers WHERE id {IN_LIST} AND +document {IN_LIST}
              AND document NOT IN (SELECT document FROM named_files)"""
    documents = dict(db.execute(sql, [as_list(file.drawer for file in files), as_list(new_documents)]).fetchall())
    rows = (file.model_dump(exclude={"type"}) for file in files if file.drawer in documents)
    insert_rows(db, "named_files", [{**row, "document": documents[row["drawer"]]} for row in rows])


def take_links(db: sqlite3.Connection, given: Collection[records.LinkRecord], now: int) -> int:
    """Imports links, and returns how many were left out."""
    ends = as_list(end for link in given for end in (link.from_id, link.to_id))
    here, left_out = set(column(db, f"SELECT id FROM drawers WHERE id {IN_LIST}", [ends])), 0
    for link in given:
        is_circle = link.link == "supersedes" and links.would_close_a_circle(db, link.from_id, link.to_id, now)
        if is_circle or len(here & {link.from_id, link.to_id}) < 2:
            left_out += 1
        elif links.add(db, link.from_id, link.link, link.to_id, now):
            links.set_metadata(db, link.from_id, link.link, link.to_id, link.metadata)
    return left_out
