"""`forget --purge`: erases drawers from every file of the palace."""

import shutil
from collections.abc import Callable, Collection, Container

from cortexd import wire
from cortexd.common.atomic_write import storage_errors
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within
from cortexd.common.phrases import counted, first_few
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.forgetting import rescue
from cortexd.forgetting.purge_targets import PurgeFinder, PurgePlan
from cortexd.forgetting.removal import ForgetTarget, cascade_notices
from cortexd.history import redaction
from cortexd.index import maintenance
from cortexd.mining import tombstones
from cortexd.palace import Palace
from cortexd.store import drafts, operations, purges, reports, rewriting, rows, told_log
from cortexd.store.purges import PurgedDrawer, PurgeList


def purge(
    palace: Palace, target: ForgetTarget, *, dry_run: bool = False, progress: ProgressCallback = no_progress
) -> wire.Changed:
    store, path = palace.store, palace.paths.purged
    with palace.backups.lock:
        listed = purges.load(path)
        salvaged = rescue.rescue(palace, dry_run=dry_run)
        sound, damaged = palace.backups.sorted_by_health()
        with palace.miner.lock:
            progress("looking through history and backups", 0, 0)
            with store.read() as db:
                found = PurgeFinder(db, palace.backups, sound).find(target)
            count = len({copy.id for copy in found.copies})
            what = f"{found.name} ({counted(count, 'drawer')})"
            result = operations.outcome(f"Purged {what}", count)
            result["notices"] = [*cascade_notices(found.learned), *salvaged]
            result["notices"] += _notices(palace, found.holders, damaged, dry_run=dry_run)
            if dry_run:
                result["summary"] = f"Would erase {what} from the palace, its history and its backups"
                return result
            _erase(palace, listed, found, progress, summary=result["summary"])
    return result


def purge_as_elsewhere(
    palace: Palace, purged: Collection[PurgedDrawer], statements: Collection[str], progress: ProgressCallback
) -> None:
    """Repeats a purge of another machine's, on whatever copies this one has."""
    with palace.backups.lock:
        listed = purges.load(palace.paths.purged)
        rescue.rescue(palace, dry_run=False)
        with palace.miner.lock:
            with palace.store.read() as db:
                finder = PurgeFinder(db, palace.backups, palace.backups.sorted_by_health()[0])
                found = finder.find_ids({drawer.id for drawer in purged})
            listed.drawers += purged
            listed.statements += statements
            count = len({copy.id for copy in found.copies})
            summary = f"Purged {counted(count, 'drawer')}, as another machine has" if count else None
            _erase(palace, listed, found, progress, summary=summary)


def _erase(
    palace: Palace, listed: PurgeList, found: PurgePlan, progress: ProgressCallback, *, summary: str | None
) -> None:
    marks = (PurgedDrawer(id=c.id, path=c.path, wing=c.wing, **tombstones.mark(c.text)) for c in found.copies)
    listed.drawers = list(dict.fromkeys([*listed.drawers, *marks, *found.headings]))
    listed.cuts = list(dict.fromkeys([*listed.cuts, *found.cuts]))
    listed.statements = sorted({*listed.statements, *found.statements})
    listed.unfinished = sorted({*listed.unfinished, *found.vectors})
    listed.save(palace.paths.purged)
    _finish(palace, listed, progress, summary=summary)


def finish_if_cut_short(palace: Palace) -> bool:
    with palace.backups.lock:
        listed = purges.load(palace.paths.purged)
        if was_cut_short := bool(listed.unfinished):
            rescue.rescue(palace, dry_run=False)
            with palace.miner.lock:
                _finish(palace, listed, no_progress, summary=None)
        return was_cut_short


def _finish(palace: Palace, listed: PurgeList, progress: ProgressCallback, *, summary: str | None) -> None:
    """Erases what the purge list names from the store, the index and the backups. Each step is safe to repeat."""
    try:
        with palace.store.write() as db:
            revision = operations.revision(db)
            redaction.reapply_purges(listed, db)
            rows.rebuild_keywords(db)
            if summary:
                operations.note(db, "purge", summary, palace.store.now(), started_from=revision)
        progress("erasing", 0, 0)
        maintenance.erase(palace.indexer, listed.unfinished)
        palace.store.wipe_free_space()
        _erase_from_copies(palace, listed, progress)
        listed.unfinished = []
        listed.save(palace.paths.purged)
    except CortexError as error:
        cause = error.as_a_notice
        advice = "The purge has begun but is not finished. `cortex health --repair` finishes it."
        raise CortexError(error.reason, f"{cause} {advice}") from error


def _erase_from_copies(palace: Palace, listed: PurgeList, progress: ProgressCallback) -> None:
    sound, damaged = palace.backups.sorted_by_health()
    is_purged, rewrites = listed.matcher(), redaction.rewrites(listed.cuts)
    for done, manifest in enumerate(sound):
        progress("rewriting backups", done, len(sound))
        palace.backups.reissue(manifest, lambda row: None if is_purged(row) else rewriting.rewritten(row, rewrites))
    quoted = {drawer.id for drawer in listed.drawers} | {cut.id for cut in listed.cuts}
    reports.erase(palace.paths, quoted)
    told_log.erase(palace.paths, quoted)
    # What is damaged cannot be searched for the text, so it cannot stay.
    for backup_id in damaged:
        palace.backups.remove(backup_id)
    with storage_errors(palace.paths.damaged):
        palace.backups.clear_draft()
        drafts.discard(palace.paths)
        for folder in drafts.set_aside(palace.paths):
            shutil.rmtree(folder)


def _notices(palace: Palace, holders: list[str], damaged: list[str], *, dry_run: bool) -> list[str]:
    notices = []
    if holders:
        named = first_few(holders)
        notices.append(f"The text also stands in {counted(len(holders), 'other drawer')}, left alone: {named}.")
    if going := [*map(palace.backups.folder, damaged), *drafts.set_aside(palace.paths)]:
        verb = "would be" if dry_run else "were"
        notices.append(f"Damaged copies may hold the text too, so these {verb} deleted: {', '.join(going)}.")
    if palace.paths.is_synced():
        notices.append("What has synced is erased on each of your other machines too, when it next syncs.")
    if url := palace.settings.index.url:
        notices.append(
            f"The Chroma server at {url} holds no text, but keeps dropped vectors in its files. "
            "To erase those too, stop it, empty its folder and start it again."
        )
    return notices


def lift(palace: Palace, folder: str) -> None:
    """Takes a folder's files off the purge list, since the user has asked for all that they hold."""
    _lift(palace, lambda drawer: is_within(drawer.path or "", folder))


def lift_ids(palace: Palace, ids: Container[str]) -> None:
    """Takes drawers off the purge list that the user has asked for again on another machine."""
    _lift(palace, lambda drawer: drawer.id in ids)


def _lift(palace: Palace, is_meant: Callable[[PurgedDrawer], bool]) -> None:
    with palace.backups.lock:
        finish_if_cut_short(palace)
        listed = purges.load(palace.paths.purged)
        remaining = [drawer for drawer in listed.drawers if not is_meant(drawer)]
        if len(remaining) < len(listed.drawers):
            lifted = {drawer.text_hash for drawer in listed.drawers} - {drawer.text_hash for drawer in remaining}
            listed.drawers, listed.cuts = remaining, [cut for cut in listed.cuts if cut.text_hash not in lifted]
            listed.save(palace.paths.purged)
