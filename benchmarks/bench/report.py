"""Tables and the chart, and their places in the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

COLOURS = {"cortexd": "#0b6bcb", "MemPalace": "#9aa3ad"}
LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 330, 360, 40


@dataclass(frozen=True)
class Comparison:
    label: str
    unit: str
    """With %, more is better. With any other, less is."""
    ours: float
    theirs: float
    is_charted: bool = True

    def lead(self):
        return f"{self.ours - self.theirs:+.1f} points" if self.unit == "%" else f"{figure(self.theirs / self.ours)}×"


@dataclass(frozen=True)
class Result:
    text: str
    chart: Sequence[Comparison] = ()


def figure(number, unit=""):
    if unit == "%":
        return f"{number:.1f}%"
    decimals = 0 if number >= 20 or isinstance(number, int) else 1 if number >= 1 else 2
    return f"{number:,.{decimals}f} {unit}".rstrip()


def table(head, rows):
    return "\n".join([_line(head), "|---" * len(head) + "|", *map(_line, rows)])


def _line(cells):
    return f"| {' | '.join(map(str, cells))} |"


def comparison_table(rows):
    cells = ([row.label, figure(row.ours, row.unit), figure(row.theirs, row.unit), row.lead()] for row in rows)
    return table(["Measure", "cortexd", "MemPalace", "Lead, or MemPalace ÷ cortexd"], cells)


def chart(rows):
    """Each pair of bars has a scale of its own, which starts at 0."""
    shapes = []
    for number, (name, colour) in enumerate(COLOURS.items()):
        left = LABEL_WIDTH + 110 * number
        shapes += [_bar(left, 14, 12, colour), _text(left + 18, 25, name)]
    for number, row in enumerate(rows, 1):
        top, maximum = ROW_HEIGHT * number + 4, 100 if row.unit == "%" else max(row.ours, row.theirs)
        better = "more is better" if row.unit == "%" else "less is better"
        shapes += [_text(12, top + 12, row.label), _text(12, top + 27, better, "#6a737d")]
        for value, colour, down in zip((row.ours, row.theirs), COLOURS.values(), (0, 15), strict=True):
            width = max(BAR_WIDTH * value / maximum, 1)
            shapes.append(_bar(LABEL_WIDTH, top + down, width, colour))
            shapes.append(_text(LABEL_WIDTH + width + 6, top + down + 11, figure(value, row.unit)))
    size = f'width="{LABEL_WIDTH + BAR_WIDTH + 80}" height="{ROW_HEIGHT * (len(rows) + 1) + 8}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])


def _bar(left, top, width, colour):
    return f'<rect x="{left}" y="{top}" width="{width:.0f}" height="12" fill="{colour}"/>'


def _text(left, bottom, words, colour="#1f2328"):
    return f'<text x="{left:.0f}" y="{bottom}" fill="{colour}">{escape(words)}</text>'


def publish(page, part, result):
    """Replaces what stands between the part's two marks."""
    print(f"\n{result.text}\n", flush=True)
    opening, closing = f"<!-- make bench: {part} -->\n", "<!-- end -->"
    before, mark, rest = page.read_text().partition(opening)
    if not mark or closing not in rest:
        raise SystemExit(f"{page} lacks the marks {opening.strip()} and {closing}, so it was left as it is.")
    page.write_text(f"{before}{opening}\n{result.text}\n\n{rest[rest.index(closing) :]}")
    if result.chart:
        page.with_suffix(".svg").write_text(chart(result.chart))
