"""Stores the conventions, decisions and findings of a conversation, as one operation."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.dates import parse_moment
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted
from cortexd.memories import conventions, recall
from cortexd.memories.extraction.stances import repeats, stance_of
from cortexd.memories.extraction.statements import ParsedStatement, statements
from cortexd.memories.extraction.turns import accepts
from cortexd.memories.extraction.vocabulary import category_of
from cortexd.memories.records import DrawerFields, RecordLocation, new_location, write_memory
from cortexd.mining import named_files, projects
from cortexd.palace import Palace
from cortexd.store import links, memories, operations
from cortexd.text.passages import text_hash
from cortexd.transcripts import authorship


@dataclass(frozen=True)
class ExtractionInput:
    turns: Sequence[wire.Turn]
    conversation: str | None = None
    wing: str | None = None
    folder: str | None = None


@dataclass(frozen=True)
class _SpokenStatement:
    statement: ParsedStatement
    speaker: wire.Speaker
    accepted: bool
    timestamp: int
    source: str | None
    """The id of the turn or conversation, and how often it was said there before. None always counts as new."""
    files: Sequence[named_files.NamedFileRow]


def extract(palace: Palace, given: ExtractionInput, *, auto: bool, dry_run: bool) -> wire.Extracted:
    if reason := _why_not(palace, given, auto=auto):
        if not auto:
            raise CortexError("config", f"{reason} Set it to true and run `cortex daemon reload`.")
        return {**operations.outcome("Extracted nothing", 0), "statements": [], "notices": [reason]}
    said = list(islice(_said_in(palace, given, auto=auto), limits.MAX_STATEMENTS + 1))
    if len(said) > limits.MAX_STATEMENTS:
        raise CortexError("too_large", f"That is over {limits.MAX_STATEMENTS} statements. Send them in parts.")
    if not said:
        return {**operations.outcome("Found no convention, decision or finding", 0), "statements": []}
    with suppress(operations.DryRunError), palace.store.operation("extract") as operation:
        db, now = operation.db, palace.store.now()
        wing = projects.wing_for(db, given.wing, given.folder, claim=True)
        writer = _StatementWriter(db, wing, given.conversation, now)
        results = [writer.take(one) for one in said]
        if writer.added:
            writer.notices += conventions.keep_to_limit(db, wing, palace.settings.project_memory.max_conventions, now)
        news = counted(sum(result["outcome"] != "known" for result in results), "statement")
        operation.summary = f"{'Would extract' if dry_run else 'Extracted'} {news} into the wing {writer.wing}"
        if dry_run:
            raise operations.DryRunError
    if dry_run:
        for result in results:
            result["id"] = None if result["id"] in writer.added else result["id"]
        return {**operation.result(), "statements": results}
    recall.make_searchable(palace, list(writer.added.values()))
    return {**operation.result(len(writer.added)), "statements": results, "notices": writer.notices}


def _why_not(palace: Palace, given: ExtractionInput, *, auto: bool) -> str | None:
    settings = palace.settings.project_memory
    if not settings.enabled or (auto and not settings.auto_extract):
        return f"project_memory.{'auto_extract' if settings.enabled else 'enabled'} is false in the config."
    if not auto:
        return None
    with palace.store.read() as db:
        wing = projects.wing_for(db, given.wing, given.folder, claim=False)
        return "The project is paused." if projects.is_wing_paused(db, wing, given.folder) else None


def _said_in(palace: Palace, given: ExtractionInput, *, auto: bool) -> Iterator[_SpokenStatement]:
    now, texts = palace.store.now(), [_spoken(turn, auto=auto) for turn in given.turns]
    if not any(turn["text"].strip() for turn in given.turns):
        raise CortexError("invalid", "The text is empty. Give what was said.")
    times: Counter[tuple[str | None, ...]] = Counter()
    for number, (turn, text) in enumerate(zip(given.turns, texts, strict=True)):
        is_answered = number + 1 < len(texts) and given.turns[number + 1]["speaker"] == "user"
        accepted = turn["speaker"] == "user" or (is_answered and accepts(texts[number + 1], text))
        timestamp = min(now, parse_moment(turn.get("timestamp", "now"), now))
        place = turn.get("id") or given.conversation
        for statement in statements(text):
            times[said := (place, turn["speaker"], statement.title)] += 1
            files = recall.files_named(palace, f"{statement.title} {statement.rationale or ''}", given.folder)
            yield _SpokenStatement(
                statement, turn["speaker"], accepted, timestamp, place and f"{place}#{times[said]}", files
            )


def _spoken(turn: wire.Turn, *, auto: bool) -> str:
    """The speaker's own words in a turn. Text that is handed in on purpose is not pasted by its layout alone."""
    text = clean(turn["text"])
    return authorship.own_words(text, by_layout=auto) if turn["speaker"] == "user" else text


