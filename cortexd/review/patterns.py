"""The items on patterns: which are ready to become rules or guards, and whether earlier rules work."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from cortexd import wire
from cortexd.common.dates import DAY
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted
from cortexd.common.settings import EvolutionSettings
from cortexd.evolution import corrections, fix_scope, pitfalls, review
from cortexd.evolution.signatures.messages import gist
from cortexd.review.items import Waiting, guard_action, item, quoted, shown, with_promotion
from cortexd.store import patterns

_CONVERSATIONS_FOR_A_GUARD = 5
"""A pitfall is told from the third conversation on. By the fifth, telling has not been enough."""
_MIN_DAYS_ON_TRIAL = 7
_CLEARLY_RARER = 0.5


def _what(pattern: wire.Pattern) -> str:
    return gist(pattern["error"]) if pattern["kind"] == "error" else pattern["error"]


def items(
    paths: PalacePaths, db: sqlite3.Connection, wing: str | None, settings: EvolutionSettings, now: int
) -> Iterator[Waiting]:
    known, fixes = review.ready_or_promoted(db, wing, settings), set()
    for pattern in (pattern for pattern in known if pattern["state"] == "ready"):
        is_new = pattern["fix"] is None or (pattern["wing"], pattern["fix"]) not in fixes
        fixes.add((pattern["wing"], pattern["fix"]))
        # What is a memory too is among the items on what was said.
        is_a_memory = pattern["kind"] == "correction" and (
            not patterns.find(db, pattern["pattern"]) or corrections.memory_for(db, pattern["wing"], pattern["error"])
        )
        if not is_a_memory:
            entry, options = _proposal(db, pattern, settings.min_confidence)
            entry["conversations"] = pattern["conversations"]
            describe = partial(with_promotion, paths, db, entry, options)
            yield Waiting.of(entry)._replace(priority=entry["priority"] * is_new, describe=describe)
    yield from (Waiting.of(verdict) for verdict in verdicts(known, now) if verdict["priority"])


def _proposal(db: sqlite3.Connection, pattern: wire.Pattern, least_confidence: float) -> tuple[wire.ReviewItem, str]:
    """An item, and the options that `promote` needs for it."""
    item_id, wing, conversations = pattern["pattern"], pattern["wing"], pattern["conversations"]
    when = " to ".join(dict.fromkeys((pattern[end] or "")[:10] for end in ("first_seen", "last_seen")))
    often = f"{counted(pattern['count'], 'time')} in {counted(conversations, 'conversation')}"
    evidence, keep = (
        [f"Seen {often} of {quoted(wing)}, {when}."],
        {"Keep it in the briefing": f"cortex review accept {item_id}"},
    )
    if pattern["kind"] == "correction":  # as earlier releases stored them
        return item(item_id, "said", wing, _what(pattern), "You keep saying", evidence, keep, 100), ""
    lead = "This error keeps coming back"
    if (pattern["confidence"] or 0) < least_confidence:
        entry = item(item_id, "fix", wing, _what(pattern), lead, [*evidence, "No fix that helps is known."], {}, 0)
        return entry, " --text 'YOUR RULE'"
    evidence.append(f"The fix, at {pattern['confidence']:.0%} confidence: {quoted(pattern['fix'] or '')}")
    stored, best = patterns.find(db, item_id), fix_scope.best_fix(db, item_id)
    lasts = stored and best and pitfalls.lasts(stored, best[0])
    guard, priority = guard_action(db, item_id, wing), 70 + min(conversations, 19) if lasts else 1
    if guard and conversations >= _CONVERSATIONS_FOR_A_GUARD:
        actions = dict.fromkeys(guard, f"cortex review accept {item_id}")
        return item(item_id, "guard", wing, _what(pattern), lead, evidence, actions, priority), ""
    return item(item_id, "fix", wing, _what(pattern), lead, evidence, keep | guard, priority), ""


def verdicts(known: list[wire.Pattern], now: int) -> list[wire.ReviewItem]:
    """Whether each promoted rule works, the newest first. Only one that does not has a priority."""
    rules = [pattern for pattern in known if pattern["state"] == "promoted"]
    return [_judged(rule, now) for rule in sorted(rules, key=lambda rule: rule["promoted_at"] or "", reverse=True)]


def _judged(rule: wire.Pattern, now: int) -> wire.ReviewItem:
    promoted = datetime.fromisoformat(rule["promoted_at"] or "").timestamp()
    began = datetime.fromisoformat(rule["first_seen"]).timestamp() if rule["first_seen"] else promoted
    days_before, days_since = (max(1, round(span / DAY)) for span in (promoted - began, now - promoted))
    since = rule["since_promotion"] or 0
    before = rule["count"] - since
    fails = since > _CLEARLY_RARER * before * min(1, days_since / days_before)
    verdict = "Not working" if fails else "Too early to say" if days_since < _MIN_DAYS_ON_TRIAL else "Working"
    evidence = (
        f"{counted(before, 'time')} in the {counted(days_before, 'day')} before it became a rule in "
        f"{shown(rule['promoted_to'] or '')}, and {counted(since, 'time')} in the {counted(days_since, 'day')} since."
    )
    actions = {"Leave it": f"cortex review accept {rule['pattern']}"} if fails else {}
    actions["Reword it there, or take it out" if fails else "Take it out"] = f"cortex demote {rule['pattern']}"
    entry = item(rule["pattern"], "failing_rule", rule["wing"], _what(rule), verdict, [evidence], actions, 90 * fails)
    return {**entry, "conversations": rule["conversations"]}
