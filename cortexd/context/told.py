"""Shows what agents were told unasked, and how to stop each item."""

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.palace import Palace
from cortexd.store import dismissals, patterns, told_log, wings
from cortexd.store.store import only_id

NUDGE, TONE = "nudge", "tone"
"""The ids of the lines that cortexd words itself."""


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
    with palace.store.read() as db:
        stopped = dismissals.among(db, (entry.id for entry in shown))
        pitfalls = (patterns.find(db, entry.id) for entry in shown if entry.kind == "pitfall")
        stopped |= {one.id for one in pitfalls if one and one.pattern.dismissed}
    more = [f"{len(entries) - limit:,} older ones are left out. Raise --limit."] if len(entries) > limit else []
    return {
        "results": [_described(entry, is_stopped=entry.id in stopped) for entry in shown],
        "total": len(entries),
        "tokens": sum(entry.tokens for entry in entries),
        "notices": more,
    }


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
