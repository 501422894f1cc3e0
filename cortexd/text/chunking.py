"""Cuts text into passages.

Invariants: nothing but white space is lost, every piece fits, and an edit moves only the cuts near it.

Cuts are ranked by their kind (a paragraph break before a sentence end, and so on), then by a hash of
the text that follows. A stretch that is too long is cut at its best-ranked place, and so on down. No
cut depends on a count from the top of the file, so an insertion further up moves none.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from zlib import crc32

from cortexd.common.lazy_regex import regex

Span = tuple[int, int]
CutFinder = Callable[[str, int, int], Iterable[int]]

MAX_PASSAGE_CHARS = 700
_MIN_PASSAGE_CHARS = 160
_HASHED_CHARS = 32
_SURELY_FITS_CHARS = 40


def after(pattern: str) -> CutFinder:
    compiled = regex(pattern)
    return lambda text, start, end: (match.end() for match in compiled.finditer(text, start, end))


def _between_characters(text: str, start: int, end: int) -> Iterable[int]:
    return (at for at in range(start + 1, end) if (ord(text[at - 1]) * 31 + ord(text[at])) % 7 == 0)


def _every(stride: int) -> CutFinder:
    """Cuts at fixed steps, for text that offers no other place, such as one character repeated."""
    return lambda _text, start, end: range(start, end, stride)


_PARAGRAPH = after(r"\n(?:[ \t]*+\n)++")
_LINE = after(r"\n")
_BLIND_CUTS = (_between_characters, _every(_MIN_PASSAGE_CHARS), _every(_SURELY_FITS_CHARS))
_LAST_RESORTS = (after(r"[ \t]++"), after(r"[,;:、，；]"), *_BLIND_CUTS)

PROSE_CUTS = (
    _PARAGRAPH,
    # A list item, table row or turn of dialogue, or a line that ends a sentence.
    after(r"\n(?=[ \t]*+(?:[-+*|>]|\d+[.)] |\w[\w .]{0,24}: ))|[.!?:。！？][ \t]*+\n"),
    after(r"[.!?][\"')\]]?[ \t]++(?![a-z])|[。！？]"),
    _LINE,
    *_LAST_RESORTS,
)
ROW_CUTS = (_LINE, *PROSE_CUTS[2:])
CODE_CUTS = (after(r"\n(?:[ \t]*+\n)++(?=\S)"), _PARAGRAPH, _LINE, *_LAST_RESORTS)


def trim(text: str, start: int, end: int) -> Span:
    """The span without white space around it, but with the indent of its first line."""
    piece = text[start:end]
    indent = len(piece) - len(piece.lstrip())
    line_start = start + piece.rfind("\n", 0, indent) + 1
    starts_a_line = line_start == 0 or text[line_start - 1] == "\n"
    first = line_start if starts_a_line and indent < len(piece) else start + indent
    return first, max(first, start + len(piece.rstrip()))


def cut(text: str, span: Span, finders: Sequence[CutFinder], fits: Callable[[str], bool]) -> list[Span]:
    """`span` in pieces of at most MAX_PASSAGE_CHARS, each of which `fits` the model."""
    verdicts: dict[Span, bool] = {}

    def is_small(start: int, end: int) -> bool:
        if end - start > MAX_PASSAGE_CHARS:
            return False
        if (start, end) not in verdicts:
            verdicts[start, end] = end - start <= _SURELY_FITS_CHARS or fits(text[start:end])
        return verdicts[start, end]

    def split(start: int, end: int, level: int) -> Iterable[Span]:
        if is_small(start, end):
            return [(start, end)]
        cuts = [start, end]
        positions = [at for at in finders[level](text, start, end) if start < at < end]
        positions.sort(key=lambda at: crc32(text[at : at + _HASHED_CHARS].encode()))
        for at in positions:
            index = bisect(cuts, at)
            low, high = cuts[index - 1], cuts[index]
            margin = 0 if level == len(finders) - 1 else min(_MIN_PASSAGE_CHARS, (high - low) // 4)
            if min(at - low, high - at) >= margin and not is_small(low, high):
                cuts.insert(index, at)
        return [piece for low, high in pairwise(cuts) for piece in split(low, high, level + 1)]

    pieces = (trim(text, *piece) for piece in split(*span, 0))
    return [(start, end) for start, end in pieces if start < end]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap or touch joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined
