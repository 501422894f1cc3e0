"""Reads what travels from the store, as the fields of entries, and notes which of it each write touches."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from cortexd.mining import named_files
from cortexd.store import drawers, patterns, work_steps
from cortexd.store.database import column, scalar
from cortexd.sync import fields
from cortexd.sync.entries import Values
from cortexd.sync.projects import FOLDER, ProjectMap
from cortexd.transfer import memory_records
from cortexd.transfer.records import OccurrenceRecord

ITEM = "item/"
"""What starts the name of a note's passage, a turn, a memory, a fact or a pattern."""
_TRAVELS = "(row.speaker NOT NULL OR NOT EXISTS (SELECT 1 FROM documents WHERE key = row.document AND path NOT NULL))"
_OF_AN_ITEM = ("'item/' || row.drawer", "1")
# For each table: the name of a row's entry, and the condition for having one.
_NAMES = {
    "drawers": ("'item/' || coalesce(row.part_of, row.id)", _TRAVELS),
    **dict.fromkeys(("memories", "facts", "patterns", "fixes"), _OF_AN_ITEM),
    "links": ("'link/' || row.from_id || '/' || row.type || '/' || row.to_id", "row.strength IS NULL"),
    "guards": ("'guard/' || row.id", "1"),
    "dismissals": ("'dismissal/' || row.item", "1"),
    "occurrences": ("'failure/' || row.mark", "row.pattern NOT NULL"),
    "work_steps": ("'work/' || row.mark", "1"),
    "wings": (f"'{FOLDER}'", "1"),
}
_OF_ALL_ITEMS = ("wing", "room", "kind", "timestamp", "importance")
PLACE = ("position", "first_line", "last_line", "page", "chapter", "speaker", "conversation")
PERIOD = ("valid_from", "valid_to", "invalidated_at")
_FAILURE = ", ".join(["pattern", *OccurrenceRecord.model_fields])


def watch(writer: sqlite3.Connection, note: Callable[[str], None] | None) -> None:
    """Has each write call `note` with the names that it touches. None ends that."""
    if note:
        writer.create_function("touched", 1, note)
    for table, (name, condition) in _NAMES.items():
        for event, sides in (("INSERT", ["new"]), ("UPDATE", ["old", "new"]), ("DELETE", ["old"])):
            writer.execute(f"DROP TRIGGER IF EXISTS temp.sync_{table}_{event}")
            body = "".join(f"SELECT touched({name}) WHERE {condition};".replace("row.", f"{side}.") for side in sides)
            if note:
                writer.execute(
                    f"CREATE TEMP TRIGGER sync_{table}_{event} AFTER {event} ON main.{table} BEGIN {body} END"
                )


def names(db: sqlite3.Connection, table: str, condition: str = "1", *parameters: object) -> list[str]:
    name, travels = _NAMES[table]
    sql = f"SELECT {name} FROM {table} AS row WHERE {condition} AND {travels} ORDER BY key"
    return column(db, sql, parameters)


def all_names(db: sqlite3.Connection) -> Iterator[str]:
    return (name for table in _NAMES for name in names(db, table))


def names_in(db: sqlite3.Connection, wing: str) -> list[str]:
    return [name for table in ("drawers", "guards", "work_steps") for name in names(db, table, "wing = ?", wing)]


def dependents(db: sqlite3.Connection, item_id: str) -> list[str]:
    """The links and failures that travel only once an item does."""
    linked = names(db, "links", "(from_id = ?1 OR to_id = ?1)", item_id)
    return linked + names(db, "occurrences", "pattern = ?", item_id)


def ends_of(name: str, values: Values) -> list[str]:
    """The ids of the items that a link or a failure belongs to."""
    kind, _, key = name.partition("/")
    if kind == "link":
        return key.split("/")[::2]
    return [values["row"]["pattern"]] if kind == "failure" and "row" in values else []


def head_of(db: sqlite3.Connection, item_id: str) -> sqlite3.Row | None:
    """The drawer with this id, if it travels."""
    sql = """SELECT drawers.*, path FROM drawers JOIN documents ON documents.key = document
             WHERE id = ?1 AND coalesce(part_of, id) = ?1 AND (speaker NOT NULL OR path IS NULL)"""
    row: sqlite3.Row | None = db.execute(sql, [item_id]).fetchone()
    return row


