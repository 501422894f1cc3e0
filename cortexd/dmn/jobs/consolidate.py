"""Groups a wing's duplicate passages into folds, and notes the near duplicates as possible contradictions."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.common.phrases import counted, excerpt
from cortexd.dmn.job import EXAMPLE_CHARS, EXAMPLES, JobOutcome, RunContext
from cortexd.store import drawers, examined
from cortexd.store.database import IN_LIST, as_list
from cortexd.text.similarity import buckets
from cortexd.text.similarity.differences import claim_of, contrast, is_laid_out
from cortexd.text.similarity.wording import lines_of_code, words_of

_PHASE = "consolidating"
_QUESTION = regex(r"(?:[^.!]|[.!]\S)*+(?<=\?)")
_SPEAKS_FOR_ITSELF = 12
"""A length in words. A shorter passage, such as "Required: yes", differs in meaning under each heading."""
_MAKE_NO_CLAIM = ("code", "fact", "conversation", "diary", "task", "commit")


class _Sketch(NamedTuple):
    id: str
    wing: str
    wording: int
    buckets: bytes | None


def work(run: RunContext) -> JobOutcome:
    store = run.palace.store
    with store.read() as db:
        waiting = examined.waiting(db, examined.ExaminedBy.CONSOLIDATE)
    new: dict[int, _Sketch] = {}
    for page in examined.pages(store, waiting):
        run.step(_PHASE, len(new), len(waiting))
        new |= {row["key"]: _sketch(row) for row in run.paced(page)}
    rivals = list(_contradicting_pairs(run, new))
    with store.read() as db:
        folding = _folding(db, new)
        examples = [*_fold_examples(db, folding), *(example for _, example in rivals[:EXAMPLES])]
    found = f"{counted(len(folding), 'drawer')} into {counted(len(set(folding.values())), 'result')}"
    summary = f"{run.verb('Folded', 'fold')} {found}; {counted(len(rivals), 'pair')} may contradict each other"
    operations = [] if run.dry_run or not new else _save(run, new, [pair for pair, _ in rivals], f"Folded {found}")
    return JobOutcome(summary, len(folding), operations, examples)


def _sketch(row: sqlite3.Row) -> _Sketch:
    text, kind = row["text"], row["kind"]
    if kind in ("fact", "pattern", "commit"):  # they have dates and counts of their own, and so are like nothing else
        words = [row["id"]]
    else:
        words = ["code", *lines_of_code(text)] if kind == "code" else words_of(text)
    is_bound = kind == "document" and len(words) < _SPEAKS_FOR_ITSELF and not text.startswith("#")
    whole = "\0".join([row["wing"], row["heading"] * is_bound, *(words or [text])])
    wording = int.from_bytes(hashlib.sha256(whole.encode()).digest()[:8], signed=True)
    found = buckets.buckets_of(claim_of(text) if "#" in text else words, row["wing"]) if _can_contradict(row) else None
    return _Sketch(row["id"], row["wing"], wording, found)


def _can_contradict(row: sqlite3.Row) -> bool:
    """Whether a passage can be a change of mind. Manuals, code, tables and conversations are full of look-alikes."""
    is_prose = row["layer"] == "recall" and row["kind"] not in _MAKE_NO_CLAIM
    return is_prose and not (
        _QUESTION.fullmatch(row["text"]) or (row["kind"] == "document" and is_laid_out(row["text"]))
    )


def _folding(db: sqlite3.Connection, new: dict[int, _Sketch]) -> dict[int, int]:
    """The fold that each drawer is to join."""
    members = defaultdict(set)
    for key, sketch in new.items():
        members[sketch.wording].add(key)
    for key, wording in db.execute(f"SELECT key, wording FROM sketches WHERE wording {IN_LIST}", [as_list(members)]):
        members[wording].add(key)
    wanted = {key: wording for wording, keys in members.items() if len(keys) > 1 for key in keys}
    folded = dict(db.execute(f"SELECT key, fold FROM folds WHERE key {IN_LIST}", [as_list(wanted)]))
    return {key: wording for key, wording in wanted.items() if folded.get(key) != wording}


def _fold_examples(db: sqlite3.Connection, folding: dict[int, int]) -> Iterator[str]:
    one_of_each = list({wording: key for key, wording in folding.items()}.values())
    for row in drawers.by_keys(db, one_of_each[:EXAMPLES]).values():
        yield f"fold {row['id']}: {excerpt(row['text'], EXAMPLE_CHARS)}"


def _contradicting_pairs(run: RunContext, new: dict[int, _Sketch]) -> Iterator[tuple[tuple[int, int], str]]:
    """Pairs of wordings that differ in a detail, each with a line that shows it."""
    if not any(sketch.buckets for sketch in new.values()):
        return
    store = run.palace.store
    with store.read() as db:
        sql = "SELECT wording, key, buckets FROM sketches WHERE buckets NOT NULL"
        known = {wording: (key, its_buckets) for wording, key, its_buckets in db.execute(sql)}
    first_new = len(known)
    for key, sketch in new.items():
        if sketch.buckets:
            known.setdefault(sketch.wording, (key, sketch.buckets))
    wordings, (keys, every) = list(known), zip(*known.values(), strict=True)
    for later, earlier in buckets.candidates(every, first_new):
        run.step("comparing", later - first_new, len(keys) - first_new)
        with store.read() as db:
            sql = f"SELECT key, text FROM drawers WHERE key {IN_LIST}"
            texts = dict(db.execute(sql, [as_list(keys[at] for at in (later, *earlier))]))
        for at in earlier:
            old, young = texts.get(keys[at]), texts.get(keys[later])
            if old and young and (found := contrast(old, young)):
                both = " / ".join(excerpt(text, EXAMPLE_CHARS) for text in (old, young))
                yield (wordings[at], wordings[later]), f"possible contradiction, in a {found.difference}: {both}"


def _save(run: RunContext, new: dict[int, _Sketch], rivals: list[tuple[int, int]], summary: str) -> list[str]:
    with run.palace.store.operation("fold") as operation:
        db = operation.db
        kept = examined.unchanged(db, {key: (sketch.id, sketch.wing) for key, sketch in new.items()})
        new = {key: new[key] for key in sorted(kept)}
        db.executemany(
            """INSERT INTO folds SELECT key, id, ?2 FROM drawers WHERE key = ?1
               ON CONFLICT (key) DO UPDATE SET fold = ?2""",
            _folding(db, new).items(),
        )
        db.executemany("REPLACE INTO sketches VALUES (?, ?, ?)", ((key, *sketch[2:]) for key, sketch in new.items()))
        db.executemany("INSERT OR IGNORE INTO contradictions VALUES (?, ?)", map(sorted, rivals))
        examined.mark(db, examined.ExaminedBy.CONSOLIDATE, new)
        operation.summary = summary
    return [operation.id] * operation.recorded
