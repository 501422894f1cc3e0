"""The lines of a PDF page as they show, which takes the place of each character and not only its order."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from cortexd.formats.parsers import pdf_marks, right_to_left
from cortexd.formats.parsers.blocks import squeezed
from cortexd.formats.parsers.hyphens import BREAK
from cortexd.formats.parsers.margins import PdfLine
from cortexd.formats.parsers.superscripts import APART, UP, fraction, lowered, raised, written_out

_LINE = re.compile(r"\S[^\r\n]*")
_LIGATURE = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc]")  # and the joined forms of Arabic
_LEADER = re.compile(r"(?: ?\.){5,} ?")
_BREAKS = {0x02: BREAK, 0xAD: None}
# As shares of the size of the type.
_RAISED, _LOWERED, _STRUCK = (0.15, 0.8), (-0.5, -0.05), (0.15, 0.55)
_SMALLER, _SPACE = 0.9, 0.2


class _Character(NamedTuple):
    text: str
    number: int
    baseline: float


class _Page:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page.get_textpage()
        self._bars = list(pdf_marks.bars(page))

    def lines(self) -> Iterator[PdfLine]:
        whole: list[list[_Character]] = []
        for piece in self._pieces():
            if whole and (joint := self._joint(whole[-1], piece[0])) is not None:
                whole[-1] += [*(whole[-1][-1]._replace(text=space) for space in joint), *piece]
            else:
                whole.append(piece)
        for line in whole:
            _, bottom, _, top = self._box(line[0])
            if shown := self._shown(self._without_struck(line)):
                yield PdfLine(shown, bottom, round(top - bottom, 1), 1 + shown.count(BREAK))

    def _pieces(self) -> Iterator[list[_Character]]:
        """The lines as PDFium has them. It also breaks one where the baseline moves."""
        text = self._page.get_text_range(errors="replace")
        units = [0, *accumulate(1 + (one > "\uffff") for one in text)]  # what PDFium counts in
        handle, x, y = self._page.raw, ctypes.c_double(), ctypes.c_double()
        for match in _LINE.finditer(text):
            piece = []
            for at in range(*match.span()):
                number = raw.FPDFText_GetCharIndexFromTextIndex(handle, units[at])
                raw.FPDFText_GetCharOrigin(handle, number, x, y)
                piece.append(_Character(text[at], number, y.value))
            yield piece

    def _joint(self, line: list[_Character], first: _Character) -> str | None:
        """What stands between a line and a character that goes on with it, or None if that starts a new line."""
        sizes = self._size(line[-1]), self._size(first)
        if not min(sizes) or abs(first.baseline - line[-1].baseline) > _RAISED[1] * max(*sizes, self._size(line[0])):
            return None
        gap = (self._box(first)[0] - self._box(line[-1])[2]) / max(sizes)
        return " " * (gap > _SPACE) if -2 < gap < 1 else None

    def _shown(self, line: list[_Character]) -> str:
        if right_to_left.LETTER.search("".join(one.text for one in line)):
            placed = [right_to_left.Placed(one.text, *self._box(one)[::2]) for one in line]
            text = right_to_left.in_reading_order(placed, max(map(self._size, line)))
        else:
            text = written_out("".join(self._with_scripts(line)))
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text.translate(_BREAKS))
        return squeezed(_LEADER.sub(" … ", text))

    def _box(self, character: _Character) -> tuple[float, float, float, float]:
        return self._page.get_charbox(character.number, loose=True) if character.number >= 0 else (0, 0, 0, 0)

    def _size(self, character: _Character) -> float:
        """The size of a character's type on the page, or 0 if it does not stand upright."""
        raw.FPDFText_GetMatrix(self._page, character.number, matrix := raw.FS_MATRIX())
        is_upright = math.isclose(matrix.b, 0, abs_tol=abs(matrix.a) / 100)
        return float(raw.FPDFText_GetFontSize(self._page, character.number) * abs(matrix.d) * is_upright)

    def _with_scripts(self, line: list[_Character]) -> list[str]:
        texts: list[str] = []
        base: _Character | None = None
        for baseline, its in groupby(line, key=lambda one: one.baseline):
            run = list(its)
            text, first = "".join(one.text for one in run), next((one for one in run if one.text.strip()), None)
            if not (base and first and (size := self._size(base))):
                texts.append(text)
                base = first or base
                continue
            shift, scale = (baseline - base.baseline) / size, self._size(first) / size
            if 0 < scale < _SMALLER and _RAISED[0] < shift < _RAISED[1]:
                texts.append(raised(text))
            elif 0 < scale < _SMALLER and _LOWERED[0] < shift < _LOWERED[1]:
                is_a_fraction = texts[-1].startswith(UP[0]) and self._is_under_a_bar(first, size)
                texts.append(fraction(texts.pop()[1:-1], text) if is_a_fraction else lowered(text))
            else:
                starts_a_footnote = shift < -_RAISED[0] and scale > 1 / _SMALLER
                texts.append(APART * starts_a_footnote + text)
                base = first
        return texts

    def _is_under_a_bar(self, character: _Character, size: float) -> bool:
        middle = sum(self._box(character)[::2]) / 2
        return any(bar.left < middle < bar.right and 0 < bar.height - character.baseline < size for bar in self._bars)

    def _without_struck(self, line: list[_Character]) -> list[_Character]:
        if not self._bars:
            return line
        size, baselines = max(self._size(line[0]), self._size(line[-1])), {one.baseline for one in line}
        for bar in self._bars:
            if crossed := {one for one in baselines if _STRUCK[0] * size < bar.height - one < _STRUCK[1] * size}:
                spans = {one: self._box(one)[::2] for one in line if one.baseline in crossed}
                struck = {one: span for one, span in spans.items() if bar.left < sum(span) / 2 < bar.right}
                # A line of a chart or a table runs on past the text that it crosses.
                width = max((right for _, right in struck.values()), default=0) - min(struck.values(), default=[0])[0]
                if width > bar.right - bar.left - size:
                    line = [one for one in line if one not in struck]
        return line


def lines_of(page: pypdfium2.PdfPage) -> list[PdfLine]:
    lines = list(_Page(page).lines())
    size = min((line.size for line in lines), default=1)
    for text, height in pdf_marks.form_values(page):
        above = [number for number, line in enumerate(lines, 1) if line.height_on_page + line.size > height]
        lines.insert(max(above, default=0), PdfLine(text, height, size))
    return lines
