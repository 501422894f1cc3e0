"""The socket's methods that keep memories safe. Each docstring is that method's entry in docs/socket.md."""

import time

from cortexd import wire
from cortexd.daemon import store_repair
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path
from cortexd.history import backup_service
from cortexd.history.rollback import roll_back
from cortexd.transfer import exporting, importing
from cortexd.transfer.importer import Options
from cortexd.upgrade import notice


@method("long")
def health(call: Call, repair: bool = False) -> wire.Health:
    """Checks the store, the index, the backups and more. With `repair`, mends what it can and checks again."""
    result = store_repair.repair(call.services, call.caller) if repair else call.services.health()
    return {**result, "notices": [*result["notices"], *notice.take(call.services.places)]}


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


@method("long")
def backup_verify(call: Call, id: Name | None = None) -> wire.Verified:
    """Checks one backup, or all, against the checksums, and restores the newest good one on trial."""
    return backup_service.verify(call.services.places, call.services.backups, id, call.caller.progress)


@method("long")
def backup_prune(call: Call, ids: list[Name] | None = None, dry_run: bool = False) -> wire.Pruned:
    """Removes the backups that are named, or else those past the retention limits. Never the last good one."""
    services = call.services
    return backup_service.prune(services.backups, services.settings.backups, time.time(), ids or (), dry_run=dry_run)


@method("long")
def rollback(call: Call, id: Name | None = None, dry_run: bool = False) -> wire.RolledBack:
    """Returns the whole palace to a backup, or to the moment before an operation. The default is the newest."""
    with call.services.backups.turn:
        if call.services.damage():
            return call.services.recovery.roll_back(id, dry_run=dry_run)
        return roll_back(call.palace, id, dry_run=dry_run)


@method("long")
def export(call: Call, path: Path, wing: Name | None = None, markdown: bool = False) -> wire.Exported:
    """Writes all drawers, or a wing's, to a file of JSON lines or to a new folder of Markdown."""
    return exporting.export(call.palace, path, wing, as_markdown=markdown)


@method("long", "import")
def import_file(
    call: Call, path: Path, made_by: wire.Maker = "cortexd", include_forgotten: bool = False, merge_wings: bool = False
) -> wire.Imported:
    """Adds the drawers of an export, or of a MemPalace's folder, that are not here yet.

    It returns when they are fully indexed. Notes that were forgotten here stay out, unless `include_forgotten`. A wing
    that has the name of another project here gets a new one, unless `merge_wings`.
    """
    bring_in = importing.import_mempalace if made_by == "mempalace" else importing.import_file
    return bring_in(call.palace, call.caller, path, Options(include_forgotten, merge_wings))
