"""Divides a long file into chapters, each of which search weighs as a document. No I/O.

As one document a manual would hold every word thinly, and none of its passages would get credit for its surroundings.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from cortexd.text.passages import Passage, text_hash

_LONG_FILE_CHARS = 64_000
_LONG_PAGED_FILE_CHARS = 12_000
_MIN_CHAPTER_CHARS = 2_000
MAX_CHAPTER_CHARS = 8_000
_PASSAGES_A_CHAPTER = 16


def chapter_key(*names: object) -> int:
    """A chapter's number: below 0, so that it is no document's key, and small enough for any JSON reader."""
    return -1 - int(text_hash(ascii(names))[:12], 16)


def chapters(passages: Sequence[Passage], seed: str) -> Iterator[int | None]:
    """The chapter of each passage. Chapters are named after headings, so an edit leaves most as they are."""
    maximum = _LONG_PAGED_FILE_CHARS if passages and passages[0].page else _LONG_FILE_CHARS
    is_long = sum(len(passage.text) for passage in passages) > maximum
    begun: Counter[str] = Counter()
    key, heading, length = None, "", MAX_CHAPTER_CHARS
    for passage in passages:
        if is_long and length >= (MAX_CHAPTER_CHARS if passage.heading == heading else _MIN_CHAPTER_CHARS):
            begun[passage.heading] += 1
            key, length = chapter_key(seed, passage.heading, begun[passage.heading]), 0
        heading, length = passage.heading, length + len(passage.text)
        yield key


def later_chapters(position: int, passages: Sequence[Passage], seed: str) -> Iterator[int | None]:
    """The chapter of each passage that was added to a long file, from this position on."""
    return (chapter_key(seed, at // _PASSAGES_A_CHAPTER) for at in range(position, position + len(passages)))
