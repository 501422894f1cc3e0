"""The operations behind `evolve`, `fix`, `observe` and `dismiss`."""

import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.errors import CortexError
from cortexd.evolution import fix_scope, lookup, pattern_writer, review, routine
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.cures.reading import Setting, read_call
from cortexd.evolution.learning import FixLearner, StepContext
from cortexd.evolution.lookup import FixCandidate
from cortexd.evolution.signatures.output import ErrorReport, report_of
from cortexd.memories import recall
from cortexd.memories.records import DrawerFields
from cortexd.mining import pauses, projects
from cortexd.palace import Palace
from cortexd.store import patterns
from cortexd.store.patterns import FixRow, PatternRow, StoredPattern
from cortexd.transcripts.steps import ObservedStep


@dataclass(frozen=True)
class ErrorSubmission:
    error: str
    command: str | None = None
    cause: str | None = None
    fix: str | None = None
    files: Sequence[str] = ()
    conversation: str | None = None
    did_not_help: bool = False
    by_agent: bool = False


def _read(db: sqlite3.Connection, error: str, line: str | None, wing: str | None) -> Circumstances:
    line = clean(line or "")
    report = report_of(error, line, routine.test_for(db, wing))
    if not report.lines:
        raise CortexError("invalid", "The error is empty, or all of it is private. Give what the command printed.")
    return Circumstances.of(report, line, error)


def evolve(palace: Palace, submission: ErrorSubmission, wing: str | None, folder: str | None) -> wire.Evolved:
    cause, text = (clean(words or "").strip() or None for words in (submission.cause, submission.fix))
    author: wire.FixAuthor = "agent" if submission.by_agent else "person"
    with palace.store.operation("evolve") as operation:
        db, now = operation.db, palace.store.now()
        label = DrawerFields("pattern", wing := projects.wing_for(db, wing, folder, claim=True), now)
        failure = _read(db, submission.error, submission.command, wing)
        report, command = failure.report, failure.command[: limits.MAX_FIX_CHARS]
        fix = FixRow(text, report.text, report.site, cause, author=author) if text else None
        new, found = PatternRow(report.text, command), lookup.candidates(db, failure, wing)
        verdict: dict[str, str] = {}
        if submission.did_not_help:
            stored, verdict["failed"] = _failed_fix(db, found, fix)
        elif fix:
            stored, is_news = pattern_writer.teach(db, fix, report, new, label)
            verdict = {} if is_news else {"helped": fix.mark}
        else:
            apt = [one for one in found if one.stored.wing == wing or not (cause or submission.files)]
            stored = lookup.pattern_of(db, report, apt, wing) or pattern_writer.create(db, new, label)
        old = (stored := pattern_writer.detach_from_transcript(db, stored)).pattern
        files = [*dict.fromkeys([*old.files.splitlines(), *map(clean, submission.files)])][-limits.MAX_NAMED_FILES :]
        changes = {"cause": cause or old.cause, "command": old.command or command, "files": "\n".join(files)}
        # Another project's pattern takes the count, and none of this one's text.
        stored = pattern_writer.save(db, stored, told=old.told + 1, **(changes if stored.wing == wing else {}))
        mark = secrets.token_hex(16)
        pattern_writer.count(db, mark, report, submission.conversation, pattern=stored.id, timestamp=now, **verdict)
        [pattern] = review.describe(db, [stored], palace.settings.evolution)
        if stored.wing != wing:
            offers = lookup.offers(db, [one for one in found if one.stored.id == stored.id], report, wing, 0)
            pattern = _from_outside(pattern, report, command, offers[0][1] if offers else None)
        operation.summary = f"Filed an error under the pattern {stored.id}"
    recall.make_searchable(palace, [stored.document])
    notices = recall.masking_notices(f"{submission.cause}{submission.fix}", f"{cause}{text}")
    if fix and not submission.did_not_help and not fix_scope.is_harmless(fix):
        notices.append("The fix destroys something, so it is offered only once a person teaches it: cortex evolve")
    if pattern["state"] == "ready":
        advice = f"To make it a rule: cortex promote {stored.id}"
        notices.append(f"It has come up in {pattern['conversations']} conversations. {advice}")
    return {**operation.result(1), **pattern, "notices": notices}


def _from_outside(
    pattern: wire.Pattern, report: ErrorReport, command: str, offer: wire.KnownFix | None
) -> wire.Pattern:
    """Another project's pattern, reduced to what may be offered in this one."""
    return {
        **pattern,
        "error": report.text,
        "command": command or None,
        "fix": offer["fix"] if offer else None,
        "cause": offer["cause"] if offer else None,
        "wing": offer["wing"] if offer else projects.GENERAL,
        "files": [],
        "project": None,
        "promoted_to": None,
    }


