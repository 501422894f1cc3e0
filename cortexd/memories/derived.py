"""Finds the memories, diary entries, patterns and fixes that came from turns which were since withdrawn."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cortexd.common.lazy_regex import regex
from cortexd.store import drawer_writes, handoff_drafts, remarks
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.drawers import REMOVED
from cortexd.text.overlap import words_of
from cortexd.transcripts.passages import without_label

DIARY_OPENING = "Began with "
"""How the diary entries that cortexd writes begin."""
PIECES = " · "
"""What stands between the quotations in a section of such an entry."""

Fields = Mapping[str, Any] | sqlite3.Row

_DIARY_QUOTE = regex(r"“(.+?)”(?=\. | and “|\.$)")
_SENTENCE_END = regex(r"(?<=[.!?])\s+|(?<=[。！？])")
_IN_NO_OTHER = f"min(coalesce(conversation {IN_LIST}, 0))"
_MEMORIES = """SELECT memories.*, wing, kind FROM memories JOIN drawers ON id = drawer
               WHERE memories.speaker NOT NULL OR kind = 'diary'"""


def is_automatic(memory: Fields) -> bool:
    """Whether cortexd wrote this row of `memories` by itself."""
    return bool(memory["speaker"]) or str(memory["content"]).startswith(f"{DIARY_OPENING}“")


def quoted_prompts(entry: str) -> list[str]:
    return _DIARY_QUOTE.findall(entry)


def _is_its_own_words(memory: Fields) -> bool:
    return any(words_of(one) in words_of(memory["passage"]) for one in _SENTENCE_END.split(memory["title"]) if one)


def quotes_in(memory: Fields) -> list[str]:
    """What an automatic memory quotes from a turn. An excerpt's last word may be cut, and is left out."""
    if not memory["speaker"]:
        sections = json.loads(memory["sections"]).values()
        quotes = [*quoted_prompts(memory["content"]), *(piece for body in sections for piece in body.split(PIECES))]
    elif memory["speaker"] == "user" and memory["passage"] and not _is_its_own_words(memory):
        quotes = _SENTENCE_END.split(memory["passage"])  # the agent or the user has reworded it
    else:
        quotes = _SENTENCE_END.split(memory["title"])
    return [whole for quote in quotes if words_of(whole := re.sub(r"\w*…$", "", quote)).strip()]


@dataclass
class WithdrawnTurns:
    """Turns that no longer count: forgotten, rewound, or not the user's after all."""

    texts: dict[str, str] = field(default_factory=dict)
    """The turns' words, by voice."""
    places: set[str] = field(default_factory=set)
    """The turns' wings and conversations."""
    conversations: set[str] = field(default_factory=set)
    """The conversations that are withdrawn whole."""
    drawers: Collection[str] = ()
    """The ids of the passages that hold these turns, and so do not count as saying the same elsewhere."""
    standing: str = ""
    """Words that still count, and are in no passage yet."""

    @classmethod
    def of(cls, passages: Iterable[Fields]) -> "WithdrawnTurns":
        found, texts, ids = cls(), defaultdict(list), set()
        for row in passages:
            if row["speaker"]:
                texts[row["speaker"]].append(without_label(row["text"]))
                found.places |= {row["wing"], row["conversation"]} - {None}
                ids.add(row["id"])
        found.texts, found.drawers = {voice: words_of(" ".join(parts)) for voice, parts in texts.items()}, ids
        return found

    def holds(self, words: str, voice: str) -> bool:
        return words in self.texts.get(voice, "")

    def gave(self, db: sqlite3.Connection, memory: Fields, wing: str) -> bool:
        """Whether an automatic memory quotes something that only these turns say."""
        is_whole = memory["conversation"] in self.conversations
        voices = [memory["speaker"]] if memory["speaker"] else ["user", "agent", "script"]
        is_near = not self.places.isdisjoint([wing, memory["conversation"]])
        if is_whole and not memory["speaker"]:
            return True
        quotes = ((one, voice) for one in map(words_of, quotes_in(memory)) for voice in voices)
        taken = [(one, voice) for one, voice in quotes if is_whole or (is_near and self.holds(one, voice))]
        return not all(self._is_said_elsewhere(db, words, voice, wing) for words, voice in taken)

    def drop_working_state(self, db: sqlite3.Connection) -> None:
        """Deletes the working state that quotes these turns, so that no later rule or handoff brings them back."""
        for conversation in self.places | self.conversations:
            handoff_drafts.delete(db, conversation)
        near = remarks.of_places(db, self.places | self.conversations)
        ours = (one for one in near if one.text and one.conversation in self.places)
        remarks.delete(db, (one for one in ours if self.holds(words_of(one.text), "user")))
        remarks.delete(db, (one for one in near if one.conversation in self.conversations))

    def gave_pattern(self, db: sqlite3.Connection, error: str, wing: str) -> bool:
        """Whether a pattern quotes a correction or a failure that only these turns hold."""
        words = words_of(error)
        voices = (voice for voice in ("user", "tool") if wing in self.places and self.holds(words, voice))
        return any(not self._is_said_elsewhere(db, words, voice, wing) for voice in voices)

    def _is_said_elsewhere(self, db: sqlite3.Connection, words: str, voice: str, wing: str) -> bool:
        longest = max((word for word in words.split() if word.isascii()), key=len, default="")
        sql = f"""SELECT id, conversation, text FROM drawers
                  WHERE wing = ? AND speaker = ? AND stale != {REMOVED} AND instr(lower(text), ?)"""
        return words in self.standing or any(
            item_id not in self.drawers and conversation not in self.conversations and words in words_of(text)
            for item_id, conversation, text in db.execute(sql, [wing, voice, longest])
        )


def automatic_memories(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return list(filter(is_automatic, db.execute(_MEMORIES)))


def memories_from(db: sqlite3.Connection, withdrawn: WithdrawnTurns) -> list[sqlite3.Row]:
    return [row for row in automatic_memories(db) if withdrawn.gave(db, row, row["wing"])] if withdrawn.texts else []


def patterns_only_in(db: sqlite3.Connection, conversations: Collection[str]) -> set[str]:
    """The ids of the patterns that came up in these conversations and in no other."""
    sql = f"SELECT pattern FROM occurrences WHERE pattern NOT NULL GROUP BY 1 HAVING {_IN_NO_OTHER}"
    return set(column(db, sql, [as_list(conversations)])) if conversations else set()


def fixes_only_in(db: sqlite3.Connection, conversations: Collection[str]) -> set[tuple[str, str]]:
    """The fixes that helped in these conversations and in no other, each as its pattern's id and its mark."""
    sql = f"SELECT pattern, helped FROM occurrences WHERE helped NOT NULL GROUP BY 1, 2 HAVING {_IN_NO_OTHER}"
    return {*map(tuple, db.execute(sql, [as_list(conversations)]))} if conversations else set()


def retract(db: sqlite3.Connection, memories: Sequence[sqlite3.Row], *, restores: bool = True) -> set[str]:
    """Marks memories stale unless they are pinned. With `restores`, what they superseded is in force again."""
    ids = drawer_writes.retract_documents(db, (row["document"] for row in memories))
    if restores:
        db.execute(f"DELETE FROM links WHERE type = 'supersedes' AND from_id {IN_LIST}", [as_list(ids)])
    return set(ids)


def take_back(db: sqlite3.Connection, rewound: WithdrawnTurns) -> None:
    if rewound.texts:
        retract(db, memories_from(db, rewound))
        rewound.drop_working_state(db)
