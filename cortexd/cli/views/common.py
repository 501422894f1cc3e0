"""Results as lines for people. No I/O."""

from __future__ import annotations

from cortexd.cli.output import one_line, safe, short_path, short_time, styled
from cortexd.common.phrases import counted, excerpt

TYPE_CHECKING = False  # `search` loads this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cortexd import wire

_SKIPPED_SHOWN = 20
_BRIEF_CHARS = 90
_RELATED_SHOWN = 3
UNDOABLE = "`cortex undo` can bring it back."


def _place(drawer: wire.Drawer) -> str:
    return _origin(drawer) if drawer["source"].startswith("/") or drawer["kind"] == "memory" else drawer["kind"]


def _origin(drawer: wire.Copy) -> str:
    if not drawer["source"].startswith("/"):
        return drawer["source"]
    if drawer["page"]:
        return f"{short_path(drawer['source'])}, page {drawer['page']}"
    first, last = drawer["lines"]
    return f"{short_path(drawer['source'])}:{first}" + (f"-{last}" if last != first else "")


def _details(drawer: wire.Drawer) -> str:
    marks = [f"#{tag}" for tag in drawer["tags"]] + ["pinned"] * drawer["pinned"] + ["stale"] * drawer["stale"]
    parts = [drawer["id"], f"{drawer['wing']}/{drawer['room']}", drawer["timestamp"][:10], *marks]
    return one_line(" · ".join(parts))


def indented(text: str, width: int = 6) -> str:
    return "\n".join(f"{'':<{width}}{line}".rstrip() for line in safe(text).split("\n"))


def _excerpt(text: str) -> str:
    return safe(excerpt(text, _BRIEF_CHARS))


def cautions(standing: wire.Standing) -> Iterator[str]:
    yield from (styled(f"      ! {one_line(caution)}", fg="yellow") for caution in standing["cautions"])


def node_line(node: wire.Node) -> str:
    marks = [node["id"], *filter(None, [node["status"]]), *["stale"] * node["stale"]]
    return (
        f"{styled(node['kind'], fg='cyan')} {one_line(node['title'])}  {styled(one_line(' · '.join(marks)), dim=True)}"
    )


def link_line(link: wire.Link, other: wire.Node) -> str:
    """The arrow points the way that the link reads."""
    return (
        f"{link['type']} → {node_line(other)}"
        if link["to_id"] == other["id"]
        else f"← {link['type']} {node_line(other)}"
    )


def _related(drawer: wire.Related, most: int | None) -> Iterator[str]:
    others = drawer["origins"][1:][:most]
    for other in others:
        yield styled(f"      also: {_origin(other)} · {other['id']} · {other['timestamp'][:10]}", dim=True)
    if more := drawer["copies"] - 1 - len(others):
        yield styled(f"      and in {counted(more, 'more place')}; `cortex get` lists them", dim=True)
    yield from (f"      {link_line(link, link['other'])}" for link in drawer["links"][:most])


def _status(standing: wire.Standing) -> str:
    return f" · {one_line(standing['status'])}" if standing["status"] else ""


def hits(result: wire.SearchResult, *, brief: bool) -> Iterator[str]:
    for number, hit in enumerate(result["results"]):
        score = styled(f"{hit['score']:4.0%}", fg="green", bold=True)
        if brief:
            but = styled(f"  ! {one_line('; '.join(hit['cautions']))}", fg="yellow") if hit["cautions"] else ""
            place = f"{styled(hit['id'], dim=True)}  {styled(_place(hit), fg='cyan')}"
            copies = styled(f"  ({hit['copies']:,} copies)", dim=True) if hit["origins"] else ""
            yield f"{score}  {place}  {_excerpt(hit['text'])}{copies}{but}"
        else:
            yield f"{chr(10) if number else ''}{score}  {styled(_place(hit), fg='cyan', bold=True)}"
            yield styled(f"      {_details(hit)}{_status(hit)}", dim=True)
            yield from cautions(hit)
            yield indented(hit["text"])
            yield from _related(hit, _RELATED_SHOWN)
        if "explain" in hit:
            shares = sorted(hit["explain"].items(), key=lambda item: -item[1])
            terms = " ".join(f"{'+' if share > 0 else '-'} {name} {abs(share):.1%}" for name, share in shares if share)
            yield styled(f"      = {terms.removeprefix('+ ')}", dim=True)
    if not result["results"]:
        yield "Nothing found."


