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
from cortexd.memories.extraction.statements import Statement, statements
from cortexd.memories.extraction.turns import accepts
from cortexd.memories.extraction.vocabulary import category_of
from cortexd.memories.records import Label, Place, new_place, write_memory
from cortexd.mining import named_files, projects
from cortexd.palace import Palace
from cortexd.store import links, memories, operations
from cortexd.store.memories import RATIONALE, Memory, Stored
from cortexd.text.passages import text_hash
from cortexd.transcripts import authorship


@dataclass(frozen=True)
class Talk:
    turns: Sequence[wire.Turn]
    conversation: str | None = None
    wing: str | None = None
    folder: str | None = None


@dataclass(frozen=True)
class _Said:
    statement: Statement
    speaker: wire.Speaker
    accepted: bool
    timestamp: int
    source: str | None
    """The turn's id or else the conversation's, and how often it was said there before. None is always news."""
    files: Sequence[named_files.NamedFile]


def extract(palace: Palace, talk: Talk, *, auto: bool, dry_run: bool) -> wire.Extracted:
    if reason := _why_not(palace, talk, auto=auto):
        if not auto:
            raise CortexError("config", f"{reason} Set it to true and run `cortex daemon reload`.")
        return {**operations.outcome("Extracted nothing", 0), "statements": [], "notices": [reason]}
    said = list(islice(_said_in(palace, talk, auto=auto), limits.MAX_STATEMENTS + 1))
    if len(said) > limits.MAX_STATEMENTS:
        raise CortexError("too_large", f"The talk has over {limits.MAX_STATEMENTS} statements. Send it in parts.")
    if not said:
        return {**operations.outcome("Found no convention, decision or finding", 0), "statements": []}
    with suppress(operations.DryRunError), palace.store.operation("extract") as operation:
        db, now = operation.db, palace.store.now()
        keeper = _Keeper(db, projects.wing_for(db, talk.wing, talk.folder, claim=True), talk.conversation, now)
        results = [keeper.take(one) for one in said]
        if keeper.added:
            keeper.notices += conventions.keep_to_limit(
                db, keeper.wing, palace.settings.project_memory.max_conventions, now
            )
        news = counted(sum(result["outcome"] != "known" for result in results), "statement")
        operation.summary = f"{'Would extract' if dry_run else 'Extracted'} {news} into the wing {keeper.wing}"
        if dry_run:
            raise operations.DryRunError
    if dry_run:
        for result in results:
            result["id"] = None if result["id"] in keeper.added else result["id"]
        return {**operation.result(), "statements": results}
    recall.make_searchable(palace, list(keeper.added.values()))
    return {**operation.result(len(keeper.added)), "statements": results, "notices": keeper.notices}


def _why_not(palace: Palace, talk: Talk, *, auto: bool) -> str | None:
    settings = palace.settings.project_memory
    if not settings.enabled or (auto and not settings.auto_extract):
        return f"project_memory.{'auto_extract' if settings.enabled else 'enabled'} is false in the config."
    if not auto:
        return None
    with palace.store.read() as db:
        wing = projects.wing_for(db, talk.wing, talk.folder, claim=False)
        return "The project is paused." if projects.is_wing_paused(db, wing, talk.folder) else None


def _said_in(palace: Palace, talk: Talk, *, auto: bool) -> Iterator[_Said]:
    now, texts = palace.store.now(), [_spoken(turn, auto=auto) for turn in talk.turns]
    if not any(turn["text"].strip() for turn in talk.turns):
        raise CortexError("invalid", "The text is empty. Give what was said.")
    times: Counter[tuple[str | None, ...]] = Counter()
    for number, (turn, text) in enumerate(zip(talk.turns, texts, strict=True)):
        is_answered = number + 1 < len(texts) and talk.turns[number + 1]["speaker"] == "user"
        accepted = turn["speaker"] == "user" or (is_answered and accepts(texts[number + 1], text))
        timestamp = min(now, parse_moment(turn.get("timestamp", "now"), now))
        place = turn.get("id") or talk.conversation
        for statement in statements(text):
            times[said := (place, turn["speaker"], statement.title)] += 1
            files = recall.files_named(palace, f"{statement.title} {statement.rationale or ''}", talk.folder)
            yield _Said(statement, turn["speaker"], accepted, timestamp, place and f"{place}#{times[said]}", files)


def _spoken(turn: wire.Turn, *, auto: bool) -> str:
    """A document that somebody hands in on purpose is not pasted just for looking like one."""
    text = clean(turn["text"])
    return authorship.own_words(text, by_layout=auto) if turn["speaker"] == "user" else text


