"""Checks the palace against itself. Nothing here counts as an access."""

import shutil
import sqlite3
from collections.abc import Callable
from functools import partial

from cortexd import wire
from cortexd.agents import health as agents_health
from cortexd.common import remote_paths
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, first_few
from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.dmn.schedules import states
from cortexd.index import maintenance, queue
from cortexd.mining import presence
from cortexd.palace import Palace, keyword_only_notice
from cortexd.search.request import SearchRequest
from cortexd.sources.intake import missing_notice
from cortexd.store import drafts, drawers, purges, sources
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.sync.syncer import Syncer
from cortexd.text.outline import TOO_LARGE, UNREADABLE
from cortexd.wings import splits

_MIN_FREE_BYTES = 100 * 2**20
_OVERDUE_SECONDS = 3 * 3600
_SAMPLE = 20
_FOUND_WITHIN = 20
_FILES_LISTED = 100

_Verdict = tuple[bool, str]


def work(run: RunContext) -> JobOutcome:
    if run.dry_run:
        return JobOutcome("Would check the palace, as `cortex health` does")
    failed = [f"{check['name']}: {check['detail']}" for check in run.health["checks"] if not check["ok"]]
    return JobOutcome(" ".join(failed) or "Every check passed", ok=not failed)


def of_damaged_store(damage: CortexError, backups: BackupRepository) -> wire.Health:
    return _report([_run("store", lambda: (False, damage.message)), _run("backups", partial(_backups, backups))])


def of_sound_store(palace: Palace, syncer: Syncer, *, watcher_alive: bool, dmn_running: bool = False) -> wire.Health:
    """Runs the checks on a palace whose store has just passed its own."""

    def watcher(_: Palace) -> _Verdict:
        return watcher_alive, "running" if watcher_alive else "It has stopped. Run `cortex daemon restart`."

    tests: dict[str, Callable[[Palace], _Verdict]] = {
        "store": _store,
        "index": _index,
        "recall": _recall,
        "backups": lambda _: _backups(palace.backups),
        "purges": _purges,
        "disk": _disk,
        "watcher": watcher,
        "sources": _sources,
        "wings": _wings,
        "jobs": partial(_jobs, running=dmn_running),
    }
    if palace.paths.is_synced():
        tests["sync"] = lambda _: _sync(syncer)
    checks = [_run(name, partial(test, palace)) for name, test in tests.items()]
    return _report([*checks, *agents_health.checks(palace.paths), _files(palace)])


def _run(name: str, test: Callable[[], _Verdict]) -> wire.Check:
    try:
        ok, detail = test()
    except CortexError as error:
        ok, detail = False, error.message
    return {"name": name, "ok": ok, "detail": detail}


def _report(checks: list[wire.Check]) -> wire.Health:
    return {"ok": all(check["ok"] for check in checks), "checks": checks, "repaired": [], "notices": []}


def _store(palace: Palace) -> _Verdict:
    with palace.store.read() as db:
        detail = f"{counted(drawers.count(db), 'drawer')}; the keyword index agrees"
    if drafts.set_aside(palace.paths):
        detail += f". What was set aside is in {palace.paths.damaged}; delete it once you need nothing from it"
    return True, detail


def _index(palace: Palace) -> _Verdict:
    indexer = palace.indexer
    indexer.await_start()
    if fault := maintenance.rebuild_if_wrong(indexer):
        return False, f"{fault} The index is being rebuilt, and `cortex health --repair` waits for that."
    with indexer.session() as session:
        if session and not indexer.is_stuck():
            with palace.store.read() as db:
                pending, embedded = queue.count_pending(db), queue.count_embedded(db)
            return True, counted(embedded, "vector") + (f"; {pending:,} more on the way" if pending else "")
    return False, keyword_only_notice(palace)


def _backups(backups: BackupRepository) -> _Verdict:
    if problems := backups.problems():
        advice = "`cortex backup verify` says why, and `cortex health --repair` makes a new one."
        return False, f"{counted(len(problems), 'backup')} cannot be restored: {first_few(list(problems))}. {advice}"
    ids = backups.ids()
    return True, f"{len(ids):,} verified; the newest is {ids[0]}" if ids else "none yet"


def _purges(palace: Palace) -> _Verdict:
    with palace.backups.lock:  # or one that is under way would count
        if purges.load(palace.paths.purged).unfinished:
            return False, "A purge was cut short, so its text may still be on disk. Run `cortex health --repair`."
    return True, "none unfinished"


