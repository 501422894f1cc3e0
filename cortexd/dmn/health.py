"""Checks the palace against itself. Nothing here counts as an access."""

import shutil
import sqlite3
from collections.abc import Callable

from cortexd.common import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.wording import counted
from cortexd.dmn.schedules import standings
from cortexd.index.generations import queue_explains
from cortexd.layers.intake import missing_notice
from cortexd.layers.palace import Palace
from cortexd.mining import files, presence
from cortexd.search.searcher import Request
from cortexd.store import drawers, sources
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.drawers import Filters

_MIN_FREE_BYTES = 100 * 2**20
_OVERDUE_SECONDS = 3 * 3600
_SAMPLE = 20
_FOUND_WITHIN = 20
_FILES_LISTED = 100
_REBUILD = "Run `cortex daemon stop` and delete {index}; the next start rebuilds it."

_Verdict = tuple[bool, str]


def check(palace: Palace, *, watcher_alive: bool) -> wire.Health:
    def watcher(_: Palace) -> _Verdict:
        return watcher_alive, "running" if watcher_alive else "It has stopped. Run `cortex daemon restart`."

    tests: dict[str, Callable[[Palace], _Verdict]] = {
        "store": _store,
        "index": _index,
        "recall": _recall,
        "disk": _disk,
        "watcher": watcher,
        "sources": _sources,
        "jobs": _jobs,
    }
    checks: list[wire.Check] = []
    for name, test in tests.items():
        try:
            ok, detail = test(palace)
        except (CortexError, sqlite3.Error) as error:
            ok, detail = False, str(error)
        checks.append({"name": name, "ok": ok, "detail": detail})
    if checks[0]["ok"]:
        checks.append(_files(palace))
    return {"ok": all(check["ok"] for check in checks), "checks": checks}


def _store(palace: Palace) -> _Verdict:
    # On the writer: FTS5 has only a write statement for this, and a reader may hold a stale view of it.
    with palace.store.write() as db:
        problems = [line for line in column(db, "PRAGMA integrity_check(5)") if line != "ok"]
        problems += [f"a row of {table} has lost its parent" for table in column(db, "PRAGMA foreign_key_check")]
        db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
        count = drawers.count(db)
    if problems:
        return (False, f"{palace.places.store} is damaged: {problems[0]}. Stop the daemon and put back a good copy.")
    return True, f"{counted(count, 'drawer')}; the keyword index agrees"


def _index(palace: Palace) -> _Verdict:
    indexer = palace.indexer
    with indexer.session() as session:
        if session:
            with session.writing, palace.store.read() as db:
                vectors, stored, pending = session.count(), drawers.count(db), indexer.pending()
                agrees = queue_explains(palace.store, vectors)
            if not agrees:
                advice = _REBUILD.format(index=palace.places.index)
                return False, f"{counted(vectors, 'vector')} for {counted(stored, 'drawer')}. {advice}"
            return True, counted(vectors, "vector") + (f"; {pending:,} more on the way" if pending else "")
    return False, f"{indexer.why_not_ready()} Search works by keyword meanwhile."


def _recall(palace: Palace) -> _Verdict:
    with palace.store.read() as db:
        sql = """SELECT key FROM drawers WHERE key NOT IN (SELECT drawer FROM index_queue)
                 ORDER BY random() LIMIT ?"""
        sample = list(drawers.by_keys(db, column(db, sql, [_SAMPLE])).values())
    lost = sum(not _is_found(palace, row) for row in sample)
    # The vector index is approximate, so a few misses are no damage.
    if lost > len(sample) // 5:
        advice = _REBUILD.format(index=palace.places.index)
        return False, f"{lost} of {len(sample)} sampled drawers were not found by their own text. {advice}"
    return True, f"{len(sample) - lost} of {len(sample)} sampled drawers found by their own text"


def _is_found(palace: Palace, row: sqlite3.Row) -> bool:
    """By the vector index alone, since keywords would hide its damage; and then by a real search."""
    with palace.indexer.session() as session:
        if session:
            near = session.nearest(session.embed_query(row["plain"]), _FOUND_WITHIN)
            with palace.store.read() as db:
                hashes = column(db, f"SELECT vector_hash FROM drawers WHERE key {IN_LIST}", [as_list(near)])
            if row["vector_hash"] not in hashes:
                return False
    filters = Filters(wing=row["wing"], source=row["path"], stale=True)
    result, _ = palace.searcher.search(Request(row["plain"], filters, limit=100))
    return any(hit["text"] == row["text"] for hit in result["results"])


def _disk(palace: Palace) -> _Verdict:
    free = shutil.disk_usage(palace.places.data).free
    if free < _MIN_FREE_BYTES:
        return False, f"Only {free // 2**20} MB are free for {palace.places.data}. Make room."
    return True, f"{free / 2**30:.1f} GB free"


def _sources(palace: Palace) -> _Verdict:
    with palace.store.read() as db:
        watched = [source for source in sources.active(db) if source.mode == "watched"]
    missing = [source.path for source in watched if presence.is_away(source)]
    return not missing, " ".join(map(missing_notice, missing)) or f"{len(watched)} watched"


def _jobs(palace: Palace) -> _Verdict:
    problems = []
    for standing in standings(palace):
        problems += [f"The last {standing.name} run failed ({failure})." for failure in standing.failures]
        awake_since = max(standing.due_at or palace.store.now(), palace.opened_at)
        if palace.store.now() - awake_since > _OVERDUE_SECONDS:
            problems.append(f"The {standing.name} run has been due since {iso(awake_since)}.")
    return not problems, " ".join([*problems, "See `cortex daemon logs`."]) if problems else "none overdue"


def _files(palace: Palace) -> wire.Check:
    """Unreadable files are the user's to look at, and no fault of the palace."""
    with palace.store.read() as db:
        rows = db.execute(
            """SELECT documents.path, skip_reason FROM documents JOIN sources ON sources.key = source
               WHERE mode != 'retired' AND (skip_reason LIKE ? OR skip_reason LIKE ?) ORDER BY 1""",
            [f"{files.UNREADABLE}%", f"{files.TOO_LARGE}%"],
        ).fetchall()
    return {
        "name": "files",
        "ok": True,
        "detail": f"{len(rows):,} unreadable or too large" if rows else "none unreadable",
        "files": [{"path": path, "reason": reason} for path, reason in rows[:_FILES_LISTED]],
    }
