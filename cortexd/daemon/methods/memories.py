"""Methods for notes, typed memories and the diary."""

from typing import Any, cast

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.errors import CortexError
from cortexd.context import agent_memories
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import (
    Count,
    Files,
    Fraction,
    Limit,
    Metadata,
    Name,
    Path,
    QueryText,
    Sections,
    Status,
    Tags,
    Text,
    Title,
    Turns,
)
from cortexd.forgetting import removal
from cortexd.memories import editing, extract, graph, queries, recall
from cortexd.memories.extraction.turns import turns_in
from cortexd.store import memories
from cortexd.store.drawers import Filters


def _edit(arguments: dict[str, Any]) -> editing.MemoryEdit:
    """Builds an edit from a method's own arguments, so that none can be left behind on the way."""
    fields = {name: arguments[name] for name in editing.MemoryEdit.__dataclass_fields__ if name in arguments}
    fields["sections"] = fields["sections"] and [section.model_dump() for section in fields["sections"]]
    return editing.MemoryEdit(**fields)


@method("write")
def memory_add(
    call: Call,
    kind: wire.MemoryKind,
    title: Title,
    content: Text | None = None,
    sections: Sections | None = None,
    rationale: Text | None = None,
    status: Status | None = None,
    category: wire.Category | None = None,
    wing: Name | None = None,
    room: Name | None = None,
    tags: Tags | None = None,
    importance: Fraction | None = None,
    files: Files | None = None,
    cwd: Path | None = None,
    metadata: Metadata | None = None,
    from_agent: bool = False,
    replaces: Name | None = None,
) -> wire.Written:
    """Stores a typed memory. The default wing is the project of `cwd`, where the files it names are looked for.

    One that comes `from_agent` is the user's word only if a recent turn of theirs says it. It supersedes the memory
    that it `replaces`.
    """
    if from_agent:
        return agent_memories.store(call.palace, _edit(locals()), cwd, replaces)
    if replaces:
        raise CortexError(
            "invalid", "`replaces` goes with `from_agent`. `memory_link` lets one memory supersede another."
        )
    return editing.add(call.palace, _edit(locals()), cwd)


@method("write")
def memory_update(
    call: Call,
    id: Name,
    kind: wire.MemoryKind | None = None,
    title: Title | None = None,
    content: Text | None = None,
    sections: Sections | None = None,
    rationale: Text | None = None,
    status: Status | None = None,
    category: wire.Category | None = None,
    wing: Name | None = None,
    room: Name | None = None,
    tags: Tags | None = None,
    importance: Fraction | None = None,
    files: Files | None = None,
    stale: bool | None = None,
    accepted: bool | None = None,
    refresh_files: bool = False,
    cwd: Path | None = None,
    metadata: Metadata | None = None,
    replace_sections: bool = False,
) -> wire.Written:
    """Changes what is given, and keeps the id. A section replaces the one with its label; an empty one removes it.

    An empty `status` removes the status. `metadata` replaces all that was there, and so do `sections` with
    `replace_sections`.
    """
    return editing.update(call.palace, id, _edit(locals()), cwd, refresh_files=refresh_files)


@method("write")
def memory_remove(call: Call, id: Name, hard: bool = False, dry_run: bool = False) -> wire.Changed:
    """Marks a memory stale, or with `hard` forgets it."""
    if not hard:
        return editing.mark_stale(call.palace, id, dry_run=dry_run)
    with call.palace.store.read() as db:
        whole_id = memories.by_id(db, id).id
    return removal.forget(call.palace, whole_id, dry_run=dry_run)


@method("write")
def memory_decay(call: Call, days: Count = 180, wing: Name | None = None, dry_run: bool = False) -> wire.Decayed:
    """Marks stale the memories that were not used for `days`, or with 0 not today. Pinned ones are spared."""
    return editing.decay(call.palace, days, wing, dry_run=dry_run)


@method("read")
def memory_show(call: Call, id: Name, peek: bool = False) -> wire.MemoryDetail:
    """One memory, whole, with its links. This is an access, unless it is a `peek`."""
    return queries.show(call.palace, id, peek=peek)


@method("read")
def memory_list(
    call: Call,
    kind: wire.MemoryKind | None = None,
    tags: Tags | None = None,
    status: Name | None = None,
    wing: Name | None = None,
    stale: bool = False,
    limit: Count = 50,
    offset: Count = 0,
) -> wire.Memories:
    """Lists memories, newest first. `total` counts all that pass the filters."""
    filters = Filters(wing=wing, kind=kind, tags=tuple(tags or ()), status=status, stale=stale)
    return queries.listing(call.palace, filters, limit, offset)


