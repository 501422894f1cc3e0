"""A project's conventions, decisions and findings: which are in force, and how they strengthen or give way."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from cortexd import wire
from cortexd.common.cleaning import clean
from cortexd.common.limits import MAX_EVIDENCE
from cortexd.common.phrases import first_few
from cortexd.formats.files import read_small_text
from cortexd.memories.extraction.changes_of_mind import replaces
from cortexd.memories.extraction.stances import reverses, stance_of
from cortexd.store import drawer_writes, links, memories
from cortexd.store.drawers import DECAYED, REMOVED
from cortexd.text import rule_block

REVERSIBLE: Final[tuple[wire.MemoryKind, ...]] = ("convention", "decision")
KINDS: Final[tuple[wire.MemoryKind, ...]] = (*REVERSIBLE, "finding")

_IMPORTANCE_PER_REPEAT = 0.05


def in_force(
    db: sqlite3.Connection, wing: str, now: int, kinds: Sequence[wire.MemoryKind] = KINDS, *, stale: bool = False
) -> list[memories.StoredMemory]:
    """The memories that nothing supersedes, newest first within each kind."""
    found = [stored for kind in kinds for stored in memories.of_kind(db, wing, kind, stale=stale)]
    superseded = links.successors(db, (stored.id for stored in found), now)
    return [stored for stored in found if stored.id not in superseded]


def strengthen(db: sqlite3.Connection, stored: memories.StoredMemory, said_at: int, *, accepted: bool) -> None:
    document = stored.head["document"]
    db.execute("UPDATE memories SET mentions = mentions + 1 WHERE document = ?", [document])
    if accepted:  # or an agent could keep its own idea alive
        sql = "UPDATE memories SET accepted = 1, updated_at = max(updated_at, ?) WHERE document = ?"
        db.execute(sql, [said_at, document])
        drawer_writes.strengthen(db, document, _IMPORTANCE_PER_REPEAT, said_at)


def has_counted(stored: memories.StoredMemory, sayings: Iterable[memories.Saying]) -> bool:
    """Whether a memory knows of these sayings, as it does when another machine has read the same transcript."""
    known = {old["conversation"]: old["timestamp"] for old in stored.memory.evidence}
    return any(known.get(new["conversation"], -1) >= new["timestamp"] for new in sayings)


def add_evidence(db: sqlite3.Connection, stored: memories.StoredMemory, sayings: Iterable[memories.Saying]) -> None:
    """Notes that the user said a memory in these conversations."""
    evidence = list(stored.memory.evidence)
    for new in sayings:
        same = [
            old for old in evidence if old["conversation"] == new["conversation"] or old["lineage"] == new["lineage"]
        ]
        evidence = [old for old in evidence if old not in same] + [max([new, *same], key=_time_of)]
    kept = json.dumps(sorted(evidence, key=_time_of)[-MAX_EVIDENCE:])
    db.execute("UPDATE memories SET evidence = ?1 WHERE evidence != ?1 AND drawer = ?2", [kept, stored.id])


def _time_of(saying: memories.Saying) -> int:
    return saying["timestamp"]


def rule_in_its_file(rule: str, path: str | None) -> str | None:
    """The words of a promoted rule, as its instruction file has them now."""
    line = rule_block.rules_in(read_small_text(path)).get(rule) if path else None
    return line and clean(rule_block.words_in(line))


def rewording_notices(old: memories.StoredMemory, new: memories.MemoryRow) -> list[str]:
    """Agents load a promoted rule from its file, which only `promote` writes to."""
    if old.memory.text == new.text or not is_in_its_file(old.id, new.promoted_to):
        return []
    return [f"{new.promoted_to} still has the old words. `cortex promote {old.id} --text …` rewords the rule there."]


def is_in_its_file(rule: str, path: str | None) -> bool:
    """Whether a promoted rule is in its instruction file. The file decides, since the user may have edited it."""
    return bool(path and rule_block.marker(rule) in read_small_text(path))


def was_removed(stored: memories.StoredMemory) -> bool:
    return bool(stored.head["stale"] == REMOVED)


def accept(db: sqlite3.Connection, stored: memories.StoredMemory) -> None:
    db.execute("UPDATE memories SET accepted = 1 WHERE document = ?", [stored.head["document"]])


def reversed_by(title: str, known: Sequence[memories.StoredMemory]) -> Iterator[tuple[memories.StoredMemory, bool]]:
    """The known memories that a title goes against, each with whether it surely does."""
    for old in known:
        if old.head["kind"] in REVERSIBLE or old.memory.is_candidate:
            name = old.memory.name
            verdict = "yes" if replaces(title, name) else reverses(stance_of(title), stance_of(name))
            if verdict != "no":
                yield old, verdict == "yes"


def reversal_notice(new_id: str, old: memories.StoredMemory) -> str:
    command = f"cortex memory link {new_id} {old.id} --type supersedes"
    return f"This may reverse {old.id} ({old.memory.name}). If it does, run:\n  {command}"


def reversal_notices(new_id: str, title: str, known: Sequence[memories.StoredMemory]) -> list[str]:
    """Notices of what a new memory may reverse. A memory that is written by hand supersedes nothing unasked."""
    return [reversal_notice(new_id, old) for old, _ in reversed_by(title, known) if old.id != new_id]


def keep_to_limit(db: sqlite3.Connection, wing: str, maximum: int, now: int) -> list[str]:
    """Retires the weakest extracted conventions, and returns a notice of it. What a person added or pinned stays."""
    conventions = in_force(db, wing, now, ["convention"])
    unchosen = (one for one in reversed(conventions) if not (one.head["pinned"] or one.memory.confirmed))
    extracted = [stored for stored in unchosen if stored.memory.speaker]
    extracted.sort(key=lambda stored: (stored.memory.accepted, stored.memory.mentions, stored.updated_at))
    if not (weakest := extracted[: max(0, len(conventions) - maximum)]):
        return []
    drawer_writes.set_stale(db, [stored.head["document"] for stored in weakest], DECAYED)
    ids = first_few([stored.id for stored in weakest])
    return [f"The wing {wing} has over {maximum} conventions (project_memory.max_conventions). Marked stale: {ids}."]
