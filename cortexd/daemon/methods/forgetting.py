"""The method that forgets or purges drawers."""

from cortexd import wire
from cortexd.common.paths import printable
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path
from cortexd.forgetting import purging, removal


@method("write", positional=1)
def forget(
    call: Call,
    id: Name | None = None,
    source: Path | None = None,
    wing: Name | None = None,
    dry_run: bool = False,
    purge: bool = False,
) -> wire.Changed:
    """Forgets one drawer, those of a file or folder, or a wing. No remine brings them back.

    `purge` also erases them from history and backups, for good.
    """
    path = source and printable(source)
    if purge:
        target = removal.ForgetTarget(id, path, wing)
        result = purging.purge(call.palace, target, dry_run=dry_run, progress=call.caller.progress)
        result["notices"] += [] if dry_run else call.services.sync.follow_up()
        return result
    return removal.forget(call.palace, drawer_id=id, source=path, wing=wing, dry_run=dry_run)
