"""Chooses what `about` shows."""

import math
import sqlite3
from itertools import chain, zip_longest

from cortexd import wire
from cortexd.common import commit_paths
from cortexd.palace import Palace
from cortexd.search.file_story import FileStory
from cortexd.store import drawers, links, memories, work_steps
from cortexd.store.database import IN_LIST, as_list

_NEWEST_COMMITS = 2
_LONG_REASON_CHARS = 400
_KINDS_FIRST = ("convention", "decision", "task", "finding")


def about(palace: Palace, path: str, limit: int) -> wire.About:
    with palace.store.read() as db:
        story = FileStory(db, path)
        named, edits = list(story.memories()), story.edits()
        latest = sorted(edits, key=lambda where: -edits[where][1])
        prompts = (work_steps.prompt_before(db, *where, edits[where][0]) for where in latest)
        groups = {
            "memories": _holding(db, [row["key"] for row in named if row["kind"] != "pattern"], palace.store.now()),
            "fixes": [row["key"] for row in reversed(named) if row["kind"] == "pattern"],
            "conversations": list(dict.fromkeys(prompt["key"] for prompt in prompts if prompt)),
            "commits": _commits(db, story),
        }
        # The groups take turns, and commits have two, so that none crowds out another.
        turns = (*list(groups.values())[:-1], groups["commits"][::2], groups["commits"][1::2])
        rows = drawers.by_keys(db, [key for key in chain.from_iterable(zip_longest(*turns)) if key][:limit])
    results = [
        drawers.to_wire(row)
        for keys in groups.values()
        for row in sorted((rows[key] for key in keys if key in rows), key=lambda row: -row["timestamp"])
    ]
    totals = {name: len(keys) for name, keys in groups.items()}
    return {
        "path": path,
        "wing": story.wing,
        "former_paths": list(dict.fromkeys(name.path for name in story.names if name.path != story.relative)),
        "results": results,
        "totals": totals,
        "notices": _notices(story, sum(totals.values()), len(results)),
    }


def _notices(story: FileStory, total: int, shown: int) -> list[str]:
    if total > shown:
        return [f"{total - shown:,} more are left out. Raise the limit, or ask with `search --file`."]
    if total:
        return []
    advice = "`cortex watch` reads a repository's commits." if story.exists else "There is no such file either."
    return [f"Nothing is known of {story.relative or story.top}. {advice}"]


def _holding(db: sqlite3.Connection, keys: list[int], now: int) -> list[int]:
    """The memories that are not superseded: rules first, and what nobody has accepted last.

    A remark that was perhaps only for its moment is left to its conversation.
    """
    rows = drawers.by_keys(db, keys).values()
    ids = [row["id"] for row in rows]
    superseded, unaccepted = links.successors(db, ids, now), memories.unaccepted(db, ids)
    ranked = sorted(rows, key=lambda row: (row["id"] in unaccepted, row["kind"] not in _KINDS_FIRST, -row["timestamp"]))
    remarks = {row["id"] for row in rows if row["kind"] == "memory" and row["id"] in unaccepted}
    return [row["key"] for row in ranked if row["id"] not in superseded and row["id"] not in remarks]


def _commits(db: sqlite3.Connection, story: FileStory) -> list[int]:
    """The newest and the first, and then those that say the most about few files."""
    sql = f"""SELECT drawers.key, path, text, timestamp, pinned,
                  (SELECT count(*) FROM commit_files WHERE commit_files.document = drawers.document) AS files
              FROM drawers JOIN documents ON documents.key = document
              WHERE document {IN_LIST} AND position = 0 AND NOT stale ORDER BY timestamp DESC, drawers.key"""
    found = db.execute(sql, [as_list({row["document"] for row in story.changes()})]).fetchall()
    # A second clone has the same hashes, and another branch may have the same commits under other hashes.
    by_hash = {commit_paths.hash_in(row["path"]): row for row in found}
    rows = list({(row["timestamp"], row["text"]): row for row in by_hash.values()}.values())
    telling = sorted(rows, key=lambda row: -min(len(row["text"]), _LONG_REASON_CHARS) / math.log(4 + row["files"]))
    chosen = [*(row for row in rows if row["pinned"]), *rows[:_NEWEST_COMMITS], *rows[-1:], *telling]
    return list(dict.fromkeys(row["key"] for row in chosen))
