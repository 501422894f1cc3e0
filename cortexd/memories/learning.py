"""Learns from what the user types, unasked. Hooks, mining and the upgrade all bring their turns here.

| A turn that                                  | Becomes                                       |
|----------------------------------------------|-----------------------------------------------|
| plainly states a rule or a decision          | that, and is told to the next conversation    |
| may well last, by its cues and its position  | a candidate: searchable, and not in briefings |
| gives an order that other conversations gave | a rule                                        |
| takes something back                         | the end of that                               |

A turn may come twice, live and from the transcript, and again in each fork. It counts once.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.phrases import excerpt
from cortexd.memories import conventions, habits, retraction
from cortexd.memories.extraction import flagging, orders
from cortexd.memories.extraction.changes_of_mind import is_a_retraction, retractions
from cortexd.memories.extraction.permissions import is_permission
from cortexd.memories.extraction.statements import ParsedStatement, statements
from cortexd.memories.extraction.turns import accepts
from cortexd.memories.records import DrawerFields, RecordLocation, write_memory
from cortexd.memories.statement_writer import SpokenStatement, StatementWriter
from cortexd.mining import named_files
from cortexd.mining.tombstones import covers_statement
from cortexd.palace import Palace
from cortexd.store import links, memories, remarks
from cortexd.store.remarks import Remark
from cortexd.text.passages import text_hash
from cortexd.text.sentences import Sentence, sentences
from cortexd.text.terms import share_of, size_of, terms_of
from cortexd.transcripts.turns import TranscriptTurn

_ACT_CHARS = 100
_FRESH_SECONDS = 3600
_MIN_CANDIDATE_WORDS = 2
_STATED_ALREADY = 0.66


class TurnLearner:
    """Learns from the turns of one wing, in their order. With `is_old`, what was once forgotten stays out."""

    def __init__(
        self, palace: Palace, db: sqlite3.Connection, wing: str, source: int | None = None, *, is_old: bool = False
    ) -> None:
        self._palace, self._db, self._source, self._is_old = palace, db, source, is_old
        self._now = palace.store.now()
        self.writer = StatementWriter(db, wing, self._now, source)
        self.changes = 0

    def learn(self, turns: Iterable[TranscriptTurn]) -> None:
        answer, act = "", ""
        for turn in turns:
            if turn.step and turn.step.action:
                action = turn.step.action
                act = excerpt(action.command or (action.file and f"an edit of {action.file}"), _ACT_CHARS) or act
            elif turn.voice == "agent" and turn.text:
                answer = turn.text
            elif turn.voice == "user" and turn.text and not turn.is_headless:
                self._typed(turn._replace(text=clean(turn.text).strip()), answer, act)
                answer = act = ""
        if self.writer.added:
            maximum = self._palace.settings.project_memory.max_conventions
            conventions.keep_to_limit(self._db, self.writer.wing, maximum, self._now)

    def _typed(self, turn: TranscriptTurn, answer: str, act: str) -> None:
        conversation, time = turn.conversation or "", min(self._now, turn.said_at or turn.around or self._now)
        where = (self.writer.wing, conversation, turn.lineage or conversation, time, turn.branch)
        remark = Remark(text_hash(turn.text)[:16], *where, turn.occasion == "opening", source=self._source)
        if answer and accepts(turn.text, answer := clean(answer).strip()):
            proposed = (one for one in statements(answer, by_the_user=False) if one.kind != "finding")
            for statement in islice(proposed, limits.MAX_STATEMENTS):
                self._take(replace(self._spoken(statement, turn._replace(text=answer), remark), speaker="agent"))
        remarks.note_lineage(self._db, remark)
        if remarks.has_turn(self._db, remark) or turn.occasion == "choice":
            return
        for taken_back in retractions(turn.text):
            self.changes += retraction.end(self._db, taken_back, remark)
        remarks.add(self._db, remark)
        remark = remark._replace(act=act)
        plain = list(islice(statements(turn.text), limits.MAX_STATEMENTS))
        for statement in plain:
            self._keep(statement, turn, remark)
        stated = " ".join(statement.title for statement in plain)
        said = [one for one in sentences(turn.text) if not (is_permission(one.text) or is_a_retraction(one))]
        has_earned = False
        for order in orders.orders_in(said):
            if share_of(order.terms, terms_of(stated)) < _STATED_ALREADY:
                has_earned |= self._count(order, turn, remark) and share_of(terms_of(turn.text), order.terms) > 0.5
        if not (plain or has_earned) and flagging.chance(said, turn.occasion) >= flagging.FLAGGED:
            self._keep_as_a_candidate(flagging.carrying(said), turn, remark)

    def _spoken(self, statement: ParsedStatement, turn: TranscriptTurn, remark: Remark) -> SpokenStatement:
        ids = [f"{text_hash(ascii((whose, turn.text)))}#1" for whose in (remark.lineage, remark.conversation)]
        is_earned = statement.kind != "memory"
        finder = named_files.NamedFileFinder(turn.folder, self._palace.paths.data)
        # A file's state today says nothing of an old turn, and a rule about a file outlives its edits.
        is_dated = statement.kind in ("decision", "finding") and self._now - remark.said_at < _FRESH_SECONDS
        files = finder.in_text(self._db, f"{statement.title} {statement.rationale or ''}") if is_dated else []
        return SpokenStatement(
            statement, "user", is_earned, remark.said_at, turn.conversation, ids, files, [remark.saying]
        )

    def _take(self, said: SpokenStatement) -> str | None:
        if self._is_old and covers_statement(self._db, self.writer.wing, [said.statement.title]):
            return None
        result = self.writer.take(said)
        self.changes += result["outcome"] != "known"
        return result["id"]

    def _keep(self, statement: ParsedStatement, turn: TranscriptTurn, remark: Remark) -> None:
        if item_id := self._take(self._spoken(statement, turn, remark)):
            terms = terms_of(statement.title) if statement.kind == "convention" else ()
            remarks.add(self._db, remark._replace(memory=item_id, text=statement.title), terms)

    def _keep_as_a_candidate(self, said: Sequence[Sentence], turn: TranscriptTurn, remark: Remark) -> None:
        title = " ".join(sentence.text for sentence in said)
        if size_of(terms_of(title)) >= _MIN_CANDIDATE_WORDS:
            self._keep(ParsedStatement("memory", title, None, said[0].passage), turn, remark)

    def _count(self, order: orders.Order, turn: TranscriptTurn, remark: Remark) -> bool:
        """Notes an order, and returns whether a memory now stands for it."""
        near = remarks.sharing_terms(self._db, remark.wing, order.terms)
        same = [one for one in near if orders.are_the_same(order, orders.order_of(one.text))]
        remark = remark._replace(text=order.text, is_go_ahead=order.is_go_ahead, along_with=order.along_with)
        for item_id in dict.fromkeys(one.memory for one in reversed(same) if one.memory):
            stored = memories.find(self._db, item_id)
            if stored is None:  # it was forgotten, or undone
                return True
            if self._has_ended(stored):
                same = [one for one in same if one.memory != item_id and one.said_at > stored.updated_at]
            elif habits.repeats(order.terms, terms_of(stored.memory.title)):
                if not (self._source and conventions.has_counted(stored, [remark.saying])):
                    conventions.strengthen(self._db, stored, remark.said_at, accepted=stored.memory.accepted)
                conventions.add_evidence(self._db, stored, [remark.saying])
                remarks.add(self._db, remark._replace(memory=item_id), order.terms)
                self._follow_the_occasion(item_id)
                self.changes += 1
                return True
        remark = remark._replace(key=remarks.add(self._db, remark, order.terms))
        return self._earn([*(one for one in same if not one.memory), remark], turn)

    def _follow_the_occasion(self, item_id: str) -> None:
        """Keeps the step with which a rule goes true to all its sayings, while the words are cortexd's choice."""
        stored, sayings = memories.find(self._db, item_id), remarks.of_memory(self._db, item_id)
        if stored and stored.memory.passage == stored.memory.title and not stored.memory.confirmed:
            others = {label: body for label, body in stored.memory.sections.items() if label != habits.WHEN}
            memory = replace(stored.memory, sections=others | habits.occasion_of(sayings))
            place = RecordLocation(item_id, stored.head["document"])
            if memory != stored.memory and len(sayings) >= len(stored.memory.evidence):
                write_memory(self._db, place, memory, DrawerFields.of(stored.passages), stored.updated_at)

    def _has_ended(self, stored: memories.StoredMemory) -> bool:
        return conventions.was_removed(stored) or bool(links.successors(self._db, [stored.id], self._now))

    def _earn(self, sayings: list[Remark], turn: TranscriptTurn) -> bool:
        """Makes a rule of an order that enough conversations gave. A go-ahead only waits in review."""
        if not (rule := habits.as_a_rule(sayings)):
            return False
        best, sayings = rule
        is_go_ahead = any(one.is_go_ahead for one in sayings)
        statement = ParsedStatement("memory" if is_go_ahead else "convention", best.text, None, best.text)
        said = replace(
            self._spoken(statement, turn, max(sayings, key=lambda one: one.said_at)),
            conversation=best.conversation,
            evidence=[one.saying for one in sayings],
            sections=list(habits.occasion_of(sayings).items()),
        )
        if item_id := self._take(said):
            remarks.link(self._db, sayings, item_id)
        return bool(item_id)
