"""The handoff: a diary entry on what a conversation set out to do in a project, how it ended, and what it left.

It is kept current after each turn, since many conversations never report their end. Like mining, that is no operation.
"""

import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cortexd.common.cleaning import clean
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import is_within
from cortexd.common.phrases import excerpt, first_few
from cortexd.common.plans import plan_title
from cortexd.context import work_reports
from cortexd.memories import conventions, derived
from cortexd.memories.extraction.changes_of_mind import retractions
from cortexd.memories.extraction.permissions import may_be_told_again
from cortexd.memories.extraction.statements import statements
from cortexd.memories.records import DrawerFields, RecordLocation, new_location, write_memory
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import forgotten, handoff_drafts, memories, purges, wings
from cortexd.store.documents import ID_CHARS
from cortexd.text import go_aheads, requests
from cortexd.text.passages import text_hash
from cortexd.text.sentences import sentences
from cortexd.transcripts.turns import TranscriptTurn

_GOAL_CHARS = 160
_LATER_CHARS = 100
_FILES_NAMED = 8
_MAX_PUT_OFF = 4
_FULL_REPORT_CHARS = 100
_EDITED = regex(r"”\. Edited (.+?)(?: and more)?\.$")
_SECTIONS = {"outcome": "Outcome", "left": "Left", "put_off": "Put off"}


@dataclass
class Handoff:
    goal: str = ""
    latest: str = ""
    """The last thing that was asked for, if that is not the goal."""
    edited: list[str] = field(default_factory=list)
    outcome: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    put_off: list[str] = field(default_factory=list)
    """What the user left for another day."""

    @classmethod
    def of(cls, memory: memories.MemoryRow) -> "Handoff":
        goal, *later = derived.quoted_prompts(memory.content) or [memory.content]
        edited = found[1].split(", ") if (found := _EDITED.search(memory.content)) else []
        lists = {name: memory.sections[label] for name, label in _SECTIONS.items() if label in memory.sections}
        return cls(
            goal, "".join(later[-1:]), edited, **{name: body.split(derived.PIECES) for name, body in lists.items()}
        )

    @property
    def content(self) -> str:
        parts = [f"{derived.DIARY_OPENING}“{self.goal}”", *[f"Then “{self.latest}”"] * bool(self.latest)]
        return ". ".join([*parts, *[f"Edited {first_few(self.edited, _FILES_NAMED)}"] * bool(self.edited)]) + "."

    @property
    def sections(self) -> dict[str, str]:
        return {label: derived.PIECES.join(body) for name, label in _SECTIONS.items() if (body := getattr(self, name))}

    def hear_all(self, turns: Sequence[TranscriptTurn]) -> None:
        for turn, following in zip(turns, [*turns[1:], None], strict=False):
            is_under_way = turn.voice == "agent" and following and following.voice in ("agent", "tool")
            is_a_plan = turn.voice == "script" and plan_title(turn.text)
            if turn.text and (is_a_plan or turn.voice in ("user", "agent")) and not is_under_way:
                self._hear(turn)
        self.edited = list(dict.fromkeys([*self.edited, *_edited_in(turns)]))

    def _hear(self, turn: TranscriptTurn) -> None:
        text = clean(turn.text).strip()
        if turn.voice == "agent":
            self._hear_an_answer(text, wraps_up=turn.wraps_up)
            return
        put_off = work_reports.put_off_in(text) if turn.voice == "user" else []
        self.put_off = list(dict.fromkeys([*self.put_off, *put_off]))[-_MAX_PUT_OFF:]
        topic = _topic_of(text, turn)
        if any(retractions(text)):
            self.outcome, self.left = [], []
        if topic and (not self.goal or (states_a_rule(self.goal) and not states_a_rule(topic))):
            self.goal = excerpt(topic, _GOAL_CHARS)
        elif topic and not (
            put_off or states_a_rule(topic) or _only_asks(topic) or topic.startswith(self.goal.removesuffix("…"))
        ):
            self.latest = excerpt(topic, _LATER_CHARS)

    def _hear_an_answer(self, text: str, *, wraps_up: bool) -> None:
        report = work_reports.report_in(text)
        if report and (wraps_up or not report.outcome):
            self.left = report.left or self.left
        elif report:
            old, new = (len("".join(pieces)) for pieces in (self.outcome, report.outcome))
            if report.left or new >= _FULL_REPORT_CHARS or old < _FULL_REPORT_CHARS:
                self.outcome, self.left = report


