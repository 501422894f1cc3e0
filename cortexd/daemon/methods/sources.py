"""Methods that decide which folders and files are read."""

from cortexd import palace, wire
from cortexd.common.paths import printable
from cortexd.daemon import dashboard
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name, Path
from cortexd.sources import intake, registry
from cortexd.upgrade import notice


@method("long", positional=1)
def init(call: Call, paths: list[Path] | None = None) -> wire.InitResult:
    """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
    indexer = call.palace.indexer
    indexer.retry()
    result = intake.mine(call.palace, call.caller, paths or [], watch=True)
    while call.caller.is_waiting() and indexer.status()["state"] in ("starting", "fetching"):
        call.caller.progress(palace.LOADING_MODEL, 0, 0)
        indexer.await_progress(0.2)
    index = indexer.status()
    if index["state"] == "unavailable" and not result["pending"]:
        result["notices"].append(palace.keyword_only_notice(call.palace))
    result["notices"] += notice.take(call.palace.paths)
    return {**result, "home": call.palace.paths.data, "index": index}


@method("long")
def watch(
    call: Call,
    path: Path,
    wing: Name | None = None,
    layer: wire.SourceLayer | None = None,
    wait: bool = True,
    include_forgotten: bool = False,
    vectors: bool = True,
) -> wire.MineResult:
    """Adds a source, mines it and keeps it current. With `wait`, returns when it is fully indexed.

    Without `vectors`, it returns as soon as all is read, and can be found by keyword.
    """
    options = intake.MineOptions(wing, layer, include_forgotten)
    return intake.mine(call.palace, call.caller, [path], options, watch=True, wait=wait, vectors=vectors)


@method("long")
def mine(
    call: Call,
    path: Path,
    wing: Name | None = None,
    layer: wire.SourceLayer | None = None,
    dry_run: bool = False,
    include_forgotten: bool = False,
) -> wire.MineResult:
    """Mines a folder or file once, and returns when it is fully indexed."""
    options = intake.MineOptions(wing, layer, include_forgotten)
    if dry_run:
        return intake.preview(call.palace, path, options)
    return intake.mine(call.palace, call.caller, [path], options, watch=False)


@method("long")
def remine(call: Call, wing: Name | None = None, full: bool = False) -> wire.MineResult:
    """Brings every source up to date, or those that feed `wing`. `full` reads unchanged files too."""
    return intake.remine(call.palace, call.caller, wing=wing, full=full)


@method("read")
def sources(call: Call) -> wire.Sources:
    """Lists the sources that are watched or were mined once."""
    return {"sources": dashboard.list_sources(call.services)}


@method("write")
def unwatch(call: Call, path: Path, forget: bool = False, dry_run: bool = False) -> wire.Changed:
    """Removes a source. Its drawers stay unless `forget` is set."""
    return registry.unwatch(call.palace, printable(path), forget=forget, dry_run=dry_run)


@method("write", positional=1)
def pause(call: Call, path: Path | None = None) -> wire.Changed:
    """Stops reading the files of one project, or of all."""
    return registry.pause(call.palace, path)


@method("write", positional=1)
def resume(call: Call, path: Path | None = None) -> wire.Changed:
    """Ends a pause and catches up."""
    return registry.resume(call.palace, path)
