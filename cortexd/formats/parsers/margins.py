"""Finds running headers, footers and page numbers by where they stand and how they recur. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_OUTER_LINES = 3
_MARGIN_SHARE = 0.15
_NEARBY_PAGES = (-2, -1, 1, 2)
_RECURRING_SHARE = 0.6
_SAME_PLACE_POINTS = 2.5
_LONGEST_NUMBERED = 120
_ROMAN = re.compile(r"^[ivxl]{1,7}(?= )|(?<!\S)[ivxl]{1,7}$")
_PAGE_NUMBER = re.compile(
    r"^\W{0,3}(\d{1,5})(?= |$)|(?<!\d)(\d{1,5})\W{0,3}$|(?<!\d)(\d{1,5}) ?(?:/|[^\W\d]{2,4}) ?\d+$"
)
_NAMED_PAGE_NUMBER = re.compile(r"(?i:\b(?:page|p\.|seite|página|pagina) )(\d{1,5})(?: ?(?:/|\w+) ?\d+)? ?[|·•–—-]")


class PdfLine(NamedTuple):
    text: str
    height_on_page: float
    size: float
    rows: int = 1
    """How many rows the line spans: more than one where a word was hyphenated."""


class PdfPage(NamedTuple):
    lines: list[PdfLine]
    bottom: float
    top: float


class _Candidate(NamedTuple):
    page: int
    number: int
    place: float
    """The line's distance from the top edge or, below 0, from the bottom one."""
    signs: frozenset[object]
    """What identifies the line. It recurs if a line on a nearby page shares a sign with it."""
    is_apart: bool


def _signs(line: PdfLine, page: int, *, may_be_numbered: bool) -> frozenset[object]:
    if not may_be_numbered or len(line.text) > _LONGEST_NUMBERED:
        return frozenset([line.text])
    if numeral := _ROMAN.search(bare := line.text.strip("-–— ")):
        return frozenset([("roman", bare[: numeral.start()].strip() + bare[numeral.end() :].strip())])
    # A page's number keeps its distance from the count of pages, whatever stands beside it.
    matches = [*_PAGE_NUMBER.finditer(line.text), *_NAMED_PAGE_NUMBER.finditer(line.text)]
    return frozenset([line.text, *(int(match[match.lastindex or 0]) - page for match in matches)])


def _candidates(page: PdfPage, index: int, body_size: float) -> Iterator[_Candidate]:
    margin = _MARGIN_SHARE * (page.top - page.bottom)
    for edge, side in ((page.top, 1), (page.bottom, -1)):
        inward = sorted((abs(edge - line.height_on_page), number) for number, line in enumerate(page.lines))
        outer = [entry for entry in inward[:_OUTER_LINES] if entry[0] < margin]
        gaps = [further - nearer for (nearer, _), (further, _) in pairwise(inward[: _OUTER_LINES + 1])]
        for rank, (distance, number) in enumerate(outer):
            line = page.lines[number]
            is_apart = max(gaps[rank:], default=0) > 1.5 * body_size and line.size < 1.15 * body_size
            may_be_numbered = not line.text.endswith(".") and (is_apart or len(line.text) < 16)
            signs = _signs(line, index, may_be_numbered=may_be_numbered and line.size < 1.3 * body_size)
            yield _Candidate(index, number, side * distance, signs, is_apart)


def _by_place(candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    group: list[_Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.place):
        if group and candidate.place - group[0].place > _SAME_PLACE_POINTS:
            yield group
            group = []
        group.append(candidate)
    yield group


def running_lines(pages: Sequence[PdfPage], body_size: float) -> set[tuple[int, int]]:
    """The running headers, footers and page numbers, each as its page's index and its index there."""
    found: set[tuple[int, int]] = set()
    for group in _by_place([one for index, page in enumerate(pages) for one in _candidates(page, index, body_size)]):
        signs: dict[int, set[object]] = defaultdict(set)
        for candidate in group:
            signs[candidate.page] |= candidate.signs
        recurring = [one for one in group if any(one.signs & signs[one.page + step] for step in _NEARBY_PAGES)]
        # Where most lines recur, the rest are the headers of chapters of a single page.
        if len(recurring) >= max(min(3, len(pages)), _RECURRING_SHARE * len(group)):
            is_a_margin = sum(one.is_apart for one in recurring) > 0.9 * len(group)
            found.update((one.page, one.number) for one in (group if is_a_margin else recurring))
    return found
