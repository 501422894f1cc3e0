"""Pieces that the views of several features share."""

from __future__ import annotations

from cortexd.cli.output import one_line, safe, short_path, styled

TYPE_CHECKING = False  # `search` loads this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cortexd import wire

_SKIPPED_SHOWN = 20
UNDOABLE = "`cortex undo` can bring it back."


def indented(text: str, width: int = 6) -> str:
    return "\n".join(f"{'':<{width}}{line}".rstrip() for line in safe(text).split("\n"))


def cautions_in_words(standing: wire.Standing) -> list[str]:
    successor, title = standing["superseded_by"], standing["successor_title"]
    return [one.replace(successor, f"“{title}” ({successor})") if successor else one for one in standing["cautions"]]


def cautions(standing: wire.Standing) -> Iterator[str]:
    yield from (styled(f"      ! {one_line(caution)}", fg="yellow") for caution in cautions_in_words(standing))


def node_line(node: wire.Node) -> str:
    flags = ["superseded"] * node["superseded"] + ["stale"] * node["stale"]
    marks = [node["id"], node["wing"], *filter(None, [node["status"]]), *flags]
    details = styled(one_line(" · ".join(marks)), dim=True)
    return f"{styled(node['kind'], fg='cyan')} {one_line(node['title'])}  {details}"


def link_line(link: wire.Link, other: wire.Node) -> str:
    """One link, with an arrow that points the way that it reads."""
    arrow = f"{link['type']} →" if link["to_id"] == other["id"] else f"← {link['type']}"
    return f"{arrow} {node_line(other)}"


def changed(result: wire.Changed, more: str = "") -> Iterator[str]:
    way_back = styled(f" To take it back: cortex undo {result['operation']}", dim=True) if result["operation"] else ""
    yield f"{safe(result['summary'])}{more}.{way_back}"


def preview(result: wire.Changed) -> Iterator[str]:
    yield from changed(result)
    yield from map(safe, result["notices"])


def skipped_lines(files: Sequence[wire.Skipped]) -> Iterator[str]:
    for file in files[:_SKIPPED_SHOWN]:
        yield f"  {short_path(file['path'])}: {styled(file['reason'], fg='yellow')}"
    if len(files) > _SKIPPED_SHOWN:
        yield f"  and {len(files) - _SKIPPED_SHOWN:,} more; --json lists them"


def verdict(ok: bool) -> str:
    return styled("ok  ", fg="green") if ok else styled("FAIL", fg="red", bold=True)
