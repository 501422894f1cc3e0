"""Search results and drawers as lines for the terminal."""

from __future__ import annotations

from cortexd.cli.output import one_line, safe, short_path, styled
from cortexd.cli.views.common import cautions, cautions_in_words, indented, link_line
from cortexd.common import commit_paths
from cortexd.common.phrases import counted, excerpt

TYPE_CHECKING = False  # `cortex search` loads this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cortexd import wire

_BRIEF_CHARS = 90
_HASH_CHARS = 9
_RELATED_SHOWN = 3


def _place(drawer: wire.Drawer) -> str:
    return _origin(drawer) if drawer["source"].startswith("/") or drawer["kind"] == "memory" else drawer["kind"]


def _origin(drawer: wire.Copy) -> str:
    if not drawer["source"].startswith("/"):
        return drawer["source"]
    if commit := commit_paths.hash_in(drawer["source"]):
        return f"commit {commit[:_HASH_CHARS]}"
    if drawer["page"]:
        return f"{short_path(drawer['source'])}, page {drawer['page']}"
    first, last = drawer["lines"]
    return f"{short_path(drawer['source'])}:{first}" + (f"-{last}" if last != first else "")


def _details(drawer: wire.Drawer) -> str:
    marks = [f"#{tag}" for tag in drawer["tags"]] + ["pinned"] * drawer["pinned"] + ["stale"] * drawer["stale"]
    parts = [drawer["id"], f"{drawer['wing']}/{drawer['room']}", drawer["timestamp"][:10], *marks]
    return one_line(" · ".join(parts))


def _excerpt(text: str) -> str:
    return safe(excerpt(text, _BRIEF_CHARS))


def _related(drawer: wire.Related, maximum: int | None) -> Iterator[str]:
    others = drawer["origins"][1:][:maximum]
    for other in others:
        yield styled(f"      also: {_origin(other)} · {other['id']} · {other['timestamp'][:10]}", dim=True)
    if more := drawer["copies"] - 1 - len(others):
        yield styled(f"      and in {counted(more, 'more place')}; `cortex get` lists them", dim=True)
    yield from (f"      {link_line(link, link['other'])}" for link in drawer["links"][:maximum])


def _status(standing: wire.Standing) -> str:
    return f" · {one_line(standing['status'])}" if standing["status"] else ""


def hits(result: wire.SearchResult, *, brief: bool) -> Iterator[str]:
    for number, hit in enumerate(result["results"]):
        score = styled(f"{hit['score']:4.0%}", fg="green", bold=True)
        if brief:
            but = styled(f"  ! {one_line('; '.join(cautions_in_words(hit)))}", fg="yellow") if hit["cautions"] else ""
            place = f"{styled(hit['id'], dim=True)}  {styled(_place(hit), fg='cyan')}"
            copies = styled(f"  ({hit['copies']:,} copies)", dim=True) if hit["origins"] else ""
            yield f"{score}  {place}  {_excerpt(hit['text'])}{copies}{but}"
        else:
            yield f"{chr(10) if number else ''}{score}  {styled(_place(hit), fg='cyan', bold=True)}"
            yield styled(f"      {_details(hit)}{_status(hit)}", dim=True)
            yield from cautions(hit)
            if "replies_to" in hit:
                yield styled(indented(hit["replies_to"]), dim=True)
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
