"""What must go along with some drawers, since it was made of their text. Forget and purge both ask here."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from cortexd.common.paths import is_within
from cortexd.history import redaction
from cortexd.memories import derived
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.patterns import FixRow
from cortexd.store.purges import Redaction
from cortexd.store.rows import Fields
from cortexd.text.overlap import words_of

TABLES = ("memories", "patterns", "fixes")


@dataclass(frozen=True)
class Cascade:
    records: set[str]
    """The ids of memories and patterns."""
    fixes: set[tuple[str, str]]
    """The fixes to take out of patterns that stay, each with its pattern's id."""
    sentences: set[Redaction]
    withdrawn: derived.WithdrawnTurns


def find(
    db: sqlite3.Connection,
    going: Collection[Fields],
    source: str | None,
    states: Mapping[str, Collection[Fields]],
    wing_of: Callable[[str], str],
) -> Cascade:
    """The cascade of the drawers in `going`. `states` are the rows of `TABLES`, and `source` what was named."""
    withdrawn = derived.WithdrawnTurns.of(going)
    withdrawn.conversations = _whole_conversations(db, going, source) if source else set()
    gone = {drawer["part_of"] for drawer in going}
    titles = {memory["title"] for memory in states["memories"] if memory["drawer"] in gone and memory["speaker"]}
    automatic = [memory for memory in states["memories"] if derived.is_automatic(memory)]
    records = {memory["drawer"] for memory in automatic if withdrawn.gave(db, memory, wing_of(memory["drawer"]))}
    records |= _diaries_that_state(titles, automatic, {drawer["wing"] for drawer in going}, wing_of)
    titles |= {memory["title"] for memory in automatic if memory["drawer"] in records and memory["speaker"]}
    records |= _patterns(db, withdrawn, source, states, wing_of)
    alone = derived.fixes_only_in(db, withdrawn.conversations)
    learned = (fix for fix in states["fixes"] if fix["learned"] and fix["drawer"] not in records)
    fixes = {(fix["drawer"], fix["text"]) for fix in learned if (fix["drawer"], FixRow(fix["text"], "").mark) in alone}
    staying = [memory for memory in automatic if memory["drawer"] not in records | gone]
    spoken = (drawer["text"] for drawer in going if drawer["speaker"])
    return Cascade(records - gone, fixes, set(redaction.sentences_in(staying, spoken, titles)), withdrawn)


def _whole_conversations(db: sqlite3.Connection, going: Collection[Fields], source: str) -> set[str]:
    """The conversations that go whole. A transcript's file name names one, even if it was never mined."""
    named = {drawer["conversation"] for drawer in going} - {None}
    named |= {os.path.basename(source).removesuffix(".jsonl")} if source.endswith(".jsonl") else set()
    sql = f"SELECT conversation FROM drawers WHERE speaker = 'user' AND conversation {IN_LIST} AND id NOT {IN_LIST}"
    return named - set(column(db, sql, [as_list(named), as_list(drawer["id"] for drawer in going)]))


def _diaries_that_state(
    titles: Iterable[str], automatic: Iterable[Fields], wings: Collection[str], wing_of: Callable[[str], str]
) -> set[str]:
    stated = [words for title in titles if (words := words_of(title)).strip()]
    diaries = (memory for memory in automatic if not memory["speaker"] and wing_of(memory["drawer"]) in wings)
    texts = ((diary["drawer"], words_of(" ".join([diary["content"], *derived.quotes_in(diary)]))) for diary in diaries)
    return {item_id for item_id, text in texts if any(words in text for words in stated)}


def _patterns(
    db: sqlite3.Connection,
    withdrawn: derived.WithdrawnTurns,
    source: str | None,
    states: Mapping[str, Collection[Fields]],
    wing_of: Callable[[str], str],
) -> set[str]:
    """The patterns that go along. One that somebody has taught, or made a rule of, stays."""
    taught = {fix["drawer"] for fix in states["fixes"] if not fix["learned"]}
    taught |= {pattern["drawer"] for pattern in states["patterns"] if pattern["told"] or pattern["promoted_to"]}
    alone = derived.patterns_only_in(db, withdrawn.conversations)

    def goes(pattern: Fields) -> bool:
        item_id = pattern["drawer"]
        is_from_there = bool(source and is_within(pattern["transcript"] or "", source))
        return is_from_there or item_id in alone or withdrawn.gave_pattern(db, pattern["error"], wing_of(item_id))

    return {pattern["drawer"] for pattern in states["patterns"] if pattern["drawer"] not in taught and goes(pattern)}
