"""Writes patterns, their fixes and their occurrences."""

import sqlite3
from dataclasses import replace

from cortexd.evolution import fix_scope, lookup
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.signatures.matching import OTHER_PLACE, has_same_wording, match, signature
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.memories.records import DrawerFields, RecordLocation, new_location, write_record
from cortexd.store import drawers, patterns
from cortexd.store.database import insert_rows, scalar
from cortexd.text.passages import text_hash

MAX_FIXES = 20


def signature_of(report: ErrorReport) -> str:
    return text_hash(signature(report))[:16]


def create(
    db: sqlite3.Connection, pattern: patterns.PatternRow, label: DrawerFields, pattern_id: str | None = None
) -> patterns.StoredPattern:
    """Creates a pattern, and assigns it the earlier occurrences of its error."""
    place = new_location(db, pattern_id)
    write(db, place, pattern, [], label)
    sql = "UPDATE occurrences SET pattern = ? WHERE pattern IS NULL AND signature = ?"
    db.execute(sql, [place.id, signature_of(lookup.report_in(pattern.error))])
    return patterns.StoredPattern(pattern, place.id, place.document, label.wing)


def save(db: sqlite3.Connection, stored: patterns.StoredPattern, **changes: object) -> patterns.StoredPattern:
    pattern = replace(stored.pattern, **changes)  # type: ignore[arg-type]
    label = DrawerFields.of(drawers.of_document(db, stored.document))
    fixes = [fix for _, fix in patterns.fixes(db, stored.id)]
    write(db, RecordLocation(stored.id, stored.document), pattern, fixes, label)
    return stored._replace(pattern=pattern)


def write(
    db: sqlite3.Connection,
    place: RecordLocation,
    pattern: patterns.PatternRow,
    fixes: list[patterns.FixRow],
    label: DrawerFields,
) -> None:
    text = _text(pattern, list(filter(fix_scope.is_offered_in_own_project, fixes)))
    write_record(db, place, "patterns", vars(pattern), text, label)


def detach_from_transcript(db: sqlite3.Connection, stored: patterns.StoredPattern) -> patterns.StoredPattern:
    """Makes a pattern independent of the transcript that it came from, once something else confirms it."""
    db.execute("UPDATE documents SET source = NULL WHERE key = ? AND source NOT NULL", [stored.document])
    return save(db, stored, transcript=None) if stored.pattern.transcript else stored


def _text(pattern: patterns.PatternRow, fixes: list[patterns.FixRow]) -> str:
    causes = dict.fromkeys(filter(None, [pattern.cause, *(fix.cause for fix in fixes)]))
    texts = dict.fromkeys(fix.text for fix in reversed(fixes))
    lines = [pattern.error, *(f"Cause: {cause}" for cause in causes), *(f"Fix: {text}" for text in texts)]
    return "\n".join([*lines, *[f"Command: {pattern.command}"] * bool(pattern.command)])


def pattern_for(
    db: sqlite3.Connection, fix: patterns.FixRow, report: ErrorReport, found: list[lookup.FixCandidate], wing: str
) -> patterns.StoredPattern | None:
    """The wing's pattern that a fix for this error belongs to. Look-alikes with other fixes have their own."""
    for pattern_id, known in lookup.fixes_near(db, report, wing):
        is_same = known.mark == fix.mark and has_same_wording(lookup.report_in(known.error), report)
        if is_same and (stored := patterns.find(db, pattern_id)) and stored.wing == wing:
            return stored
    for stored, known, matched, *_ in found:
        back = stored.wing == wing and match(report, lookup.fix_text_of(fix), lookup.report_in(known.error, known.site))
        if back and min(matched.closeness, back.closeness) >= OTHER_PLACE:
            return stored
    return next((stored for stored, _ in lookup.patterns_without_fix(db, report, wing)), None)


def _is_as_good(known: patterns.FixRow, fix: patterns.FixRow) -> bool:
    is_as_trusted = fix_scope.RANK[known.author] >= fix_scope.RANK[fix.author]
    return known.mark == fix.mark and known.learned <= fix.learned and is_as_trusted


def add_fix(db: sqlite3.Connection, stored: patterns.StoredPattern, fix: patterns.FixRow, report: ErrorReport) -> bool:
    """Adds a fix to a pattern. Returns False if the pattern has it already, and it covers this error."""
    own = [known for _, known in patterns.fixes(db, stored.id)]
    same = (known for known in own if _is_as_good(known, fix))
    if any(lookup.match_fix(known, report) for known in same):
        return False
    if len(own) >= MAX_FIXES:
        weakest = min(
            own, key=lambda known: (known.author == "person", patterns.track_record(db, stored.id, known).trust)
        )
        sql = "DELETE FROM fixes WHERE document = ? AND text = ? AND error = ?"
        db.execute(sql, [stored.document, weakest.text, weakest.error])
    insert_rows(db, "fixes", [{"drawer": stored.id, "document": stored.document, **vars(fix)}])
    save(db, stored)
    return True


def teach(
    db: sqlite3.Connection, fix: patterns.FixRow, report: ErrorReport, new: patterns.PatternRow, label: DrawerFields
) -> tuple[patterns.StoredPattern, bool]:
    """Stores a taught fix. Returns its pattern, which is `new` if none fits, and whether the fix is new."""
    found = lookup.candidates(db, Circumstances.of(report, new.command), label.wing)
    if same := next((one for one in found if one.fix.author == "person" and one.fix.mark == fix.mark), None):
        return same.stored, False
    stored = detach_from_transcript(db, pattern_for(db, fix, report, found, label.wing) or create(db, new, label))
    return stored, add_fix(db, stored, fix, report)


def count(db: sqlite3.Connection, mark: str, report: ErrorReport, conversation: str | None, **columns: object) -> None:
    sql = "SELECT lineage FROM occurrences WHERE conversation = ? AND lineage NOT NULL"
    columns["lineage"] = columns.get("lineage") or scalar(db, sql, [conversation])
    row = {"mark": mark, "signature": signature_of(report), "conversation": conversation, **columns}
    insert_rows(db, "occurrences", [row])


def drop_fix(db: sqlite3.Connection, pattern_id: str, text: str) -> None:
    if stored := patterns.find(db, pattern_id):
        db.execute("DELETE FROM fixes WHERE document = ? AND text = ? AND learned", [stored.document, text])
        save(db, stored)
