"""Reads what `turn_order` needs to know of hits from conversations, and what a short reply answers."""

import sqlite3
from collections.abc import Iterable

from cortexd.search.turn_order import FoundTurn
from cortexd.store.database import IN_LIST, as_list, column

_FOLLOWED_PASSAGES = 12
_SHORT_REPLY_CHARS = 80
_PROPOSAL_CHARS = 300

_FOUND = f"""
    SELECT this.key, coalesce(this.conversation, memories.conversation, this.document), this.position, this.timestamp,
        this.speaker, this.text, previous.key, this.speaker NOT NULL AND previous.first_line IS NOT this.first_line,
        this.speaker IS 'agent' AND coalesce((
            SELECT speaker NOT IN ('agent', 'tool') FROM drawers WHERE document = this.document
            AND position > this.position AND first_line != this.first_line ORDER BY position LIMIT 1), 1),
        length
    FROM drawers AS this JOIN documents ON documents.key = this.document
    LEFT JOIN memories ON memories.document = this.document
    LEFT JOIN drawers AS previous ON previous.document = this.document AND previous.position = this.position - 1
    WHERE this.key {IN_LIST} AND NOT this.pinned AND (this.speaker NOT NULL
        OR memories.conversation NOT NULL AND (this.kind = 'diary' OR NOT accepted))"""


def among(db: sqlite3.Connection, keys: Iterable[int]) -> dict[int, FoundTurn]:
    """Those of the drawers that are from a conversation. A rule or a decision stands for itself."""
    return {row[0]: FoundTurn(*row) for row in db.execute(_FOUND, [as_list(keys)])}


def following(db: sqlite3.Connection, keys: Iterable[int]) -> list[int]:
    """The passage after each of these turns, and what the user said soon after."""
    sql = f"""SELECT DISTINCT later.key FROM drawers AS this JOIN drawers AS later ON later.document = this.document
              AND later.position BETWEEN this.position + 1 AND this.position + {_FOLLOWED_PASSAGES}
              WHERE this.key {IN_LIST} AND this.speaker NOT NULL AND +later.conversation IS this.conversation
              AND (later.speaker = 'user' OR later.position = this.position + 1)"""
    return column(db, sql, [as_list(keys)])


def proposal_before(db: sqlite3.Connection, row: sqlite3.Row) -> str | None:
    """The end of the agent's turn before a reply such as "yes, the second"."""
    if row["speaker"] != "user" or len(row["text"]) > _SHORT_REPLY_CHARS or row["heading"]:
        return None
    sql = "SELECT text FROM drawers WHERE document = ? AND position = ? AND speaker = 'agent' AND stale != 1"
    texts = column(db, sql, [row["document"], row["position"] - 1])
    return next((text if len(text) <= _PROPOSAL_CHARS else f"…{text[-_PROPOSAL_CHARS:]}" for text in texts), None)
