"""Web pages: headings, paragraphs, lists, tables and code, each with its line in the file."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from cortexd.common.cleaning import with_one_line_end
from cortexd.formats.files import text_in
from cortexd.formats.parsers import html_inline
from cortexd.formats.parsers.blocks import Block, Parsed, heading, squeezed, table
from cortexd.formats.parsers.navigation import content_of
from cortexd.formats.parsers.superscripts import written_out
from cortexd.text.outline import SkipFileError, unreadable

_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hr li main ol p pre section summary table td textarea th tr ul".split()
).union(_HEADINGS)


class _Writer:
    def __init__(self, *, in_cell: bool = False) -> None:
        self.blocks: list[Block] = []
        self._in_cell = in_cell
        self._pieces: list[str] = []
        self._line: int | None = None
        self._marker = ""
        self._lists: list[int | None] = []
        """The next number of each open list; None for bullets."""
        self._follows_item = False

    def write(self, root: HtmlElement) -> list[Block]:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.tag in _BLOCKS:
                self._flush()
            if event == "end":
                self._leave(element)
                self._add(element.tail if element is not root else None)
            elif (whole := self._whole(element)) is not None:
                self.blocks += whole
                walk.skip_subtree()
            else:
                self._enter(element)
        self._flush()
        return self.blocks

    def _whole(self, element: HtmlElement) -> list[Block] | None:
        if element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            code = written_out(element.text_content()).strip("\r\n")
            return [Block(code, line=element.sourceline)] if code.strip() else []
        if self._in_cell:
            return None
        if element.tag in _HEADINGS:
            title = _flat(element)
            return [heading(title, _HEADINGS[str(element.tag)], element.sourceline)] if title else []
        # A table that holds headings or tables lays the page out, and is no table of data.
        if element.tag == "table" and not element.xpath(".//table | .//h1 | .//h2 | .//h3"):
            return list(_table(element))
        return None

    def _enter(self, element: HtmlElement) -> None:
        if not self._pieces:
            self._line = element.sourceline
        if element.tag in ("ol", "ul"):
            start = element.get("start", "1")
            self._lists.append(None if element.tag == "ul" else int(start) if start.isdecimal() else 1)
        elif element.tag == "li" and self._lists:
            number = self._lists[-1]
            self._marker = "  " * min(len(self._lists) - 1, 8) + ("- " if number is None else f"{number}. ")
            self._lists[-1] = None if number is None else number + 1
        elif element.tag == "br":
            self._pieces.append("\n")
        self._add(element.text)

    def _leave(self, element: HtmlElement) -> None:
        if element.tag in ("ol", "ul"):
            self._lists.pop()
            self._follows_item &= bool(self._lists)
        elif element.tag == "li":
            self._marker = ""

    def _add(self, text: str | None) -> None:
        if text and (self._pieces or text.strip()):
            self._pieces.append(text.replace("\n", " "))

    def _flush(self) -> None:
        lines = filter(None, map(squeezed, written_out("".join(self._pieces)).split("\n")))
        if text := "\n".join(lines):
            self.blocks.append(Block(self._marker + text, line=self._line, continues=self._follows_item))
            self._marker, self._follows_item = "", bool(self._lists)
        self._pieces = []


def _flat(element: HtmlElement) -> str:
    return " ".join(block.text for block in _Writer(in_cell=True).write(element))


def _table(element: HtmlElement) -> Iterator[Block]:
    for caption in element.iterfind("caption"):
        yield Block(_flat(caption), line=caption.sourceline)
    rows = [(row.sourceline, list(row.iterchildren("td", "th"))) for row in element.iter("tr")]
    has_header = bool(rows) and len(rows[0][1]) > 1 and all(cell.tag == "th" for cell in rows[0][1])
    # Where cells span, a name could land on the wrong one.
    has_header &= all(len(cells) == len(rows[0][1]) for _, cells in rows)
    yield from table([(line, [_flat(cell) for cell in cells]) for line, cells in rows], has_header=has_header)


def parse(file: BinaryIO) -> Parsed:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows </html>, and libxml2 would drop it.
    text = with_one_line_end(_PAGE_END.sub("", text_in(file.read()))).replace("\0", "")
    page = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    if fatal := parser.error_log.filter_from_fatals():
        raise unreadable(f"it is nested too deeply or too large to parse, at line {fatal[0].line}")
    if page is None:
        return
    name = squeezed(page.findtext("head/title") or "")
    html_inline.rewrite(page)
    blocks = _Writer().write(content_of(page, name))
    if not blocks:
        raise SkipFileError("a page with nothing but navigation and scripts")
    if name and all(block.level != 1 for block in blocks) and not blocks[0].text.endswith(name):
        yield heading(name, 1, blocks[0].line)
    yield from blocks
