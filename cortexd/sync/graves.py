"""What keeps something that was forgotten or purged on one machine from being mined or learned again on another."""

import os
import sqlite3

from cortexd.mining import tombstones
from cortexd.store import forgotten
from cortexd.store.database import IN_LIST, as_list, insert_rows, scalar
from cortexd.store.purges import PurgedDrawer
from cortexd.sync import fields
from cortexd.sync.entries import Values


def of(item_id: str, values: Values, wing: str) -> Values:
    """The grave of an item: the tombstone of a turn, or else its id and the mark of what it stated."""
    if fields.is_a_turn(values):
        return {"tombstone": {"path": values["source"], "wing": wing, **tombstones.mark(values["text"])}}
    return {
        "marks": [item_id, *([tombstones.mark_of_statement(wing, values["title"])] if _is_a_statement(values) else [])]
    }


def _is_a_statement(values: Values) -> bool:
    return values.get("type") == "memory" and "speaker" in values and "title" in values


def _tombstones(db: sqlite3.Connection, tombstone: Values) -> list[int]:
    """Those for the same text in the same transcript, wherever each machine keeps that."""
    rows = db.execute("SELECT key, path FROM tombstones WHERE text_hash = ? AND length", [tombstone["text_hash"]])
    return [key for key, path in rows if os.path.basename(path) == os.path.basename(tombstone["path"])]


def is_dug(db: sqlite3.Connection, item_id: str, values: Values) -> bool:
    """Whether this very item was forgotten here."""
    if fields.is_a_turn(values):
        return bool(_tombstones(db, of(item_id, values, "")["tombstone"]))
    return bool(forgotten.among(db, [item_id]))


def would_not_be_learned(db: sqlite3.Connection, values: Values, wing: str) -> bool:
    """Whether another machine has learned a statement that was forgotten here, from a transcript that was read here."""
    if not _is_a_statement(values):
        return False
    sql = "SELECT 1 FROM drawers JOIN documents ON documents.key = document WHERE conversation = ? AND source NOT NULL"
    return tombstones.covers_statement(db, wing, [values["title"]]) and bool(
        scalar(db, sql, [values.get("conversation")])
    )


def dig(db: sqlite3.Connection, grave: Values) -> None:
    marks = grave.get("marks", [])
    forgotten.add(db, set(marks) - forgotten.among(db, marks))
    if "tombstone" in grave and not _tombstones(db, grave["tombstone"]):
        insert_rows(db, "tombstones", [grave["tombstone"]])


def lift(db: sqlite3.Connection, grave: Values) -> None:
    forgotten.lift(db, grave.get("marks", []))
    if "tombstone" in grave:
        db.execute(f"DELETE FROM tombstones WHERE key {IN_LIST}", [as_list(_tombstones(db, grave["tombstone"]))])


def as_purged(item_id: str, grave: Values) -> PurgedDrawer:
    nothing = {"path": None, "wing": "", "text_hash": "", "length": 0, "opening": 0}
    return PurgedDrawer(id=item_id, **grave.get("tombstone", nothing))
