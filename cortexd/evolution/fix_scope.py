"""Where a fix may be offered. This is the one place that decides it.

| Its author   | In its own project  | In any other                                |
|--------------|---------------------|---------------------------------------------|
| person       | yes                 | yes                                         |
| instructions | yes                 | if it is a general command                  |
| agent        | if it harms nothing | if it is a general command                  |
| unknown      | if it harms nothing | if it harms nothing, and names no place     |
| elsewhere    | if it is a general command                                        |

`instructions` were moved out of a project's instruction file. `unknown` ones were taught before authors were recorded.
An upgrade gives `elsewhere` to those that were filed under another project's pattern.
"""

import sqlite3
from typing import Literal

from cortexd.evolution.cures import causes, general_fixes
from cortexd.store import patterns
from cortexd.text import destructive
from cortexd.wire import FixAuthor

Visibility = Literal["whole", "anonymized"]
"""An anonymized fix comes without its project, its cause and the error that it was found for."""

RANK: dict[FixAuthor, int] = {"elsewhere": 0, "agent": 1, "unknown": 2, "instructions": 3, "person": 4}


def is_harmless(fix: patterns.FixRow) -> bool:
    """Whether a fix destroys nothing and is no coincidence, or a person has vouched for it."""
    if fix.author in ("person", "instructions"):
        return True
    is_chance = fix.learned and causes.is_coincidence(fix.error, fix.text)
    return not (is_chance or destructive.is_harmful(fix.text, is_learned=bool(fix.learned)))


def is_doubtful(fix: patterns.FixRow, record: patterns.TrackRecord) -> bool:
    """Whether a fix may have passed by chance. What is missing does not turn up by itself."""
    return record.may_be_chance and not causes.is_about_something_missing(fix.error)


def visibility_of(fix: patterns.FixRow, error: str, *, is_own_project: bool) -> Visibility | None:
    if not is_harmless(fix):
        return None
    if fix.author == "person" or (is_own_project and fix.author != "elsewhere"):
        return "whole"
    if fix.author == "unknown" and not fix.learned and not general_fixes.names_a_place(f"{fix.text} {fix.cause or ''}"):
        return "whole"
    return "anonymized" if general_fixes.is_general(fix.text, error) else None


def is_offered_in_own_project(fix: patterns.FixRow) -> bool:
    return visibility_of(fix, fix.error, is_own_project=True) is not None


def best_fix(db: sqlite3.Connection, pattern_id: str) -> tuple[patterns.FixRow, float] | None:
    """A pattern's most trusted fix, with that trust. The newest wins among equals."""
    offered = [fix for _, fix in reversed(patterns.fixes(db, pattern_id)) if is_offered_in_own_project(fix)]
    rated = [(fix, patterns.track_record(db, pattern_id, fix).trust) for fix in offered]
    return max(rated, key=lambda pair: pair[1], default=None)