class _StatementWriter:
    def __init__(self, db: sqlite3.Connection, wing: str, conversation: str | None, now: int) -> None:
        self._db, self._conversation, self._now = db, conversation, now
        self.wing = wing
        self.added: dict[str, int] = {}
        """The new memories' documents, by id."""
        self.notices: list[str] = []
        self._known: dict[str, memories.StoredMemory] = {}
        self._by_term: dict[str, set[str]] = defaultdict(set)
        for stored in conventions.in_force(db, wing, now, stale=True):
            self._know(stored)

    def _know(self, stored: memories.StoredMemory) -> None:
        self._known[stored.id] = stored
        for term in stance_of(stored.memory.name).subject:
            self._by_term[term].add(stored.id)

    def _related(self, said: _SpokenStatement) -> list[memories.StoredMemory]:
        """The known memories that share a term with a statement, newest first."""
        ids = {item_id for term in stance_of(said.statement.title).subject for item_id in self._by_term[term]}
        related = (self._known[item_id] for item_id in ids if item_id in self._known)
        return sorted(related, key=lambda stored: -stored.head["document"])

    def take(self, said: _SpokenStatement) -> wire.Statement:
        is_news, is_newly_accepted = self._hear(said, "said"), said.accepted and self._hear(said, "accepted")
        twin = next((stored for stored in self._related(said) if _is_repeat(said.statement, stored)), None)
        result = _result(said, twin)
        if is_news and twin:
            conventions.strengthen(self._db, twin, said.timestamp, accepted=said.accepted)
            self._reword(twin, said)
            result["outcome"] = "strengthened"
        elif is_news:
            twin = self._add(said)
            result = {**_result(said, twin), "outcome": "added"}
        elif is_newly_accepted and twin:
            conventions.accept(self._db, twin)
            result["outcome"] = "accepted"
        if twin and result["outcome"] != "known":
            self._know(twin := memories.load(self._db, twin.head["document"]))
            result["supersedes"] = self._supersede(twin, said)
        return result

    def _hear(self, said: _SpokenStatement, what: str) -> bool:
        """Records that a statement was said or accepted, and returns whether that is new."""
        mark = text_hash("\0".join([what, self.wing, said.source or "", said.speaker, said.statement.title]))
        return said.source is None or bool(self._db.execute("INSERT OR IGNORE INTO heard VALUES (?)", [mark]).rowcount)

    def _reversed(self, said: _SpokenStatement) -> list[tuple[memories.StoredMemory, bool]]:
        """The memories that a statement reverses. An unaccepted one of the agent's reverses only unaccepted ones."""
        earlier = (stored for stored in self._related(said) if stored.updated_at <= said.timestamp)
        known = [stored for stored in earlier if said.accepted or not stored.memory.accepted]
        is_reversible = said.statement.kind in conventions.REVERSIBLE
        return list(conventions.reversed_by(said.statement.title, known)) if is_reversible else []

    def _memory_of(self, said: _SpokenStatement) -> memories.MemoryRow:
        statement = said.statement
        return memories.MemoryRow(
            title=statement.title,
            sections={memories.RATIONALE: statement.rationale} if statement.rationale else {},
            accepted=said.accepted,
            speaker=said.speaker,
            conversation=self._conversation,
            passage=statement.passage,
        )

    def _add(self, said: _SpokenStatement) -> memories.StoredMemory:
        statement, place = said.statement, new_location(self._db)
        # What takes a convention's place is one too, in whatever words it came.
        ousted = [old.memory for old, is_sure in self._reversed(said) if is_sure and old.head["kind"] == "convention"]
        kind = "convention" if ousted else statement.kind
        category = ousted[0].category if ousted else category_of(statement.title)
        memory = replace(self._memory_of(said), category=category if kind == "convention" else None)
        write_memory(self._db, place, memory, DrawerFields(kind, self.wing, said.timestamp), said.timestamp)
        named_files.save(self._db, place.document, said.files)
        self.added[place.id] = place.document
        return memories.load(self._db, place.document)

    def _reword(self, twin: memories.StoredMemory, said: _SpokenStatement) -> None:
        """Updates a repeated memory: adds a reason that is new, and replaces words that the user never accepted."""
        if said.accepted and (not twin.memory.accepted or (said.statement.rationale and not twin.memory.rationale)):
            stored, new = memories.load(self._db, twin.head["document"]), self._memory_of(said)
            memory = replace(stored.memory, sections={**new.sections, **stored.memory.sections})
            if not twin.memory.accepted and twin.memory.speaker == "agent":
                memory = replace(new, mentions=memory.mentions, category=memory.category, content=memory.content)
            place = RecordLocation(stored.id, stored.head["document"])
            write_memory(self._db, place, memory, DrawerFields.of(stored.passages), stored.updated_at)

    def _supersede(self, new: memories.StoredMemory, said: _SpokenStatement) -> list[str]:
        superseded = []
        for old, is_sure in self._reversed(said):
            if is_sure and old.id != new.id:
                superseded.append(self._link(new, old))
            elif not is_sure and not old.head["stale"]:
                self.notices.append(conventions.reversal_notice(new.id, old))
        # An old turn that is read late may have been reversed since.
        for later in self._related(said):
            is_later = later.updated_at > new.updated_at and later.head["kind"] in conventions.REVERSIBLE
            can_reverse = is_later and later.memory.accepted and new.id in self._known
            if can_reverse and any(is_sure for _, is_sure in conventions.reversed_by(later.memory.name, [new])):
                self._link(later, new)
        return superseded

    def _link(self, new: memories.StoredMemory, old: memories.StoredMemory) -> str:
        links.add(self._db, new.id, "supersedes", old.id, self._now)
        return self._known.pop(old.id).id


def _is_repeat(statement: ParsedStatement, stored: memories.StoredMemory) -> bool:
    is_same_sort = (statement.kind == "finding") == (stored.head["kind"] == "finding")
    return is_same_sort and repeats(stance_of(statement.title), stance_of(stored.memory.name))


def _result(said: _SpokenStatement, stored: memories.StoredMemory | None) -> wire.Statement:
    return {
        "id": stored.id if stored else None,
        "kind": stored.head["kind"] if stored else said.statement.kind,
        "title": said.statement.title,
        "rationale": said.statement.rationale,
        "category": stored.memory.category if stored else None,
        "speaker": said.speaker,
        "accepted": said.accepted,
        "outcome": "known",
        "supersedes": [],
    }