@method("read")
def memory_query(
    call: Call,
    query: QueryText,
    kind: wire.MemoryKind | None = None,
    tags: Tags | None = None,
    status: Name | None = None,
    wing: Name | None = None,
    stale: bool = False,
    limit: Limit = 10,
) -> wire.Memories:
    """As `search`, but among memories alone, and each one whole."""
    filters = Filters(wing=wing, kind=kind, tags=tuple(tags or ()), status=status, stale=stale)
    return queries.query(call.palace, query, filters, limit)


@method("write")
def memory_link(
    call: Call, from_id: Name, to_id: Name, type: wire.LinkType, metadata: Metadata | None = None
) -> wire.Linked:
    """Links two drawers of any kind. It reads as a sentence: `from_id` depends_on `to_id`."""
    return graph.link(call.palace, from_id, to_id, type, metadata)


@method("write", positional=1)
def memory_unlink(call: Call, from_id: Name, to_id: Name, type: wire.LinkType | None = None) -> wire.Changed:
    """Removes the link of that type, or all, from one drawer to another."""
    return graph.unlink(call.palace, from_id, to_id, type)


@method("read", positional=1)
def memory_graph(
    call: Call,
    id: Name | None = None,
    depth: Limit | None = None,
    wing: Name | None = None,
    limit: Limit = limits.MAX_GRAPH_NODES,
    linked: bool = False,
) -> wire.Graph:
    """Up to `limit` nodes: what is linked to `id`, up to `depth` links away, or else all memories or a wing's.

    With `linked`, those leave out the memories that have no link.
    """
    if (id and wing) or (depth and not id):
        raise CortexError("invalid", "A depth counts from an id, and a wing stands in for one. Give one or the other.")
    return graph.around(call.palace, id, depth, limit) if id else graph.whole(call.palace, wing, limit, linked=linked)


@method("read")
def memory_children(call: Call, id: Name, kind: wire.Kind | None = None, stale: bool = False) -> wire.Children:
    """What `id` contains, and its subtasks."""
    return graph.children(call.palace, id, kind, stale=stale)


@method("write", positional=1)
def memory_extract(
    call: Call,
    text: Text | None = None,
    turns: Turns | None = None,
    speaker: wire.Speaker = "user",
    conversation: Name | None = None,
    wing: Name | None = None,
    auto: bool = False,
    dry_run: bool = False,
    cwd: Path | None = None,
) -> wire.Extracted:
    """Stores the conventions, decisions and findings of `turns`, or of a `text` that `speaker` starts.

    Sending a turn `id` again, or else the same `conversation`, adds nothing. `auto` says that nobody asked for
    this call, which then does nothing in a paused project or if `project_memory.auto_extract` is false.
    """
    if (text is None) == (turns is None):
        raise CortexError("invalid", "Give what was said as exactly one of: text and turns.")
    given = [cast(wire.Turn, turn.model_dump(exclude_none=True)) for turn in turns or ()]
    if sum(len(turn["text"]) for turn in given) > limits.MAX_TEXT_CHARS:
        raise CortexError("too_large", f"The turns have over {limits.MAX_TEXT_CHARS:,} characters. Send them in parts.")
    parsed = given if text is None else list(turns_in(clean(text), speaker))
    given_turns = extract.ExtractionInput(parsed, conversation, wing, cwd)
    return extract.extract(call.palace, given_turns, auto=auto, dry_run=dry_run)


@method("write")
def diary_add(
    call: Call, text: Text, wing: Name | None = None, tags: Tags | None = None, cwd: Path | None = None
) -> wire.Written:
    """Writes a diary entry: a memory of the kind `diary`, with no title."""
    return editing.add(call.palace, editing.MemoryEdit("diary", content=text, wing=wing, tags=tags), cwd)


@method("read")
def diary_list(
    call: Call, wing: Name | None = None, all_wings: bool = False, limit: Count = 10, cwd: Path | None = None
) -> wire.Memories:
    """The newest diary entries of `wing`, or of the project of `cwd`."""
    return queries.of_project(call.palace, Filters(wing=wing, kind="diary"), cwd, limit, all_wings=all_wings)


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
