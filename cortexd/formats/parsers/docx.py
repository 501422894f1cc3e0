"""Word documents: headings, lists, tables, text boxes and notes, as they read with tracked changes accepted."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree
from lxml.etree import _Element as Element

from cortexd.formats.parsers import archives
from cortexd.formats.parsers.blocks import Block, Parsed, heading, table
from cortexd.formats.parsers.docx_runs import ParagraphRuns, lineage_of
from cortexd.formats.parsers.elements import attribute, name_of, value
from cortexd.text.outline import unreadable

_OLE_FILE = b"\xd0\xcf\x11\xe0"
_BODY_TEXT_LEVEL = 9


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    """The XML of one part of the archive, or an empty element if it is missing."""
    if name not in archive.namelist():
        return etree.Element("missing")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.parse(archives.member(archive, name, harmless_megabytes=16), parser).getroot()
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise unreadable(f"its part {name:.60} is damaged or bomb-like") from error
    if root.getroottree().docinfo.doctype:
        raise unreadable("it declares entities, as an XML bomb does and Word never would")
    return root


def _inside(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, looking through wrappers such as content controls."""
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) not in ("del", "moveFrom", "Fallback"):
            yield from _inside(child, *names)


class _Document:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        schemes = {attribute(scheme, "abstractNumId"): scheme for scheme in numbering.iter("{*}abstractNum")}
        self._numbered = {
            (attribute(listing, "numId"), attribute(level, "ilvl")): int(value(level, "start") or 1)
            for listing in numbering.iter("{*}num")
            for level in schemes.get(value(listing, "abstractNumId"), listing).iterfind("{*}lvl")
            if value(level, "numFmt") not in ("bullet", "none")
        }
        self._items: Counter[tuple[str, int]] = Counter()
        self._in_list = False

    def blocks(self, container: Element) -> Iterator[Block]:
        for element in _inside(container, "p", "tbl"):
            if name_of(element) == "tbl":
                yield from self._table(element)
                self._in_list = False
                continue
            lineage = lineage_of(element, value(element, "pPr/pStyle"), self._styles)
            if (text := ParagraphRuns(self._styles, lineage).text()) and (block := self._paragraph(lineage, text)):
                yield block
            for box in _inside(element, "txbxContent"):
                yield from self.blocks(box)

    def _paragraph(self, lineage: list[Element], text: str) -> Block | None:
        def setting(path: str) -> str:
            return next(filter(None, (value(element, path) for element in lineage)), "")

        # A style's name is English in every language, and its id is not.
        name = (setting("name") or setting("pPr/pStyle")).lower()
        follows_item, self._in_list = self._in_list, False
        if re.fullmatch(r"toc ?(\d|heading)", name):
            return None
        named = re.fullmatch(r"heading ?(\d)", name)
        outline = int(named[1]) - 1 if named else int(setting("pPr/outlineLvl") or _BODY_TEXT_LEVEL)
        if name == "title" or outline < _BODY_TEXT_LEVEL:
            # The title stands above the first level.
            return heading(text, 1) if name == "title" else heading(text, outline + 1)._replace(level=outline + 2)
        if (listing := setting("pPr/numPr/numId")) in ("", "0"):
            return Block(text)
        self._in_list, depth = True, min(int(setting("pPr/numPr/ilvl") or 0), 8)
        return Block(f"{'  ' * depth}{self._marker(listing, depth)} {text}", continues=follows_item)

    def _marker(self, listing: str, depth: int) -> str:
        self._items[listing, depth] += 1
        for deeper in range(depth + 1, 9):
            del self._items[listing, deeper]
        start = self._numbered.get((listing, str(depth)))
        return "-" if start is None else f"{start + self._items[listing, depth] - 1}."

    def _table(self, element: Element) -> Iterator[Block]:
        rows = list(_inside(element, "tr"))
        grid: list[list[str]] = []
        for row in rows:
            if row.find("{*}trPr/{*}del") is None:
                grid.append(self._cells(row, grid[-1] if grid else []))
        # Word marks few headers. With two columns, the first one more often holds the names.
        is_marked = bool(rows) and rows[0].find("{*}trPr/{*}tblHeader") is not None
        has_header = is_marked or (len(grid) > 1 and sum(map(bool, grid[0])) > 2)
        yield from table([(None, cells) for cells in grid], has_header=has_header)

    def _cells(self, row: Element, above: list[str]) -> list[str]:
        cells: list[str] = []
        for cell in _inside(row, "tc"):
            text = " ".join(block.text for block in self.blocks(cell))
            if not text and cell.find("{*}tcPr/{*}vMerge") is not None and len(cells) < len(above):
                text = above[len(cells)]
            cells += [text, *[""] * (min(int(value(cell, "tcPr/gridSpan") or 1), 64) - 1)]
        return cells


def parse(file: BinaryIO) -> Parsed:
    if file.read(4) == _OLE_FILE:
        raise unreadable("it is encrypted, or an old .doc; save it as .docx without a password")
    with archives.opened(file) as archive:
        targets = (link for link in _part(archive, "_rels/.rels") if link.get("Type", "").endswith("/officeDocument"))
        main = next((link.get("Target", "").lstrip("/") for link in targets), "word/document.xml")
        if name_of(body := _part(archive, main)) != "document":
            raise unreadable("it is not a Word document")
        beside = ("styles", "numbering", "footnotes", "endnotes")
        styles, numbering, *notes = (_part(archive, f"{posixpath.dirname(main)}/{name}.xml") for name in beside)
    document = _Document(styles, numbering)
    blocks = [block for part in (body, *notes) for block in document.blocks(part)]
    if not blocks and any(name_of(element) in ("drawing", "pict") for element in body.iter()):
        raise unreadable("it holds only pictures, as a scan does; run OCR on it")
    yield from blocks