def _sync(syncer: Syncer) -> _Verdict:
    """A folder that is away is no fault: it may be a stick."""
    status = syncer.status()
    is_away = syncer.problem is not None and syncer.problem.reason == "unavailable"
    return is_away or not status["notices"], " ".join(status["notices"]) or counted(len(status["machines"]), "machine")


def _recall(palace: Palace) -> _Verdict:
    with palace.store.read() as db:
        sql = f"SELECT key {queue.EMBEDDED} ORDER BY random() LIMIT ?"
        sample = list(drawers.by_keys(db, column(db, sql, [_SAMPLE])).values())
    lost = sum(not _is_found(palace, row) for row in sample)
    # The vector index is approximate, so a few misses are no damage.
    if lost > len(sample) // 5:
        advice = "Run `cortex health --repair`."
        return False, f"{lost} of {len(sample)} sampled drawers were not found by their own text. {advice}"
    return True, f"{len(sample) - lost} of {len(sample)} sampled drawers found by their own text"


def _is_found(palace: Palace, row: sqlite3.Row) -> bool:
    """Whether a drawer is found by the vector index alone, which keywords would cover for, and by a search."""
    with palace.indexer.session() as session:
        if session:
            [found] = palace.searcher.neighbours(session, session.embed_query(row["plain"])[None], _FOUND_WITHIN)
            near = [key for key, _ in found]
            with palace.store.read() as db:
                hashes = column(db, f"SELECT vector_hash FROM drawers WHERE key {IN_LIST}", [as_list(near)])
            if row["vector_hash"] not in hashes:
                return False
    filters = drawers.Filters(wing=row["wing"], source=row["path"], stale=True)
    result, _ = palace.searcher.search(SearchRequest(row["plain"], filters, limit=100, fold=False))
    return any(hit["text"] == row["text"] for hit in result["results"])


def _disk(palace: Palace) -> _Verdict:
    free = shutil.disk_usage(palace.paths.data).free
    if free < _MIN_FREE_BYTES:
        return False, f"Only {free // 2**20} MB are free for {palace.paths.data}. Make room."
    return True, f"{free / 2**30:.1f} GB free"


def _sources(palace: Palace) -> _Verdict:
    with palace.store.read() as db:
        watched = [source for source in sources.active(db) if source.mode == "watched"]
    missing = [source.path for source in watched if presence.is_unreachable(source)]
    return not missing, " ".join(map(missing_notice, missing)) or f"{len(watched)} watched"


def _wings(palace: Palace) -> _Verdict:
    """Proposes merges. Only the user can tell, so it never fails the check."""
    with remote_paths.paths_are(remote=palace.sharing.is_remote), palace.store.read() as db:
        return True, " ".join(map(splits.proposal, splits.found(db))) or "none seems to be split"


def _jobs(palace: Palace, *, running: bool) -> _Verdict:
    problems = []
    for standing in states(palace):
        # What the health job found is checked anew here.
        failed = ((job, why) for job, why in standing.failures.items() if job != "health")
        problems += [f"The job {job} failed: {why} `cortex dmn run {job}` tries again." for job, why in failed]
        awake_since = max(standing.due_at or palace.store.now(), palace.opened_at)
        if palace.store.now() - awake_since > _OVERDUE_SECONDS and not running:
            problems.append(f"The {standing.name} run has been due since {iso(awake_since)}. See `cortex dmn status`.")
    return not problems, " ".join(dict.fromkeys(problems)) or "none overdue"


def _files(palace: Palace) -> wire.Check:
    """Lists the unreadable files. They are the user's to look at, and never fail the check."""
    with palace.store.read() as db:
        rows = db.execute(
            """SELECT documents.path, skip_reason FROM documents JOIN sources ON sources.key = source
               WHERE mode != 'retired' AND (skip_reason LIKE ? OR skip_reason LIKE ?) ORDER BY 1""",
            [f"{UNREADABLE}%", f"{TOO_LARGE}%"],
        ).fetchall()
    return {
        "name": "files",
        "ok": True,
        "detail": f"{len(rows):,} unreadable or too large" if rows else "none unreadable",
        "files": [{"path": path, "reason": reason} for path, reason in rows[:_FILES_LISTED]],
    }
