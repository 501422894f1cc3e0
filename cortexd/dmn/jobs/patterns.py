"""Makes patterns of the errors that keep coming back, and that nobody has fixed.

An error with a fix is filed as it happens. These show only once several conversations are laid side by side.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from cortexd.common.phrases import counted, excerpt
from cortexd.dmn.job import EXAMPLE_CHARS, EXAMPLES, JobOutcome, RunContext
from cortexd.evolution import lookup, pattern_writer
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.signatures.output import ErrorReport, report_of
from cortexd.memories.records import DrawerFields
from cortexd.store import examined
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.drawers import REMOVED
from cortexd.store.operations import DryRunError, recording
from cortexd.store.patterns import PatternRow, StoredPattern
from cortexd.transcripts.passages import without_label

_RECURS_AFTER = 2
"""In how many conversations something must come up to become a pattern."""


class _Recurrence(NamedTuple):
    signature: str
    turn: sqlite3.Row
    report: ErrorReport


@dataclass
class _NewPatterns:
    created: list[StoredPattern] = field(default_factory=list)
    adopted: int = 0


def work(run: RunContext) -> JobOutcome:
    store = run.palace.store
    with store.read() as db:
        waiting = examined.waiting(db, examined.ExaminedBy.PATTERNS)
        sql = f"SELECT key FROM drawers WHERE key {IN_LIST} AND kind = 'conversation' AND speaker = 'tool'"
        turns = column(db, sql, [as_list(waiting)])
    seen: list[_Recurrence] = []
    for page in examined.pages(store, turns):
        run.step("looking for patterns")
        seen += (sighting for turn in run.paced(page) for sighting in _recurrences(turn))
    with suppress(DryRunError), store.write() as db:
        kept = examined.unchanged(db, {one.turn["key"]: (one.turn["id"], one.turn["wing"]) for one in seen})
        seen = [one for one in seen if one.turn["key"] in kept]
        with recording(db, "patterns", store.now()) as operation:
            filed = _file(db, seen)
            operation.summary = f"Grouped what keeps coming back into {counted(len(filed.created), 'new pattern')}"
        examined.mark(db, examined.ExaminedBy.PATTERNS, waiting)
        if run.dry_run:
            raise DryRunError
    found = counted(len(filed.created), "recurring error")
    return JobOutcome(
        f"{run.verb('Began', 'begin')} to track {found}; {counted(filed.adopted, 'occurrence')} counted",
        len(filed.created),
        [operation.id] * (operation.recorded and not run.dry_run),
        [excerpt(stored.pattern.error, EXAMPLE_CHARS) for stored in filed.created[:EXAMPLES]],
    )


def _recurrences(turn: sqlite3.Row) -> Iterator[_Recurrence]:
    is_rewound = turn["stale"] == REMOVED
    if not (is_rewound or (report := report_of(without_label(turn["text"]))).is_vague):
        yield _Recurrence(pattern_writer.signature_of(report), turn, report)


def _file(db: sqlite3.Connection, seen: list[_Recurrence]) -> _NewPatterns:
    filed = _NewPatterns()
    fullest = {one.signature: one for one in sorted(seen, key=lambda one: len(one.report.text))}
    for signature, one in fullest.items():
        conversations, first = db.execute(
            """SELECT count(DISTINCT coalesce(lineage, conversation, mark)), min(timestamp) FROM occurrences
               WHERE pattern IS NULL AND signature = ? AND ending IS NOT 'flaky'""",
            [signature],
        ).fetchone()
        if conversations < _RECURS_AFTER:
            continue
        wing, report = one.turn["wing"], one.report
        stored = lookup.pattern_of(db, report, lookup.candidates(db, Circumstances(report), wing), wing)
        if stored is None:
            stored = _create(db, one, first)
            filed.created.append(stored)
        sql = "UPDATE occurrences SET pattern = ? WHERE pattern IS NULL AND signature = ?"
        filed.adopted += db.execute(sql, [stored.id, signature]).rowcount
    return filed


def _create(db: sqlite3.Connection, one: _Recurrence, first_seen: int) -> StoredPattern:
    """Creates a pattern. Like a learned fix, it is removed with the transcript whose words it holds."""
    label = DrawerFields("pattern", one.turn["wing"], first_seen)
    stored = pattern_writer.create(db, PatternRow(one.report.text, transcript=one.turn["path"]), label)
    sql = "UPDATE documents SET source = (SELECT source FROM documents WHERE key = ?) WHERE key = ?"
    db.execute(sql, [one.turn["document"], stored.document])
    return stored
