"""Learns fixes unasked, from the steps of a conversation. Like mining, it follows what happened, and is no operation.

A step may come twice, live and from the transcript, and again in each fork. It counts once.
"""

import sqlite3
from dataclasses import dataclass, field
from functools import cache, partial

from cortexd import wire
from cortexd.agents.event import ToolStep
from cortexd.common.cleaning import clean
from cortexd.common.paths import PalacePaths
from cortexd.common.settings import EvolutionSettings
from cortexd.evolution import lookup, pattern_writer, routine
from cortexd.evolution.cures.episode import Episode
from cortexd.evolution.cures.fitting import Circumstances
from cortexd.evolution.cures.open_failures import EpisodeEvent, OpenFailures
from cortexd.evolution.cures.reading import CallReading, Setting
from cortexd.evolution.lookup import FixCandidate
from cortexd.evolution.step_filter import StepFilter
from cortexd.memories.records import DrawerFields
from cortexd.mining.save import MinedTurns
from cortexd.palace import Palace
from cortexd.store import patterns, purges
from cortexd.store.database import scalar, update_row
from cortexd.store.documents import ID_CHARS
from cortexd.store.patterns import FixRow, PatternRow, StoredPattern
from cortexd.text.passages import text_hash

_IDENTIFYING_CHARS = 4000


@dataclass(frozen=True)
class StepContext:
    """Where and when a step was taken."""

    conversation: str | None
    folder: str
    wing: str
    time: int
    lineage: str | None = None
    root: str | None = None


@dataclass
class FixLearner:
    db: sqlite3.Connection
    paths: PalacePaths
    settings: EvolutionSettings
    work: MinedTurns | None = None
    """The mined part of a transcript, or None for steps that are reported live."""
    offering: bool = False
    only_counts: bool = False
    has_met_a_failure: bool = False
    offered: list[wire.KnownFix] = field(default_factory=list)
    learned: list[StoredPattern] = field(default_factory=list)

    def follow(self, name: str, steps: list[tuple[ToolStep, StepContext]], now: int) -> None:
        state = scalar(self.db, "SELECT state FROM trails WHERE name = ?", [name])
        failures = OpenFailures.load(None if self.work and self.work.starts_over else state)
        screen = StepFilter()
        for step, where in steps:
            screened = screen.passed(step, where.folder, may_be_a_fix=not failures.is_empty)
            root = screen.root_of(where.folder) or where.root
            setting = Setting(where.folder, root, where.wing, where.time, routine.test_for(self.db, where.wing))
            if call := failures.finish(screened, setting):
                if call.is_a_clean_run and step.output and not self.only_counts:
                    routine.note_passing_run(self.db, where.wing, step.output, now)
                self.has_met_a_failure |= bool(call.failure)
                for event in failures.follow(_id_of(step, call), call, setting):
                    self._take(event, where)
        if not failures.is_empty:
            self.db.execute("REPLACE INTO trails VALUES (?, ?, ?)", [name, now, failures.dump()])
        elif state:
            self.db.execute("DELETE FROM trails WHERE name = ?", [name])

    def _take(self, event: EpisodeEvent, where: StepContext) -> None:
        episode = event.episode
        mark, fork_mark = (text_hash(ascii((whose, episode.id))) for whose in (where.conversation, where.lineage))
        marks = {"mark": mark, "fork_mark": fork_mark if where.lineage else None}
        sql = "SELECT * FROM occurrences WHERE mark = :mark OR fork_mark = :fork_mark"
        seen = self.db.execute(sql, marks).fetchone()
        failure = Circumstances(event.report, episode.run, episode.root)
        # The look-up is costly, so it runs once, and only if it is needed.
        known = cache(partial(lookup.candidates, self.db, failure, where.wing))
        if event.kind == "failed" and not seen:
            self._count(event, where, known(), mark, marks["fork_mark"])
        elif seen and event.kind == "failed":
            sql = "UPDATE OR IGNORE occurrences SET fork_mark = coalesce(fork_mark, ?) WHERE key = ?"
            self.db.execute(sql, [marks["fork_mark"], seen["key"]])
        elif seen and not seen["ending"] and event.kind != "repeated":
            outcome = {"ending": "flaky"} if event.kind == "flaky" else self._outcome(event, where, seen, known())
            update_row(self.db, "occurrences", seen, outcome)
        if self.offering and event.kind in ("failed", "persisted", "repeated"):
            self._offer(event, known(), where.wing)

    def _count(
        self, event: EpisodeEvent, where: StepContext, known: list[FixCandidate], mark: str, fork_mark: str | None
    ) -> None:
        stored = lookup.pattern_of(self.db, event.report, known, where.wing)
        if stored and stored.pattern.transcript != (self.work and self.work.path):
            self._share(stored)
        pattern_writer.count(
            self.db,
            mark,
            event.report,
            where.conversation,
            fork_mark=fork_mark,
            lineage=where.lineage,
            transcript=self.work and self.work.document,
            pattern=stored and stored.id,
            timestamp=where.time,
        )

    def _share(self, stored: StoredPattern) -> None:
        source = scalar(self.db, "SELECT source FROM documents WHERE key = ?", [stored.document])
        if not self.work or self.work.source != source:
            pattern_writer.detach_from_transcript(self.db, stored)

    def _offer(self, event: EpisodeEvent, known: list[FixCandidate], wing: str) -> None:
        offers = lookup.offers(self.db, known, event.report, wing, self.settings.min_confidence)
        self.offered = [offer for _, offer in offers]
        # Whether a learned fix was tried can be seen. One in prose is taken as tried if anything was changed.
        event.episode.offered = offers[0][0].mark if offers and not offers[0][0].learned else None

    def _outcome(
        self, event: EpisodeEvent, where: StepContext, seen: sqlite3.Row, known: list[FixCandidate]
    ) -> dict[str, object]:
        episode = event.episode
        tried = next((one for one in known if _was_tried(one, episode)), None)
        if event.kind == "persisted":
            return {"failed": seen["failed"] or (tried.fix.mark if tried else episode.offered)}
        if tried:
            failed = None if seen["failed"] == tried.fix.mark else seen["failed"]
            return {"ending": "cured", "pattern": tried.stored.id, "helped": tried.fix.mark, "failed": failed}
        is_forgotten = seen["pattern"] and not patterns.find(self.db, seen["pattern"])
        learned = {} if is_forgotten or self.only_counts else self._learn(episode, where, seen, known)
        return {"ending": "cured"} | learned

    def _learn(
        self, episode: Episode, where: StepContext, seen: sqlite3.Row, known: list[FixCandidate]
    ) -> dict[str, object]:
        pattern_id = (seen["fork_mark"] or seen["mark"])[:ID_CHARS]
        if not (text := episode.fix) or any(one.id == pattern_id for one in purges.load(self.paths.purged).drawers):
            return {}
        db, edited = self.db, "\n".join(episode.files)
        report = episode.report.without(routine.test_for(db, where.wing))
        fix = FixRow(text[0].upper() + text[1:], report.text, report.site, learned=True, edited=edited)
        stored = pattern_writer.pattern_for(db, fix, report, known, where.wing) or patterns.find(db, seen["pattern"])
        if stored is None or stored.wing != where.wing:
            pattern = PatternRow(report.text, episode.run.source, transcript=self.work.path if self.work else None)
            is_free = not scalar(db, "SELECT 1 FROM drawers WHERE id = ?", [pattern_id])
            stored = pattern_writer.create(
                db, pattern, DrawerFields("pattern", where.wing, episode.began), pattern_id if is_free else None
            )
            source = self.work and self.work.source
            db.execute("UPDATE documents SET source = ? WHERE key = ?", [source, stored.document])
        if pattern_writer.add_fix(db, stored, fix, report):
            self.learned.append(stored)
        return {"pattern": stored.id, "helped": fix.mark}


