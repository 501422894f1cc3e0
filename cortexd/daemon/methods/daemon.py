"""Methods that inspect and reload the daemon."""

from cortexd import wire
from cortexd.daemon import dashboard, store_repair
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Path
from cortexd.upgrade import notice


@method("read")
def ping(call: Call) -> wire.Identity:
    """Says which daemon this is."""
    return call.services.identity


@method("read")
def status(call: Call, cwd: Path | None = None) -> wire.Status:
    """The dashboard's figures. `pending` is 0 once everything is fully indexed. `identity` is that of `cwd`."""
    return dashboard.status(call.services, cwd)


@method("write")
def reload(call: Call) -> wire.Reloaded:
    """Reads the config again. A broken file is an error, and the old settings stay."""
    return call.services.reload()


@method("long")
def health(call: Call, repair: bool = False) -> wire.Health:
    """Checks the store, the index, the backups and more. With `repair`, mends what it can and checks again."""
    result = store_repair.repair(call.services, call.caller) if repair else call.services.health()
    return {**result, "notices": [*result["notices"], *notice.take(call.services.paths)]}
