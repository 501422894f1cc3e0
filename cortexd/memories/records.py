"""Writes a typed memory, a fact or a pattern: its row, and the drawers by which search finds it."""

import json
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.errors import CortexError
from cortexd.formats.readers import NOTE
from cortexd.mining import projects
from cortexd.store import drawer_writes, drawers
from cortexd.store.database import insert_rows, scalar, update_row
from cortexd.store.documents import ID_CHARS, passage_columns
from cortexd.store.facts import FactRow
from cortexd.store.memories import MemoryRow
from cortexd.text.outline import Outline, TextSection, collapse_spaces
from cortexd.text.passages import Passage, text_hash, to_passages
from cortexd.text.words import extra_words

_MIN_IMPORTANCE = {"decision": 0.8, "convention": 0.8, "finding": 0.75, "pattern": 0.75}
_ROOMS = {"diary": "diary", "fact": "facts", "pattern": "errors"}


@dataclass(frozen=True)
class DrawerFields:
    """The columns that all drawers of a record share."""

    kind: wire.Kind
    wing: str
    timestamp: int
    room: str | None = None
    tags: Sequence[str] = ()
    importance: float | None = None
    pinned: bool = False
    stale: int = 0
    accesses: int = 0
    accessed_at: int | None = None

    @classmethod
    def of(cls, passages: Sequence[sqlite3.Row]) -> "DrawerFields":
        head, (accesses, accessed_at) = passages[0], drawers.accesses_of(passages)
        label = cls(**{name: head[name] for name in cls.__dataclass_fields__})
        return replace(label, tags=json.loads(head["tags"]), accesses=accesses, accessed_at=accessed_at)


@dataclass(frozen=True)
class RecordLocation:
    id: str
    document: int


def new_location(db: sqlite3.Connection, wanted_id: str | None = None) -> RecordLocation:
    document = scalar(db, "INSERT INTO documents DEFAULT VALUES RETURNING key")
    return RecordLocation(wanted_id or secrets.token_hex(ID_CHARS // 2), document)


def clean_value(label: str, value: str) -> str:
    """Masks a value together with its label, since only "Password:" tells that the value is a secret."""
    value = clean(value).strip("\n").rstrip()
    both = clean(f"{label}: {value}")
    return both.removeprefix(f"{label}: ") if both.startswith(f"{label}: ") else value


def clean_sections(sections: Mapping[str, str]) -> dict[str, str]:
    return {label: clean_value(label, body) for label, body in sections.items()}


def write_memory(
    db: sqlite3.Connection, place: RecordLocation, memory: MemoryRow, label: DrawerFields, now: int
) -> None:
    """Writes a memory's row and drawers. Its text must be clean already."""
    if not memory.text:
        raise CortexError("invalid", "Nothing was stored: the text is empty, or all of it is private. Give some.")
    if len(memory.text) > limits.MAX_TEXT_CHARS or len(memory.sections) > limits.MAX_SECTIONS:
        maximum = f"{limits.MAX_TEXT_CHARS:,} characters and {limits.MAX_SECTIONS} sections"
        raise CortexError("too_large", f"A memory holds up to {maximum}. Split it, and link the parts.")
    changed = _write_drawers(db, place, _passages(memory.text, memory.title), label)
    changed |= _write_row(db, "memories", place, memory.columns(), if_new={"updated_at": now})
    if changed:
        db.execute("UPDATE memories SET updated_at = ? WHERE document = ?", [now, place.document])


def write_fact(db: sqlite3.Connection, place: RecordLocation, fact: FactRow, label: DrawerFields) -> None:
    write_record(db, place, "facts", fact.columns(), fact.text, label)


def write_record(
    db: sqlite3.Connection,
    place: RecordLocation,
    table: str,
    columns: Mapping[str, object],
    text: str,
    label: DrawerFields,
) -> None:
    _write_drawers(db, place, _passages(text, ""), label)
    _write_row(db, table, place, columns, if_new={})


def _write_row(
    db: sqlite3.Connection,
    table: str,
    place: RecordLocation,
    columns: Mapping[str, object],
    if_new: Mapping[str, object],
) -> bool:
    stored = db.execute(f"SELECT * FROM {table} WHERE document = ?", [place.document]).fetchone()
    if stored is None:
        insert_rows(db, table, [{"drawer": place.id, "document": place.document, **columns, **if_new}])
        return True
    return update_row(db, table, stored, {"drawer": place.id, **columns})


def _passages(text: str, title: str) -> list[Passage]:
    """A record's passages. Both indexes read the title in front of each, and only once in the first."""
    reader = replace(
        NOTE,
        outline=lambda whole: Outline([TextSection(0, len(whole), title)]),
        plain=lambda body: collapse_spaces(body.removeprefix(title) if len(title) <= 100 else body),
    )
    return to_passages(text, reader, keep_noise=True)


def _write_drawers(
    db: sqlite3.Connection, place: RecordLocation, passages: Sequence[Passage], label: DrawerFields
) -> bool:
    judged = max(_MIN_IMPORTANCE.get(label.kind, 0), *(passage.importance for passage in passages))
    shared = {
        "part_of": place.id,
        "document": place.document,
        "layer": "evolution" if label.kind == "pattern" else "recall",
        "kind": label.kind,
        "wing": label.wing,
        "room": label.room or _ROOMS.get(label.kind, projects.GENERAL),
        "timestamp": label.timestamp,
        "tags": json.dumps(list(label.tags), ensure_ascii=False),
        "importance": round(judged if label.importance is None else label.importance, 3),
        "pinned": label.pinned,
        "stale": label.stale,
    }
    wanted = [
        {
            **shared,
            **passage_columns(position, passage),
            "id": text_hash(f"{place.id}\0{position}\0{passage.text}")[:ID_CHARS] if position else place.id,
            "text": passage.text,
            "extra_words": extra_words(passage.plain, list(label.tags)),
        }
        for position, passage in enumerate(passages)
    ]
    stored = drawers.of_document(db, place.document)
    if [(row["id"], row["text"]) for row in stored] == [(row["id"], row["text"]) for row in wanted]:
        return sum(drawer_writes.update(db, row, columns) for row, columns in zip(stored, wanted, strict=True)) > 0

    # A drawer's text never changes, so all are replaced, and the first keeps the id.
    drawer_writes.delete_documents(db, [place.document])
    for position, columns in enumerate(wanted):
        columns |= {"accesses": 0 if position else label.accesses, "accessed_at": label.accessed_at}
    drawer_writes.insert(db, wanted)
    length = sum(len(passage.text) for passage in passages)
    db.execute("UPDATE documents SET length = ? WHERE key = ?", [length, place.document])
    return True