def is_counted_by_a_fork(db: sqlite3.Connection, failure: Values) -> bool:
    """Whether the store has this failure under the mark of another fork of its conversation."""
    sql = "SELECT 1 FROM occurrences WHERE fork_mark = ? AND mark != ?"
    return bool(scalar(db, sql, [failure["fork_mark"], failure["mark"]]))


def read(db: sqlite3.Connection, places: ProjectMap, name: str, known: Values) -> tuple[Values, str | None] | None:
    """The fields of what the store holds under a name, and its wing. `known` are its entry's values."""
    kind, _, key = name.partition("/")
    record = _item(db, places, key, known) if kind == "item" else _other(db, kind, key)
    if record is None:
        return None
    if wing := record.get("wing"):
        record["wing"] = places.reference_to(wing, known.get("wing"))
    return fields.flattened(record), wing


def _other(db: sqlite3.Connection, kind: str, key: str) -> Values | None:
    def first(sql: str, *parameters: str) -> Values | None:
        return next(map(dict, db.execute(sql, parameters)), None)

    match kind:
        case "link":
            sql = "SELECT metadata FROM links WHERE (from_id, type, to_id) = (?, ?, ?) AND strength IS NULL"
            link = first(sql, *key.split("/"))
            return link and {"metadata": list(map(list, json.loads(link["metadata"]).items()))}
        case "guard":
            return first("SELECT wing, created_at, command, reason FROM guards WHERE id = ?", key)
        case "dismissal":
            return first("SELECT item FROM dismissals WHERE item = ?", key)
        case "failure":
            failure = first(f"SELECT {_FAILURE} FROM occurrences WHERE mark = ? AND pattern NOT NULL", key)
            return failure and {"row": failure}
    step = first(f"SELECT {', '.join(work_steps.WorkStep._fields)} FROM work_steps WHERE mark = ?", key)
    return step and {"wing": step.pop("wing"), "row": step}


def _item(db: sqlite3.Connection, places: ProjectMap, item_id: str, known: Values) -> Values | None:
    if (head := head_of(db, item_id)) is None:
        return None
    record = _typed(db, places, head, known) if head["part_of"] else _passage(db, head)
    record |= {name: head[name] for name in _OF_ALL_ITEMS} | {"tags": json.loads(head["tags"])}
    record |= {"pinned": bool(head["pinned"]), "stale": head["stale"] == drawers.REMOVED}
    record["decayed"] = head["stale"] == drawers.DECAYED
    if not (head["path"] or head["position"]) and (files := named_files.of_document(db, head["document"])):
        record["files"] = [
            [one.name, places.portable(one.path, head["wing"]), one.size, one.content_hash] for one in files
        ]
    return record


def _passage(db: sqlite3.Connection, row: sqlite3.Row) -> Values:
    record = {name: row[name] for name in (*fields.PASSAGE_COLUMNS, *PLACE) if row[name] is not None}
    record |= {"type": fields.PASSAGE, "accesses": row["accesses"], "accessed_at": row["accessed_at"] or 0}
    if row["path"]:
        return record | {"source": row["path"]}
    sql = "SELECT id FROM drawers WHERE document = ? ORDER BY position, key"
    return record | {"note": scalar(db, sql, [row["document"]])}


def _typed(db: sqlite3.Connection, places: ProjectMap, head: sqlite3.Row, known: Values) -> Values:
    """A record as an export has it, without what is empty: that way two first edits of a note meet in fewer fields."""
    exported: dict[str, Any] = memory_records.record_of(db, head["document"], with_occurrences=False)
    del exported["id"]
    if exported["type"] == "fact":
        exported["period"] = [exported.pop(name) for name in PERIOD]
    elif exported["type"] == "pattern":
        stored = patterns.find(db, head["id"])
        exported |= {"told": bool(stored and stored.pattern.told), "failing_files": exported.pop("files")}
    else:
        exported |= {name: list(map(list, exported[name].items())) for name in ("sections", "metadata")}
    if path := exported.get("promoted_to"):
        exported["promoted_to"] = places.portable(path, head["wing"], known.get("promoted_to", ""))
    record = {name: value for name, value in exported.items() if value or name == "accepted"}
    if "content" in exported and "text" in known:  # the text of the note that it was stands in for its content
        record.pop("content", None)
        record |= {"content": exported["content"]} if exported["content"] != known["text"] else {}
    accesses, accessed_at = drawers.accesses_of(drawers.of_document(db, head["document"]))
    return record | {"accesses": accesses, "accessed_at": accessed_at or 0}