class _Keeper:
    def __init__(self, db: sqlite3.Connection, wing: str, conversation: str | None, now: int) -> None:
        self._db, self._conversation, self._now = db, conversation, now
        self.wing = wing
        self.added: dict[str, int] = {}
        """The new memories' documents, by id."""
        self.notices: list[str] = []
        self._known: dict[str, Stored] = {}
        self._by_term: dict[str, set[str]] = defaultdict(set)
        for stored in conventions.in_force(db, wing, now, stale=True):
            self._know(stored)

    def _know(self, stored: Stored) -> None:
        self._known[stored.id] = stored
        for term in stance_of(stored.memory.name).subject:
            self._by_term[term].add(stored.id)

    def _related(self, said: _Said) -> list[Stored]:
        """Newest first."""
        ids = {its_id for term in stance_of(said.statement.title).subject for its_id in self._by_term[term]}
        related = (self._known[its_id] for its_id in ids if its_id in self._known)
        return sorted(related, key=lambda stored: -stored.head["document"])

    def take(self, said: _Said) -> wire.Statement:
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

    def _hear(self, said: _Said, what: str) -> bool:
        """False if this has been taken in before."""
        mark = text_hash("\0".join([what, self.wing, said.source or "", said.speaker, said.statement.title]))
        return said.source is None or bool(self._db.execute("INSERT OR IGNORE INTO heard VALUES (?)", [mark]).rowcount)

    def _reversed(self, said: _Said) -> list[tuple[Stored, bool]]:
        """What the agent says unaccepted can only reverse its own like."""
        earlier = (stored for stored in self._related(said) if stored.updated_at <= said.timestamp)
        known = [stored for stored in earlier if said.accepted or not stored.memory.accepted]
        return (
            list(conventions.reversed_by(said.statement.title, known))
            if said.statement.kind in conventions.REVERSIBLE
            else []
        )

    def _memory_of(self, said: _Said) -> Memory:
        statement = said.statement
        return Memory(
            title=statement.title,
            sections={RATIONALE: statement.rationale} if statement.rationale else {},
            accepted=said.accepted,
            speaker=said.speaker,
            conversation=self._conversation,
            passage=statement.passage,
        )

    def _add(self, said: _Said) -> Stored:
        statement, place = said.statement, new_place(self._db)
        # What takes a convention's place is one too, in whatever words it came.
        ousted = [old.memory for old, is_sure in self._reversed(said) if is_sure and old.head["kind"] == "convention"]
        kind = "convention" if ousted else statement.kind
        category = ousted[0].category if ousted else category_of(statement.title)
        memory = replace(self._memory_of(said), category=category if kind == "convention" else None)
        write_memory(self._db, place, memory, Label(kind, self.wing, said.timestamp), said.timestamp)
        named_files.save(self._db, place.document, said.files)
        self.added[place.id] = place.document
        return memories.load(self._db, place.document)

    def _reword(self, twin: Stored, said: _Said) -> None:
        """A reason may come only with the repeat. Words that the user never accepted give way to those they did."""
        if said.accepted and (not twin.memory.accepted or (said.statement.rationale and not twin.memory.rationale)):
            stored, new = memories.load(self._db, twin.head["document"]), self._memory_of(said)
            memory = replace(stored.memory, sections={**new.sections, **stored.memory.sections})
            if not twin.memory.accepted and twin.memory.speaker == "agent":
                memory = replace(new, mentions=memory.mentions, category=memory.category, content=memory.content)
            place = Place(stored.id, stored.head["document"])
            write_memory(self._db, place, memory, Label.of(stored.passages), stored.updated_at)

    def _supersede(self, new: Stored, said: _Said) -> list[str]:
        superseded = []
        for old, is_sure in self._reversed(said):
            if is_sure and old.id != new.id:
                superseded.append(self._link(new, old))
            elif not is_sure and not old.head["stale"]:
                self.notices.append(conventions.offer(new.id, old))
        # Old talk that is read late may have been reversed since.
        for later in self._related(said):
            is_later = later.updated_at > new.updated_at and later.head["kind"] in conventions.REVERSIBLE
            can_reverse = is_later and later.memory.accepted and new.id in self._known
            if can_reverse and any(is_sure for _, is_sure in conventions.reversed_by(later.memory.name, [new])):
                self._link(later, new)
        return superseded

    def _link(self, new: Stored, old: Stored) -> str:
        links.add(self._db, new.id, "supersedes", old.id, self._now)
        return self._known.pop(old.id).id


def _is_repeat(statement: Statement, stored: Stored) -> bool:
    is_same_sort = (statement.kind == "finding") == (stored.head["kind"] == "finding")
    return is_same_sort and repeats(stance_of(statement.title), stance_of(stored.memory.name))


def _result(said: _Said, stored: Stored | None) -> wire.Statement:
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
