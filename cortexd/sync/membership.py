"""Joining and leaving a sync folder, and keeping projects out of it."""

import os
import socket
from collections.abc import Sequence
from contextlib import closing, suppress

from cortexd import wire
from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within, printable
from cortexd.common.progress import ProgressCallback
from cortexd.history import backup_service
from cortexd.store import sync_mark, wing_moves, wings
from cortexd.store.database import delete_files
from cortexd.sync import folder, reading, replica, status
from cortexd.sync.replica import KEPT_OUT, Member, Replica
from cortexd.sync.syncer import Syncer
from cortexd.wings.service import check_known


def init(
    syncer: Syncer, path: str, name: str | None, kept_out: Sequence[str], progress: ProgressCallback
) -> wire.SyncStarted:
    with syncer.lock:
        _check_new_folder(syncer, path)
        with syncer.palace.store.read() as db:
            for wing in kept_out:
                check_known(db, wing)
        with storage_errors(printable(path)):
            if folder.files_in(path):
                advice = "Run `cortex sync join` with its key, or choose another folder."
                raise CortexError("conflict", f"{printable(path)} is a sync folder already. {advice}")
            os.makedirs(path, exist_ok=True)
        key = folder.new_key()
        _enter(syncer, Member(path, folder.new_machine(), name or _host(), kept_out=list(kept_out)), key)
        try:
            result = syncer.sync(progress, resend=True)
        except CortexError:  # nobody has seen the key, so nobody could ever read what was written
            with suppress(CortexError, OSError):
                for file in (sync_folder := folder.SyncFolder(path, key)).files():
                    sync_folder.delete(file)
            _forget_membership(syncer)
            raise
        return {**result, "key": key}


def join(
    syncer: Syncer, path: str, key: str, name: str | None, kept_out: Sequence[str], progress: ProgressCallback
) -> wire.Synced:
    with syncer.lock:
        _check_new_folder(syncer, path)
        sync_folder = folder.SyncFolder(path, key)
        files = sync_folder.files()
        is_right, is_wrong = any(map(sync_folder.has_its_key, files)), any(map(sync_folder.has_another_key, files))
        if not (is_right or is_wrong):
            advice = "Wait until the first machine's files have come, or run `cortex sync init` if this is the first."
            raise CortexError("not_found", f"{printable(path)} holds no sync files. {advice}")
        if not is_right:
            advice = "Nothing was changed. Give the key that `cortex sync init` showed for this folder."
            raise CortexError("invalid", f"That is the wrong key for {printable(path)}. {advice}")
        backup_service.before_bulk_work(syncer.palace, "sync")
        member = Member(path, folder.new_machine(), name or _host(), is_first=False, kept_out=list(kept_out))
        _enter(syncer, member, key.strip().lower())
        result = syncer.sync(progress)
        with syncer.palace.store.read() as db:
            unknown = [wing for wing in kept_out if not wing_moves.exists(db, wing)]
        result["notices"] += [f"There is no wing {wing!r} here. One of that name will stay out." for wing in unknown]
        return result


def _check_new_folder(syncer: Syncer, path: str) -> None:
    if syncer.palace.paths.is_synced():
        advice = "`cortex sync status` shows where. To change the folder, run `cortex sync leave` first."
        raise CortexError("conflict", f"This machine syncs already. {advice}")
    if is_within(syncer.palace.paths.data, path) or is_within(path, syncer.palace.paths.data):
        cause = f"{printable(path)} and the palace overlap, so the carrier could get the key and the store."
        raise CortexError("invalid", f"{cause} Choose a folder of its own.")
    if os.path.lexists(path) and not os.path.isdir(path):
        raise CortexError("invalid", f"{printable(path)} is not a folder. Give one.")


def _enter(syncer: Syncer, member: Member, key: str) -> None:
    """The key's file is written last: it is what makes a machine a member."""
    with storage_errors(syncer.palace.paths.data):
        delete_files(syncer.palace.paths.sync)
        with closing(Replica(syncer.palace.paths.sync, is_new=True)) as new, new.write() as state:
            member.save(state)
        with syncer.palace.store.write() as db:
            sync_mark.put(db, 0)
        write_atomically(syncer.palace.paths.sync_key, f"{key}\n".encode())
    syncer.wake()


def _forget_membership(syncer: Syncer) -> None:
    with storage_errors(syncer.palace.paths.data):
        os.unlink(syncer.palace.paths.sync_key)
        syncer.close_machine()
        delete_files(syncer.palace.paths.sync)
    with syncer.palace.store.write() as db:
        reading.watch(db, None)


def leave(syncer: Syncer, progress: ProgressCallback) -> wire.Synced:
    with syncer.lock:
        syncer.check_member()
        sent, notices = 0, list[str]()
        try:
            sent = syncer.sync(progress)["sent"]
            with syncer.opened().transaction() as (_, member):
                member.gone, member.has_news = [*member.gone, member.machine], True
                notices += [f"If you join again, exclude {wing} again." for wing in member.kept_out]
            syncer.opened().exchange.send(lambda _done, _total: None)
        except CortexError as error:
            notices += [
                f"The other machines could not be told, and may lack this one's last changes. {error.as_a_notice}"
            ]
        _forget_membership(syncer)
        return status.of_leaving(sent, notices)


def give_up(syncer: Syncer, other: str, progress: ProgressCallback) -> wire.Synced:
    """Gives up a machine that is lost. This one takes over its files, so that later purges reach them."""
    with syncer.lock, syncer.opened().transaction() as (_, member):
        names = {one: member.name_of(one) for one in member.heard if one not in (member.machine, *member.gone)}
        meant = [one for one, name in names.items() if other in (one, name)]
        if len(meant) != 1:
            cause = f"{'Several other machines are' if meant else 'No other machine is'} called {other!r}."
            raise CortexError("ambiguous" if meant else "not_found", f"{cause} `cortex sync status` shows their ids.")
        member.gone, member.has_news = [*member.gone, *meant], True
    return {**syncer.sync(progress), "summary": f"Took over the files of {names[meant[0]]}, which has left"}


def exclude(syncer: Syncer, wing: str) -> wire.Synced:
    with syncer.lock, syncer.palace.store.read() as db, syncer.opened().transaction() as (_, member):
        check_known(db, wing)
        member.kept_out = sorted({*member.kept_out, wing})
    return status.of_excluding(syncer.status(), wing)


def include(syncer: Syncer, wing: str, progress: ProgressCallback) -> wire.Synced:
    with syncer.lock:
        with syncer.palace.store.read() as db, syncer.opened().transaction() as (state, member):
            staying = [one for one in member.kept_out if one not in wings.names_of(db, wing)]
            if staying == member.kept_out:
                raise CortexError("not_found", f"The wing {wing!r} is not kept out. `cortex sync status` names those.")
            member.kept_out = staying
            replica.wake(state, KEPT_OUT)
        syncer.opened().compare_all()
        return {**syncer.sync(progress), "summary": f"The wing {wing} syncs again"}


def _host() -> str:
    return printable(socket.gethostname()).removesuffix(".local")
