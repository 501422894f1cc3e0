"""PDF: the text of each page, with headings from the bookmarks or else from the size of the type."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import BinaryIO

import pypdfium2
from pypdfium2 import raw

from cortexd.formats.parsers.blocks import Block, Parsed, ParserProgress, PartialRead
from cortexd.formats.parsers.hyphens import Hyphens
from cortexd.formats.parsers.margins import PdfPage, running_lines
from cortexd.formats.parsers.pdf_lines import lines_of
from cortexd.text.outline import UNREADABLE, unreadable

_END_WITHIN_BYTES = 2048
_PAGES_BEFORE_REOPENING = 200
_LONGEST_HEADING = 120
_OCR = "run OCR on it, for example with ocrmypdf"

_Levels = dict[tuple[int, int], int]


def _opened(file: BinaryIO) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise unreadable("it is encrypted; save a copy without the password") from error
        raise unreadable("it is damaged; get a new copy") from error
    document.init_forms()
    return document


def _check_whole(file: BinaryIO) -> None:
    """Refuses a truncated PDF. PDFium would read half of it, and that would replace all stored pages."""
    if b"%PDF" not in file.read(1024):
        raise unreadable("it is empty, or no PDF")
    file.seek(max(0, file.seek(0, os.SEEK_END) - 64 * _END_WITHIN_BYTES))
    if b"%%EOF" not in file.read().rstrip(b"\0\r\n ")[-_END_WITHIN_BYTES:]:
        raise unreadable("it is cut short; get a new copy")


def _page(document: pypdfium2.PdfDocument, index: int) -> tuple[PdfPage, bool]:
    """One page's lines, and whether its text is lost because it is scanned or damaged."""
    try:
        page = document[index]
        lines = lines_of(page)
    except pypdfium2.PdfiumError:
        return PdfPage([], 0, 0), True
    _, bottom, _, top = page.get_bbox()
    is_bare = sum(len(line.text) for line in lines) < 20
    is_lost = is_bare and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    page.close()
    return PdfPage(lines, bottom, top), is_lost


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _bookmarked(document: pypdfium2.PdfDocument, pages: Sequence[PdfPage], skipped: set[tuple[int, int]]) -> _Levels:
    levels: _Levels = {}
    for bookmark in document.get_toc():
        target, title = bookmark.get_dest(), _letters(bookmark.get_title())
        if title and target and (index := target.get_index()) is not None and index < len(pages):
            # A number may stand before the title, and the title may wrap or have more after it.
            fits = [
                (not text.endswith(title), -line.size, len(text), number)
                for number, line in enumerate(pages[index].lines)
                if (index, number) not in skipped
                and (index, number) not in levels
                and (text := _letters(line.text))
                and len(text) < _LONGEST_HEADING
                and (title in text[: len(title) + 12] or (len(text) > 20 and text[-15:] in title))
            ]
            if fits:
                levels[index, min(fits)[-1]] = bookmark.level + 1
    return levels


def _in_large_type(pages: Sequence[PdfPage], body_size: float) -> _Levels:
    large = {
        (index, number): round(line.size)
        for index, page in enumerate(pages)
        for number, line in enumerate(page.lines)
        if line.size > 1.15 * body_size and len(line.text) < _LONGEST_HEADING and re.search(r"[^\W\d]{2}", line.text)
    }
    sizes = sorted(set(large.values()), reverse=True)
    # What follows a line of its own size is the rest of a heading, or of a paragraph in large type.
    return {at: sizes.index(size) + 1 for at, size in large.items() if large.get((at[0], at[1] - 1)) != size}


def _blocks(pages: Sequence[PdfPage], skipped: set[tuple[int, int]], levels: _Levels) -> Iterator[Block]:
    hyphens = Hyphens(line.text for page in pages for line in page.lines)
    for index, page in enumerate(pages):
        drops = [(above.height_on_page - below.height_on_page) / above.rows for above, below in pairwise(page.lines)]
        usual = median([drop for drop in drops if drop > 0] or [0])
        for number, line in enumerate(page.lines):
            if (index, number) not in skipped:
                continues = number > 0 and -usual < drops[number - 1] < 1.2 * usual
                yield Block(hyphens.mended(line.text), levels.get((index, number), 0), number + 1, index + 1, continues)


def parse(file: BinaryIO) -> Parsed:
    _check_whole(file)
    document = _opened(file)
    pages, lost = [], 0
    for index in range(total := len(document)):
        if index and not index % _PAGES_BEFORE_REOPENING:  # PDFium keeps whatever it has parsed
            document.close()
            document = _opened(file)
        page, is_lost = _page(document, index)
        pages.append(page)
        lost += is_lost
        yield ParserProgress(index + 1, total)

    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[line.size] += len(line.text)
    if not sizes or lost == total:
        raise unreadable(f"it is scanned, and has no text; {_OCR}")
    body_size = sizes.most_common(1)[0][0]
    skipped = running_lines(pages, body_size)
    if len(skipped) == sum(len(page.lines) for page in pages):
        skipped = set()
    yield from _blocks(pages, skipped, _bookmarked(document, pages, skipped) or _in_large_type(pages, body_size))
    document.close()
    if lost > total / 2:
        yield PartialRead(f"{UNREADABLE} in part: {lost:,} of {total:,} pages are scanned, and have no text; {_OCR}")
