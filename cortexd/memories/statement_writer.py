"""Stores statements in one wing: a new one is added, a repeat strengthens, and a reversal supersedes."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cortexd import wire
from cortexd.memories import conventions
from cortexd.memories.extraction.changes_of_mind import restates
from cortexd.memories.extraction.stances import repeats, stance_of
from cortexd.memories.extraction.statements import ParsedStatement, statements
from cortexd.memories.extraction.vocabulary import category_of
from cortexd.memories.records import DrawerFields, RecordLocation, new_location, write_memory
from cortexd.mining import named_files
from cortexd.store import links, memories, wings
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.text.passages import text_hash
from cortexd.text.terms import terms_of


@dataclass(frozen=True)
class SpokenStatement:
    """A statement of the kind `memory` is a candidate: it has yet to show that it lasts."""

    statement: ParsedStatement
    speaker: wire.Speaker
    accepted: bool
    timestamp: int
    conversation: str | None
    turn_ids: Sequence[str]
    """The ids under which this very saying may come again. Without any, it always counts as new."""
    files: Sequence[named_files.NamedFileRow] = ()
    evidence: Sequence[memories.Saying] = ()
    sections: Sequence[tuple[str, str]] = ()


class StatementWriter:
    def __init__(self, db: sqlite3.Connection, wing: str, now: int, source: int | None = None) -> None:
        """What is learned from a `source` goes with it."""
        self._db, self._now, self._source = db, now, source
        self.wing = wing
        self.added: dict[str, int] = {}
        """The new memories' documents, by id."""
        self.notices: list[str] = []

    @cached_property
    def _by_term(self) -> dict[str, set[int]]:
        sql = """SELECT document, coalesce(nullif(title, ''), text) FROM memories CROSS JOIN drawers USING (document)
                 WHERE id = drawer AND +wing = ? AND (kind IN ('convention', 'decision', 'finding')
                 OR (kind = 'memory' AND memories.speaker = 'user'))"""
        found: dict[str, set[int]] = defaultdict(set)
        for document, title in self._db.execute(sql, [self.wing]):
            for term in terms_of(title):
                found[term].add(document)
        return found

    def _related(self, said: SpokenStatement) -> list[memories.StoredMemory]:
        """The memories that share a term with a statement, and that nothing supersedes. Newest first."""
        documents = {document for term in terms_of(said.statement.title) for document in self._by_term[term]}
        found = [memories.load(self._db, document) for document in sorted(documents, reverse=True)]
        superseded = links.successors(self._db, (stored.id for stored in found), self._now)
        return [stored for stored in found if stored.id not in superseded]

    def take(self, said: SpokenStatement) -> wire.Statement:
        is_news, is_newly_accepted = self._hear(said, "said"), said.accepted and self._hear(said, "accepted")
        related = self._related(said)
        twin = next((stored for stored in related if _is_repeat(said.statement, stored)), None)
        result, is_candidate = _result(said, twin), said.statement.kind == "memory"
        if twin and self._source and conventions.has_counted(twin, said.evidence[-1:]):
            is_news = False
        if is_news and twin:
            conventions.strengthen(self._db, twin, said.timestamp, accepted=said.accepted)
            conventions.add_evidence(self._db, twin, said.evidence)
            self._reword(twin, said)
            result["outcome"] = "strengthened"
        elif is_news:
            twin = self._add(said, related)
            result = {**_result(said, twin), "outcome": "added"}
        elif is_newly_accepted and twin:
            conventions.accept(self._db, twin)
            result["outcome"] = "accepted"
        if twin and result["outcome"] != "known" and not is_candidate:
            result["supersedes"] = self._supersede(memories.load(self._db, twin.head["document"]), said, related)
        return result

    def _hear(self, said: SpokenStatement, what: str) -> bool:
        """Records that a statement was said or accepted, and returns whether that is new."""
        marks = {
            text_hash("\0".join([what, wing, turn_id, said.speaker, said.statement.title]))
            for wing in wings.names_of(self._db, self.wing)
            for turn_id in said.turn_ids
        }
        is_known = scalar(self._db, f"SELECT 1 FROM heard WHERE mark {IN_LIST}", [as_list(marks)])
        self._db.executemany("INSERT OR IGNORE INTO heard VALUES (?, ?)", [(mark, self._source) for mark in marks])
        return not is_known

    def _memory_of(self, said: SpokenStatement) -> memories.MemoryRow:
        statement = said.statement
        return memories.MemoryRow(
            title=statement.title,
            sections=dict(said.sections) | ({memories.RATIONALE: statement.rationale} if statement.rationale else {}),
            accepted=said.accepted,
            speaker=said.speaker,
            conversation=said.conversation,
            passage=statement.passage,
        )

    def _add(self, said: SpokenStatement, related: Sequence[memories.StoredMemory]) -> memories.StoredMemory:
        statement, place = said.statement, new_location(self._db)
        # What takes a convention's place is one too, in whatever words it came.
        reversed_ones = _reversed(said, related)
        ousted = [old.memory for old, is_sure in reversed_ones if is_sure and old.head["kind"] == "convention"]
        kind = "convention" if ousted else statement.kind
        category = ousted[0].category if ousted else category_of(statement.title)
        memory = replace(self._memory_of(said), category=category if kind == "convention" else None)
        write_memory(self._db, place, memory, DrawerFields(kind, self.wing, said.timestamp), said.timestamp)
        self._db.execute("UPDATE documents SET source = ? WHERE key = ?", [self._source, place.document])
        named_files.save(self._db, place.document, said.files)
        conventions.add_evidence(self._db, memories.load(self._db, place.document), said.evidence)
        self.added[place.id] = place.document
        for term in terms_of(statement.title):
            self._by_term[term].add(place.document)
        return memories.load(self._db, place.document)

    def _reword(self, twin: memories.StoredMemory, said: SpokenStatement) -> None:
        """Updates a repeated memory: adds a reason that is new, and replaces words that had not been accepted."""
        if said.accepted and (not twin.memory.accepted or (said.statement.rationale and not twin.memory.rationale)):
            stored, new = memories.load(self._db, twin.head["document"]), self._memory_of(said)
            memory = replace(stored.memory, sections={**new.sections, **stored.memory.sections})
            label = DrawerFields.of(stored.passages)
            if not twin.memory.accepted:
                own = {name: getattr(new, name) for name in ("title", "sections", "speaker", "conversation", "passage")}
                memory = replace(memory, **own)
            if twin.memory.is_candidate:
                label = replace(label, kind=said.statement.kind, importance=None)
                memory = replace(memory, category=category_of(memory.title) if label.kind == "convention" else None)
            write_memory(self._db, RecordLocation(stored.id, stored.head["document"]), memory, label, stored.updated_at)

    def _supersede(
        self, new: memories.StoredMemory, said: SpokenStatement, related: Sequence[memories.StoredMemory]
    ) -> list[str]:
        superseded, others = [], [stored for stored in related if stored.id != new.id]
        for old, is_sure in _reversed(said, others):
            if is_sure:
                links.add(self._db, new.id, "supersedes", old.id, self._now)
                superseded.append(old.id)
            elif old.memory.accepted and not old.head["stale"]:
                self.notices.append(conventions.reversal_notice(new.id, old))
        # An old turn that is read late may have been reversed since.
        for later in others:
            can_reverse = later.head["kind"] in conventions.REVERSIBLE and later.memory.accepted
            reversals = conventions.reversed_by(later.memory.name, [new]) if can_reverse else ()
            if later.updated_at > new.updated_at and any(is_sure for _, is_sure in reversals):
                links.add(self._db, later.id, "supersedes", new.id, self._now)
                break
        return superseded


