"""Turns a parser's blocks into passages. No I/O."""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from cortexd.common.cleaning import storable
from cortexd.formats.parsers.blocks import Block
from cortexd.formats.readers.headings import Heading, sections_under
from cortexd.text.outline import Outline, Reader, TextSection, one_section
from cortexd.text.passages import FindHoles, Passage, starts_of_lines, to_passages


class _BlockText:
    """Blocks joined into one text. Positions are kept by line, since masking moves offsets and keeps lines."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.lines: list[str] = []
        self.origins: list[int] = []
        self._levels: dict[int, int] = {}
        self._pages: dict[int, int | None] = {}
        page = None
        for block in blocks:
            if self.lines and not block.continues:
                self._add("", self.origins[-1])
            if block.page != page:
                page = self._pages[len(self.lines)] = block.page
            if block.level:
                self._levels[len(self.lines)] = block.level
            for number, line in enumerate(storable(block.text).split("\n")):
                self._add(line, block.line + number if block.line else len(self.lines) + 1)

    def _add(self, line: str, origin: int) -> None:
        self.lines.append(line)
        self.origins.append(origin)

    def outline(self, text: str) -> Outline:
        starts = [*starts_of_lines(text), len(text)]
        spans = ((starts[line], starts[line + 1], level) for line, level in self._levels.items())
        headings = (Heading(start, end, level, text[start:end].lstrip("#").strip()) for start, end, level in spans)
        turns = [starts[line] for line in self._pages]
        return Outline(list(_by_page(sections_under(text, headings), turns, [None, *self._pages.values()])))


def _by_page(sections: list[TextSection], turns: list[int], pages: list[int | None]) -> Iterator[TextSection]:
    for section in sections:
        inside = turns[bisect(turns, section.start) : bisect_left(turns, section.end)]
        for start, end in pairwise([section.start, *inside, section.end]):
            yield replace(section, start=start, end=end, page=pages[bisect(turns, start)])


def passages_of(blocks: Sequence[Block], reader: Reader, find_holes: FindHoles) -> list[Passage]:
    layout = _BlockText(blocks)
    if reader.outline is one_section:
        reader = replace(reader, outline=layout.outline)
    passages = to_passages("\n".join(layout.lines), reader, find_holes=find_holes)
    spans = (layout.origins[passage.first_line - 1 : passage.last_line] for passage in passages)
    return [replace(one, first_line=min(at), last_line=max(at)) for one, at in zip(passages, spans, strict=True)]
