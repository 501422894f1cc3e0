"""Typed memories, their graph and the diary as lines for the terminal."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, styled
from cortexd.cli.views import common

_DECAYED_SHOWN = 20

_Branches = dict[str, list[tuple[wire.Link, str, bool]]]
"""For each node: a link, the node at its other end, and whether that one is drawn in full there."""


def _marks(memory: wire.Memory) -> list[str]:
    times = [f"said {memory['mentions']} times"] * (memory["mentions"] > 1)
    flags = ["pinned"] * memory["pinned"] + ["stale"] * memory["stale"]
    return [
        *filter(None, [memory["category"], memory["status"]]),
        *times,
        *(f"#{tag}" for tag in memory["tags"]),
        *flags,
    ]


def _columns(item_id: str, kind: str, title: str) -> str:
    return f"{styled(item_id.ljust(12), dim=True)}  {styled(kind.ljust(10), fg='cyan')}  {one_line(title)}"


def listing(result: wire.Memories) -> Iterator[str]:
    for memory in result["results"]:
        score = styled(f"{memory['score']:4.0%}  ", fg="green", bold=True) if memory["score"] is not None else ""
        details = styled(one_line(" · ".join([memory["wing"], memory["timestamp"][:10], *_marks(memory)])), dim=True)
        yield f"{score}{_columns(memory['id'], memory['kind'], memory['title'])}  {details}"
        yield from common.cautions(memory)
    yield from _extent(result, "No memories.")


def _extent(result: wire.Memories, if_none: str) -> Iterator[str]:
    if not result["total"]:
        yield if_none
    elif len(result["results"]) < result["total"]:
        yield styled(f"{len(result['results']):,} of {result['total']:,}. See --limit.", dim=True)


def detail(memory: wire.MemoryDetail) -> Iterator[str]:
    yield f"{styled(memory['kind'], fg='cyan')}  {styled(one_line(memory['title']), bold=True)}"
    place = [memory["id"], f"{memory['wing']}/{memory['room']}", memory["timestamp"][:10], *_marks(memory)]
    figures = [f"importance {memory['importance']:g}", f"freshness {memory['freshness']:.0%}"]
    yield styled(one_line(" · ".join([*place, *figures])), dim=True)
    yield from (styled(f"! {one_line(caution)}", fg="yellow") for caution in common.cautions_in_words(memory))
    if memory["content"] not in ("", memory["title"]):
        yield f"\n{safe(memory['content'])}"
    for section in memory["sections"]:
        yield f"\n{styled(one_line(section['label']) + ':', bold=True)} {safe(section['body'])}"
    if origin := memory["origin"]:
        where = f" in {one_line(origin['conversation'])}" if origin["conversation"] else ""
        yield "\n" + styled(f"The {origin['speaker']} said{where}:", bold=True)
        yield common.indented(origin["passage"], 2)
    if memory["metadata"]:
        metadata = json.dumps(memory["metadata"], ensure_ascii=False, separators=(",", ":"))
        yield f"\n{styled('Metadata:', bold=True)} {one_line(metadata)}"
    if memory["files"]:
        yield "\n" + styled("Files:", bold=True)
        yield from (f"  {file['state']:<7}  {short_path(file['path'])}" for file in memory["files"])
    if memory["links"]:
        yield "\n" + styled("Links:", bold=True)
        yield from (f"  {common.link_line(link, link['other'])}" for link in memory["links"])


def diary(result: wire.Memories) -> Iterator[str]:
    for number, entry in enumerate(result["results"]):
        details = styled(one_line(" · ".join([entry["id"], entry["wing"], *_marks(entry)])), dim=True)
        yield f"{chr(10) if number else ''}{styled(short_time(entry['timestamp']), bold=True)}  {details}"
        is_titled = not one_line(entry["content"]).startswith(one_line(entry["title"]).removesuffix("…"))
        yield from (common.indented(text) for text in (entry["title"] * is_titled, entry["content"]) if text)
        yield from common.cautions(entry)
    yield from _extent(result, 'No diary entries. Write one with `cortex diary "…"`.')


def children(result: wire.Children) -> Iterator[str]:
    yield from map(common.node_line, result["results"])
    if not result["results"]:
        yield "It contains nothing, and has no subtasks."


def decayed(result: wire.Decayed) -> Iterator[str]:
    yield from common.changed(result)
    yield from (f"  {common.node_line(node)}" for node in result["memories"][:_DECAYED_SHOWN])
    if len(result["memories"]) > _DECAYED_SHOWN:
        yield f"  and {len(result['memories']) - _DECAYED_SHOWN:,} more; --json lists them"


def extracted(result: wire.Extracted) -> Iterator[str]:
    yield from common.changed(result)
    for said in result["statements"]:
        yield f"  {said['outcome']:<12}  {_columns(said['id'] or '', said['kind'], said['title'])}"
        notes = [f"because {said['rationale']}"] if said["rationale"] else []
        notes += [f"supersedes {old}" for old in said["supersedes"]]
        notes += ["the agent's word, not accepted"] * (not said["accepted"])
        yield from (styled(f"{'':<42}{one_line(note)}", dim=True) for note in notes)


def graph(result: wire.Graph) -> Iterator[str]:
    """Draws the links as a tree. A link that closes a circle leads to a node that is drawn in full elsewhere."""
    nodes = {node["id"]: node for node in result["nodes"]}
    below = {edge["from_id"] if edge["type"] == "subtask_of" else edge["to_id"] for edge in result["edges"]}
    tops = [result["root"]] if result["root"] else sorted(nodes, key=lambda item_id: item_id in below)
    roots, branches = _forest(tops, result["edges"])
    for root in roots:
        yield common.node_line(nodes[root])
        stack = _twigs(branches, root, "")  # no recursion: a chain can be a thousand links long
        while stack:
            indent, is_last, (edge, other, in_full) = stack.pop()
            again = "" if in_full else styled(" (drawn elsewhere)", dim=True)
            yield f"{indent}{'└─' if is_last else '├─'} {common.link_line(edge, nodes[other])}{again}"
            stack += _twigs(branches, other, indent + ("   " if is_last else "│  ")) if in_full else []
    if not nodes:
        yield "No memories."


def _forest(tops: list[str], edges: list[wire.Edge]) -> tuple[list[str], _Branches]:
    """Breadth first, so that each node hangs as near to its root as it can."""
    touching = defaultdict(list)
    for number, edge in enumerate(edges):
        touching[edge["from_id"]].append((number, edge["to_id"]))
        touching[edge["to_id"]].append((number, edge["from_id"]))
    roots, drawn = [], set()
    branches: _Branches = {}
    for top in (top for top in tops if top not in branches):
        roots.append(top)
        branches[top], queue = [], deque([top])
        while queue:
            for number, other in touching[node := queue.popleft()]:
                if number not in drawn:
                    drawn.add(number)
                    branches[node].append((edges[number], other, other not in branches))
                    if other not in branches:
                        branches[other] = []
                        queue.append(other)
    return roots, branches


def _twigs(branches: _Branches, node: str, indent: str) -> list[tuple[str, bool, tuple[wire.Link, str, bool]]]:
    return [(indent, number == 0, branch) for number, branch in enumerate(reversed(branches[node]))]


def added(result: wire.Added) -> Iterator[str]:
    pieces = f", as {len(result['ids'])} passages" if len(result["ids"]) > 1 else ""
    yield f"Added {styled(result['id'], bold=True)} to {safe(result['wing'])}/{safe(result['room'])}{pieces}."
