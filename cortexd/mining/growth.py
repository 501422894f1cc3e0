"""Reads on in a large file that has only grown, such as a log. Masking and cutting all of it again takes seconds."""

import hashlib
import sqlite3
from dataclasses import replace

from cortexd.common.cleaning import clean, with_one_line_end
from cortexd.common.decoding import decode
from cortexd.common.masking.private import without_hidden_sections
from cortexd.formats import readers
from cortexd.text.outline import Outline, Reader, SkipFileError
from cortexd.text.passages import NOTHING_BUT_NOISE, FindHoles, Passage, starts_of_lines, to_passages

LARGE_BYTES = 256 * 1024
_LINES_FOLLOWED_BACK = 200
_CONTEXT_CHARS = 16_000
"""More than any key that spans lines, which masking must see from its start."""
_HEADER_CHARS = 2000


def content_hash(content_digest: str, recipe: str, size: int) -> str:
    return f"{content_digest}:{recipe}:{size}"


def may_grow(reader: Reader, size: int) -> bool:
    return size > LARGE_BYTES and reader.kind == "document" and reader.parser in (None, "table")


def line_to_go_on_from(db: sqlite3.Connection, stored: sqlite3.Row, content: bytes, recipe: str) -> int:
    """The first line to read again, which is 1 unless `content` starts with all that was read before."""
    size = (known := stored["content_hash"] or "").rpartition(":")[2]
    old = content[: int(size)] if size.isdecimal() else b""
    if len(old) <= LARGE_BYTES or known != content_hash(hashlib.sha256(old).hexdigest(), recipe, len(old)):
        return 1
    if not (stored["length"] or stored["skip_reason"] == NOTHING_BUT_NOISE):  # it could not be read
        return 1
    line = with_one_line_end(decode(old) or "").count("\n") + 1
    # The last passage may go on, and one line may hold several.
    sql = "SELECT first_line, last_line FROM drawers WHERE document = ? ORDER BY position DESC"
    for number, (first, last) in enumerate(db.execute(sql, [stored["key"]])):
        if last < line - (0 if number else _LINES_FOLLOWED_BACK):
            break
        line = min(line, first)
    return line


def passages_from(line: int, raw: str, reader: Reader, find_holes: FindHoles) -> list[Passage]:
    """The passages of a text from this line on, each under the headings that a reading of all of it would give."""
    text = without_hidden_sections(with_one_line_end(raw))
    start = len(text) - len("\n".join(text.rsplit("\n", text.count("\n") + 2 - line)[1:]))
    near = text.rfind("\n", 0, max(0, start - _CONTEXT_CHARS)) + 1
    # A table's first line names the columns that are secret.
    block = text.rfind("\n\n", 0, near) + 2 if "\n\n" in text[:near] else 0
    top = text[block : min(near, text.find("\n", block) + 1)]
    context = top + text[near:start]
    # Plain text has no headings, so only its header counts.
    above = text[: text.rfind("\n", 0, min(near, _HEADER_CHARS)) + 1] if reader is readers.TEXT else text[:near]

    def outline(window: str) -> Outline:
        starts = starts_of_lines(window)
        own, new = starts[top.count("\n")], starts[context.count("\n")]
        whole, shift = reader.outline(above + window[own:]), len(above) - own
        sections = [
            replace(one, start=max(one.start - shift, new), end=one.end - shift, heading=clean(one.heading))
            for one in whole.sections
            if one.end - shift > new
        ]
        return Outline(sections, [clean(tag) for tag in whole.tags])

    try:
        passages = to_passages(context + text[start:], replace(reader, outline=outline), find_holes=find_holes)
    except SkipFileError:
        return []
    skipped = line - 1 - context.count("\n")
    return [replace(one, first_line=one.first_line + skipped, last_line=one.last_line + skipped) for one in passages]
