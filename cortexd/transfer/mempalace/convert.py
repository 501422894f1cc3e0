"""A MemPalace's drawers and triples as the records of an export. No I/O.

MemPalace cuts text at fixed lengths, through words and secrets. So its chunks are joined, and then masked and cut anew.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import groupby, pairwise

from cortexd.common.cleaning import clean, clean_tags
from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_NAME_CHARS, MAX_PATH_CHARS, MAX_TITLE_CHARS
from cortexd.formats import readers
from cortexd.mining.projects import GENERAL
from cortexd.store.documents import ID_CHARS
from cortexd.store.drawers import ADDED_BY_HAND
from cortexd.text.chapters import chapters
from cortexd.text.outline import SkipFileError
from cortexd.text.passages import Passage, text_hash, to_passages
from cortexd.transfer.mempalace.databases import Row
from cortexd.transfer.records import DrawerRecord, FactRecord, MemoryRecord
from cortexd.wire import Kind

_CHUNK_CHARS = 800
_OVERLAPS = (*range(100, 11, -1), *range(101, 1000))  # its default first, since text can repeat itself
_DAY = regex(r"\d{4}-\d\d-\d\d")


def _id(*names: object) -> str:
    """An id that is the same at every import, so that a second import adds nothing."""
    return text_hash(ascii(("mempalace", *names)))[:ID_CHARS]


def _name(value: object, maximum: int = MAX_NAME_CHARS) -> str:
    return " ".join(clean(str(value or "")).split())[:maximum]


def _number(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else 0


def _time(value: object, *, is_end: bool = False, in_utc: bool = False) -> int | None:
    """A MemPalace's time in seconds. There, a bare day, month or year as an end includes all of itself."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float):
            moment = datetime.fromtimestamp(value, UTC)
        elif period := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text := str(value).strip()):
            months = int(period[1]) * 12 + int(period[2] or 1) - 1 + is_end * (1 if period[2] else 12)
            moment = datetime.fromisoformat(date(months // 12, months % 12 + 1, 1).isoformat())
        else:
            moment = datetime.fromisoformat(text) + timedelta(days=is_end and bool(_DAY.fullmatch(text)))
            moment = moment.replace(tzinfo=moment.tzinfo or UTC) if in_utc else moment
        return int(moment.timestamp()) if 1900 <= moment.year < 9000 else None
    return None


def _written(row: Row) -> int | None:
    """When a drawer was said or written; failing that, when it was filed."""
    day = str(row.get("date") or row.get("content_date"))
    exact = [_time(row.get(key)) for key in ("authored_at", "source_mtime", "filed_at")]
    # A day is kept unless a moment within it is known.
    if (start := _time(day)) is not None and not exact[0]:
        return next((moment for moment in exact if moment and start <= moment < (_time(day, is_end=True) or 0)), start)
    return next(filter(None, exact), None)


def _without_overlap(before: str, chunk: str) -> str | None:
    return next((chunk[size:] for size in _OVERLAPS if size <= len(chunk) and before.endswith(chunk[:size])), None)


def _joined(chunks: list[Row]) -> str:
    """The text of some chunks. Notes were sliced, conversations sliced or cut at exchanges, and files overlap."""
    pieces = [chunks[0]["text"]]
    for before, chunk in pairwise(chunks):
        text = chunk["text"]
        if chunk.get("parent_drawer_id") or chunk.get("parent_entry_id"):
            pieces.append(text)
        elif chunk.get("ingest_mode") == "convos":
            is_sliced = before["text"][-1:].isspace() or (len(before["text"]) >= _CHUNK_CHARS and text[:2] != "> ")
            pieces.append(text if is_sliced else f"\n\n{text}")
        else:
            rest = _without_overlap(before["text"], text)
            pieces.append(f"\n\n{text}" if rest is None else rest)
    return "".join(pieces)


def _wholes(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The chunks of each note and file, in order."""
    grouped: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        if row.get("room") != "_registry" and not row.get("is_sentinel") and isinstance(row["text"], str):
            parent = row.get("parent_drawer_id") or row.get("parent_entry_id")
            whole = parent or (row.get("source_file") and (row["source_file"], row.get("extract_mode"))) or row["id"]
            grouped[str((row.get("wing"), whole))].append(row)
    for chunks in grouped.values():
        chunks.sort(key=lambda chunk: _number(chunk.get("chunk_index")))
        if len({_number(chunk.get("chunk_index")) for chunk in chunks}) < len(chunks):  # notes that name one file
            yield from ([chunk] for chunk in chunks)
        else:
            yield from (list(run) for _, run in groupby(chunks, key=lambda chunk: chunk.get("room")))


def _is_mined(row: Row) -> bool:
    """Whether a drawer came from a file. A note may name a file too, but must outlive it."""
    path = str(row.get("source_file") or "")
    is_note = row.get("parent_drawer_id") or row.get("added_by") == "mcp"
    return path.startswith("/") and len(path) <= MAX_PATH_CHARS and path.isprintable() and not is_note


def _cut(text: str, first: Row) -> tuple[list[Passage], Kind]:
    if not _is_mined(first):
        return to_passages(text, readers.NOTE, keep_noise=True), "memory"
    if first.get("ingest_mode") == "convos":
        return to_passages(text, readers.AGENT_LOG, keep_noise=True), "conversation"
    with suppress(SkipFileError):
        if (reader := readers.reader_for(first["source_file"])).kind != "conversation" and not reader.parser:
            return to_passages(text, reader, keep_noise=True), reader.kind
    return to_passages(text, readers.TEXT, keep_noise=True), "document"


def drawers(rows: Iterable[Row]) -> Iterator[DrawerRecord | MemoryRecord]:
    positions: dict[str, int] = defaultdict(int)
    for chunks in _wholes(rows):
        first, text = chunks[0], _joined(chunks)
        item_id = _id(first.get("parent_drawer_id") or first.get("parent_entry_id") or first["id"])
        labels = clean_tags([name for key in ("hall", "topic", "agent") if (name := _name(first.get(key)))])
        shared: Row = {"wing": _name(first.get("wing")) or GENERAL, "room": _name(first.get("room")) or None}
        shared |= {"timestamp": _written(first), "tags": labels}
        if first.get("type") == "diary_entry":
            yield MemoryRecord.model_construct(id=item_id, kind="diary", content=text, **shared)
            continue
        source = first["source_file"] if _is_mined(first) else ADDED_BY_HAND
        whole = item_id if source == ADDED_BY_HAND else source
        above, seen = max(_number(first.get("line_start")) - 1, 0), defaultdict[str, int](int)
        passages, kind = _cut(text, first)
        for passage, chapter in zip(passages, chapters(passages, whole), strict=True):
            seen[passage.text] += 1
            yield DrawerRecord.model_construct(
                id=_id(whole, shared["wing"], shared["room"], passage.text, seen[passage.text]),
                text=passage.text,
                heading=passage.heading,
                source=source,
                note=item_id,
                kind=kind,
                chapter=chapter,
                position=positions[whole],
                lines=[above + passage.first_line, above + passage.last_line],
                labels=" ".join([os.path.basename(str(first.get("source_file") or "")), *labels]),
                **shared,
            )
            positions[whole] += 1


def facts(triples: Iterable[Row]) -> Iterator[FactRecord | DrawerRecord]:
    """Converts triples to facts. One that cannot be a fact here becomes a note, so that nothing is lost."""
    for row in triples:
        parts = [clean(str(row.get(key) or "")).strip() for key in ("subject_name", "predicate", "object_name")]
        start, end = _time(row.get("valid_from")), _time(row.get("valid_to"), is_end=True)
        learned = _time(row.get("extracted_at"), in_utc=True)
        shared: Row = {"id": _id(row.get("id"), *parts), "timestamp": learned}
        is_dated = bool(row.get("valid_from")) == (start is not None) and bool(row.get("valid_to")) == (end is not None)
        runs_forward = start is None or end is None or start <= end
        if is_dated and runs_forward and all(0 < len(part) <= MAX_TITLE_CHARS for part in parts):
            subject, predicate, value = (" ".join(part.split()) for part in parts)
            times: Row = {"valid_from": start, "valid_to": end, "learned_at": learned}
            yield FactRecord.model_construct(subject=subject, predicate=predicate, object=value, **times, **shared)
        else:
            ends = {"from": row.get("valid_from"), "until": row.get("valid_to")}
            dates = (f"{word} {date}" for word, date in ends.items() if date)
            yield DrawerRecord.model_construct(text=" ".join([*parts, *dates]), room="facts", **shared)
