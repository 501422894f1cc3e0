"""Methods for undo, backups and rollback."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Limit, Name, Prompt
from cortexd.history import backup_service, listing, undo
from cortexd.history.rollback import roll_back
from cortexd.store import naming


@method("long")
def backup(call: Call, note: Name | None = None, full: bool = False) -> wire.Backup:
    """Makes a backup that is kept until it is pruned by id. A `full` one needs no other."""
    return backup_service.take(call.palace, note, full=full)


@method("long")
def backup_before_setup(call: Call) -> wire.Backups:
    """Makes the automatic backup that `cortex setup` begins with, and lists it. None is made if nothing has changed."""
    taken = backup_service.before_bulk_work(call.palace, "setup")
    return {"backups": [taken] if taken else [], "notices": []}


@method("read")
def backup_list(call: Call) -> wire.Backups:
    """Lists the backups, newest first."""
    return backup_service.listing(call.services.backups)


@method("long", positional=1)
def backup_verify(call: Call, id: Name | None = None) -> wire.Verified:
    """Checks one backup, or all, against the checksums, and restores the newest good one on trial."""
    return backup_service.verify(call.services.paths, call.services.backups, id, call.caller.progress)


@method("long", positional=1)
def backup_prune(call: Call, ids: list[Name] | None = None, dry_run: bool = False) -> wire.Pruned:
    """Removes the backups that are named, or else those past the retention limits. Never the last good one."""
    services = call.services
    return backup_service.prune(
        services.backups, services.settings.backups, services.days_ago, ids or (), dry_run=dry_run
    )


@method("long", positional=1)
def rollback(call: Call, id: Name | None = None, dry_run: bool = False) -> wire.RolledBack:
    """Returns the whole palace to a backup, or to the moment before an operation. The default is the newest."""
    with call.services.backups.lock:
        if call.services.damage():
            return call.services.recovery.roll_back(id, dry_run=dry_run)
        result = roll_back(call.palace, id, dry_run=dry_run)
    result["notices"] += [] if dry_run else call.services.sync.follow_up()
    return result


@method("read")
def history(
    call: Call, limit: Count = 20, offset: Count = 0, ids: list[Name] | None = None, query: Name | None = None
) -> wire.History:
    """Lists operations, newest first: all, or those with these whole `ids`.

    With a `query`, each of its words must be in the description, or in a text that the operation wrote or removed.
    """
    return listing.history(call.palace, query, ids, slice(offset, offset + limit))


@method("read")
def history_show(call: Call, operation: Name, limit: Limit = 20) -> wire.OperationDetail:
    """One operation, with up to `limit` of the drawers that it touched and as many links, as they are now."""
    return listing.show(call.palace, operation, limit)


@method("read")
def in_words(call: Call, texts: list[Prompt]) -> wire.Texts:
    """Summaries and notices with each drawer's name in the place of its id. Commands in them stay as they are."""
    with call.palace.store.read() as db:
        return {"texts": naming.in_words(db, texts)}


@method("write", "undo", positional=1)
def undo_operation(call: Call, operation: Name | None = None) -> wire.Changed:
    """Reverses one operation and keeps the later ones. The default is the newest that is in force."""
    result = undo.undo_rollback(call.palace, operation) or undo.undo(call.palace, operation)
    result["notices"] += call.services.sync.follow_up()
    return result