def _id_of(step: ToolStep, call: CallReading) -> str:
    """The id of a failure. Where hook and transcript share none, it is known by its command and its output."""
    if not (step.is_anonymous and call.failure):
        return step.id
    return text_hash(ascii((call.failure.run.source, clean(step.output or "").strip()[:_IDENTIFYING_CHARS])))


def _was_tried(known: FixCandidate, episode: Episode) -> bool:
    return episode.has_tried(known.fix.text, is_learned=bool(known.fix.learned), edits=bool(known.fix.edited))


def learn_fixes(palace: Palace, db: sqlite3.Connection, work: MinedTurns) -> int:
    """Learns fixes from a newly mined part of a transcript, and returns how many."""
    paths, settings, now = palace.paths, palace.settings.evolution, palace.store.now()
    if not settings.learn:
        return 0
    threads: dict[str, list[tuple[ToolStep, StepContext]]] = {"": []}
    for turn, wing in work.turns:
        if turn.step:
            conversation, time = turn.conversation or work.path, turn.said_at or turn.around or now
            where = StepContext(conversation, turn.folder or "/", wing, time, turn.lineage)
            threads.setdefault(turn.thread, []).append((turn.step, where))
    learner = FixLearner(db, paths, settings, work)
    for thread, steps in threads.items():
        learner.follow(work.path + thread, steps, now)
    kin = {(where.lineage, where.conversation) for steps in threads.values() for _, where in steps if where.lineage}
    db.executemany("UPDATE occurrences SET lineage = ? WHERE conversation = ? AND lineage IS NULL", kin)
    return len(learner.learned)
