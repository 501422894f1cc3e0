"""Cleans up an older palace, once. Each step is safe to repeat, so an interrupted one goes on at the next start."""

from functools import partial

from cortexd.common import remote_paths
from cortexd.index import maintenance
from cortexd.palace import Palace
from cortexd.store import drawers, reports, rewriting, rows
from cortexd.store.backups.manifest import BackupManifest
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.store import get_meta
from cortexd.upgrade import notice, refolding, remasking, unlearning

_DUE = "unmended"


def clean_up_if_due(palace: Palace) -> None:
    _mend_if_due(palace)
    refolding.refold_if_due(palace.store)


def _mend_if_due(palace: Palace) -> None:
    with palace.store.read() as db:
        if get_meta(db, _DUE) is None:
            return
    with palace.backups.lock, palace.miner.lock, remote_paths.paths_are(remote=palace.sharing.is_remote):
        sound, damaged = palace.backups.sorted_by_health()
        with palace.store.write() as db:
            findings = remasking.SecretScan(dict(db.execute("SELECT name, project FROM wings").fetchall()))
            for content in (rows.read(db), *map(palace.backups.own_rows, sound)):
                findings.look_through(content)
            plan = findings.plan()
            live = column(db, f"SELECT key FROM drawers WHERE id {IN_LIST}", [as_list(plan.by_hand)])
            suspects = {*drawers.owners(db, live).values()}
            unlearned = unlearning.unlearn(db, reads_files=remote_paths.is_local())
            findings.look_through(rows.read_table(db, "drawers"))  # some have another label now
            notice.leave(palace.paths, plan, suspects, unlearned, [*map(palace.backups.folder, damaged)])
        _erase(palace, findings.plan(), sound)
        with palace.store.write() as db:
            db.execute("DELETE FROM meta WHERE name = ?", [_DUE])


def _erase(palace: Palace, plan: remasking.RemaskPlan, backups: list[BackupManifest]) -> None:
    """Erases the secrets. The store comes last, since it tells a second attempt where they are."""
    rewrites = plan.rewrites()
    if plan.touched:
        maintenance.erase(palace.indexer, set(plan.touched.values()))
        reports.erase(palace.paths, plan.touched)
        for manifest in backups:
            palace.backups.reissue(manifest, partial(rewriting.rewritten, rewrites=rewrites))
    with palace.store.write() as db:
        db.execute("DELETE FROM trails")
        rewriting.apply(db, rewrites, to_history=True)
        rows.rebuild_keywords(db)
    palace.store.wipe_free_space()
