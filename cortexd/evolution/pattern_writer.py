"""Writes patterns, their fixes and their occurrences."""

import sqlite3
from dataclasses import replace

from cortexd.evolution import fix_scope, lookup
from cortexd.evolution.lookup import Found, advice_in, match_fix, report_in
from cortexd.evolution.signatures.matching import OTHER_PLACE, has_same_wording, match, signature
from cortexd.evolution.signatures.output import Report
from cortexd.memories.records import Label, Place, new_place, write_record
from cortexd.store import drawers, patterns
from cortexd.store.database import insert_rows, scalar
from cortexd.store.patterns import Fix, Pattern, Stored
from cortexd.text.passages import text_hash

MOST_FIXES = 20


def signature_of(report: Report) -> str:
    return text_hash(signature(report))[:16]


def create(db: sqlite3.Connection, pattern: Pattern, label: Label, its_id: str | None = None) -> Stored:
    """Failures that were seen before anything was known of them count from now on."""
    place = new_place(db, its_id)
    write_record(db, place, "patterns", vars(pattern), _text(pattern, []), label)
    sql = "UPDATE occurrences SET pattern = ? WHERE pattern IS NULL AND signature = ?"
    db.execute(sql, [place.id, signature_of(report_in(pattern.error))])
    return Stored(pattern, place.id, place.document, label.wing)


def save(db: sqlite3.Connection, stored: Stored, **changes: object) -> Stored:
    pattern = replace(stored.pattern, **changes)  # type: ignore[arg-type]
    text = _text(pattern, [fix for _, fix in patterns.fixes(db, stored.id) if fix_scope.at_home(fix)])
    label = Label.of(drawers.of_document(db, stored.document))
    write_record(db, Place(stored.id, stored.document), "patterns", vars(pattern), text, label)
    return stored._replace(pattern=pattern)


def keep(db: sqlite3.Connection, stored: Stored) -> Stored:
    """More than its transcript speaks for it now, so it no longer leaves with that."""
    db.execute("UPDATE documents SET source = NULL WHERE key = ? AND source NOT NULL", [stored.document])
    return save(db, stored, transcript=None) if stored.pattern.transcript else stored


def _text(pattern: Pattern, fixes: list[Fix]) -> str:
    causes = dict.fromkeys(filter(None, [pattern.cause, *(fix.cause for fix in fixes)]))
    told = dict.fromkeys(fix.text for fix in reversed(fixes))
    lines = [pattern.error, *(f"Cause: {cause}" for cause in causes), *(f"Fix: {text}" for text in told)]
    return "\n".join([*lines, *[f"Command: {pattern.command}"] * bool(pattern.command)])


def home_for(db: sqlite3.Connection, fix: Fix, report: Report, found: list[Found], wing: str) -> Stored | None:
    """The wing's pattern that a fix for this error belongs to. Look-alikes with other fixes have their own."""
    for its_id, known in patterns.fixes(db):
        is_same = known.mark == fix.mark and has_same_wording(report_in(known.error), report)
        if is_same and (stored := patterns.find(db, its_id)) and stored.wing == wing:
            return stored
    for stored, known, matched, _ in found:
        back = stored.wing == wing and match(report, advice_in(fix), report_in(known.error, known.site))
        if back and min(matched.closeness, back.closeness) >= OTHER_PLACE:
            return stored
    return next((stored for stored, _ in lookup.fixless(db, report, wing)), None)


def _is_as_good(known: Fix, fix: Fix) -> bool:
    return (
        known.mark == fix.mark
        and known.learned <= fix.learned
        and fix_scope.RANK[known.author] >= fix_scope.RANK[fix.author]
    )


def add_fix(db: sqlite3.Connection, stored: Stored, fix: Fix, report: Report) -> bool:
    """False if the pattern has it already, and it covers this error."""
    own = [known for _, known in patterns.fixes(db, stored.id)]
    same = (known for known in own if _is_as_good(known, fix))
    if any(match_fix(known, report) for known in same):
        return False
    if len(own) >= MOST_FIXES:
        weakest = min(own, key=lambda known: (known.author == "person", patterns.trust(db, stored.id, known)))
        sql = "DELETE FROM fixes WHERE document = ? AND text = ? AND error = ?"
        db.execute(sql, [stored.document, weakest.text, weakest.error])
    insert_rows(db, "fixes", [{"drawer": stored.id, "document": stored.document, **vars(fix)}])
    save(db, stored)
    return True


def teach(db: sqlite3.Connection, fix: Fix, report: Report, new: Pattern, label: Label) -> tuple[Stored, bool]:
    """Its pattern, which is `new` if none fits, and whether the fix was news."""
    found = lookup.applying(db, report, new.command, label.wing)
    if same := next((one for one in found if one.fix.author == "person" and one.fix.mark == fix.mark), None):
        return same.stored, False
    stored = keep(db, home_for(db, fix, report, found, label.wing) or create(db, new, label))
    return stored, add_fix(db, stored, fix, report)


def count(db: sqlite3.Connection, mark: str, report: Report, conversation: str | None, **columns: object) -> None:
    sql = "SELECT lineage FROM occurrences WHERE conversation = ? AND lineage NOT NULL"
    columns["lineage"] = columns.get("lineage") or scalar(db, sql, [conversation])
    insert_rows(
        db, "occurrences", [{"mark": mark, "signature": signature_of(report), "conversation": conversation, **columns}]
    )


def drop_fix(db: sqlite3.Connection, its_id: str, text: str) -> None:
    if stored := patterns.find(db, its_id):
        db.execute("DELETE FROM fixes WHERE document = ? AND text = ? AND learned", [stored.document, text])
        save(db, stored)
