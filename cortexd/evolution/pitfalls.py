"""The errors that several of a project's conversations have met, with the command that avoids or cures each."""

import sqlite3
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import mask_secrets
from cortexd.common.phrases import code_span, excerpt
from cortexd.evolution import fix_scope, lookup
from cortexd.evolution.cures import blame
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.cures.invocation import TEXT
from cortexd.evolution.cures.rewrite import Relocation, Rewrite, substitution_in
from cortexd.evolution.signatures.messages import gist
from cortexd.store import patterns

_CONVERSATIONS = 2
_MAX_TOLD = 5
_MAX_READ = 30
_ERROR_CHARS = 70
_FIX_CHARS = 200
_FOLDERS = regex(r"(?<![\w./:])/(?:[^/\s'\"]+/)+")


class Pitfall(NamedTuple):
    id: str
    text: str
    record: patterns.TrackRecord
    last_seen: int


def short_error(error: str, maximum: int) -> str:
    return excerpt(_FOLDERS.sub("", gist(error)).replace("`", "'").lstrip("- "), maximum)


def in_short(fix: patterns.FixRow) -> str:
    return f"If you see {code_span(short_error(fix.error, _ERROR_CHARS))}: {fix.text}"


def _wording(stored: patterns.StoredPattern, fix: patterns.FixRow) -> str:
    change = substitution_in(fix.text)
    # An option may have failed for that day's value alone.
    is_general = isinstance(change, Relocation) or (change and TEXT not in change.old)
    if change and is_general and (_is_blamed(stored, fix) or isinstance(change, Relocation) or change.only_wraps):
        return f"{fix.text}, or it fails with {code_span(short_error(fix.error, _ERROR_CHARS))}"
    return in_short(fix)


def _is_blamed(stored: patterns.StoredPattern, fix: patterns.FixRow) -> bool:
    failure = Circumstances.of(lookup.report_in(fix.error), stored.pattern.command)
    return bool(failure.run and blame.blamed_words(failure.run, failure.report))


def lasts(stored: patterns.StoredPattern, fix: patterns.FixRow) -> bool:
    """Whether a fix is worth knowing beforehand.

    An edit is made once, and then it is there. Another job of the same program, such as `test` for `build`, has only
    passed the error by, unless the error names the job.
    """
    change = substitution_in(fix.text)
    if isinstance(change, Rewrite) and change.old[0] == change.new[0] and min(len(change.old), len(change.new)) > 1:
        is_another_job = change.old[1].isalpha() and change.new[1].isalpha() and change.old[1] != change.new[1]
        return not is_another_job or _is_blamed(stored, fix)
    return not fix.edited


def _of(
    db: sqlite3.Connection, wing: str, min_confidence: float, is_loaded: Callable[[str], bool]
) -> Iterator[tuple[str, Pitfall]]:
    for stored, last_seen in patterns.recurring(db, wing, _CONVERSATIONS, _MAX_READ):
        fix, _ = fix_scope.best_fix(db, stored.id) or (None, 0)
        if fix is None or len(fix.text) > _FIX_CHARS or (stored.pattern.promoted_to and is_loaded(stored.id)):
            continue
        record = patterns.track_record(db, stored.id, fix)
        if lasts(stored, fix) and not fix_scope.is_doubtful(fix, record) and record.trust >= min_confidence:
            yield fix.mark, Pitfall(stored.id, mask_secrets(_wording(stored, fix)), record, last_seen)


def of_project(
    db: sqlite3.Connection, wing: str, min_confidence: float, is_loaded: Callable[[str], bool]
) -> list[Pitfall]:
    """Those of the most conversations first, and each fix once. One whose rule the agent loads is left out."""
    by_fix: dict[str, Pitfall] = {}
    for mark, pitfall in _of(db, wing, min_confidence, is_loaded):
        by_fix.setdefault(mark, pitfall)
        if len(by_fix) == _MAX_TOLD:
            break
    return list(by_fix.values())
