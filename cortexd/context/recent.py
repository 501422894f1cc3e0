"""The last conversations of a project, from their handoffs, for the user and for the next conversation."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from cortexd import wire
from cortexd.agents import inbox
from cortexd.common.dates import DAY, iso, start_of_day
from cortexd.common.lazy_regex import regex
from cortexd.context import conversations
from cortexd.context.handoff import Handoff, states_a_rule
from cortexd.memories import derived, tasks
from cortexd.memories.conventions import was_removed
from cortexd.memories.extraction.changes_of_mind import subject_of
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.search import budget
from cortexd.search.request import SearchRequest
from cortexd.store import dismissals, drawers, links, memories
from cortexd.store.database import column
from cortexd.text.terms import share_of, terms_of

_IDLE_SECONDS = 3600
"""A conversation that was silent for this long has stopped, even if it never said so."""
_IDLE_SECONDS_WITHOUT_HOOKS = 600
_ANSWERING = 3
_TASKS = 5
_OF_AN_ENDED_RULE = 0.5
_LOOKED_AT = 20
_WHEN = r"(?:yesterday|last (?:time|session|night|week|conversation)|recently|lately|earlier|today|so far|last|\w+day)"
_ASKS_WHAT_WAS_DONE = regex(
    rf"\bwhat (?:did|have|were|was) (?:we|i|you)(?: been)? (?:do|done|doing|work(?:ed|ing)? on|get done|finish|change)"
    rf"(?: (?:on |in the )?{_WHEN}|\W*$)|\bwhat happened {_WHEN}|\bwhere (?:did|were|was|had) (?:we|i)(?: leave off"
    r"| left off| stop(?:ped)?|\W*$)|\bwhere (?:we|i) (?:left off|stopped)|\b(?:catch me up"
    r"|recap (?:of )?(?:the )?last)"
    r"|\bwhat .*\b(?:last|previous) (?:conversation|session)\W*$|was haben wir gestern|qué hicimos ayer"
    r"|qu'avons-nous fait hier"
    r"|(?:昨天|上次)\w{0,4}做[了到]|昨日.{0,4}何を"
)
_ASKS_WHAT_IS_LEFT = regex(
    r"\bwhat(?:'?s| is| was| else is)? (?:still )?(?:left|remain(?:s|ing)|outstanding|open|pending|next)"
    r"(?: to (?:do|be done)| for today| from \w+(?: \w+)?| here)?\W*$|\bwhat do (?:we|i) still (?:have|need) to do"
    r"|\banything left\b|was (?:ist|bleibt) noch (?:offen|zu tun)|qué (?:falta|queda)\W*$|que reste-t-il|[還还]剩"
)
_LONGEST_QUESTION_CHARS = 200


def _entries(db: sqlite3.Connection, wing: str | None, since: int = 0) -> Iterator[memories.StoredMemory]:
    """The diary's entries, newest first."""
    sql = """SELECT document FROM memories CROSS JOIN drawers USING (document)
             WHERE id = drawer AND kind = 'diary' AND NOT stale AND (?1 IS NULL OR +wing = ?1) AND timestamp >= ?2
             ORDER BY timestamp DESC, document DESC"""
    return (memories.load(db, document) for document in column(db, sql, [wing, since]))


def is_running(palace: Palace, entry: memories.StoredMemory) -> bool:
    if not entry.memory.conversation:
        return False
    known, now = conversations.load(palace.paths, inbox.key_of(entry.memory.conversation)), palace.store.now()
    if known.heard_at:
        return not known.has_ended and now - known.heard_at < _IDLE_SECONDS
    return bool(not known.events and now - entry.head["timestamp"] < _IDLE_SECONDS_WITHOUT_HOOKS)


def stopped(
    palace: Palace, db: sqlite3.Connection, wing: str | None, but: str | None
) -> Iterator[memories.StoredMemory]:
    """The entries of conversations that have stopped, and those written by hand. Newest first."""
    others = (entry for entry in islice(_entries(db, wing), _LOOKED_AT) if not but or entry.memory.conversation != but)
    return (entry for entry in others if not is_running(palace, entry))


def last(palace: Palace, db: sqlite3.Connection, wing: str, but: str | None) -> memories.StoredMemory | None:
    """The entry for a briefing. A conversation with nothing to report gives way to the one before it."""
    newest = list(islice(stopped(palace, db, wing, but), _ANSWERING))
    telling = (entry for entry in newest if entry.memory.sections or not entry.memory.conversation)
    return next(telling, newest[0] if newest else None)


