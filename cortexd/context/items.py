"""Makes the items of a context from memories and search hits."""

import sqlite3
from collections.abc import Iterator, Sequence

from cortexd import wire
from cortexd.common.masking import mask_secrets
from cortexd.common.phrases import excerpt
from cortexd.context import recent
from cortexd.memories import conventions
from cortexd.palace import Palace
from cortexd.search.annotations import validity_of
from cortexd.store import drawers, memories
from cortexd.text.chunking import MAX_PASSAGE_CHARS

GROUPS: dict[wire.MemoryKind, wire.ContextGroup]
GROUPS = {"convention": "conventions", "decision": "decisions", "task": "tasks"}
_STANDING_CHARS = 300


def is_wanted(palace: Palace, kind: str) -> bool:
    return kind not in ("code", "pattern") and (palace.settings.project_memory.enabled or kind not in conventions.KINDS)


def items_of(
    palace: Palace,
    db: sqlite3.Connection,
    found: Sequence[memories.StoredMemory],
    group: wire.ContextGroup | None = None,
) -> Iterator[wire.ContextItem]:
    states = validity_of(db, [stored.head for stored in found], palace.store.now(), palace.paths.data)
    for stored in found:
        head, conversations = stored.head, len(stored.memory.evidence)
        is_a_handoff = head["kind"] == "diary" and stored.memory.conversation
        text = recent.as_told(db, stored, palace.store.now()) if is_a_handoff else _brief(stored)
        item = item_of(
            group or GROUPS.get(head["kind"], "diary"), stored.id, drawers.to_wire(head), text, states[head["key"]]
        )
        if text:
            yield {
                **item,
                "status": item["status"] or (f"said in {conversations} conversations" if conversations > 1 else None),
            }


def _brief(stored: memories.StoredMemory) -> str:
    memory = stored.memory
    sections = (mask_secrets(f"{label}: {body}") for label, body in memory.sections.items())
    maximum = MAX_PASSAGE_CHARS if stored.head["kind"] == "diary" else max(_STANDING_CHARS, len(memory.title))
    parts = [memory.title, mask_secrets(memory.content[: 2 * maximum]), *sections]
    return excerpt(" | ".join(filter(None, parts)), maximum)


def item_of(
    group: wire.ContextGroup, item_id: str, drawer: wire.Drawer, text: str, standing: wire.Standing
) -> wire.ContextItem:
    return {
        "id": item_id,
        "group": group,
        "kind": drawer["kind"],
        "text": mask_secrets(text),  # what a person stored on purpose is kept whole by an upgrade
        "status": standing["status"],
        "source": drawer["source"],
        "timestamp": drawer["timestamp"],
        "cautions": standing["cautions"],
    }
