"""Finds the known fixes for an error. A wrong fix is worse than none, so in doubt there is none."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from cortexd import wire
from cortexd.common.masking import mask_secrets
from cortexd.evolution import fix_scope
from cortexd.evolution.signatures import causes
from cortexd.evolution.signatures.fix_text import Advice
from cortexd.evolution.signatures.matching import SAME, Match, has_same_wording, match
from cortexd.evolution.signatures.messages import parse
from cortexd.evolution.signatures.output import Report
from cortexd.mining.projects import GENERAL
from cortexd.store import patterns
from cortexd.store.patterns import Fix, Stored

_STRICT = Advice("", is_learned=True)
"""Stands in where no fix is known: every name must be the same."""

MOST_OFFERED = 3


class Found(NamedTuple):
    stored: Stored
    fix: Fix
    match: Match
    is_veiled: bool


def report_in(error: str, site: str = "") -> Report:
    return Report(tuple(error.split("\n")), site)


def advice_in(fix: Fix) -> Advice:
    return Advice(fix.text, bool(fix.learned), bool(fix.edited))


def match_fix(fix: Fix, report: Report) -> Match | None:
    return match(report_in(fix.error, fix.site), advice_in(fix), report)


def applying(db: sqlite3.Connection, report: Report, command: str, wing: str | None) -> list[Found]:
    """Those that may be offered in `wing`: closest first, then its own, then newest. None is a wing with none."""
    known, found = patterns.fixes(db), []
    for its_id, fix in reversed(known):
        matched = match_fix(fix, report)
        if matched and (stored := patterns.find(db, its_id)):
            form = fix_scope.form_of(fix, report.text, is_at_home=stored.wing == wing)
            if form and _is_in_place(stored, fix, report, command):
                found.append(Found(stored, fix, matched, form == "veiled"))
    found.sort(key=lambda one: (-one.match.closeness, one.stored.wing != wing))
    if sure := [one for one in found if not one.match.is_guess]:
        return [] if _are_tied(sure) else sure
    # Where one wording has had several fixes, the names in it decide, and this name is new.
    marks = {one.fix.mark for one in found}
    rivals = (fix for its_id, fix in known if found and its_id != found[0].stored.id and fix.mark not in marks)
    is_open = _are_tied(found) or any(has_same_wording(report_in(fix.error), report) for fix in rivals)
    return [] if is_open else found


def _is_in_place(stored: Stored, fix: Fix, report: Report, command: str) -> bool:
    """A message that names nothing is known by its command, or by the file that was edited."""
    if report.is_vague:
        return not (command and stored.pattern.command) or command == stored.pattern.command
    if fix.edited and report.files and not any(parse(line).has_values for line in report.lines):
        return not report.files.isdisjoint(fix.edited.split("\n")) or command == stored.pattern.command
    return True


def _are_tied(found: list[Found]) -> bool:
    """Whether two patterns with different fixes are as near, and neither is this very error."""
    nearest = [one for one in found if one.match.closeness == found[0].match.closeness < SAME]
    return len({one.stored.id for one in nearest}) > 1 and len({one.fix.mark for one in nearest}) > 1


def fixless(db: sqlite3.Connection, report: Report, wing: str | None) -> Iterator[tuple[Stored, Match]]:
    """The wing's patterns of this error that have no fix to offer, oldest first."""
    for stored in patterns.every(db, wing) if wing else ():
        matched = not stored.is_correction and match(report_in(stored.pattern.error), _STRICT, report)
        if matched and not any(fix_scope.at_home(fix) for _, fix in patterns.fixes(db, stored.id)):
            yield stored, matched


def pattern_of(db: sqlite3.Connection, report: Report, found: list[Found], wing: str | None) -> Stored | None:
    if found:
        return found[0].stored
    closest = max(fixless(db, report, wing), key=lambda pair: pair[1].closeness, default=None)
    return closest[0] if closest else None


def offers(
    db: sqlite3.Connection, found: list[Found], report: Report, wing: str | None, min_confidence: float
) -> list[tuple[Fix, wire.KnownFix]]:
    offered: dict[str, tuple[Fix, wire.KnownFix]] = {}
    for stored, fix, matched, is_veiled in found:
        confidence = matched.closeness * patterns.trust(db, stored.id, fix)
        is_chance = patterns.may_be_chance(db, stored.id, fix) and not causes.is_a_lack(fix.error)
        if confidence >= min_confidence and fix.mark not in offered and not is_chance:
            cause = None if is_veiled else fix.cause or (stored.pattern.cause if stored.wing == wing else None)
            offer: wire.KnownFix = {
                "pattern": stored.id,
                "fix": mask_secrets(fix.text),  # an upgrade leaves what a person taught as it is
                "cause": cause and mask_secrets(cause),
                "count": patterns.tallies(db, [stored.id])[stored.id].occurrences,
                "confidence": round(confidence, 3),
                "error": report.text if is_veiled else mask_secrets(fix.error),
                "learned": bool(fix.learned),
                "wing": GENERAL if is_veiled else stored.wing,
            }
            offered[fix.mark] = fix, offer
    return sorted(offered.values(), key=lambda pair: -pair[1]["confidence"])[:MOST_OFFERED]