def as_told(db: sqlite3.Connection, entry: memories.StoredMemory, now: int) -> str:
    """A handoff for an agent. Rules are told as such, and nothing is told of one that has ended since."""
    handoff, sql = Handoff.of(entry.memory), "SELECT drawer FROM memories WHERE conversation = ? AND speaker NOT NULL"
    said = [one for item in column(db, sql, [entry.memory.conversation]) if (one := memories.find(db, item))]
    ids = [one.id for one in said]
    gone = {*links.successors(db, ids, now), *dismissals.among(db, ids), *(one.id for one in said if was_removed(one))}
    ended = [subject_of(one.memory.title) for one in said if one.id in gone]

    def holds(piece: str) -> bool:
        return bool(piece) and all(share_of(subject, terms_of(piece)) < _OF_AN_ENDED_RULE for subject in ended)

    asked = [f"“{prompt}”" for prompt in (handoff.goal, handoff.latest) if holds(prompt) and not states_a_rule(prompt)]
    bodies = {label: [*filter(holds, body.split(derived.PIECES))] for label, body in entry.memory.sections.items()}
    sections = (f"{label}: {derived.PIECES.join(pieces)}" for label, pieces in bodies.items() if pieces)
    return " | ".join(filter(None, [f"{derived.DIARY_OPENING}{', then '.join(asked)}" * bool(asked), *sections]))


def answering(
    palace: Palace, db: sqlite3.Connection, question: str, wing: str | None, but: str | None = None
) -> list[memories.StoredMemory]:
    """The entries that answer "what did we do yesterday?", or with the open tasks "what is left?"."""
    shape = question.lower().replace("’", "'") if len(question) <= _LONGEST_QUESTION_CHARS else ""
    if not ((is_left := _ASKS_WHAT_IS_LEFT.search(shape)) or _ASKS_WHAT_WAS_DONE.search(shape)):
        return []
    found, today = list(stopped(palace, db, wing, but)), start_of_day(palace.store.now())
    if is_left:
        handoffs = ((entry, Handoff.of(entry.memory)) for entry in found[: 2 * _ANSWERING])
        leaving = [entry for entry, handoff in handoffs if handoff.left or handoff.put_off][:_ANSWERING]
        return [*(leaving or found[:1]), *islice(tasks.still_open(db, wing), _TASKS)]
    if re.search(r"\b(?:yesterday|gestern|ayer|hier)\b|昨", shape):
        found = [entry for entry in found if today - DAY <= entry.head["timestamp"] < today] or found
    return found[:_ANSWERING]


def lead_with_answers(palace: Palace, request: SearchRequest, result: wire.SearchResult) -> wire.SearchResult:
    """A search's result, led by what `answering` finds. No words of such a question stand in its answer."""
    if replace(request.filters, wing=None) != drawers.Filters():
        return result
    with palace.store.read() as db:
        keys = [key for entry in answering(palace, db, request.text, request.filters.wing) for key in entry.keys]
        leading = {hit["id"]: hit for hit in palace.searcher.as_hits(db, keys)} if keys else {}
    if not leading:
        return result
    for hit in leading.values():
        if request.marks:
            hit["marks"] = []
    ranked = [*leading.values(), *(hit for hit in result["results"] if hit["id"] not in leading)]
    hits, _ = budget.fitted(ranked[: request.limit], request.budget)
    return {**result, "results": hits, "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits)}


def recent(palace: Palace, wing: str | None, folder: str | None, since: int | None, limit: int) -> wire.Recent:
    with palace.store.read() as db:
        if wing is not None:
            drawers.check_wing(db, wing)
        wing = projects.wing_for(db, wing, folder, claim=False)
        return {"results": of_wing(palace, db, wing, since, limit), "wing": wing, "notices": []}


def of_wing(
    palace: Palace, db: sqlite3.Connection, wing: str, since: int | None, limit: int
) -> list[wire.RecentConversation]:
    entries = (entry for entry in _entries(db, wing, since or 0) if entry.memory.conversation)
    return [_described(palace, entry) for entry in islice(entries, limit)]


def of_conversation(palace: Palace, db: sqlite3.Connection, conversation: str) -> wire.RecentConversation | None:
    sql = """SELECT memories.document FROM memories CROSS JOIN drawers ON id = drawer
             WHERE memories.conversation = ? AND kind = 'diary' ORDER BY timestamp DESC LIMIT 1"""
    return next((_described(palace, memories.load(db, key)) for key in column(db, sql, [conversation])), None)


def _described(palace: Palace, entry: memories.StoredMemory) -> wire.RecentConversation:
    handoff = Handoff.of(entry.memory)
    return {
        "id": entry.id,
        "conversation": entry.memory.conversation or "",
        "wing": entry.head["wing"],
        "timestamp": iso(entry.head["timestamp"]),
        "running": is_running(palace, entry),
        "goal": handoff.goal,
        "latest": handoff.latest,
        "outcome": derived.PIECES.join(handoff.outcome),
        "left": derived.PIECES.join([*handoff.left, *handoff.put_off]),
        "files": handoff.edited,
    }