def _failed_fix(db: sqlite3.Connection, found: list[FixCandidate], named: FixRow | None) -> tuple[StoredPattern, str]:
    """The fix that did not help: the one that is named, or else the one that would be offered."""
    if not (found := [one for one in found if not named or one.fix.mark == named.mark]):
        which = "That is no known fix" if named else "No fix is known"
        raise CortexError("not_found", f"{which} for this error, so none can have failed. `cortex fix` shows them.")
    blamed = max(found, key=lambda one: one.match.closeness * patterns.track_record(db, one.stored.id, one.fix).trust)
    return blamed.stored, blamed.fix.mark


def wing_for(palace: Palace, wing: str | None, folder: str | None) -> str:
    with palace.store.read() as db:
        return projects.wing_for(db, wing, folder, claim=False)


def known_fixes(palace: Palace, error: str, line: str | None, wing: str | None) -> wire.Fixes:
    """The fixes to offer for an error. With no wing, only those that may be offered anywhere."""
    with palace.store.read() as db:
        return {"matches": _offers(palace, db, _read(db, error, line, wing), wing), "notices": []}


def _offers(palace: Palace, db: sqlite3.Connection, failure: Circumstances, wing: str | None) -> list[wire.KnownFix]:
    found = lookup.candidates(db, failure, wing)
    offers = lookup.offers(db, found, failure.report, wing, palace.settings.evolution.min_confidence)
    return [offer for _, offer in offers]


def observe(palace: Palace, seen: ObservedStep) -> wire.Observed:
    with palace.store.read() as db:
        wing = projects.wing_for(db, None, seen.project or seen.folder, claim=False)
        if pauses.is_wing_paused(db, wing, seen.folder):
            return {"matches": [], "learned": [], "notices": ["The project is paused."]}
    seen, elsewhere = replace(seen, wing=wing), palace.sharing.learn_elsewhere
    return elsewhere(seen) if elsewhere else learn(palace, seen)


def fixes_for(palace: Palace, seen: ObservedStep) -> list[wire.KnownFix]:
    """The fixes to offer for a step, without learning from it."""
    step, action, folder = seen.step, seen.step.action, seen.folder or "/"
    if not action and step.outcome == "failed" and clean(step.output or "").strip():  # a task whose start is not known
        return known_fixes(palace, step.output or "", None, seen.wing)["matches"]
    if not (action and action.command and step.output) or (step.outcome == "refused" and not action.is_tool):
        return []
    with palace.store.read() as db:
        setting = Setting(folder, seen.root, seen.wing or "", 0, routine.test_for(db, seen.wing))
        failure = read_call(step, action, setting).failure
        return _offers(palace, db, Circumstances(failure.report, failure.run), seen.wing) if failure else []


def learn(palace: Palace, seen: ObservedStep) -> wire.Observed:
    if not palace.settings.evolution.learn:
        return {"matches": fixes_for(palace, seen), "learned": [], "notices": []}
    with palace.store.write() as db:
        now = seen.time or palace.store.now()
        settings = palace.settings.evolution
        learner = FixLearner(db, palace.paths, settings, offering=seen.offering, only_counts=seen.only_counts)
        wing = projects.wing_for(db, seen.wing, seen.project or seen.folder, claim=False)
        where = StepContext(seen.conversation, seen.folder or "/", wing, now, root=seen.root)
        learner.follow(ascii((seen.conversation, seen.agent)), [(seen.step, where)], now)
        if learner.has_met_a_failure:
            projects.wing_for(db, seen.wing, seen.project or seen.folder, claim=True)
    if learner.learned:
        recall.make_searchable(palace, [stored.document for stored in learner.learned])
    matches = learner.offered if learner.has_met_a_failure or seen.step.action else fixes_for(palace, seen)
    return {"matches": matches, "learned": [stored.id for stored in learner.learned], "notices": []}


def dismiss(palace: Palace, prefix: str) -> wire.Changed:
    with palace.store.operation("dismiss") as operation:
        stored = patterns.by_prefix(operation.db, prefix)
        if review.has_a_rule(stored):
            raise CortexError("conflict", f"{stored.id} is a rule already. `cortex demote {stored.id}` takes it out.")
        pattern_writer.save(operation.db, stored, dismissed=True)
        operation.summary = f"Dismissed the pattern {stored.id}"
    if not operation.recorded:
        operation.summary = f"{stored.id} was dismissed already"
    return operation.result(int(operation.recorded))
