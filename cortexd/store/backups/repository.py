"""The backups folder.

A backup is full, or holds the difference from one full backup, its base. A folder gets its name only when
it is complete, and loses it before any of its files go, so a crash never leaves half a backup.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cortexd.common.atomic_write import move, storage_errors, sync, write_atomically
from cortexd.common.errors import CortexError, cannot_store, check_format
from cortexd.common.version import __version__
from cortexd.store import checksums, operations, rows
from cortexd.store.backups import changed_rows, rows_file
from cortexd.store.backups import manifest as manifests
from cortexd.store.backups.manifest import BACKUP_FORMAT, MANIFEST, SCHEMA, BackupManifest, BadBackupError
from cortexd.store.database import column, scalar
from cortexd.store.migrations import MIGRATIONS
from cortexd.store.rows import Only, Row

_DRAFT = ".draft"
# Without what SQLite and FTS5 create by themselves.
_SCHEMA = """SELECT sql || ';\n' FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE ''%' AND name NOT LIKE 'sqlite%'"""


class BackupRepository:
    def __init__(self, root: str, clock: Callable[[], float]) -> None:
        self.root = root
        self._clock = clock
        self.lock = threading.RLock()
        """Held by whatever adds, removes or rewrites backups, or needs one to stay."""

    def folder(self, backup_id: str) -> str:
        return os.path.join(self.root, backup_id)

    def ids(self) -> list[str]:
        """The ids of all backups, newest first."""
        with storage_errors(self.root), suppress(FileNotFoundError), os.scandir(self.root) as entries:
            names = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
            return sorted(filter(manifests.ID.fullmatch, names), reverse=True)
        return []

    def manifest(self, backup_id: str) -> BackupManifest:
        with storage_errors(self.folder(backup_id)):
            return manifests.load(self.folder(backup_id))

    def readable(self) -> list[BackupManifest]:
        """The manifests that can be read, newest first."""
        found = []
        for backup_id in self.ids():
            with suppress(CortexError):
                found.append(self.manifest(backup_id))
        return found

    def own_files_verified(self, backup_id: str) -> BackupManifest:
        manifest = self.manifest(backup_id)
        check_format(f"The store in the backup {backup_id}", manifest.store_format, len(MIGRATIONS))
        with storage_errors(self.folder(backup_id)):
            manifests.check_files(self.folder(backup_id), manifest)
        return manifest

    def verified(self, backup_id: str, good_bases: set[str] | None = None) -> BackupManifest:
        """A backup's manifest, if all that a restore needs is intact. `good_bases` caches the checked bases."""
        manifest = self.own_files_verified(backup_id)
        if manifest.base and manifest.base not in (good_bases or ()):
            problem = None if manifest.base in self.ids() else "is missing"
            try:
                if not problem and self.own_files_verified(manifest.base).base:
                    problem = "is not a full backup"
            except BadBackupError:
                problem = "is damaged"
            if problem:
                raise BadBackupError(self.folder(backup_id), f"its base, {manifest.base}, {problem}")
            if good_bases is not None:
                good_bases.add(manifest.base)
        return manifest

    def sorted_by_health(self) -> tuple[list[BackupManifest], list[str]]:
        """The manifests of the intact backups, and the ids of the damaged. A newer format is an error."""
        sound, damaged = [], []
        for backup_id in self.ids():
            try:
                sound.append(self.own_files_verified(backup_id))
            except BadBackupError:
                damaged.append(backup_id)
        return sound, damaged

    def problems(self) -> dict[str, CortexError]:
        """Each backup that cannot be restored, with the reason."""
        found: dict[str, CortexError] = {}
        good_bases: set[str] = set()
        with self.lock:
            for backup_id in self.ids():
                try:
                    self.verified(backup_id, good_bases)
                except CortexError as error:
                    found[backup_id] = error
        return found

    def newest_good(self, wanted: Callable[[BackupManifest], bool] = lambda _: True) -> BackupManifest | None:
        for manifest in filter(wanted, self.readable()):
            with suppress(CortexError):
                return self.verified(manifest.id)
        return None

    def newest_in_force(self) -> BackupManifest | None:
        """The backup to restore a lost store from. That of a rollback holds what the user has discarded."""
        return self.newest_good(lambda backup: backup.trigger != "rollback") or self.newest_good()

    def own_rows(self, manifest: BackupManifest, only: Only | None = None) -> Iterator[Row]:
        return rows_file.read(self.folder(manifest.id), manifest.rows_file, only)

    def rows(self, manifest: BackupManifest, only: Only | None = None) -> Iterator[Row]:
        """All rows of the store at the time of this backup."""
        base = self.own_rows(self.manifest(manifest.base), only) if manifest.base else ()
        return rows.applied(base, self.own_rows(manifest, only))

    def take(
        self,
        db: sqlite3.Connection,
        trigger: str,
        note: str | None = None,
        *,
        full: bool = False,
        changed: changed_rows.ChangedRows | None = None,
        pause: rows_file.Pause = rows_file.no_pause,
    ) -> BackupManifest:
        """Backs up the snapshot that `db` is in."""
        with self.lock, self._draft() as draft:
            store_format = scalar(db, "PRAGMA user_version")
            base = None if full else self._base_worth_using(store_format)
            only = self._may_differ(db, changed, pause) if base and changed and self._fits(changed, base) else None
            checksums.check(db, only)
            if base:
                old = rows_file.read(self.folder(base.id), base.rows_file, only, pause)
                files = [rows_file.write(draft, rows.difference(old, rows.read(db, only)), pause)]
            else:
                write_atomically(os.path.join(draft, SCHEMA), _schema_of(db).encode())
                files = [rows_file.write(draft, rows.read(db), pause), manifests.describe(draft, SCHEMA)]
            manifest = BackupManifest(
                format=BACKUP_FORMAT,
                version=__version__,
                id=self._new_id(),
                created_at=self._now(),
                trigger=trigger,
                note=note,
                store_format=store_format,
                revision=operations.revision(db),
                last_operation=operations.newest_id(db),
                base=base.id if base else None,
                reissued_at=None,
                files=files,
            )
            manifest.save(draft)
            move(draft, self.folder(manifest.id))
            return manifest

    def can_use(self, changed: changed_rows.ChangedRows) -> bool:
        """Whether the next backup could compare only the rows in `changed`."""
        base = self._base_worth_using(len(MIGRATIONS))
        return base is not None and self._fits(changed, base)

    def _fits(self, changed: changed_rows.ChangedRows, base: BackupManifest) -> bool:
        last = self.newest_good(lambda backup: backup.id == changed.backup)
        return bool(last and base.id in (last.id, last.base) and base.rows_file.sha256 == changed.base_checksum)

    def _may_differ(self, db: sqlite3.Connection, changed: changed_rows.ChangedRows, pause: rows_file.Pause) -> Only:
        """The keys that may differ from the base: those in the last backup, and those changed since."""
        keys = {table: meanwhile | changed.keys[table] for table, meanwhile in changed_rows.keys(db).items()}
        last = self.manifest(changed.backup)
        for row in rows_file.read(self.folder(last.id), last.rows_file, pause=pause) if last.base else ():
            keys.get(row.table, set()).add(row.key)
        return keys

    def holds(self, db: sqlite3.Connection) -> bool:
        """Whether a good backup has the store's present content."""
        present = (operations.revision(db), scalar(db, "PRAGMA user_version"))
        return bool(present[0] and self.newest_good(lambda backup: (backup.revision, backup.store_format) == present))

    def _base_worth_using(self, store_format: int) -> BackupManifest | None:
        """The newest full backup, unless the differences from it have grown as large as it is."""
        base = self.newest_good(lambda backup: backup.base is None and backup.store_format == store_format)
        spent = sum(backup.size for backup in self.readable() if base and backup.base == base.id)
        return base if base and spent < base.size else None

    def _now(self) -> datetime:
        return datetime.fromtimestamp(int(self._clock()), UTC)

    def _new_id(self) -> str:
        """An id that sorts after all others, even if the clock was set back."""
        moment = datetime.fromtimestamp(self._clock(), UTC)
        for newest in self.ids()[:1]:
            with suppress(ValueError, OverflowError):
                moment = max(moment, datetime.fromisoformat(newest) + timedelta(milliseconds=1))
        return f"{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z"

    @contextmanager
    def _draft(self) -> Iterator[str]:
        self.clear_draft()
        try:
            os.makedirs(self.root, mode=0o700, exist_ok=True)
            sync(os.path.dirname(self.root))
            os.mkdir(self.folder(_DRAFT), mode=0o700)
            yield self.folder(_DRAFT)
        except OSError as error:
            raise cannot_store(self.root, error) from error
        finally:
            self.clear_draft()

    def clear_draft(self) -> None:
        shutil.rmtree(self.folder(_DRAFT), ignore_errors=True)

    def remove(self, backup_id: str) -> None:
        with self.lock, storage_errors(self.folder(backup_id)):
            self.clear_draft()
            move(self.folder(backup_id), self.folder(_DRAFT))
            shutil.rmtree(self.folder(_DRAFT))

    def reissue(self, manifest: BackupManifest, rewrite: Callable[[Row], Row | None]) -> None:
        """Write a backup anew, if `rewrite` changes or drops any of its rows."""
        folder = self.folder(manifest.id)
        with self.lock, storage_errors(folder):
            if any(rewrite(row) != row for row in self.own_rows(manifest)):
                old = manifest.rows_file
                new = rows_file.write(folder, _rewritten(self.own_rows(manifest), rewrite, manifest))
                others = [file for file in manifest.present if file != old]
                files = [new, *others, old.model_copy(update={"change": "deleted"})]
                manifest = manifest.model_copy(update={"files": files, "reissued_at": self._now()})
                manifest.save(folder)
            # Also what an earlier attempt left when it was cut short.
            for name in set(os.listdir(folder)) - {MANIFEST, *(file.path for file in manifest.present)}:
                if name.startswith("rows"):
                    os.unlink(os.path.join(folder, name))
            sync(folder)


def _rewritten(content: Iterator[Row], rewrite: Callable[[Row], Row | None], manifest: BackupManifest) -> Iterator[Row]:
    for row in content:
        if new := rewrite(row):
            yield new
        elif manifest.base:  # which may hold another row under this key
            yield row._replace(verb="drop", fields={})


def _schema_of(db: sqlite3.Connection) -> str:
    """The schema as SQL, for restoring by hand. cortexd never runs it."""
    pragmas = (f"PRAGMA {name} = {scalar(db, f'PRAGMA {name}')};\n" for name in ("application_id", "user_version"))
    return "".join([*pragmas, *column(db, _SCHEMA)])