def states_a_rule(prompt: str) -> bool:
    return any(statement.kind != "finding" for statement in statements(prompt))


def _only_asks(prompt: str) -> bool:
    return prompt.endswith(("?", "？")) and not requests.is_a_request(prompt)


def _topic_of(text: str, turn: TranscriptTurn) -> str:
    """What a prompt asks for, without the rules in it if it has more."""
    if turn.voice == "script":
        text = plan_title(text)
    elif turn.occasion in ("answer", "choice") or any(retractions(text)):
        return ""
    elif rules := [statement.title for statement in statements(text)]:
        text = " ".join(one.text for one in sentences(text) if not any(rule in one.text for rule in rules)) or text
    is_new_work = not (go_aheads.is_only_a_go_ahead(text) or go_aheads.only_goes_on(text))
    is_a_topic = is_new_work and len(requests.significant_words(go_aheads.without_lead_in(text))) > 1
    return " ".join(re.sub("[“”]", '"', text).split()) if is_a_topic and may_be_told_again(text) else ""


def id_of(conversation: str, wing: str) -> str:
    return text_hash(ascii(("handoff", conversation, wing)))[:ID_CHARS]


@dataclass(frozen=True)
class HandoffWriter:
    palace: Palace
    db: sqlite3.Connection
    wing: str
    conversation: str
    source: int | None = None

    def update(self, turns: Sequence[TranscriptTurn], *, has_ended: bool = False, anew: bool = False) -> None:
        """Takes in further turns, or with `anew` all of them. Until there is something to report, it is a draft."""
        ids = [id_of(self.conversation, name) for name in wings.names_of(self.db, self.wing)]
        stored = next(filter(None, (memories.find(self.db, one) for one in ids)), None)
        item_id, now = stored.id if stored else ids[0], self.palace.store.now()
        drafts = handoff_drafts.load(self.db, self.conversation)
        handoff, since = Handoff(), 0
        if stored and not (anew or conventions.was_removed(stored)):
            handoff, since = Handoff.of(stored.memory), stored.head["timestamp"]
        elif self.wing in drafts and not anew:
            handoff, since = Handoff(**drafts[self.wing]["handoff"]), drafts[self.wing]["time"]
        new = [turn for turn in turns if not turn.is_headless and (turn.said_at or turn.around or now) >= since]
        handoff.hear_all(new)
        if not handoff.goal or (not stored and self._was_forgotten(ids)):
            return
        time = min(now, max((turn.said_at or turn.around or now for turn in new), default=since))
        drafts.pop(self.wing, None)
        if stored or has_ended or handoff.sections:
            self._write(item_id, stored, handoff, time)
        else:
            drafts[self.wing] = {"handoff": vars(handoff), "time": time}
        handoff_drafts.save(self.db, self.conversation, drafts, now)

    def _write(self, item_id: str, stored: memories.StoredMemory | None, handoff: Handoff, time: int) -> None:
        memory = memories.MemoryRow(content=handoff.content, sections=handoff.sections, conversation=self.conversation)
        place = RecordLocation(item_id, stored.head["document"]) if stored else new_location(self.db, item_id)
        label = replace(DrawerFields.of(stored.passages), stale=0) if stored else DrawerFields("diary", self.wing, time)
        write_memory(self.db, place, memory, replace(label, timestamp=time), time)
        if not stored:
            self.db.execute("UPDATE documents SET source = ? WHERE key = ?", [self.source, place.document])

    def _was_forgotten(self, ids: list[str]) -> bool:
        purged = purges.load(self.palace.paths.purged).drawers
        return bool(forgotten.among(self.db, ids)) or any(one.id in ids for one in purged)


def _edited_in(turns: Sequence[TranscriptTurn]) -> list[str]:
    refused = {turn.step.id for turn in turns if turn.step and turn.step.outcome in ("failed", "refused")}
    edits = ((turn.step, turn.folder or "/") for turn in turns if turn.step and turn.step.id not in refused)
    paths = dict.fromkeys((step.action.file, folder) for step, folder in edits if step.action and step.action.file)
    return [path.removeprefix(f"{folder}/") for path, folder in paths if _is_in(path, folder)]


def _is_in(path: str, folder: str) -> bool:
    path = os.path.normpath(os.path.join(folder, path))
    return is_within(path, folder) or projects.project_of(os.path.dirname(path)) == projects.project_of(folder)
