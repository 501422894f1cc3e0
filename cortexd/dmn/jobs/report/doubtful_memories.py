"""The report's sections on memories that may no longer hold, or are no longer used."""

import sqlite3
from collections.abc import Iterator

from cortexd import wire
from cortexd.common.dates import DAY
from cortexd.dmn import contradictions
from cortexd.dmn.jobs import decay
from cortexd.dmn.jobs.report.items import day, item, quoted, shown
from cortexd.mining import named_files
from cortexd.store import drawers, links, memories
from cortexd.store.database import column

_WARNED_AHEAD = 28 * DAY
_FILES_NAMED = 3
_STATES = {"changed": "has changed", "gone": "is gone"}


def contradicting(db: sqlite3.Connection) -> Iterator[wire.ReportItem]:
    for older, newer, old_id, new_id, found in contradictions.still_open(db):
        evidence = [
            f"{day(row['timestamp'])}, {_place(row)}: {quoted(row['text'], words or other_words)}"
            for row, words, other_words in ((older, found.first, found.second), (newer, found.second, found.first))
        ]
        words = " against ".join(quoted(side) for side in (found.first, found.second) if side)
        actions = {
            "The newer holds": f"cortex memory link {new_id} {old_id} --type supersedes",
            "Both hold": f"cortex memory link {new_id} {old_id} --type relates_to",
        }
        title = f"They differ in a {found.difference}: {words}"
        yield item([older["id"], newer["id"], old_id, new_id], newer["wing"], title, evidence, actions)


def _place(row: sqlite3.Row) -> str:
    if row["speaker"]:
        return "said in a conversation"
    return shown(f"{row['path']}:{row['first_line']}") if row["path"] else f"a {row['kind']}"


def _name(stored: memories.StoredMemory) -> str:
    return quoted(stored.memory.title or stored.head["text"])


def with_changed_files(db: sqlite3.Connection, now: int, own: str) -> list[wire.ReportItem]:
    """Memories whose files changed: a deleted file first, then the newest. Diary entries are left out."""
    sql = """SELECT DISTINCT named_files.document FROM named_files JOIN drawers ON id = drawer
             WHERE NOT stale AND kind != 'diary' ORDER BY 1 DESC"""
    found = []
    for document in column(db, sql):
        states = [named_files.state_of(file, own) for file in named_files.of_document(db, document)]
        if not (changed := sorted((file for file in states if file["state"] != "same"), key=_is_there)):
            continue
        stored = memories.load(db, document)
        if links.successors(db, [stored.id], now):
            continue
        files = ", ".join(f"{shown(file['path'])} {_STATES[file['state']]}" for file in changed[:_FILES_NAMED])
        actions = {
            "It still holds": f"cortex memory update {stored.id} --refresh-files",
            "Retire it": f"cortex memory remove {stored.id}",
        }
        ids, evidence = [row["id"] for row in stored.passages], [f"Written on {day(stored.updated_at)}. Now {files}."]
        found.append((_is_there(changed[0]), item(ids, stored.head["wing"], _name(stored), evidence, actions)))
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def _is_there(file: wire.NamedFile) -> bool:
    return file["state"] != "gone"


def near_decay(db: sqlite3.Connection, now: int, days: int) -> Iterator[wire.ReportItem]:
    warned_ahead = min(_WARNED_AHEAD, days * DAY // 2)
    for unused in decay.unused(db, now + warned_ahead - days * DAY, days):
        if unused.is_memory:
            stored = memories.load(db, drawers.by_keys(db, [unused.first])[unused.first]["document"])
            due = day(max(unused.stale_at, now))
            evidence = [f"Last used on {day(unused.last_used)}. From {due}, search finds it only with `--stale`."]
            yield item([stored.id], stored.head["wing"], _name(stored), evidence, {"Keep": f"cortex pin {stored.id}"})
