"""The orders and rules in typed turns, kept for a while so that a repeat is noticed."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from cortexd.store.database import IN_LIST, as_list, column, insert_rows, scalar
from cortexd.store.memories import Saying

_KEPT_IN_A_WING = 3000
_TERMS_ASKED = 12


class Remark(NamedTuple):
    turn: str
    wing: str
    conversation: str
    lineage: str
    said_at: int
    branch: str | None
    is_opening: bool
    memory: str | None = None
    is_go_ahead: bool = False
    along_with: str = ""
    terms: str = ""
    act: str = ""
    text: str = ""
    source: int | None = None
    key: int | None = None

    @property
    def saying(self) -> Saying:
        return Saying(conversation=self.conversation, lineage=self.lineage, timestamp=self.said_at, branch=self.branch)


def add(db: sqlite3.Connection, remark: Remark, terms: Collection[str] = ()) -> int:
    insert_rows(db, "remarks", [remark._replace(terms=f" {' '.join(sorted(terms))} ")._asdict()])
    return int(scalar(db, "SELECT max(key) FROM remarks"))


def has_turn(db: sqlite3.Connection, remark: Remark) -> bool:
    sql = "SELECT 1 FROM remarks WHERE turn = ? AND wing = ? AND (conversation = ? OR lineage = ?)"
    return bool(scalar(db, sql, [remark.turn, remark.wing, remark.conversation, remark.lineage]))


def note_lineage(db: sqlite3.Connection, remark: Remark) -> None:
    """Gives a conversation's remarks the id that its forks share, which a hook cannot know before the transcript."""
    sql = "UPDATE remarks SET lineage = ?1 WHERE conversation = ?2 AND lineage = ?2 AND ?1 != ?2"
    db.execute(sql, [remark.lineage, remark.conversation])


def _read(db: sqlite3.Connection, condition: str, parameters: Sequence[object]) -> list[Remark]:
    return [Remark(**row) for row in db.execute(f"SELECT * FROM remarks WHERE {condition} ORDER BY key", parameters)]


def sharing_terms(db: sqlite3.Connection, wing: str, terms: Collection[str]) -> list[Remark]:
    """A wing's remarks that have two of these terms."""
    asked = [f" {term} " for term in sorted(terms)[:_TERMS_ASKED]]
    return _read(db, f"wing = ? AND {' + '.join(['(instr(terms, ?) > 0)'] * len(asked))} >= 2", [wing, *asked])


def of_conversation(db: sqlite3.Connection, conversation: str) -> list[Remark]:
    return _read(db, "conversation = ?", [conversation])


def of_memory(db: sqlite3.Connection, item_id: str) -> list[Remark]:
    return _read(db, "memory = ?", [item_id])


def of_places(db: sqlite3.Connection, places: Collection[str]) -> list[Remark]:
    """The remarks of these wings and conversations."""
    return _read(db, f"wing {IN_LIST} OR conversation {IN_LIST}", [as_list(places)] * 2)


def link(db: sqlite3.Connection, remarks: Iterable[Remark], item_id: str) -> None:
    db.execute(f"UPDATE remarks SET memory = ? WHERE key {IN_LIST}", [item_id, as_list(one.key for one in remarks)])


def delete(db: sqlite3.Connection, remarks: Iterable[Remark]) -> None:
    db.execute(f"DELETE FROM remarks WHERE key {IN_LIST}", [as_list(one.key for one in remarks)])


def prune(db: sqlite3.Connection) -> None:
    newest = "SELECT key FROM remarks WHERE wing = ? ORDER BY said_at DESC LIMIT -1 OFFSET ?"
    for wing in column(db, "SELECT wing FROM remarks GROUP BY 1 HAVING count(*) > ?", [_KEPT_IN_A_WING]):
        db.execute(f"DELETE FROM remarks WHERE key IN ({newest})", [wing, _KEPT_IN_A_WING])
