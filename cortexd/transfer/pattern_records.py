"""Exports and imports a pattern, with its fixes and occurrences."""

import sqlite3
from dataclasses import replace

from cortexd.common.cleaning import clean
from cortexd.common.dates import utc
from cortexd.evolution import pattern_writer
from cortexd.memories.records import DrawerFields, RecordLocation
from cortexd.store import patterns
from cortexd.store.database import insert_rows, scalar
from cortexd.store.rows import Fields
from cortexd.transfer import records

_OWN_FIELDS = ("error", "command", "cause", "files", "dismissed", "promoted_at", "promoted_to")
_OCCURRENCE_FIELDS = list(records.OccurrenceRecord.model_fields)
_MAX_OCCURRENCES = 20_000  # so that its line can be imported


def fields_of(db: sqlite3.Connection, stored: patterns.StoredPattern) -> Fields:
    pattern = stored.pattern
    return {name: getattr(pattern, name) for name in _OWN_FIELDS} | {
        "dismissed": bool(pattern.dismissed),
        "promoted_at": utc(pattern.promoted_at),
        "fixes": [{**vars(fix), "learned": bool(fix.learned)} for _, fix in patterns.fixes(db, stored.id)],
    }


def occurrences_of(db: sqlite3.Connection, pattern_id: str) -> list[Fields]:
    sql = f"SELECT {', '.join(_OCCURRENCE_FIELDS)} FROM occurrences WHERE pattern = ? ORDER BY key DESC LIMIT ?"
    seen = db.execute(sql, [pattern_id, _MAX_OCCURRENCES]).fetchall()
    return [{**row, "timestamp": utc(row["timestamp"])} for row in reversed(seen)]


def take(
    db: sqlite3.Connection, record: records.PatternRecord, item_id: str, label: DrawerFields
) -> tuple[str, int | None]:
    if not record.error.strip():
        return "empty", None
    stored = pattern_writer.create(db, _pattern(record), label, item_id)
    columns, values = ", ".join(_OCCURRENCE_FIELDS), ", ".join(f":{name}" for name in _OCCURRENCE_FIELDS)
    db.executemany(
        f"INSERT OR IGNORE INTO occurrences (pattern, {columns}) VALUES (:pattern, {values})",
        [{"pattern": item_id, **occurrence.model_dump()} for occurrence in record.occurrences],
    )
    write(db, record, RecordLocation(item_id, stored.document), label)
    return "new", stored.document


def _pattern(record: records.PatternRecord) -> patterns.PatternRow:
    return patterns.PatternRow(**record.model_dump(include=set(_OWN_FIELDS)))


def write(db: sqlite3.Connection, record: records.PatternRecord, place: RecordLocation, label: DrawerFields) -> None:
    """Writes a pattern with just the record's fixes. What only this palace knows of it stays."""
    given: list[Fields] = [
        fix.model_dump()
        | {"text": clean(fix.text), "error": fix.error or record.error}
        | {"author": fix.author or ("agent" if fix.learned else "unknown")}
        for fix in record.fixes
    ]
    fixes = [patterns.FixRow(**fix) for fix in given if fix["text"].strip()]
    stored = patterns.find(db, place.id)
    if fixes != [fix for _, fix in patterns.fixes(db, place.id)]:
        db.execute("DELETE FROM fixes WHERE document = ?", [place.document])
        insert_rows(db, "fixes", [{"drawer": place.id, "document": place.document, **vars(fix)} for fix in fixes])
    sql = "SELECT coalesce(max(key), 0) FROM occurrences WHERE pattern = ? AND timestamp <= ?"
    pattern = replace(_pattern(record), seen=scalar(db, sql, [place.id, record.promoted_at]))
    if stored:
        pattern = replace(pattern, told=stored.pattern.told, transcript=stored.pattern.transcript)
    pattern_writer.write(db, place, pattern, fixes, label)
