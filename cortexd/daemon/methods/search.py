"""Methods that find, list and show drawers."""

from dataclasses import replace
from typing import Any

from cortexd import wire
from cortexd.common.dates import parse_range
from cortexd.common.paths import printable
from cortexd.context import recent
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Fraction, Limit, Name, Path, QueryText, Tags
from cortexd.memories import queries, recall
from cortexd.palace import Palace
from cortexd.search.request import SearchRequest
from cortexd.store import drawers


def _filters(palace: Palace, arguments: dict[str, Any]) -> drawers.Filters:
    start, end = parse_range(arguments["since"], arguments["until"], palace.store.now())
    source, tags = arguments["source"], tuple(arguments["tags"] or ())
    rest = {name: arguments[name] for name in ("wing", "room", "layer", "kind", "stale")}
    return drawers.Filters(source=source and printable(source), since=start, until=end, tags=tags, **rest)


def search_request(palace: Palace, arguments: dict[str, Any]) -> SearchRequest:
    options = {name: arguments[name] for name in ("limit", "budget", "min_score", "explain", "fold", "marks")}
    filters = replace(_filters(palace, arguments), file=arguments["file"] and printable(arguments["file"]))
    return SearchRequest(arguments["query"], filters, orders_turns=True, **options)


@method("read")
def search(
    call: Call,
    query: QueryText,
    wing: Name | None = None,
    room: Name | None = None,
    source: Path | None = None,
    layer: wire.Layer | None = None,
    kind: wire.Kind | None = None,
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
    file: Path | None = None,
) -> wire.SearchResult:
    """Finds drawers by meaning and by their words, best first.

    Without `fold`, each copy and each passage of a memory is a result of its own.
    `marks` adds the start and end, in code points, of each place where a `text` holds a word of the query.
    `memories` adds the whole `memory` to each hit that is a passage of one.
    `file` keeps to a file or folder, and to the commits, conversations and memories that `about` draws on.
    """
    request = search_request(call.palace, locals())
    result = recent.lead_with_answers(call.palace, request, recall.search(call.palace, request))
    if memories:
        queries.add_memories(call.palace, result["results"])
    return result


@method("read", "list")
def list_drawers(
    call: Call,
    wing: Name | None = None,
    room: Name | None = None,
    source: Path | None = None,
    layer: wire.Layer | None = None,
    kind: wire.Kind | None = None,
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
