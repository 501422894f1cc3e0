"""What `health --repair` does about the checks that failed in a sound store. No memory or backup is deleted."""

import os
from collections.abc import Collection, Iterator

from cortexd.common import progress
from cortexd.common.atomic_write import move, storage_errors
from cortexd.forgetting import purging
from cortexd.history import backup_service
from cortexd.index import audit, maintenance
from cortexd.palace import Palace, await_vectors
from cortexd.store import drafts
from cortexd.store.backups.manifest import BadBackupError


def _index(palace: Palace, caller: progress.Caller) -> Iterator[str]:
    palace.indexer.retry()
    if palace.indexer.pending() and not await_vectors(palace, caller, None):
        yield "Brought the vector index in step with the store."


def _recall(palace: Palace, caller: progress.Caller) -> Iterator[str]:
    cache_is_wrong = False
    with palace.indexer.session() as session:
        cache_is_wrong = bool(session and audit.cache_check(session))
    maintenance.erase(palace.indexer, None if cache_is_wrong else [])
    if not await_vectors(palace, caller, None):
        yield "Embedded every drawer again." if cache_is_wrong else "Rebuilt the vector index."


def _backups(palace: Palace) -> Iterator[str]:
    backups = palace.backups
    with backups.lock, storage_errors(backups.root):
        if damaged := [name for name, error in backups.problems().items() if isinstance(error, BadBackupError)]:
            yield f"Made the full backup {backup_service.take(palace, full=True, trigger='repair')['id']}."
            folder = drafts.aside_folder(palace.paths)
            for backup_id in damaged:
                move(backups.folder(backup_id), os.path.join(folder, backup_id))
            yield f"Moved the damaged backups to {folder}: {', '.join(damaged)}."


def _purges(palace: Palace) -> Iterator[str]:
    if purging.finish_if_cut_short(palace):
        yield "Finished a purge that was cut short."


def repair(palace: Palace, caller: progress.Caller, failed: Collection[str]) -> Iterator[str]:
    if "purges" in failed:
        yield from _purges(palace)
    if "backups" in failed:
        yield from _backups(palace)
    # Poor recall also follows from a wrong index, which is being rebuilt already.
    yield from (_recall if "recall" in failed and "index" not in failed else _index)(palace, caller)
