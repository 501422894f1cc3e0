"""Stops telling what was learned wrongly: from text that was not the user's, from a permission, or in another project.

Nothing is deleted. A memory is marked stale, so `cortex memory update ID --no-stale` brings it back.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from cortexd.evolution import fix_scope, pattern_writer
from cortexd.formats import files
from cortexd.memories import derived
from cortexd.memories.extraction.permissions import is_permission, may_be_told_again
from cortexd.store import drawer_writes, patterns
from cortexd.store.database import column
from cortexd.text.outline import SkipFileError
from cortexd.text.overlap import mostly_in, words_of
from cortexd.transcripts import agent_logs, authorship
from cortexd.transcripts.passages import LABELS, without_label
from cortexd.transcripts.turns import TranscriptTurn
from cortexd.wire import Voice

_TURNS = """SELECT drawers.key, id, document, first_line, wing, speaker, conversation, text, path
            FROM drawers JOIN documents ON documents.key = document
            WHERE speaker = 'user' ORDER BY document, position"""


@dataclass
class Unlearned:
    memories: set[str] = field(default_factory=set)
    fixes: set[str] = field(default_factory=set)
    """The ids of the patterns whose fixes are no longer offered."""


def unlearn(
    db: sqlite3.Connection, documents: Collection[int] | None = None, *, reads_files: bool = False
) -> Unlearned:
    """Retracts what was learned wrongly in these documents, or in all. Safe to repeat."""

    def is_meant(document: int) -> bool:
        return documents is None or document in documents

    withdrawn, standing = list[sqlite3.Row](), list[str]()
    turns = (row for row in db.execute(_TURNS).fetchall() if is_meant(row["document"]))
    for _, rows in groupby(turns, key=lambda row: row["document"]):
        withdrawn += _relabel(db, list(rows), standing, reads_files=reads_files)
    taken_back = derived.WithdrawnTurns.of(withdrawn)
    taken_back.standing = words_of(" ".join(standing))
    automatic = [memory for memory in derived.automatic_memories(db) if is_meant(memory["document"])]
    wrong = [memory for memory in automatic if _is_wrong(memory) or taken_back.gave(db, memory, memory["wing"])]
    result = Unlearned(derived.retract(db, wrong))
    _move_to_their_projects(db, automatic)
    wings = _wings_by_conversation(db)
    for stored in filter(lambda stored: is_meant(stored.document), patterns.every(db)):
        _mark_strays(db, stored, wings)
        if stored.is_correction and not stored.pattern.promoted_to:
            if is_permission(stored.pattern.error) or taken_back.gave_pattern(db, stored.pattern.error, stored.wing):
                pattern_writer.save(db, stored, dismissed=True)
        elif not all(fix_scope.is_offered_in_own_project(fix) for _, fix in patterns.fixes(db, stored.id)):
            result.fixes.add(pattern_writer.save(db, stored).id)
    return result


def _relabel(
    db: sqlite3.Connection, rows: list[sqlite3.Row], standing: list[str], *, reads_files: bool
) -> Iterator[sqlite3.Row]:
    """Yields the passages of one file that are not wholly the user's, and adds their own words to `standing`."""
    prompts = _prompts_in(rows[0]["path"]) if reads_files and rows[0]["path"] else []
    scripted = {turn.line for turn in prompts if turn.is_headless or (turn.voice == "script" and not turn.is_part)}
    rewound = [range(turn.rewinds_to, turn.line) for turn in prompts if turn.rewinds_to]
    for line, its_rows in groupby(rows, key=lambda row: row["first_line"]):
        passages = list(its_rows)
        text = "\n\n".join(without_label(row["text"]) for row in passages)
        parts = [authorship.Part("script", text)] if line in scripted else authorship.parts_of("user", text)
        own = " ".join(part.text for part in parts if part.voice == "user")
        if any(line in lines for lines in rewound):
            yield from passages
        elif others := [part for part in parts if part.voice != "user"]:
            standing.append(own)
            yield from passages
            for row in passages:
                _give_to(db, row, others, own)
    for lines in rewound:
        drawer_writes.retract_lines(db, rows[0]["document"], lines.start, lines.stop)


def _prompts_in(path: str) -> list[TranscriptTurn]:
    with suppress(OSError, SkipFileError), files.opened(path) as file:
        return list(agent_logs.prompts_in(file))
    return []


def _give_to(db: sqlite3.Connection, row: sqlite3.Row, others: list[authorship.Part], own: str) -> None:
    if words_of(body := without_label(row["text"])) not in words_of(own):
        voice: Voice = next((part.voice for part in others if mostly_in(body, part.text)), others[0].voice)
        drawer_writes.update(db, row, {"speaker": voice, "text": LABELS[voice] + body})


def _is_wrong(memory: sqlite3.Row) -> bool:
    """Whether a memory's own words show it to be a paste or a permission, where no stored turn tells."""
    if not memory["speaker"]:
        return any(
            quote.startswith("<")
            or not may_be_told_again(quote)
            or words_of(authorship.own_words(quote)) != words_of(quote)
            for quote in derived.quotes_in(memory)
        )
    title, passage = words_of(memory["title"]), memory["passage"] or ""
    is_pasted = title in words_of(passage) and title not in words_of(authorship.own_words(passage, by_layout=False))
    return is_permission(memory["title"]) or (memory["speaker"] == "user" and is_pasted)


def _move_to_their_projects(db: sqlite3.Connection, memories: list[sqlite3.Row]) -> None:
    """Moves each extracted memory to the wing of its turn. Old releases used the folder at the turn's end."""
    sql = """SELECT conversation, drawers.wing, text FROM drawers JOIN documents ON documents.key = document
             JOIN sources ON sources.key = source
             WHERE speaker = 'user' AND sources.wing IS NULL AND sources.layer = 'recall'"""
    said = defaultdict(list)
    for conversation, wing, text in db.execute(sql):
        said[conversation].append((wing, text))
    for memory in filter(lambda memory: memory["speaker"] == "user" and memory["mentions"] == 1, memories):
        wings = {wing for wing, text in said[memory["conversation"]] if words_of(memory["title"]) in words_of(text)}
        if len(wings) == 1:
            drawer_writes.move_to_wing(db, memory["document"], wings.pop())


def _wings_by_conversation(db: sqlite3.Connection) -> dict[str, set[str]]:
    found = defaultdict(set)
    for conversation, wing in db.execute("SELECT DISTINCT conversation, wing FROM drawers WHERE speaker = 'tool'"):
        found[conversation].add(wing)
    return found


def _mark_strays(db: sqlite3.Connection, stored: patterns.StoredPattern, wings: dict[str, set[str]]) -> None:
    """Marks the fixes that old releases filed under another project's pattern. In doubt, a fix is marked."""
    sql = "SELECT conversation FROM occurrences WHERE pattern = ? AND {} ORDER BY key LIMIT 1"
    for number, (_, fix) in enumerate(patterns.fixes(db, stored.id)):
        taught_in = column(db, sql.format("helped = ?"), [stored.id, fix.mark])
        if not (fix.learned and taught_in):
            continue
        if known := wings.get(taught_in[0]):
            is_own_project = stored.wing in known
        else:
            is_first = not (number or stored.pattern.told)
            is_own_project = is_first or taught_in == column(db, sql.format("1"), [stored.id])
        if not is_own_project:
            sql_update = "UPDATE fixes SET author = 'elsewhere' WHERE document = ? AND text = ? AND learned"
            db.execute(sql_update, [stored.document, fix.text])
