"""Writes the palace out, as JSON lines."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby

from cortexd import wire
from cortexd.common import export_files
from cortexd.common.atomic_write import replacing, storage_errors
from cortexd.common.dates import utc
from cortexd.common.paths import check_folder_of, printable
from cortexd.common.phrases import counted
from cortexd.common.version import __version__
from cortexd.palace import Palace
from cortexd.store import commits, dismissals, drawers, guards, work_steps
from cortexd.store.database import scalar
from cortexd.text.words import labels_in
from cortexd.transfer import markdown, memory_records, wings
from cortexd.transfer.records import EXPORT_FORMAT, HeaderRecord, staleness


def export(palace: Palace, path: str, wing: str | None, *, as_markdown: bool) -> wire.Exported:
    palace.paths.check_not_own(path)
    check_folder_of(path)
    palace.accesses.save()
    palace.store.check_rows()
    # With the turn, because a purge cannot wipe the store under a long read.
    with palace.backups.lock, palace.store.read() as db, storage_errors(printable(path)):
        if wing is not None and not guards.every(db, wing):
            drawers.check_wing(db, wing)
        filters = drawers.Filters(wing=wing, stale=True)
        count = len(drawers.matching(db, filters))
        if as_markdown:
            markdown.write(path, db, filters)
        else:
            export_files.check_replaceable(path)
            header = HeaderRecord(format=EXPORT_FORMAT, version=__version__, drawers=_lines(db, wing)).model_dump()
            with replacing(path) as file:
                # What the header counts comes last, so that it tells a file that was cut short anywhere.
                references = memory_records.references(db, wing)
                for records in ([header], _places(db, wing), references, drawer_records(db, filters)):
                    file.writelines(json.dumps(record, ensure_ascii=False).encode() + b"\n" for record in records)
    shown = printable(path)
    return {"summary": f"Exported {counted(count, 'drawer')} to {shown}", "path": shown, "drawers": count}


def _lines(db: sqlite3.Connection, wing: str | None) -> int:
    """The number of drawer lines in an export. A memory or a fact takes one, however many passages it has."""
    sql = "SELECT count(DISTINCT coalesce(part_of, id)) FROM drawers WHERE ?1 IS NULL OR wing = ?1"
    return int(scalar(db, sql, [wing]))


def _places(db: sqlite3.Connection, wing: str | None) -> Iterator[dict[str, object]]:
    feeding = "key IN (SELECT source FROM documents JOIN drawers ON document = documents.key WHERE wing = ?1)"
    yield from wings.records(db, wing)
    sql = f"SELECT path, is_folder, wing, layer FROM sources WHERE ?1 IS NULL OR wing = ?1 OR {feeding} ORDER BY 1"
    for row in db.execute(sql, [wing]):
        yield {"type": "source", **row, "is_folder": bool(row["is_folder"])}
    sql = """SELECT DISTINCT path, wing, text_hash, length, opening FROM tombstones
             WHERE ?1 IS NULL OR wing = ?1 ORDER BY path, text_hash"""
    for row in db.execute(sql, [wing]):
        yield {"type": "forgotten", **row}
    for guard in guards.every(db, wing):
        yield {"type": "guard", **guard._asdict(), "created_at": utc(guard.created_at)}
    for item in dismissals.every(db):
        yield {"type": "dismissal", "item": item}
    for step in work_steps.of_stored_conversations(db, wing):
        yield {"type": "work", **step._asdict(), "timestamp": utc(step.timestamp), "ended_at": utc(step.ended_at)}


def drawer_records(db: sqlite3.Connection, filters: drawers.Filters) -> Iterator[dict[str, object]]:
    for _, passages in groupby(drawers.by_document(db, filters), key=lambda row: row["document"]):
        first_id = None
        for row in passages:
            if row["part_of"]:
                yield memory_records.record_of(db, row["document"])
                break
            first_id = first_id or row["id"]
            yield {
                "type": "drawer",
                **drawers.to_wire(row),
                **staleness(row["stale"]),
                "timestamp": utc(row["timestamp"]),
                "note": None if row["path"] else first_id,
                "position": row["position"],
                "chapter": row["chapter"],
                "accesses": row["accesses"],
                "accessed_at": utc(row["accessed_at"]),
                "labels": labels_in(row["extra_words"]),
                **({"changed": commits.files_of(db, row["id"], row["document"])} if row["kind"] == "commit" else {}),
            }
