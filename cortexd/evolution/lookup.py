"""Finds the known fixes for an error. A wrong fix is worse than none, so in doubt there is none."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cortexd import wire
from cortexd.common.masking import mask_secrets
from cortexd.evolution import fix_scope, routine
from cortexd.evolution.cures import causes, fitting
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.cures.invocation import TEXT
from cortexd.evolution.cures.rewrite import OUTSIDE_THE_SANDBOX, Relocation, substitution_in
from cortexd.evolution.signatures import shortlist
from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.matching import SAME, ErrorMatch, has_same_wording, match
from cortexd.evolution.signatures.messages import gist, identity, parse
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.mining.projects import GENERAL
from cortexd.store import patterns

_STRICT = FixText("", is_learned=True)
"""The fix to match with where none is known. It makes every name count."""
_BY_THE_COMMAND = ErrorMatch(0.8, is_guess=False)

_COMPARED = 12
_SEARCHED_FOR_OWN = 200
MAX_OFFERED = 3


class FixCandidate(NamedTuple):
    stored: patterns.StoredPattern
    fix: patterns.FixRow
    match: ErrorMatch
    is_anonymized: bool
    advice: str
    """The fix, put in terms of the command that has just failed."""


def report_in(error: str, site: str = "") -> ErrorReport:
    return ErrorReport(tuple(error.split("\n")), site)


@lru_cache(maxsize=4096)
def fix_text_of(fix: patterns.FixRow) -> FixText:
    change = substitution_in(fix.text)
    is_for_any = (
        fix.text.lower() == OUTSIDE_THE_SANDBOX
        or isinstance(change, Relocation)
        or (change and (change.only_wraps or TEXT in change.old))
        or causes.only_tidies(fix.text)
    )
    return FixText(fix.text, bool(fix.learned), bool(fix.edited), bool(fix.learned and is_for_any and not fix.edited))


def match_fix(fix: patterns.FixRow, report: ErrorReport) -> ErrorMatch | None:
    return match(report_in(fix.error, fix.site), fix_text_of(fix), report)


def fixes_near(db: sqlite3.Connection, report: ErrorReport, wing: str | None) -> list[tuple[str, patterns.FixRow]]:
    """The fixes whose errors are most like this one, each with its pattern's id, newest first."""
    keys = [*map(int, shortlist.nearest(report.text, patterns.errors_of_fixes(db), _SEARCHED_FOR_OWN))]
    own = patterns.fix_keys_in(db, wing, keys) if len(keys) > _COMPARED else ()  # which others' must not crowd out
    return patterns.fixes_by_keys(db, [*keys[:_COMPARED], *[key for key in keys if key in own][:_COMPARED]])


def _shared_by_unrelated_errors(near: list[tuple[str, patterns.FixRow]]) -> Callable[[str], bool]:
    """A test for the lines that stand beside different errors with different fixes, and never alone."""
    reports = [(fix.mark, [*map(identity, fix.error.split("\n"))]) for _, fix in near]
    fixes = Counter(line for _, line in {(mark, line) for mark, lines in reports for line in lines})
    explained = {line for _, lines in reports if all(fixes[line] > 1 for line in lines) for line in lines}
    return lambda line: fixes[identity(line)] > 1 and identity(line) not in explained


def _is_the_very_error(matched: ErrorMatch, known: ErrorReport) -> bool:
    """Whether an edit of the code can be offered. An assertion that shows no value could be any test's."""
    first = parse(known.lines[0])
    return matched.closeness == SAME and (not first.is_an_assertion or bool(re.search(r"[\d'\"]", gist(first.text))))


def _suits_unread_output(fix: patterns.FixRow, report: ErrorReport) -> bool:
    """Whether a fix can go by an output's last lines. Those of a long one are much the same whatever went wrong."""
    tells = any(line.is_informative and not line.is_an_assertion for line in map(parse, report.lines))
    return report.is_pasted or bool(substitution_in(fix.text)) or (tells and fix.error == report.text)


def _matches(
    db: sqlite3.Connection, near: list[tuple[str, patterns.FixRow]], report: ErrorReport, wing: str | None
) -> Iterator[tuple[str, patterns.FixRow, ErrorMatch]]:
    is_routine, is_shared = routine.test_for(db, wing), _shared_by_unrelated_errors(near)
    if (telling := report.without(is_shared)).is_vague and not report.is_vague:
        return
    for pattern_id, fix in near:
        known = report_in(fix.error, fix.site)
        if not substitution_in(fix.text):  # which the command identifies too
            known = known.without(lambda line: not parse(line).is_informative or is_shared(line) or is_routine(line))
        else:
            known = replace(known.without(is_routine), is_vague=False)
        is_unknown = (known.is_vague and fix.learned) or (report.is_vague and not _suits_unread_output(fix, report))
        matched = None if is_unknown else match(known, fix_text_of(fix), telling)
        if matched and (not any(map(causes.is_source, fix.edited.splitlines())) or _is_the_very_error(matched, known)):
            yield pattern_id, fix, matched


