"""Shows what agents were told unasked, and how to stop each item."""

from collections.abc import Sequence

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.masking import mask_secrets
from cortexd.palace import Palace
from cortexd.store import dismissals, guards, patterns, told_log, wings
from cortexd.store.documents import ID_CHARS
from cortexd.store.store import only_id
from cortexd.text.passages import text_hash

NUDGE, TONE = "nudge", "tone"
"""The ids of the lines that cortexd words itself."""


def offer_id(pattern: str, fix: str) -> str:
    """The id by which one fix is stopped. Its pattern's id stands for the pitfall and the proposed rule."""
    return text_hash(ascii((pattern, mask_secrets(fix))))[:ID_CHARS]


def told(palace: Palace, conversation: str | None, wing: str | None, limit: int) -> wire.Told:
    with palace.store.read() as db:
        names = wing and wings.names_of(db, wing)
    entries = [entry for entry in told_log.read(palace.paths) if not names or entry.wing in names]
    if conversation is not None:
        named = sorted({entry.conversation for entry in entries if entry.conversation.startswith(conversation)})
        if len(named) > 1 and conversation not in named:
            only_id(named, conversation, "conversation", "")
        entries = [entry for entry in entries if entry.conversation in named[:1]]
    shown = sorted(entries, key=lambda entry: -entry.time)[:limit]
    more = [f"{len(entries) - limit:,} older ones are left out. Raise --limit."] if len(entries) > limit else []
    return {
        "results": described(palace, shown),
        "total": len(entries),
        "tokens": sum(entry.tokens for entry in entries),
        "notices": more,
    }


def described(palace: Palace, entries: Sequence[told_log.ToldEntry]) -> list[wire.ToldItem]:
    with palace.store.read() as db:
        stopped = dismissals.among(db, (entry.id for entry in entries))
        pitfalls = (patterns.find(db, entry.id) for entry in entries if entry.kind == "pitfall")
        stopped |= {one.id for one in pitfalls if one and one.pattern.dismissed}
        stopped |= {entry.id for entry in entries if entry.kind == "guard"} - {one.id for one in guards.every(db)}
    return [_described(entry, is_stopped=entry.id in stopped) for entry in entries]


def _described(entry: told_log.ToldEntry, *, is_stopped: bool) -> wire.ToldItem:
    command = "guard remove" if entry.kind == "guard" else "dismiss"
    return {
        "id": entry.id,
        "kind": entry.kind,
        "text": entry.text,
        "why": entry.why,
        "tokens": entry.tokens,
        "timestamp": iso(entry.time),
        "wing": entry.wing,
        "conversation": entry.conversation,
        "pattern": entry.record if entry.kind == "fix" else None,
        "stop": None if entry.kind == "notice" else f"cortex {command} {entry.id}",
        "stopped": is_stopped,
    }
