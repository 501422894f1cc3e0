"""Keeps backups, history, reports, the record of runs, conversations and the embedding cache within their limits."""

import os
from contextlib import suppress

from cortexd.common.phrases import counted
from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.history import backup_service
from cortexd.index import maintenance
from cortexd.palace import Palace
from cortexd.review import contradictions
from cortexd.store import absent_passages, links, operations, patterns, remarks, reports, routine_lines, rows, runs
from cortexd.store.purges import drawers_in

_ROUTINE_DAYS = 90
_MAX_CONVERSATIONS = 1000
_MAX_ATTENDANCE_MARKS = 20_000


def work(run: RunContext) -> JobOutcome:
    palace = run.palace
    limits, now, days_ago = palace.settings.history, palace.store.now(), palace.store.days_ago
    # First, since it works on a full disk.
    pruned = backup_service.prune(palace.backups, palace.settings.backups, days_ago, dry_run=run.dry_run)
    backups = len(pruned["removed"])
    if run.dry_run:
        return JobOutcome(f"Would remove {counted(backups, 'backup')}, and what is too old for history", backups)
    with palace.backups.lock:
        reports.prune(palace.paths)
    oldest_kept = days_ago(limits.keep_days)
    with palace.store.write() as db:
        removed = operations.prune(db, oldest_kept, limits.max_operations)
        absent_passages.prune(db, now, oldest_kept)
        links.prune(db, oldest_kept)
        patterns.prune(db, days_ago(1))
        remarks.prune(db)
        routine_lines.prune(db, days_ago(_ROUTINE_DAYS))
        contradictions.prune(db)
        runs.prune(db)
    _keep_newest_files(palace.paths.conversations, _MAX_CONVERSATIONS)
    _keep_newest_files(palace.paths.told, _MAX_CONVERSATIONS)
    _keep_newest_files(palace.paths.attendance, _MAX_ATTENDANCE_MARKS)
    maintenance.prune_cache(palace.indexer, lambda: restorable_vectors(palace))
    summary = f"Removed {counted(backups, 'backup')} and {counted(removed, 'old operation')}"
    return JobOutcome(summary, backups + removed)


def _keep_newest_files(folder: str, count: int) -> None:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-count]:
            os.unlink(entry.path)


def restorable_vectors(palace: Palace) -> set[str]:
    """The hashes of the vectors that the palace uses, or would after any undo or rollback."""
    backups = palace.backups
    with backups.lock, palace.store.read() as db:
        problems = backups.problems()
        places = [rows.read(db), *(backups.own_rows(one) for one in backups.readable() if one.id not in problems)]
        return {drawer["vector_hash"] for place in places for row in place for drawer in drawers_in(row)}