def candidates(db: sqlite3.Connection, failure: Circumstances, wing: str | None) -> list[FixCandidate]:
    """The fixes that may be offered in `wing`: closest first, then its own, then newest. None is a foreign wing."""
    report, found = failure.report, []
    near = fixes_near(db, report, wing)
    for pattern_id, fix, matched in _matches(db, near, report, wing):
        if stored := patterns.find(db, pattern_id):
            form = fix_scope.visibility_of(fix, report.text, is_own_project=stored.wing == wing)
            if form and (advice := fitting.advice(fix.text, fix.edited, stored.pattern.command, failure)):
                found.append(FixCandidate(stored, fix, matched, form == "anonymized", advice))
    found.sort(key=lambda one: (-one.match.closeness, one.stored.wing != wing))
    if sure := [one for one in found if not one.match.is_guess]:
        return [] if _are_tied(sure) else sure
    # Where one wording has had several fixes, the names in it decide, and this name is new.
    marks = {one.fix.mark for one in found}
    rivals = (fix for pattern_id, fix in near if found and pattern_id != found[0].stored.id and fix.mark not in marks)
    is_open = _are_tied(found) or any(has_same_wording(report_in(fix.error), report) for fix in rivals)
    return ([] if is_open else found) or list(_by_the_command(db, failure, wing))


def _by_the_command(db: sqlite3.Connection, failure: Circumstances, wing: str | None) -> Iterator[FixCandidate]:
    """The project's own fixes that hold for this command, however it words its error."""
    if not (wing and failure.run and fitting.may_go_by_the_command(failure)):
        return
    for pattern_id, fix in patterns.learned_commands(db, wing):
        advice = fitting.advice_by_the_command(fix.text, fix.error, failure)
        if advice and fix_scope.is_offered_in_own_project(fix) and (stored := patterns.find(db, pattern_id)):
            yield FixCandidate(stored, fix, _BY_THE_COMMAND, False, advice)


def _are_tied(found: list[FixCandidate]) -> bool:
    """Whether two patterns with different taught fixes are as near, and neither is this very error."""
    nearest = [one for one in found if one.match.closeness == found[0].match.closeness < SAME]
    are_many = len({one.stored.id for one in nearest}) > 1 and len({one.fix.mark for one in nearest}) > 1
    return are_many and not all(one.fix.learned for one in nearest)


def patterns_without_fix(
    db: sqlite3.Connection, report: ErrorReport, wing: str | None
) -> Iterator[tuple[patterns.StoredPattern, ErrorMatch]]:
    """The wing's patterns of this error that have no fix to offer, nearest first."""
    for pattern_id in shortlist.nearest(report.text, patterns.errors_in(db, wing), _COMPARED) if wing else ():
        if any(fix_scope.is_offered_in_own_project(fix) for _, fix in patterns.fixes(db, pattern_id)):
            continue
        stored = patterns.find(db, pattern_id)
        if stored and (matched := match(report_in(stored.pattern.error), _STRICT, report)):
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
    rated: dict[str, tuple[float, FixCandidate, patterns.TrackRecord]] = {}
    for one in found:
        record = patterns.track_record(db, one.stored.id, one.fix)
        confidence = round(one.match.closeness * record.trust, 3)
        if confidence >= min_confidence and not fix_scope.is_doubtful(one.fix, record):
            rated.setdefault(one.fix.mark, (confidence, one, record))
    offered = []
    for confidence, one, record in sorted(rated.values(), key=lambda entry: -entry[0])[:MAX_OFFERED]:
        stored, fix, _, is_anonymized, advice = one
        cause = None if is_anonymized else fix.cause or (stored.pattern.cause if stored.wing == wing else None)
        offer: wire.KnownFix = {
            "pattern": stored.id,
            "fix": mask_secrets(fix.text),  # an upgrade leaves what a person taught as it is
            "advice": mask_secrets(advice),
            "cause": cause and mask_secrets(cause),
            "count": patterns.stats(db, [stored.id])[stored.id].occurrences,
            "worked": record.helped,
            "tried": record.tried,
            "confidence": confidence,
            "error": report.text if is_anonymized else mask_secrets(fix.error),
            "learned": bool(fix.learned),
            "wing": GENERAL if is_anonymized else stored.wing,
        }
        offered.append((fix, offer))
    return offered