def detail(drawer: wire.DrawerDetail) -> Iterator[str]:
    for shown in (*drawer["before"], drawer, *drawer["after"]):
        if shown is drawer:
            yield styled(f"    > {_place(shown)}", fg="cyan", bold=True)
            yield styled(f"      {_details(shown)}{_status(drawer)} · importance {shown['importance']:g}", dim=True)
            yield from cautions(drawer)
            yield indented(shown["text"])
            yield from _related(drawer, None)
            yield ""
        else:
            yield styled(f"      {_place(shown)} · {shown['id']}\n{indented(shown['text'])}\n", dim=True)


def drawer_line(drawer: wire.Drawer) -> str:
    return f"{styled(_details(drawer), dim=True)}  {_excerpt(drawer['text'])}"


def listing(result: wire.Listing) -> Iterator[str]:
    yield from map(drawer_line, result["results"])
    if not result["total"]:
        yield "No drawers."
    elif len(result["results"]) < result["total"]:
        yield styled(f"{len(result['results']):,} of {result['total']:,}. See --limit and --offset.", dim=True)


def added(result: wire.Added) -> Iterator[str]:
    pieces = f", as {len(result['ids'])} passages" if len(result["ids"]) > 1 else ""
    yield f"Added {styled(result['id'], bold=True)} to {safe(result['wing'])}/{safe(result['room'])}{pieces}."


def changed(result: wire.Changed, more: str = "") -> Iterator[str]:
    way_back = styled(f" To take it back: cortex undo {result['operation']}", dim=True) if result["operation"] else ""
    yield f"{safe(result['summary'])}{more}.{way_back}"


def preview(result: wire.Changed) -> Iterator[str]:
    yield from changed(result)
    yield from map(safe, result["notices"])


def _skipped(files: Sequence[wire.Skipped]) -> Iterator[str]:
    for file in files[:_SKIPPED_SHOWN]:
        yield f"  {short_path(file['path'])}: {styled(file['reason'], fg='yellow')}"
    if len(files) > _SKIPPED_SHOWN:
        yield f"  and {len(files) - _SKIPPED_SHOWN:,} more; --json lists them"


def mined(result: wire.MineResult) -> Iterator[str]:
    wings = result["wings"]
    where = f" in {safe(', '.join(wings)) if len(wings) <= 4 else counted(len(wings), 'wing')}" if wings else ""
    work = f"{result['added']:,} added, {result['removed']:,} removed, {result['embedded']:,} embedded"
    ignored = f"; {counted(len(result['ignored']), 'path')} ignored" if result["ignored"] else ""
    yield f"{counted(result['files'], 'file')}, {counted(result['drawers'], 'drawer')}{where} ({work}{ignored})."
    if result["skipped"]:
        yield f"Skipped {counted(len(result['skipped']), 'file')}:"
        yield from _skipped(result["skipped"])


def initialised(result: wire.InitResult) -> Iterator[str]:
    where = f"at {short_path(result['home'])}" if result["home"] else "with your team"
    yield f"The palace is {where}, and its daemon is running."
    if result["files"] or result["skipped"]:
        yield from mined(result)
    yield "\nTry next:"
    yield '  cortex search "how do we deploy?"' if result["drawers"] or not result["home"] else "  cortex watch DIR"
    yield '  cortex add "We decided to keep the API on v2"'
    yield "  cortex    # the dashboard"


def sources(result: wire.Sources) -> Iterator[str]:
    for source in result["sources"]:
        colour = {"watching": "green", "missing": "red", "paused": "yellow"}.get(source["state"])
        skipped = f", {source['skipped']:,} skipped" if source["skipped"] else ""
        figures = f"{counted(source['files'], 'file')}, {counted(source['drawers'], 'drawer')}{skipped}"
        where = safe(", ".join(source["wings"]))
        yield f"{styled(source['state'].ljust(8), fg=colour)}  {short_path(source['path'])}  {where} ({figures})"
    if not result["sources"]:
        yield "No sources. Add one with `cortex watch DIR`."


def verdict(ok: bool) -> str:
    return styled("ok  ", fg="green") if ok else styled("FAIL", fg="red", bold=True)


def health(result: wire.Health) -> Iterator[str]:
    yield from (styled(repair, bold=True) for repair in result["repaired"])
    for check in result["checks"]:
        yield f"{verdict(check['ok'])}  {check['name']:<8} {safe(check['detail'])}"
        yield from (f"    {line}" for line in _skipped(check.get("files", [])))


def operation_lines(operations: Sequence[wire.Operation]) -> Iterator[str]:
    for operation in operations:
        undone = styled(" (undone)", fg="yellow") if operation["undone"] else ""
        when = styled(short_time(operation["timestamp"]), dim=True)
        yield f"{operation['id']}  {when}  {one_line(operation['summary'])}{undone}"


def history(result: wire.History) -> Iterator[str]:
    yield from operation_lines(result["operations"]) if result["operations"] else ["No operations yet."]
