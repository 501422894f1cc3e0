"""The socket's methods. Each docstring is that method's entry in docs/socket.md."""

from typing import Any

from cortexd import wire
from cortexd.common.dates import parse_range
from cortexd.common.paths import printable
from cortexd.daemon import dashboard
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import Method, method
from cortexd.daemon.parameters import Count, Fraction, Limit, Name, Path, QueryText, Tags, Text
from cortexd.daemon.services import Services
from cortexd.forgetting import purging, removal
from cortexd.history import rollback
from cortexd.memories import queries, recall
from cortexd.palace import Palace
from cortexd.search.request import Request
from cortexd.sources import intake, registry
from cortexd.sources.intake import Caller
from cortexd.store import drawers, operation_details, operations
from cortexd.store.drawers import Filters
from cortexd.upgrade import notice
from cortexd.wire import Kind, Layer, SourceLayer


def invoke(services: Services, target: Method, caller: Caller, params: Any) -> object:
    return target.function(Call(services, caller), **target.validate(params))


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
def init(call: Call, paths: list[Path] | None = None) -> wire.InitResult:
    """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
    indexer = call.palace.indexer
    indexer.retry()
    result = intake.mine(call.palace, call.caller, paths or [], watch=True)
    while call.caller.is_waiting() and indexer.status()["state"] in ("starting", "fetching"):
        call.caller.progress(intake.LOADING_MODEL, 0, 0)
        indexer.await_progress(0.2)
    index = indexer.status()
    if index["state"] == "unavailable" and not result["pending"]:
        result["notices"].append(intake.keyword_only_notice(call.palace))
    result["notices"] += notice.take(call.palace.places)
    return {**result, "home": call.palace.places.data, "index": index}


@method("long")
def watch(
    call: Call,
    path: Path,
    wing: Name | None = None,
    layer: SourceLayer | None = None,
    wait: bool = True,
    include_forgotten: bool = False,
) -> wire.MineResult:
    """Adds a source, mines it and keeps it current. With `wait`, returns when it is fully indexed."""
    options = intake.Options(wing, layer, include_forgotten)
    return intake.mine(call.palace, call.caller, [path], options, watch=True, wait=wait)


@method("long")
def mine(
    call: Call,
    path: Path,
    wing: Name | None = None,
    layer: SourceLayer | None = None,
    dry_run: bool = False,
    include_forgotten: bool = False,
) -> wire.MineResult:
    """Mines a folder or file once, and returns when it is fully indexed."""
    options = intake.Options(wing, layer, include_forgotten)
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


def _filters(palace: Palace, arguments: dict[str, Any]) -> Filters:
    start, end = parse_range(arguments["since"], arguments["until"], palace.store.now())
    source, tags = arguments["source"], tuple(arguments["tags"] or ())
    rest = {name: arguments[name] for name in ("wing", "room", "layer", "kind", "stale")}
    return Filters(source=source and printable(source), since=start, until=end, tags=tags, **rest)


def search_request(palace: Palace, arguments: dict[str, Any]) -> Request:
    options = {name: arguments[name] for name in ("limit", "budget", "min_score", "explain", "fold", "marks")}
    return Request(arguments["query"], _filters(palace, arguments), **options)


@method("read")
def search(
    call: Call,
    query: QueryText,
    wing: Name | None = None,
    room: Name | None = None,
    source: Path | None = None,
    layer: Layer | None = None,
    kind: Kind | None = None,
    tags: Tags | None = None,
    since: Name | None = None,
    until: Name | None = None,
    stale: bool = False,
    limit: Limit = 10,
    budget: Count | None = None,
    min_score: Fraction = 0,
    explain: bool = False,
    fold: bool = True,
    marks: bool = False,
    memories: bool = False,
) -> wire.SearchResult:
    """Finds drawers by meaning and by their words, best first. Without `fold`, each copy is a result of its own.

    `marks` adds the start and end, in code points, of each place where a `text` holds a word of the query.
    `memories` adds the whole `memory` to each hit that is a passage of one.
    """
    result = recall.search(call.palace, search_request(call.palace, locals()))
    if memories:
        queries.add_memories(call.palace, result["results"])
    return result


@method("read", "list")
def list_drawers(
    call: Call,
    wing: Name | None = None,
    room: Name | None = None,
    source: Path | None = None,
    layer: Layer | None = None,
    kind: Kind | None = None,
    tags: Tags | None = None,
    since: Name | None = None,
    until: Name | None = None,
    stale: bool = False,
    limit: Count = 20,
    offset: Count = 0,
) -> wire.Listing:
    """Lists drawers, newest first. `total` counts all that pass the filters."""
    filters = _filters(call.palace, locals())
    with call.palace.store.read() as db:
        return drawers.newest(db, filters, limit, offset)


@method("read")
def get(call: Call, id: Name, around: Count = 1) -> wire.DrawerDetail:
    """One drawer, with its links, and `around` passages from before and after it."""
    return recall.get(call.palace, id, around)


@method("write")
def add(
    call: Call,
    text: Text,
    wing: Name | None = None,
    room: Name | None = None,
    tags: Tags | None = None,
    importance: Fraction | None = None,
    cwd: Path | None = None,
) -> wire.Added:
    """Stores a memory. Without `wing` it goes to the project of `cwd`, or else to `general`."""
    return recall.add(call.palace, text, folder=cwd, wing=wing, room=room, tags=tags or [], importance=importance)


@method("write")
def pin(call: Call, id: Name) -> wire.Changed:
    """Keeps a drawer fresh and important."""
    return recall.set_pinned(call.palace, id, pinned=True)


@method("write")
def unpin(call: Call, id: Name) -> wire.Changed:
    """Lets a pinned drawer age again."""
    return recall.set_pinned(call.palace, id, pinned=False)


@method("write")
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
        target = removal.Target(id, path, wing)
        return purging.purge(call.palace, target, dry_run=dry_run, progress=call.caller.progress)
    return removal.forget(call.palace, drawer_id=id, source=path, wing=wing, dry_run=dry_run)


@method("write")
def pause(call: Call, path: Path | None = None) -> wire.Changed:
    """Stops reading the files of one project, or of all."""
    return registry.pause(call.palace, path)


@method("write")
def resume(call: Call, path: Path | None = None) -> wire.Changed:
    """Ends a pause and catches up."""
    return registry.resume(call.palace, path)


@method("read")
def history(call: Call, limit: Count = 20, offset: Count = 0, ids: list[Name] | None = None) -> wire.History:
    """Lists operations, newest first: all, or those with these whole `ids`."""
    with call.palace.store.read() as db:
        return {"operations": operations.history(db, limit, offset, ids), "total": operations.count(db, ids)}


@method("read")
def history_show(call: Call, operation: Name, limit: Limit = 20) -> wire.OperationDetail:
    """One operation, with up to `limit` of the drawers that it touched and as many links, as they are now."""
    with call.palace.store.read() as db:
        return operation_details.of_operation(db, operation, limit)


@method("write")
def undo(call: Call, operation: Name | None = None) -> wire.Changed:
    """Reverses one operation and keeps the later ones. The default is the newest that is in force."""
    return rollback.undo_if_newest(call.palace, operation) or removal.undo(call.palace, operation)
