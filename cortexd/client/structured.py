"""The methods of `Client` for typed memories, facts, the diary and context."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack, cast

from cortexd import wire
from cortexd.client.base import AnyPath, Caller, here
from cortexd.common import limits


class _Fields(TypedDict, total=False):
    content: str | None
    sections: Sequence[wire.Section] | None
    rationale: str | None
    status: str | None
    category: wire.Category | None
    wing: str | None
    room: str | None
    tags: Sequence[str] | None
    importance: float | None
    files: Sequence[AnyPath] | None
    metadata: dict[str, Any] | None


class _Filters(TypedDict, total=False):
    kind: wire.MemoryKind | None
    tags: Sequence[str] | None
    status: str | None
    wing: str | None
    stale: bool


class StructuredCalls(Caller):
    """Where a method takes `cwd`, its default is the current folder, and its project is the default wing."""

    def memory_add(
        self, kind: wire.MemoryKind, title: str, *, cwd: AnyPath | None = None, **fields: Unpack[_Fields]
    ) -> wire.Written:
        """Stores a typed memory."""
        return cast(wire.Written, self.call("memory_add", kind=kind, title=title, cwd=here(cwd), **fields))

    def memory_update(
        self,
        id: str,
        *,
        kind: wire.MemoryKind | None = None,
        title: str | None = None,
        stale: bool | None = None,
        accepted: bool | None = None,
        refresh_files: bool = False,
        cwd: AnyPath | None = None,
        **fields: Unpack[_Fields],
    ) -> wire.Written:
        """Changes what is given, and keeps the id."""
        changes = {"kind": kind, "title": title, "stale": stale, "accepted": accepted, **fields}
        result = self.call("memory_update", id=id, refresh_files=refresh_files, cwd=here(cwd), **changes)
        return cast(wire.Written, result)

    def memory_remove(self, id: str, *, hard: bool = False, dry_run: bool = False) -> wire.Changed:
        """Marks a memory stale, or with `hard` forgets it."""
        return cast(wire.Changed, self.call("memory_remove", id=id, hard=hard, dry_run=dry_run))

    def memory_decay(self, *, days: int = 180, wing: str | None = None, dry_run: bool = False) -> wire.Decayed:
        """Marks stale the memories that were not used for `days`."""
        return cast(wire.Decayed, self.call("memory_decay", days=days, wing=wing, dry_run=dry_run))

    def memory_show(self, id: str, *, peek: bool = False) -> wire.MemoryDetail:
        """One memory, whole, with its links."""
        return cast(wire.MemoryDetail, self.call("memory_show", id=id, peek=peek))

    def memory_list(self, *, limit: int = 50, offset: int = 0, **filters: Unpack[_Filters]) -> wire.Memories:
        """Lists memories, newest first."""
        return cast(wire.Memories, self.call("memory_list", limit=limit, offset=offset, **filters))

    def memory_query(self, query: str, *, limit: int = 10, **filters: Unpack[_Filters]) -> wire.Memories:
        """As `search`, but among memories alone, and each one whole."""
        return cast(wire.Memories, self.call("memory_query", query=query, limit=limit, **filters))

    def memory_link(
        self, from_id: str, to_id: str, type: wire.LinkType, *, metadata: dict[str, Any] | None = None
    ) -> wire.Linked:
        """Links two drawers of any kind."""
        return cast(wire.Linked, self.call("memory_link", from_id=from_id, to_id=to_id, type=type, metadata=metadata))

    def memory_unlink(self, from_id: str, to_id: str, type: wire.LinkType | None = None) -> wire.Changed:
        """Removes the link of that type, or all, from one drawer to another."""
        return cast(wire.Changed, self.call("memory_unlink", from_id=from_id, to_id=to_id, type=type))

    def memory_graph(
        self,
        id: str | None = None,
        *,
        depth: int | None = None,
        wing: str | None = None,
        limit: int = limits.MAX_GRAPH_NODES,
    ) -> wire.Graph:
        """What is linked to `id`. Without it, all memories or a wing's."""
        return cast(wire.Graph, self.call("memory_graph", id=id, depth=depth, wing=wing, limit=limit))

    def memory_children(self, id: str, *, kind: wire.Kind | None = None, stale: bool = False) -> wire.Children:
        """What `id` contains, and its subtasks."""
        return cast(wire.Children, self.call("memory_children", id=id, kind=kind, stale=stale))

    def memory_extract(
        self,
        text: str | None = None,
        *,
        turns: Sequence[wire.Turn] | None = None,
        speaker: wire.Speaker = "user",
        conversation: str | None = None,
        wing: str | None = None,
        auto: bool = False,
        dry_run: bool = False,
        cwd: AnyPath | None = None,
    ) -> wire.Extracted:
        """Stores the conventions, decisions and findings of `turns`, or of a `text` that `speaker` starts."""
        talk = {"text": text, "turns": turns, "speaker": speaker, "conversation": conversation}
        result = self.call("memory_extract", **talk, wing=wing, auto=auto, dry_run=dry_run, cwd=here(cwd))
        return cast(wire.Extracted, result)

    def diary_add(
        self, text: str, *, wing: str | None = None, tags: Sequence[str] | None = None, cwd: AnyPath | None = None
    ) -> wire.Written:
        """Writes a diary entry."""
        return cast(wire.Written, self.call("diary_add", text=text, wing=wing, tags=tags, cwd=here(cwd)))

    def diary_list(
        self, *, wing: str | None = None, all_wings: bool = False, limit: int = 10, cwd: AnyPath | None = None
    ) -> wire.Memories:
        """The newest diary entries of a project."""
        return cast(wire.Memories, self.call("diary_list", wing=wing, all_wings=all_wings, limit=limit, cwd=here(cwd)))

    def context(
        self,
        prompt: str | None = None,
        *,
        budget: int | None = None,
        wing: str | None = None,
        cwd: AnyPath | None = None,
    ) -> wire.Context:
        """What an agent should be told now, from one project alone."""
        return cast(wire.Context, self.call("context", prompt=prompt, budget=budget, wing=wing, cwd=here(cwd)))

    def hook(
        self,
        event: Mapping[str, object],
        *,
        id: str | None = None,
        until: float | None = None,
        seconds: float | None = None,
        happened_at: float | None = None,
    ) -> wire.Hooked:
        """Hands over a hook event of Claude Code's, as `cortex hook` does."""
        return cast(
            wire.Hooked,
            self.call("hook", event=dict(event), id=id, until=until, seconds=seconds, happened_at=happened_at),
        )

    def kg_add(
        self,
        subject: str,
        predicate: str,
        object: str,
        *,
        valid_from: str | None = None,
        valid_to: str | None = None,
        wing: str | None = None,
        cwd: AnyPath | None = None,
    ) -> wire.FactsWritten:
        """Stores a fact, and names those that conflict with it."""
        claim = {"subject": subject, "predicate": predicate, "object": object}
        result = self.call("kg_add", **claim, valid_from=valid_from, valid_to=valid_to, wing=wing, cwd=here(cwd))
        return cast(wire.FactsWritten, result)

    def kg_invalidate(
        self,
        subject: str,
        predicate: str,
        object: str,
        *,
        at: str | None = None,
        replace: str | None = None,
        wing: str | None = None,
        cwd: AnyPath | None = None,
    ) -> wire.FactsWritten:
        """Ends a fact. `replace` is the object that holds from then on."""
        claim = {"subject": subject, "predicate": predicate, "object": object}
        result = self.call("kg_invalidate", **claim, at=at, replace=replace, wing=wing, cwd=here(cwd))
        return cast(wire.FactsWritten, result)

    def kg_query(self, entity: str, *, as_of: str | None = None, wing: str | None = None) -> wire.Facts:
        """The facts that hold now, or held `as_of` a date, with `entity` on either side."""
        return cast(wire.Facts, self.call("kg_query", entity=entity, as_of=as_of, wing=wing))

    def kg_timeline(
        self,
        entity: str | None = None,
        *,
        wing: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
    ) -> wire.Timeline:
        """All facts, or those about `entity`, by their start."""
        result = self.call(
            "kg_timeline", entity=entity, wing=wing, limit=limit, offset=offset, newest_first=newest_first
        )
        return cast(wire.Timeline, result)

    def kg_changes(self, since: str, *, until: str | None = None, wing: str | None = None) -> wire.FactChanges:
        """What began or ended in a period."""
        return cast(wire.FactChanges, self.call("kg_changes", since=since, until=until, wing=wing))

    def kg_conventions(
        self,
        *,
        category: wire.Category | None = None,
        wing: str | None = None,
        all_wings: bool = False,
        cwd: AnyPath | None = None,
    ) -> wire.Memories:
        """A project's conventions in force, the most often stated first."""
        result = self.call("kg_conventions", category=category, wing=wing, all_wings=all_wings, cwd=here(cwd))
        return cast(wire.Memories, result)
