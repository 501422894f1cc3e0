"""Recognises the turns that were stored before store format 7, when their transcript is read again.

They were masked by other rules, and not cut into what was typed and what was pasted, so their ids and hashes differ.
"""

import sqlite3

from cortexd.common.masking import MASK
from cortexd.store.database import scalar
from cortexd.store.rows import Fields
from cortexd.store.store import get_meta
from cortexd.text.overlap import mostly_in
from cortexd.transcripts.passages import without_label
from cortexd.transcripts.turns import TranscriptTurn


class LegacyTurns:
    def __init__(self, db: sqlite3.Connection, document: int | None) -> None:
        self._db = db
        self._last = int(get_meta(db, "last_uncut_turn") or 0)
        sql = "SELECT max(outdated_at) FROM tombstones WHERE path = (SELECT path FROM documents WHERE key = ?)"
        self._forgotten_before = scalar(db, sql, [document]) or 0

    def holder_of(self, row: Fields, turn: TranscriptTurn) -> sqlite3.Row | None:
        if not (self._last and turn.said_at):
            return None
        sql = """SELECT * FROM drawers INDEXED BY turns_by_time
                 WHERE speaker NOT NULL AND timestamp = ? AND key <= ? AND wing = ? ORDER BY key"""
        then = self._db.execute(sql, [row["timestamp"], self._last, row["wing"]]).fetchall()
        text = " ".join(without_label(stored["text"]) for stored in then)
        return then[0] if then and mostly_in(without_label(row["text"]).replace(MASK, ""), text) else None

    def may_be_forgotten(self, row: Fields, turn: TranscriptTurn) -> bool:
        """Whether a passage may be one that was forgotten under the old rules, when it read differently."""
        is_old = (turn.said_at or turn.around or 0) < self._forgotten_before
        return is_old and (MASK in row["text"] or turn.is_part)
