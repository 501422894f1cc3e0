"""What a conversation has set out to do, by wing, until it has something to report. Working state, in `trails`."""

import json
import sqlite3
from typing import Any

from cortexd.store.database import scalar


def _name(conversation: str) -> str:
    return f"handoff of {conversation}"


def load(db: sqlite3.Connection, conversation: str) -> dict[str, Any]:
    return dict(json.loads(scalar(db, "SELECT state FROM trails WHERE name = ?", [_name(conversation)]) or "{}"))


def save(db: sqlite3.Connection, conversation: str, drafts: dict[str, Any], now: int) -> None:
    if drafts:
        db.execute("REPLACE INTO trails VALUES (?, ?, ?)", [_name(conversation), now, json.dumps(drafts)])
    else:
        delete(db, conversation)


def delete(db: sqlite3.Connection, conversation: str) -> None:
    db.execute("DELETE FROM trails WHERE name = ?", [_name(conversation)])
