"""Adding, mending and ending facts. A second value never ends the first unasked."""

import shlex
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cortexd import wire
from cortexd.common.dates import shortest
from cortexd.common.errors import CortexError
from cortexd.common.phrases import first_few
from cortexd.memories import recall
from cortexd.memories.records import DrawerFields, RecordLocation, clean_value, new_location, write_fact
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import drawers, facts, links
from cortexd.store.database import IN_LIST, as_list
from cortexd.store.operations import OpenOperation
from cortexd.text.terms import is_negated, size_of, terms_of

_CONFLICTS_TOLD = 3

Claim = tuple[str, str, str]

_NOTE_CHARS = 200
_FURTHER_WORDS = 2


def add(
    palace: Palace, claim: Claim, start: int | None, end: int | None, *, wing: str | None, folder: str | None
) -> wire.FactsWritten:
    _check_order(start, end)
    subject, predicate, given = claim
    palace.accesses.save()
    with palace.store.operation("add") as operation:
        db, now = operation.db, palace.store.now()
        fact = facts.FactRow(subject, predicate, _clean_object(predicate, given), start, end, now)
        stored = _learn(db, fact, projects.wing_for(db, wing, folder, claim=True))
        rivals = [
            other
            for other in facts.values_of(db, subject, predicate, stored.wing)
            if not _has_object(other, fact.object) and other.fact.overlaps(fact)
        ]
        operation.summary = f"Added the fact {stored.id} to the wing {stored.wing}"
    result = _result(palace, operation, stored, [stored])
    result["notices"] += recall.masking_notices(given, fact.object)
    if not operation.recorded:
        result["summary"] = f"That is known already, as {stored.id}"
    for rival in reversed(rivals):
        command = _replace_command(rival.fact, stored.fact, wing)
        result["conflicts"].append({**rival.to_wire(now), "command": command})
        if len(result["conflicts"]) <= _CONFLICTS_TOLD:
            result["notices"].append(
                f"This conflicts with: {rival.fact.text}. Both now stand. If only one can be true, run:\n  {command}"
            )
    return result


def _check_order(start: int | None, end: int | None) -> None:
    if start is not None and end is not None and end <= start:
        raise CortexError(
            "invalid",
            f"The fact would end ({shortest(end)}) {'before' if end < start else 'as'} it starts ({shortest(start)}). "
            "It holds up to, and not including, its end: give a later one. Nothing was stored.",
        )


def update(palace: Palace, prefix: str, changes: Mapping[str, Any]) -> wire.FactsWritten:
    if not changes:
        raise CortexError("invalid", "Say what to change: its --subject, --predicate, --object, --from or --to.")
    palace.accesses.save()
    with palace.store.operation("update") as operation:
        item_id = drawers.owner_id(operation.db, prefix)
        if not (old := facts.by_ids(operation.db, [item_id]).get(item_id)):
            raise CortexError("not_found", f"{item_id} is no fact. `cortex kg timeline` lists the facts.")
        fact = replace(old.fact, **changes)
        _check_order(fact.valid_from, fact.valid_to)
        ended_at = None if fact.valid_to is None else fact.invalidated_at
        fact = replace(fact, object=_clean_object(fact.predicate, fact.object), invalidated_at=ended_at)
        stored = _rewrite(operation.db, old, fact)
        operation.summary = f"Corrected the fact {item_id} in the wing {old.wing}"
    if not operation.recorded:
        operation.summary = f"{item_id} was like that already"
    result = _result(palace, operation, stored, [stored])
    result["notices"] += recall.masking_notices(changes.get("object", fact.object), fact.object)
    return result


def _clean_object(predicate: str, given: str) -> str:
    return " ".join(clean_value(predicate, given).split())


def _has_object(stored: facts.StoredFact, name: str) -> bool:
    return facts.entity_key(stored.fact.object) == facts.entity_key(name)


def _learn(db: sqlite3.Connection, fact: facts.FactRow, wing: str) -> facts.StoredFact:
    """Stores a fact, unless a known one covers it or lacks only its start. Returns the stored fact."""
    same = [one for one in facts.values_of(db, fact.subject, fact.predicate, wing) if _has_object(one, fact.object)]
    for known in same:
        if known.fact.covers(fact):
            return known
    for known in same:
        if known.fact.valid_from is None and known.fact.valid_to == fact.valid_to and fact.valid_from is not None:
            return _rewrite(db, known, replace(known.fact, valid_from=fact.valid_from))
    place = new_location(db)
    write_fact(db, place, fact, DrawerFields("fact", wing, fact.learned_at))
    return facts.StoredFact(fact, place.id, place.document, wing)


def _rewrite(db: sqlite3.Connection, stored: facts.StoredFact, fact: facts.FactRow) -> facts.StoredFact:
    label = DrawerFields.of(drawers.of_document(db, stored.document))
    write_fact(db, RecordLocation(stored.id, stored.document), fact, label)
    return replace(stored, fact=fact)


def _replace_command(rival: facts.FactRow, new: facts.FactRow, wing: str | None) -> str:
    """The command that ends the earlier of two facts at the start of the later. An undated rival is earlier."""
    is_history = new.span[0] < rival.span[0] and (rival.valid_from is not None or new.valid_to is not None)
    old, later = (new, rival) if is_history else (rival, new)
    at = None if later.start is None else shortest(later.start)
    options = [("--replace", later.object), ("--at", at), ("--wing", wing)]
    flags = [word for name, value in options if value for word in _option(name, value)]
    claim = [old.subject, old.predicate, old.object]
    words = [*flags, "--", *claim] if any(word.startswith("-") for word in claim) else [*claim, *flags]
    return shlex.join(["cortex", "kg", "invalidate", *words])


