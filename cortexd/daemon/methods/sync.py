"""Methods that keep one person's machines in step."""

from cortexd import wire
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path, Text
from cortexd.sync import membership


@method("long")
def sync_init(call: Call, path: Path, name: Name | None = None, exclude: list[Name] | None = None) -> wire.SyncStarted:
    """Starts to sync through a new folder, and returns its key. No other call shows that.

    `name` is what the other machines call this one; the default is its host name. The wings in `exclude` stay out.
    """
    return membership.init(call.services.sync, path, name, exclude or [], call.caller.progress)


@method("long")
def sync_join(
    call: Call, path: Path, key: Text, name: Name | None = None, exclude: list[Name] | None = None
) -> wire.Synced:
    """Joins the machines that sync through a folder. It returns when all that has come is found by keyword."""
    return membership.join(call.services.sync, path, key, name, exclude or [], call.caller.progress)


@method("long")
def sync(call: Call, resend: bool = False) -> wire.Synced:
    """Reads the folder and writes to it now, as the daemon does by itself. `resend` writes all that it knows anew."""
    return call.services.sync.sync(call.caller.progress, resend=resend)


@method("read")
def sync_status(call: Call) -> wire.SyncStatus:
    """The machines, when each was last heard from, and what waits."""
    return call.services.sync.status_with_news()


@method("long")
def sync_exclude(call: Call, wing: Name) -> wire.Synced:
    """Keeps a wing from being sent or received on this machine."""
    return membership.exclude(call.services.sync, wing)


@method("long")
def sync_include(call: Call, wing: Name) -> wire.Synced:
    """Lets an excluded wing sync again, with all that has changed in it meanwhile."""
    return membership.include(call.services.sync, wing, call.caller.progress)


@method("long")
def sync_leave(call: Call, machine: Name | None = None) -> wire.Synced:
    """Stops syncing and deletes the key. The memory stays. With `machine`, gives up that one instead."""
    syncer, progress = call.services.sync, call.caller.progress
    return membership.leave(syncer, progress) if machine is None else membership.give_up(syncer, machine, progress)
