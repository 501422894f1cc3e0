"""Learns fixes unasked, from the steps of a conversation. Like mining, it follows what happened, and is no operation.

A step may come twice, live and from the transcript, and again in each fork. It counts once.
"""

import os
import sqlite3
from dataclasses import dataclass, field
from functools import cache, partial

from cortexd import wire
from cortexd.agents.event import Step
from cortexd.common.paths import Places
from cortexd.common.settings import Evolution
from cortexd.evolution import lookup, pattern_writer
from cortexd.evolution.lookup import Found
from cortexd.evolution.signatures.episodes import Episode, Event, Trail
from cortexd.evolution.step_filter import Screen
from cortexd.memories import derived
from cortexd.memories.records import Label
from cortexd.mining.save import Work
from cortexd.palace import Palace
from cortexd.store import drawers, patterns, purges
from cortexd.store.database import scalar, update_row
from cortexd.store.documents import ID_CHARS
from cortexd.store.patterns import Fix, Pattern, Stored
from cortexd.text.passages import text_hash


@dataclass(frozen=True)
class Scene:
    """Where and when a step was taken."""

    conversation: str | None
    folder: str
    wing: str
    time: int
    lineage: str | None = None


@dataclass
class Learner:
    db: sqlite3.Connection
    places: Places
    settings: Evolution
    work: Work | None = None
    """None for steps that are told live."""
    offering: bool = False
    only_counts: bool = False
    offered: list[wire.KnownFix] = field(default_factory=list)
    learned: list[Stored] = field(default_factory=list)

    def follow(self, name: str, steps: list[tuple[Step, Scene]], now: int) -> None:
        state = scalar(self.db, "SELECT state FROM trails WHERE name = ?", [name])
        trail = Trail.load(None if self.work and self.work.starts_over else state)
        screen = Screen()
        for step, scene in steps:
            screened = screen.passed(step, scene.folder, may_be_a_fix=not trail.is_empty)
            for event in trail.take(screened, scene.folder, scene.wing, scene.time):
                self._take(event, scene)
        if not trail.is_empty:
            self.db.execute("REPLACE INTO trails VALUES (?, ?, ?)", [name, now, trail.dump()])
        elif state:
            self.db.execute("DELETE FROM trails WHERE name = ?", [name])

    def _take(self, event: Event, scene: Scene) -> None:
        episode = event.episode
        mark, fork_mark = (text_hash(ascii((whose, episode.id))) for whose in (scene.conversation, scene.lineage))
        marks = {"mark": mark, "fork_mark": fork_mark if scene.lineage else None}
        seen = self.db.execute(
            "SELECT * FROM occurrences WHERE mark = :mark OR fork_mark = :fork_mark", marks
        ).fetchone()
        # It scans every fix, so it runs once, and only if it is needed.
        known = cache(partial(lookup.applying, self.db, event.report, episode.command, scene.wing))
        if event.kind == "failed" and not seen:
            self._count(event, scene, known(), mark, marks["fork_mark"])
        elif seen and event.kind == "failed":
            sql = "UPDATE OR IGNORE occurrences SET fork_mark = coalesce(fork_mark, ?) WHERE key = ?"
            self.db.execute(sql, [marks["fork_mark"], seen["key"]])
        elif seen and not seen["ending"] and event.kind != "repeated":
            outcome = {"ending": "flaky"} if event.kind == "flaky" else self._outcome(event, scene, seen, known())
            update_row(self.db, "occurrences", seen, outcome)
        if self.offering and event.kind in ("failed", "persisted", "repeated"):
            self._offer(event, known(), scene.wing)

    def _count(self, event: Event, scene: Scene, known: list[Found], mark: str, fork_mark: str | None) -> None:
        stored = lookup.pattern_of(self.db, event.report, known, scene.wing)
        if stored and stored.pattern.transcript != (self.work and self.work.path):
            self._share(stored)
        pattern_writer.count(
            self.db,
            mark,
            event.report,
            scene.conversation,
            fork_mark=fork_mark,
            lineage=scene.lineage,
            transcript=self.work and self.work.document,
            pattern=stored and stored.id,
            timestamp=scene.time,
        )

    def _share(self, stored: Stored) -> None:
        source = scalar(self.db, "SELECT source FROM documents WHERE key = ?", [stored.document])
        if not self.work or self.work.source != source:
            pattern_writer.keep(self.db, stored)

    def _offer(self, event: Event, known: list[Found], wing: str) -> None:
        offers = lookup.offers(self.db, known, event.report, wing, self.settings.min_confidence)
        self.offered = [offer for _, offer in offers]
        event.episode.offered = offers[0][0].mark if offers else None

    def _outcome(self, event: Event, scene: Scene, seen: sqlite3.Row, known: list[Found]) -> dict[str, object]:
        episode = event.episode
        tried = next((one for one in known if episode.has_tried(one.fix.text, one.fix.edited)), None)
        if event.kind == "persisted":
            return {"failed": seen["failed"] or (tried.fix.mark if tried else episode.offered)}
        if tried:
            failed = None if seen["failed"] == tried.fix.mark else seen["failed"]
            return {"ending": "cured", "pattern": tried.stored.id, "helped": tried.fix.mark, "failed": failed}
        is_forgotten = seen["pattern"] and not patterns.find(self.db, seen["pattern"])
        return {"ending": "cured"} | (
            {} if is_forgotten or self.only_counts else self._learn(episode, scene, seen, known)
        )

    def _learn(self, episode: Episode, scene: Scene, seen: sqlite3.Row, known: list[Found]) -> dict[str, object]:
        its_id = (seen["fork_mark"] or seen["mark"])[:ID_CHARS]
        if not (text := episode.fix) or any(purged.id == its_id for purged in purges.load(self.places.purged).drawers):
            return {}
        report, db = episode.report, self.db
        edited = "\n".join(dict.fromkeys(os.path.basename(change.file) for change in episode.changes if change.file))
        fix = Fix(text[0].upper() + text[1:], report.text, report.site, learned=True, edited=edited)
        stored = pattern_writer.home_for(db, fix, report, known, scene.wing) or patterns.find(db, seen["pattern"])
        if stored is None or stored.wing != scene.wing:
            pattern = Pattern(report.text, episode.command, transcript=self.work.path if self.work else None)
            is_free = not scalar(db, "SELECT 1 FROM drawers WHERE id = ?", [its_id])
            stored = pattern_writer.create(
                db, pattern, Label("pattern", scene.wing, episode.began), its_id if is_free else None
            )
            db.execute(
                "UPDATE documents SET source = ? WHERE key = ?", [self.work and self.work.source, stored.document]
            )
        if pattern_writer.add_fix(db, stored, fix, report):
            self.learned.append(stored)
        return {"pattern": stored.id, "helped": fix.mark}


def learn_from_transcript(palace: Palace, db: sqlite3.Connection, work: Work) -> int:
    """Learns from a newly mined part of a transcript, and retracts what came from its rewound turns."""
    derived.retract(db, derived.memories_from(db, derived.Disowned.of(drawers.by_keys(db, work.rewound).values())))
    places, settings, now = palace.places, palace.settings.evolution, palace.store.now()
    if not settings.learn:
        return 0
    steps = [
        (
            turn.step,
            Scene(
                turn.conversation or work.path,
                turn.folder or "/",
                wing,
                turn.said_at or turn.around or now,
                turn.lineage,
            ),
        )
        for turn, wing in work.turns
        if turn.step
    ]
    learner = Learner(db, places, settings, work)
    learner.follow(work.path, steps, now)
    kin = {(scene.lineage, scene.conversation) for _, scene in steps if scene.lineage}
    db.executemany("UPDATE occurrences SET lineage = ? WHERE conversation = ? AND lineage IS NULL", kin)
    return len(learner.learned)
