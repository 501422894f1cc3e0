"""Reads the turns of conversations. A long turn is several drawers, which share a line of their transcript."""

import sqlite3
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from cortexd.store.drawers import REMOVED


class TurnKeys(NamedTuple):
    timestamp: int
    speaker: str
    keys: Sequence[int]


class ConversationSpan(NamedTuple):
    wing: str
    first: int
    last: int


def of_conversation(db: sqlite3.Connection, conversation: str, between: tuple[int, int] = (0, 2**62)) -> list[TurnKeys]:
    """The turns in order, but for those that were rewound. One that two transcripts hold counts once."""
    sql = f"""SELECT timestamp, document, first_line, speaker, key, vector_hash FROM drawers
              INDEXED BY turns_by_conversation WHERE conversation = ? AND timestamp BETWEEN ? AND ?
              AND stale != {REMOVED} ORDER BY timestamp, document, first_line, position"""
    found: dict[object, TurnKeys] = {}
    for (time, _, _, speaker), group in groupby(db.execute(sql, [conversation, *between]), lambda row: row[:4]):
        rows = list(group)
        found.setdefault((time, rows[0]["vector_hash"]), TurnKeys(time, speaker, [row["key"] for row in rows]))
    return list(found.values())


def spans(db: sqlite3.Connection) -> dict[str, ConversationSpan]:
    """Each conversation's wing and times, from its turns or else its handoff. It seeks, and reads no other turn."""
    sql = """SELECT memories.conversation, wing, timestamp, timestamp FROM memories CROSS JOIN drawers ON id = drawer
             WHERE memories.conversation NOT NULL AND kind = 'diary'"""
    handoffs = db.execute(sql).fetchall()
    sql = """WITH RECURSIVE known (name) AS (
                 SELECT min(conversation) FROM drawers WHERE conversation NOT NULL UNION ALL
                 SELECT (SELECT min(conversation) FROM drawers WHERE conversation > name)
                 FROM known WHERE name NOT NULL)
             SELECT name, (SELECT wing FROM drawers WHERE conversation = name ORDER BY timestamp DESC),
                 (SELECT min(timestamp) FROM drawers WHERE conversation = name),
                 (SELECT max(timestamp) FROM drawers WHERE conversation = name) FROM known WHERE name NOT NULL"""
    return {name: ConversationSpan(*span) for name, *span in [*handoffs, *db.execute(sql)]}
