"""Finds the known fixes for an error. A wrong fix is worse than none, so in doubt there is none."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from cortexd import wire
from cortexd.common.masking import mask_secrets
from cortexd.evolution import fix_scope
from cortexd.evolution.signatures import causes
from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.matching import SAME, ErrorMatch, has_same_wording, match
from cortexd.evolution.signatures.messages import parse
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.mining.projects import GENERAL
from cortexd.store import patterns

_STRICT = FixText("", is_learned=True)
"""The fix to match with where none is known. It makes every name count."""

MAX_OFFERED = 3


class FixCandidate(NamedTuple):
    stored: patterns.StoredPattern
    fix: patterns.FixRow
    match: ErrorMatch
    is_anonymized: bool


def report_in(error: str, site: str = "") -> ErrorReport:
    return ErrorReport(tuple(error.split("\n")), site)


def fix_text_of(fix: patterns.FixRow) -> FixText:
    return FixText(fix.text, bool(fix.learned), bool(fix.edited))


def match_fix(fix: patterns.FixRow, report: ErrorReport) -> ErrorMatch | None:
    return match(report_in(fix.error, fix.site), fix_text_of(fix), report)


def candidates(db: sqlite3.Connection, report: ErrorReport, command: str, wing: str | None) -> list[FixCandidate]:
    """The fixes that may be offered in `wing`: closest first, then its own, then newest. None is a foreign wing."""
    known, found = patterns.fixes(db), []
    for pattern_id, fix in reversed(known):
        matched = match_fix(fix, report)
        if matched and (stored := patterns.find(db, pattern_id)):
            form = fix_scope.visibility_of(fix, report.text, is_own_project=stored.wing == wing)
            if form and _is_in_place(stored, fix, report, command):
                found.append(FixCandidate(stored, fix, matched, form == "anonymized"))
    found.sort(key=lambda one: (-one.match.closeness, one.stored.wing != wing))
    if sure := [one for one in found if not one.match.is_guess]:
        return [] if _are_tied(sure) else sure
    # Where one wording has had several fixes, the names in it decide, and this name is new.
    marks = {one.fix.mark for one in found}
    rivals = (fix for pattern_id, fix in known if found and pattern_id != found[0].stored.id and fix.mark not in marks)
    is_open = _are_tied(found) or any(has_same_wording(report_in(fix.error), report) for fix in rivals)
    return [] if is_open else found


def _is_in_place(stored: patterns.StoredPattern, fix: patterns.FixRow, report: ErrorReport, command: str) -> bool:
    """Whether a fix suits the command or the edited file, for an error message that names nothing."""
    if report.is_vague:
        return not (command and stored.pattern.command) or command == stored.pattern.command
    if fix.edited and report.files and not any(parse(line).has_values for line in report.lines):
        return not report.files.isdisjoint(fix.edited.split("\n")) or command == stored.pattern.command
    return True


def _are_tied(found: list[FixCandidate]) -> bool:
    """Whether two patterns with different fixes are as near, and neither is this very error."""
    nearest = [one for one in found if one.match.closeness == found[0].match.closeness < SAME]
    return len({one.stored.id for one in nearest}) > 1 and len({one.fix.mark for one in nearest}) > 1


def patterns_without_fix(
    db: sqlite3.Connection, report: ErrorReport, wing: str | None
) -> Iterator[tuple[patterns.StoredPattern, ErrorMatch]]:
    """The wing's patterns of this error that have no fix to offer, oldest first."""
    for stored in patterns.every(db, wing) if wing else ():
        matched = not stored.is_correction and match(report_in(stored.pattern.error), _STRICT, report)
        if matched and not any(fix_scope.is_offered_in_own_project(fix) for _, fix in patterns.fixes(db, stored.id)):
            yield stored, matched


def pattern_of(
    db: sqlite3.Connection, report: ErrorReport, found: list[FixCandidate], wing: str | None
) -> patterns.StoredPattern | None:
    if found:
        return found[0].stored
    closest = max(patterns_without_fix(db, report, wing), key=lambda pair: pair[1].closeness, default=None)
    return closest[0] if closest else None


def offers(
    db: sqlite3.Connection, found: list[FixCandidate], report: ErrorReport, wing: str | None, min_confidence: float
) -> list[tuple[patterns.FixRow, wire.KnownFix]]:
    offered: dict[str, tuple[patterns.FixRow, wire.KnownFix]] = {}
    for stored, fix, matched, is_anonymized in found:
        confidence = matched.closeness * patterns.trust(db, stored.id, fix)
        is_chance = patterns.may_be_chance(db, stored.id, fix) and not causes.is_about_something_missing(fix.error)
        if confidence >= min_confidence and fix.mark not in offered and not is_chance:
            cause = None if is_anonymized else fix.cause or (stored.pattern.cause if stored.wing == wing else None)
            offer: wire.KnownFix = {
                "pattern": stored.id,
                "fix": mask_secrets(fix.text),  # an upgrade leaves what a person taught as it is
                "cause": cause and mask_secrets(cause),
                "count": patterns.stats(db, [stored.id])[stored.id].occurrences,
                "confidence": round(confidence, 3),
                "error": report.text if is_anonymized else mask_secrets(fix.error),
                "learned": bool(fix.learned),
                "wing": GENERAL if is_anonymized else stored.wing,
            }
            offered[fix.mark] = fix, offer
    return sorted(offered.values(), key=lambda pair: -pair[1]["confidence"])[:MAX_OFFERED]
