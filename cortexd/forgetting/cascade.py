"""What must go along with some drawers, since it was made of their text. Forget and purge both ask here."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from cortexd.common.paths import is_within
from cortexd.history import redaction
from cortexd.memories import derived
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.patterns import Fix
from cortexd.store.purges import Cut
from cortexd.store.rows import Fields
from cortexd.text.overlap import words_of

TABLES = ("memories", "patterns", "fixes")


@dataclass(frozen=True)
class Traces:
    records: set[str]
    """The ids of memories and patterns."""
    fixes: set[tuple[str, str]]
    """Of patterns that stay, each with the pattern's id."""
    sentences: set[Cut]


def find(
    db: sqlite3.Connection,
    going: Collection[Fields],
    source: str | None,
    states: Mapping[str, Collection[Fields]],
    wing_of: Callable[[str], str],
) -> Traces:
    """`going` are drawers, and `states` the rows of `TABLES` to look through. `source` is what was named, if any."""
    talk = derived.Disowned.of(going)
    talk.conversations = _whole_conversations(db, going, source) if source else set()
    gone = {drawer["part_of"] for drawer in going}
    titles = {memory["title"] for memory in states["memories"] if memory["drawer"] in gone and memory["speaker"]}
    automatic = [memory for memory in states["memories"] if derived.is_automatic(memory)]
    records = {memory["drawer"] for memory in automatic if talk.gave(db, memory, wing_of(memory["drawer"]))}
    records |= _diaries_that_state(titles, automatic, {drawer["wing"] for drawer in going}, wing_of)
    titles |= {memory["title"] for memory in automatic if memory["drawer"] in records and memory["speaker"]}
    records |= _patterns(db, talk, source, states, wing_of)
    alone = derived.fixes_only_in(db, talk.conversations)
    learned = (fix for fix in states["fixes"] if fix["learned"] and fix["drawer"] not in records)
    fixes = {(fix["drawer"], fix["text"]) for fix in learned if (fix["drawer"], Fix(fix["text"], "").mark) in alone}
    staying = [memory for memory in automatic if memory["drawer"] not in records | gone]
    spoken = (drawer["text"] for drawer in going if drawer["speaker"])
    return Traces(records - gone, fixes, set(redaction.sentences_in(staying, spoken, titles)))


def _whole_conversations(db: sqlite3.Connection, going: Collection[Fields], source: str) -> set[str]:
    """A transcript is named after its conversation, which hooks may have heard though nothing was mined."""
    named = {drawer["conversation"] for drawer in going} - {None}
    named |= {os.path.basename(source).removesuffix(".jsonl")} if source.endswith(".jsonl") else set()
    sql = f"SELECT conversation FROM drawers WHERE speaker = 'user' AND conversation {IN_LIST} AND id NOT {IN_LIST}"
    return named - set(column(db, sql, [as_list(named), as_list(drawer["id"] for drawer in going)]))


def _diaries_that_state(
    titles: Iterable[str], automatic: Iterable[Fields], wings: Collection[str], wing_of: Callable[[str], str]
) -> set[str]:
    stated = [words for title in titles if (words := words_of(title)).strip()]
    diaries = (memory for memory in automatic if not memory["speaker"] and wing_of(memory["drawer"]) in wings)
    return {diary["drawer"] for diary in diaries if any(words in words_of(diary["content"]) for words in stated)}


def _patterns(
    db: sqlite3.Connection,
    talk: derived.Disowned,
    source: str | None,
    states: Mapping[str, Collection[Fields]],
    wing_of: Callable[[str], str],
) -> set[str]:
    """One that somebody has taught, or made a rule of, stands by itself."""
    taught = {fix["drawer"] for fix in states["fixes"] if not fix["learned"]}
    taught |= {pattern["drawer"] for pattern in states["patterns"] if pattern["told"] or pattern["promoted_to"]}
    alone = derived.patterns_only_in(db, talk.conversations)

    def goes(pattern: Fields) -> bool:
        its_id = pattern["drawer"]
        is_from_there = bool(source and is_within(pattern["transcript"] or "", source))
        return is_from_there or its_id in alone or talk.gave_pattern(db, pattern["error"], wing_of(its_id))

    return {pattern["drawer"] for pattern in states["patterns"] if pattern["drawer"] not in taught and goes(pattern)}