def _reversed(
    said: SpokenStatement, related: Sequence[memories.StoredMemory]
) -> list[tuple[memories.StoredMemory, bool]]:
    """The memories that a statement reverses. An unaccepted one of the agent's reverses only its own."""
    earlier = (stored for stored in related if stored.updated_at <= said.timestamp)
    known = [one for one in earlier if said.accepted or not (one.memory.accepted or one.memory.is_candidate)]
    is_reversible = said.statement.kind in conventions.REVERSIBLE
    return list(conventions.reversed_by(said.statement.title, known)) if is_reversible else []


def _is_repeat(statement: ParsedStatement, stored: memories.StoredMemory) -> bool:
    if (statement.kind == "finding") != (stored.head["kind"] == "finding"):
        return False
    memory = stored.memory
    as_typed = [one.title for one in statements(memory.passage or "")] if memory.is_cited or memory.confirmed else []
    names = [memory.name, *as_typed * (len(as_typed) == 1)]
    return any(repeats(stance_of(statement.title), stance_of(one)) or restates(statement.title, one) for one in names)


def _result(said: SpokenStatement, stored: memories.StoredMemory | None) -> wire.Statement:
    return {
        "id": stored.id if stored else None,
        "kind": stored.head["kind"] if stored and not stored.memory.is_candidate else said.statement.kind,
        "title": said.statement.title,
        "rationale": said.statement.rationale,
        "category": stored.memory.category if stored else None,
        "speaker": said.speaker,
        "accepted": said.accepted,
        "outcome": "known",
        "supersedes": [],
    }
