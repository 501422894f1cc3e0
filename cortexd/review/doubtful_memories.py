"""The items on memories that may no longer hold, or are no longer used."""

import sqlite3
from collections.abc import Iterator
from functools import partial

from cortexd import wire
from cortexd.common.dates import DAY
from cortexd.memories.derived import DIARY_OPENING
from cortexd.memories.unused import Unused, unused
from cortexd.mining import named_files
from cortexd.review import contradictions
from cortexd.review.items import Waiting, day, item, quoted, shown
from cortexd.store import drawers, links, memories
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.documents import ID_CHARS
from cortexd.text.passages import text_hash

_WARNED_AHEAD = 28 * DAY
_FILES_NAMED = 3
_STATES = {"changed": "has changed", "gone": "is gone"}


def contradicting(db: sqlite3.Connection) -> Iterator[wire.ReviewItem]:
    for older, newer, old_id, new_id, found in contradictions.still_open(db):
        evidence = [
            f"{day(row['timestamp'])}, {_place(row)}: {quoted(row['text'], words or other_words)}"
            for row, words, other_words in ((older, found.first, found.second), (newer, found.second, found.first))
        ]
        words = " against ".join(quoted(side) for side in (found.first, found.second) if side)
        item_id = text_hash(f"{old_id} {new_id}")[:ID_CHARS]
        actions = {"The newer holds": f"cortex review accept {item_id}", "Both hold": f"cortex dismiss {item_id}"}
        entry = item(
            item_id, "contradiction", newer["wing"], f"{older['text']} / {newer['text']}", "", evidence, actions, 95
        )
        ids = [*({older["id"], newer["id"]} - {old_id, new_id}), old_id, new_id]
        yield {**entry, "title": f"They differ in a {found.difference}: {words}", "ids": sorted(ids[:-2]) + ids[-2:]}


def _place(row: sqlite3.Row) -> str:
    return shown(f"{row['path']}:{row['first_line']}") if row["path"] else f"a {row['kind']}"


def _name(stored: memories.StoredMemory) -> str:
    return str(stored.memory.title or stored.head["text"])


def with_changed_files(db: sqlite3.Connection, now: int, own: str) -> list[wire.ReviewItem]:
    """Memories whose files changed: a deleted file first, then the newest. Diary entries are left out."""
    sql = """SELECT DISTINCT named_files.document FROM named_files JOIN drawers ON id = drawer
             WHERE NOT stale AND kind != 'diary' ORDER BY 1 DESC"""
    found: list[wire.ReviewItem] = []
    for document in column(db, sql):
        states = [named_files.state_of(file, own) for file in named_files.of_document(db, document)]
        if not (changed := sorted((file for file in states if file["state"] != "same"), key=_is_there)):
            continue
        stored = memories.load(db, document)
        if links.successors(db, [stored.id], now):
            continue
        files = ", ".join(f"{shown(file['path'])} {_STATES[file['state']]}" for file in changed[:_FILES_NAMED])
        actions = {"It still holds": f"cortex review accept {stored.id}"}
        evidence, wing = [f"Written on {day(stored.updated_at)}. Now {files}."], stored.head["wing"]
        priority = 25 if _is_there(changed[0]) else 50
        entry = item(stored.id, "outdated", wing, _name(stored), "This may be out of date", evidence, actions, priority)
        found.append({**entry, "ids": [row["id"] for row in stored.passages]})
    return found


def _is_there(file: wire.NamedFile) -> bool:
    return file["state"] != "gone"


def near_decay(db: sqlite3.Connection, now: int, days: int) -> Iterator[Waiting]:
    """Candidates and handoffs go stale unasked."""
    found = {one.first: one for one in unused(db, now, days, min(_WARNED_AHEAD, days * DAY // 2), with_turns=False)}
    sql = f"""SELECT drawers.key, {drawers.OWNER}, wing, document
              FROM drawers CROSS JOIN documents ON documents.key = document LEFT JOIN memories USING (document)
              WHERE drawers.key {IN_LIST} AND NOT coalesce(
                  (memories.speaker IS 'user' AND NOT accepted) OR instr(content, ?) = 1, instr(text, ?2) = 1)"""
    rows = {key: rest for key, *rest in db.execute(sql, [as_list(found), DIARY_OPENING])}
    for key in (key for key in found if key in rows):
        item_id, wing, document = rows[key]
        yield Waiting(item_id, "fading", wing, 20, partial(_fading, db, document, found[key], now))


def _fading(db: sqlite3.Connection, document: int, one: Unused, now: int) -> wire.ReviewItem:
    stored, due = memories.load(db, document), day(max(one.stale_at, now))
    actions = {"Keep it": f"cortex review accept {stored.id}"}
    evidence = [f"Last used on {day(one.last_used)}. From {due}, search finds it only with `--stale`."]
    return item(stored.id, "fading", stored.head["wing"], _name(stored), "About to go stale", evidence, actions)
