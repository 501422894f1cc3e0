"""Cleans, masks and cuts text into passages. All text enters the palace through here. No I/O."""

import hashlib
import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cortexd.common.cleaning import clean
from cortexd.common.limits import MAX_TAGS
from cortexd.text import chunking, importance
from cortexd.text.chunking import Span
from cortexd.text.noise import is_noise, without_inline_files
from cortexd.text.outline import Reader, SkipFileError, TextSection
from cortexd.text.tokens import MODEL_TOKEN_LIMIT, estimate_tokens

_MAX_HEADING_TOKENS = 64
NOTHING_BUT_NOISE = "nothing but tool output or encoded data"

FindHoles = Callable[[str], list[Span]]


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str
    plain: str
    """What the model reads: the heading, then the text without markup."""
    first_line: int
    last_line: int
    importance: float
    timestamp: int | None
    """When the text itself says it was written."""
    tags: Sequence[str]
    page: int | None = None


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def starts_of_lines(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def to_passages(
    raw: str, reader: Reader, *, keep_noise: bool = False, find_holes: FindHoles | None = None
) -> list[Passage]:
    """The passages of a text. `find_holes` names the spans of the cleaned text to leave out."""
    text = clean(reader.prepare(raw if keep_noise else without_inline_files(raw)))
    outline = reader.outline(text)
    holes = chunking.merged(find_holes(text)) if find_holes else []
    line_starts = starts_of_lines(text)
    passages = []
    noisy = False
    for section in outline.sections:
        heading = _shortened(section.heading)
        for start, end in _without(holes, _spans(text, section, heading, reader), text):
            body = text[start:end]
            if not keep_noise and is_noise(body):
                noisy = True
                continue
            passages.append(
                Passage(
                    text=body,
                    heading=heading,
                    plain=_plain(heading, body, reader),
                    first_line=bisect(line_starts, start),
                    last_line=bisect(line_starts, end - 1),
                    importance=importance.estimate(body),
                    timestamp=section.timestamp,
                    tags=[*section.tags, *outline.tags][:MAX_TAGS],
                    page=section.page,
                )
            )
    if noisy and not passages:
        raise SkipFileError(NOTHING_BUT_NOISE)
    return passages


def passages_as_exported(raw: str, heading: str, lines: Sequence[int], reader: Reader) -> list[Passage]:
    """The passages of text that was cut before, as in an export: cleaned again, and cut only if too long."""
    text, heading = clean(raw), _shortened(clean(heading))
    spans = [(0, len(text))] if text.strip() else []
    if len(text) > max(chunking.MAX_PASSAGE_CHARS, reader.whole_up_to):
        spans = _spans(text, TextSection(0, len(text)), heading, reader)
    return [
        Passage(body, heading, _plain(heading, body, reader), lines[0], lines[1], importance.estimate(body), None, ())
        for body in (text[start:end] for start, end in spans)
    ]


def _plain(heading: str, body: str, reader: Reader) -> str:
    return f"{heading}\n{reader.plain(body)}".strip() or body


def _shortened(heading: str) -> str:
    heading = heading[:200]
    while estimate_tokens(heading) > _MAX_HEADING_TOKENS:
        heading = heading[: len(heading) * 9 // 10]
    return heading


def _spans(text: str, section: TextSection, heading: str, reader: Reader) -> list[Span]:
    if len(text) <= reader.whole_up_to:
        return [chunking.trim(text, section.start, section.end)] if text.strip() else []
    room = MODEL_TOKEN_LIMIT - 2 - estimate_tokens(heading)  # the model adds two tokens of its own
    return chunking.cut(text, (section.start, section.end), reader.cuts, lambda piece: estimate_tokens(piece) <= room)


def _without(holes: list[Span], spans: list[Span], text: str) -> Iterator[Span]:
    """The spans minus the holes. This follows cutting, so that forgetting a passage leaves its neighbours alone."""
    for start, end in spans:
        overlapping = holes[bisect(holes, start, key=lambda hole: hole[1]) : bisect(holes, (end, end))]
        for low, high in [*overlapping, (end, end)]:
            if text[start:low].strip():
                yield chunking.trim(text, start, low)
            start = high