def _option(name: str, value: str) -> list[str]:
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def invalidate(
    palace: Palace, claim: Claim, at: int | None, replacement: str | None, *, wing: str | None, folder: str | None
) -> wire.FactsWritten:
    _, predicate, old_object = claim
    new_object = replacement and _clean_object(predicate, replacement)
    if new_object and facts.entity_key(new_object) == facts.entity_key(old_object):
        raise CortexError("invalid", "The replacement is the same as the old value. Give another, or none.")
    palace.accesses.save()
    with palace.store.operation("invalidate") as operation:
        db, now = operation.db, palace.store.now()
        end = now if at is None else at
        ending = _holding(_stated(db, claim, wing, folder), end)
        ended = [_rewrite(db, old, replace(old.fact, valid_to=end, invalidated_at=now)) for old in ending]
        first, written = ended[0], ended
        operation.summary = f"Ended the fact {first.id} in the wing {first.wing}"
        if new_object:
            successor = facts.FactRow(first.fact.subject, first.fact.predicate, new_object, end, None, now)
            written = [*ended, _succeed(db, ended, successor)]
            for note in _notes_that_state(db, first):
                if not links.would_close_a_circle(db, written[-1].id, note, now):
                    links.add(db, written[-1].id, "supersedes", note, now)
            operation.summary += f", and replaced it with {written[-1].id}"
    result = _result(palace, operation, written[-1], written)
    result["notices"] += recall.masking_notices(replacement or "", new_object or "")
    return result


def _notes_that_state(db: sqlite3.Connection, stored: facts.StoredFact) -> list[str]:
    """The ids of the wing's memories that say a fact and little else, such as "Billing is active"."""
    fact = stored.fact
    needed, whole = (
        terms_of(f"{fact.subject} {fact.object}"),
        terms_of(f"{fact.subject} {fact.predicate} {fact.object}"),
    )
    sql = f"""SELECT id, text FROM drawers JOIN documents ON documents.key = document
              WHERE wing = ? AND path IS NULL AND kind {IN_LIST} AND kind != 'diary' AND length <= ? AND position = 0"""
    return [
        item_id
        for item_id, text in db.execute(sql, [stored.wing, as_list(drawers.MEMORY_KINDS), _NOTE_CHARS])
        if needed
        and needed <= terms_of(text)
        and size_of(terms_of(text) - whole) <= _FURTHER_WORDS
        and is_negated(text) == is_negated(fact.text)
    ]


def _succeed(db: sqlite3.Connection, ended: Sequence[facts.StoredFact], fact: facts.FactRow) -> facts.StoredFact:
    wing, now = ended[0].wing, fact.learned_at
    known = (one for one in facts.values_of(db, fact.subject, fact.predicate, wing) if _has_object(one, fact.object))
    successor = next((other for other in known if other.fact.holds_at(fact.span[0])), None) or _learn(db, fact, wing)
    for old in ended:
        if not links.would_close_a_circle(db, successor.id, old.id, now):
            links.add(db, successor.id, "supersedes", old.id, now)
    return successor


def _stated(db: sqlite3.Connection, claim: Claim, wing: str | None, folder: str | None) -> list[facts.StoredFact]:
    """The stored facts that make a claim: in the named wing, or else the caller's, or else the only one with it."""
    subject, predicate, its_object = *claim[:2], _clean_object(*claim[1:])
    values = facts.values_of(db, subject, predicate, wing)
    same = [stored for stored in values if _has_object(stored, its_object)]
    if not same:
        known = first_few(list(dict.fromkeys(stored.fact.object for stored in values)), 5)
        command = shlex.join(["cortex", "kg", "timeline", subject])
        hint = f"Known values: {known}." if known else f"`{command}` lists the facts."
        where = f" in the wing {wing}" if wing else ""
        raise CortexError("not_found", f"The fact '{subject} {predicate} {its_object}' never held{where}. {hint}")
    own = projects.wing_for(db, wing, folder, claim=False)
    wings = sorted({stored.wing for stored in same})
    if own not in wings and len(wings) > 1:
        raise CortexError("ambiguous", f"That fact stands in the wings {first_few(wings)}. Name one with --wing.")
    return [stored for stored in same if stored.wing == own or own not in wings]


def _holding(same: Sequence[facts.StoredFact], moment: int) -> list[facts.StoredFact]:
    """The facts that can end at `moment`. One with no given start may have ended before it was learned."""
    holding = [stored for stored in same if stored.fact.holds_at(moment)]
    undated = [stored for stored in same if stored.fact.valid_from is None and moment < stored.fact.span[1]]
    if found := holding or undated:
        return found
    if later := [stored.fact for stored in same if moment < stored.fact.span[0]]:
        cause = f"{later[0].text} cannot end at {shortest(moment)}, before it starts. Give a later --at."
        advice = "Nothing was changed."
        raise CortexError("invalid", f"{cause} {advice}")
    last = max(same, key=lambda stored: stored.fact.span[1])
    raise CortexError("conflict", f"{last.fact.text} has ended already. To end it sooner, give an earlier --at.")


def _result(
    palace: Palace, operation: OpenOperation, main: facts.StoredFact, written: Sequence[facts.StoredFact]
) -> wire.FactsWritten:
    recall.make_searchable(palace, [stored.document for stored in written])
    return {
        **operation.result(len(written) if operation.recorded else 0),
        "id": main.id,
        "wing": main.wing,
        "facts": [stored.to_wire(palace.store.now()) for stored in written],
        "conflicts": [],
    }
