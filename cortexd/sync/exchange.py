"""Moves entries between the replica and the folder, and keeps this machine's files few, whole and current."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.mining import presence
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.sync import replica
from cortexd.sync.entries import Entry
from cortexd.sync.folder import SYNC_FORMAT, FolderFile, Header, SyncFolder, UnreadableFileError, new_machine
from cortexd.sync.replica import Member

_ENTRIES_IN_A_FILE = 2000
_PACKED_BYTES_IN_A_FILE = 4 * 2**20
_SMALL_FILE_BYTES = 16 * 2**10
_SMALL_FILES_KEPT = 20

Transaction = Callable[[], AbstractContextManager[tuple[sqlite3.Connection, Member]]]


def take_a_new_id(state: sqlite3.Connection, member: Member) -> None:
    """For a machine whose id another has too, or has given up. It sends its entries again under the new one."""
    state.execute("UPDATE entries SET file = NULL, is_unsent = 1 WHERE file NOT NULL")
    state.execute("DELETE FROM files WHERE total NOT NULL")
    member.machine, member.has_news = new_machine(), True


def _send_again(state: sqlite3.Connection, stems: Iterable[str]) -> None:
    state.execute(f"UPDATE entries SET is_unsent = 1 WHERE file {IN_LIST}", [as_list(stems)])


class Exchange:
    def __init__(self, folder: SyncFolder, transaction: Transaction, now: Callable[[], int]) -> None:
        self.folder, self._transaction, self._now = folder, transaction, now
        self.damaged: set[FolderFile] = set()
        self.of_another_key: set[FolderFile] = set()
        self._newer: set[FolderFile] = set()
        self._taken_over: set[FolderFile] = set()
        """Files to delete once their entries stand in current ones: strays, and those of machines that have left."""

    def check_reachable(self, files: list[FolderFile], *, may_be_empty: bool) -> None:
        with self._transaction() as (_, member):
            identity = presence.identity_of(self.folder.path)
            if not (identity and (may_be_empty or identity == member.folder_identity or files)):
                cause = f"The sync folder {printable(self.folder.path)} is {'empty' if identity else 'not there'}."
                advice = "Changes wait until it is back. If it is lost, create it and run `cortex sync --resend`."
                raise CortexError("unavailable", f"{cause} {advice}")
            member.folder_identity = identity

    def resend_all(self) -> None:
        with self._transaction() as (state, member):
            state.execute("UPDATE entries SET is_unsent = 1")
            member.has_news = True

    def receive(self, files: list[FolderFile], on_file: Callable[[int, int], None]) -> None:
        """Reads the files that are new."""
        for unread in (self.damaged, self.of_another_key, self._newer):
            unread.intersection_update(files)
        with self._transaction() as (state, member):
            state.execute(
                f"DELETE FROM files WHERE total IS NULL AND stem NOT {IN_LIST}", [as_list(one.stem for one in files)]
            )
            known, gone = set(column(state, "SELECT stem FROM files")), member.gone
        new = [one for one in files if one.stem not in known or one.machine in gone]
        for done, file in enumerate(new):
            on_file(done, len(new))
            if not any(file in unread for unread in (self.damaged, self.of_another_key, self._newer)):
                self._read(file)
        with self._transaction() as (state, member):
            known, has_more_gone = set(column(state, "SELECT stem FROM files")), member.gone != gone
            self.damaged = {one for one in self.damaged if one.stem not in known or one.machine in member.gone}
            wants = sorted(one.stem for one in self.damaged if not one.is_a_copy)
            member.has_news |= not set(wants) <= set(member.wants)
            member.wants = wants
        if has_more_gone:
            self.receive(files, on_file)

    def check_own(self, files: list[FolderFile]) -> list[str]:
        """Has this machine's missing and damaged files sent again, and returns the names of the damaged."""
        present, damaged = {one.stem: one for one in files if not one.is_a_copy}, list[str]()
        with self._transaction() as (state, member):
            for stem, stamp in state.execute("SELECT stem, stamp FROM files WHERE total NOT NULL").fetchall():
                file = present.get(stem)
                if file and file.stamp == stamp:
                    continue
                if file and self._is_sound(file):
                    state.execute("UPDATE files SET stamp = ? WHERE stem = ?", [file.stamp, stem])
                else:
                    _send_again(state, [stem])
                    member.has_news = True
                    damaged += [file.name] if file else []
        return damaged

    def _is_sound(self, file: FolderFile) -> bool:
        try:
            self.folder.read(file)
        except UnreadableFileError:
            return False
        return True

    def _read(self, file: FolderFile) -> None:
        with self._transaction() as (state, member):
            is_a_stray, has_left = file.machine == member.machine, file.machine in member.gone
            try:
                header, entries = self.folder.read(file)
            except UnreadableFileError as error:
                if isinstance(error.__cause__, FileNotFoundError):  # its writer has replaced it just now
                    return
                was_read = scalar(state, "SELECT 1 FROM files WHERE stem = ?", [file.stem])
                if is_a_stray or (has_left and was_read):
                    self._taken_over.add(file)
                elif file.machine not in member.heard and self.folder.has_another_key(file):
                    self.of_another_key.add(file)
                else:
                    self.damaged.add(file)
                return
            self._hear(member, file.machine, header)
            if header.format > SYNC_FORMAT:
                self._newer.add(file)
                return
            brings_news = sum(self._take(state, name, entry, carry=has_left) for name, entry in entries)
            if not set(header.gone) <= set(member.gone):  # passed on, since the file that said so will be deleted
                member.gone, member.has_news = sorted({*member.gone, *header.gone}), True
            if asked := column(
                state, f"SELECT stem FROM files WHERE total NOT NULL AND stem {IN_LIST}", [as_list(header.wants)]
            ):
                _send_again(state, asked)
                member.has_news = True
            if (is_a_stray and brings_news) or member.machine in header.gone:
                take_a_new_id(state, member)
            elif is_a_stray or has_left:
                self._taken_over.add(file)
                return
            state.execute("INSERT OR IGNORE INTO files (stem) VALUES (?)", [file.stem])

    def _hear(self, member: Member, machine: str, header: Header) -> None:
        before = member.heard.get(machine)
        sent_at, newest = min(header.sent_at, self._now()), max(header.format, before["format"] if before else 0)
        member.heard[machine] = {
            "name": header.name,
            "sent_at": max(sent_at, before["sent_at"] if before else 0),
            "format": newest,
        }

    def _take(self, state: sqlite3.Connection, name: str, entry: Entry, *, carry: bool) -> bool:
        """Merges an entry into what waits, and returns whether it had anything new."""
        tracked = replica.get(state, name)
        before = tracked.latest
        if is_new := (after := before.merged(entry)) != before:
            tracked.incoming, tracked.waits_for, tracked.is_outdated = after, None, True
        if must_send := carry and (tracked.is_outdated or not tracked.file):
            tracked.is_unsent = True
        if is_new or must_send:
            replica.save(state, tracked)
        return is_new

    def send(self, on_file: Callable[[int, int], None]) -> int:
        """Writes what is unsent, deletes the files that this outdates, and returns the number of entries."""
        with self._transaction() as (state, member):
            count = int(scalar(state, "SELECT count(*) FROM entries WHERE is_unsent"))
            if member.is_erasing:
                state.execute("UPDATE entries SET is_unsent = 1 WHERE file NOT NULL AND is_outdated")
            is_erasing = member.is_erasing
        self._write_all(on_file, count)
        with self._transaction() as (state, _):
            _send_again(state, self._worth_rewriting(state, is_erasing=is_erasing))
        self._write_all(on_file, 0)
        self._delete_outdated()
        if is_erasing:
            with self._transaction() as (_, member):
                member.is_erasing = False
        return count

    def _write_all(self, on_file: Callable[[int, int], None], total: int) -> None:
        done = 0
        while (count := self._write_one()) is not None:
            done += count
            on_file(min(done, total), total)

    def _write_one(self) -> int | None:
        with self._transaction() as (state, member):
            sql = "SELECT key, length(coalesce(incoming, entry)) FROM entries WHERE is_unsent ORDER BY key LIMIT ?"
            keys, size = [], 0
            for key, length in state.execute(sql, [_ENTRIES_IN_A_FILE]).fetchall():
                if size < _PACKED_BYTES_IN_A_FILE:
                    keys.append(key)
                    size += length
            if not (keys or member.has_news):
                return None
            batch = list(replica.select(state, f"key {IN_LIST} ORDER BY key", as_list(keys)))
            header = Header(SYNC_FORMAT, member.name, self._now(), member.wants, member.gone)
            file = self.folder.write(member.machine, header, ((one.name, one.latest) for one in batch))
            sql = f"UPDATE entries SET file = ?, is_unsent = 0, is_outdated = 0 WHERE key {IN_LIST}"
            state.execute(sql, [file.stem, as_list(keys)])
            sql = "INSERT INTO files (stem, stamp, total, current) VALUES (?1, ?2, ?3, ?3)"
            state.execute(sql, [file.stem, file.stamp, len(keys)])
            state.executemany("UPDATE files SET current = current - 1 WHERE stem = ?", [[one.file] for one in batch])
            self._hear(member, member.machine, header)
            member.has_news = False
            return len(keys)

    def _worth_rewriting(self, state: sqlite3.Connection, *, is_erasing: bool) -> list[str]:
        """The files that are half outdated, or after a purge at all. Small ones are joined once they are many."""
        outdated = column(state, "SELECT stem FROM files WHERE current * ? < total", [1 if is_erasing else 2])
        sql = "SELECT stem FROM files WHERE current AND CAST(stamp AS INTEGER) < ?"
        small = column(state, sql, [_SMALL_FILE_BYTES])
        return outdated + (small if len(small) > _SMALL_FILES_KEPT else [])

    def _delete_outdated(self) -> None:
        """The newest file stays even if it is empty, as the machine's sign of life."""
        with self._transaction() as (state, _):
            newest = "SELECT max(key) FROM files WHERE total NOT NULL"
            stems = set(column(state, f"DELETE FROM files WHERE current = 0 AND key < ({newest}) RETURNING stem"))
        for file in self._taken_over.union(one for one in (self.folder.files() if stems else ()) if one.stem in stems):
            self.folder.delete(file)
        self._taken_over = set()
